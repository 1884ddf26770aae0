-- Which genre has the longest songs, and which repeats most?
select genre, songs, words_per_song, unique_lines_pct, moving_ttr_pct, rhymed_lines_pct
from genre_stats
order by words_per_song desc, genre;
