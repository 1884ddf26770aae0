create view line_lengths (
    -- One row is a length of line in a genre. Lines of unknown length are left out.
    genre, -- NULL for songs without one
    moras, -- moras in Japanese, syllables in English
    lines, -- how many
    pct -- as a percentage of the genre's
) as
select
    nullif(genre, ''),
    cast(value as integer),
    count,
    100.0 * count / sum(count) over (partition by genre)
from genre_tally
where measure = 'line_moras'
order by 1, 2;
