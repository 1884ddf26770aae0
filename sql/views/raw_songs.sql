create view raw_songs (
    -- One row is a stored song, with its text as its source gave it.
    song_id, -- the song
    text, -- before any cleaning
    url, -- its address, if it has one
    licence, -- as its source states it
    stored_at, -- when this text was first stored, in UTC
    text_hash -- a hash of the text
) as
select song_id, text, url, licence, stored_at, text_hash
from raw_song;
