create view song_genres (
    -- One row is a genre of a song. A kept song also has the genres of its copies.
    song_id, -- the song
    genre -- one of its genres
) as
select song_id, genre
from song_genre;
