-- Exclusions
-- These songs stay in the database, and count in nothing below.
select
    excluded as reason,
    count(*) as songs
from songs
where excluded is not null
group by 1
order by 2 desc, 1;
