-- The songs that rhyme most
select artist, title, lines, 100.0 * rhymed_lines / lines as rhymed_lines_pct
from songs
where excluded is null and lines >= 16
order by rhymed_lines_pct desc, artist, title
limit 20;
