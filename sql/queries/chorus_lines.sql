-- Are a chorus's lines shorter than a verse's?
select
    genre,
    avg(moras) filter (where not chorus) as verse_moras,
    avg(moras) filter (where chorus) as chorus_moras
from lines
join song_genres using (song_id)
group by genre
order by genre;
