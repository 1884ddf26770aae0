create view reading_coverage (
    -- One row is a source of readings in a genre.
    genre, -- NULL for songs without one
    reading_source, -- as in tokens
    tokens, -- how many
    pct -- as a percentage of the genre's
) as
select
    nullif(genre, ''),
    value,
    count,
    100.0 * count / sum(count) over (partition by genre)
from genre_tally
where measure = 'reading_source'
order by 1, 2;
