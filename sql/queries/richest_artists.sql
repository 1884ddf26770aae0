-- Whose vocabulary is richest, once song length is out of the way?
select artist, genre, songs, moving_ttr_pct, unique_words_per_song
from artist_stats
where songs >= 5
order by moving_ttr_pct desc, artist
limit 20;
