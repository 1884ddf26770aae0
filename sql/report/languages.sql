-- Languages
-- Words are counted under their song's language, once in each of its genres.
select
    language,
    sum(words) as words,
    100.0 * sum(words) / sum(sum(words)) over () as share_pct
from languages
group by 1
order by 2 desc, 1;
