-- Size, variety and rhyme
-- Percentages are ratios of means. The share of unique words falls as songs grow longer, so it cannot
-- show that one genre is more complex than another; the moving type-token ratio, over windows of 50
-- words, does not depend on length. A rhymed line rhymes, on another word, with one of the two before;
-- rhyming vowels are the final ones that it shares with such a line, so half rhymes count too.
select
    genre,
    artists,
    songs,
    lines,
    words,
    lines_per_song,
    words_per_song,
    words_per_line,
    unique_lines_per_song,
    unique_lines_pct,
    unique_words_per_song,
    unique_words_pct,
    moving_ttr_pct,
    chorus_lines_pct,
    rhymed_lines_pct,
    rhyme_density as rhyming_vowels_per_line,
    read_lines_pct as lines_of_known_length_pct
from genre_stats
order by songs desc, genre;
