create view year_stats (
    -- One row is a year in a genre, with the measures of genre_stats.
    genre, -- NULL for songs without one
    year, -- the year
    artists, -- its named artists
    songs, -- kept songs
    lines, -- their lines
    words, -- their tokens
    lines_per_song, -- the mean
    words_per_song, -- the mean
    words_per_line, -- the mean
    unique_lines_per_song, -- the mean of distinct lines
    unique_lines_pct, -- distinct lines a song, as a percentage of lines a song
    unique_words_per_song, -- the mean of distinct spellings
    unique_words_pct, -- distinct spellings a song, as a percentage of words a song
    moving_ttr_pct, -- distinct words in a moving window of 50, which song length does not sway
    chorus_lines_pct, -- lines in a likely chorus
    rhymed_lines_pct, -- lines that rhyme, on another word, with one of the two before
    rhyme_density, -- the mean run of final vowels that a line shares with one of the two before, on another word; it counts half rhymes too
    read_lines_pct -- lines whose length in moras or syllables is known
) as
select
    genre,
    year,
    count(distinct artist),
    count(*),
    sum(lines),
    sum(words),
    1.0 * sum(lines) / count(*),
    1.0 * sum(words) / count(*),
    1.0 * sum(words) / sum(lines),
    1.0 * sum(unique_lines) / count(*),
    100.0 * sum(unique_lines) / sum(lines),
    1.0 * sum(unique_words) / count(*),
    100.0 * sum(unique_words) / sum(words),
    100 * avg(moving_ttr),
    100.0 * sum(chorus_lines) / sum(lines),
    100.0 * sum(rhymed_lines) / sum(lines),
    1.0 * sum(rhymed_vowels) / sum(lines),
    100 - 100.0 * sum(unread_lines) / sum(lines)
from song
left join song_genre using (song_id)
where excluded is null and year is not null
group by genre, year;
