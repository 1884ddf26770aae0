-- In what share of songs does "love" stand, by decade? Songs without a year come first.
select
    year / 10 * 10 as decade,
    count(*) as songs,
    100.0 * sum(song_id in (select song_id from occurrences where word = 'love')) / count(*) as pct
from songs
where excluded is null and language = 'en'
group by decade
order by decade;
