-- The songs that rhyme most
select artist, title, lines, rhyme_density, 100.0 * rhymed_lines / lines as rhymed_lines_pct
from songs
where excluded is null and lines >= 16
order by rhyme_density desc, artist, title
limit 20;
