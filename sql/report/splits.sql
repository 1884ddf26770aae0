-- Splits
-- A family is a song with its remixes, covers and songs that share passages with it. Each goes whole
-- to one split, by a stable hash, 80:10:10.
select
    split,
    count(*) as songs,
    count(distinct family_id) as families,
    sum(lines) as lines,
    sum(words) as words
from songs
where excluded is null
group by split
order by split <> 'train', split;
