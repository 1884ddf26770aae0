create view cleanings (
    -- One row is a kind of junk taken out of a genre's kept songs.
    genre, -- NULL for songs without one
    kind, -- what was taken out
    count -- how many times
) as
select nullif(genre, ''), value, count
from genre_tally
where measure = 'removed';
