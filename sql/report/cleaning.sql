-- Junk removed from kept songs
-- A song counts once in each of its genres. Its raw text is kept as it came.
select
    kind,
    sum(count) as times
from cleanings
group by 1
order by 2 desc, 1;
