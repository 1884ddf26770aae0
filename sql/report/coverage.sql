-- Where readings come from
-- A reading gives a word's moras (in English, syllables). Lines with a word of unknown length are left
-- out of all that depends on meter. A song counts once in each of its genres.
select
    reading_source,
    sum(tokens) as words,
    100.0 * sum(tokens) / sum(sum(tokens)) over () as share_pct
from reading_coverage
group by 1
order by 2 desc, 1;
