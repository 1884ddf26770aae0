create view corrections (
    -- One row is a removal or correction that every refresh applies.
    correction_id, -- the number that `kashi undo` takes
    source, -- it is for this source, if given
    key, -- and this song of it, if given
    artist, -- it is for this artist, if given
    removed, -- 1 for a removal
    new_artist, -- the artist to give them
    new_genre, -- the genre to give them
    new_language -- the language to analyse them in
) as
select correction_id, source, key, artist, removed, new_artist, new_genre, new_language
from correction;
