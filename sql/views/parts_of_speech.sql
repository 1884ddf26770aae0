create view parts_of_speech (
    -- One row is a part of speech in a genre.
    genre, -- NULL for songs without one
    pos, -- NULL where none is known
    tokens, -- how many
    pct -- as a percentage of the genre's
) as
select
    nullif(genre, ''),
    nullif(value, ''),
    count,
    100.0 * count / sum(count) over (partition by genre)
from genre_tally
where measure = 'pos'
order by 1, 2;
