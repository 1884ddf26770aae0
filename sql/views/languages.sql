create view languages (
    -- One row is a language in a genre.
    genre, -- NULL for songs without one
    language, -- a BCP 47 code
    words -- the tokens of its kept songs
) as
select nullif(genre, ''), value, count
from genre_tally
where measure = 'language';
