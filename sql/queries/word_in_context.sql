-- Where is "river" sung?
select artist, title, line_no, text
from occurrences
join songs using (song_id)
where word = 'river'
order by artist, title, line_no
limit 50;
