create view families (
    -- One row is a family of two or more kept songs.
    family_id, -- the family
    split, -- its split
    songs, -- its kept songs
    artists, -- their named artists
    title -- the first of their titles
) as
select family_id, split, count(*), count(distinct artist), min(title)
from song
where excluded is null
group by family_id
having count(*) > 1;
