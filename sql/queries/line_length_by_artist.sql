-- Each artist's mean length of line, in moras or syllables
select artist, sum(count) as lines, 1.0 * sum(value * count) / sum(count) as moras_per_line
from song_tallies
join songs using (song_id)
where measure = 'line_moras'
group by artist
order by moras_per_line desc, artist
limit 20;
