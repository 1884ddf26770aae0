-- Which words do Japanese lyricists give a reading of their own?
select surface, reading, count(distinct song_id) as songs
from tokens
where reading_source = 'ruby'
    and song_id in (
        select song_id from song_tallies where measure = 'reading_source' and value = 'ruby'
    )
group by surface, reading
order by songs desc, surface, reading
limit 20;
