create view songs (
    -- One row is a stored song, kept or excluded.
    song_id, -- its number, which an edit does not change
    artist, -- as its source or a correction gives it
    title, -- as its source gives it
    year, -- if its source gives one
    language, -- a BCP 47 code: ja, en, es, ja-Latn for romaji, und if undetermined
    family_id, -- shared by copies, remixes and songs with a passage in common
    split, -- train, dev or test; a family has one
    excluded, -- why it is not counted, such as copy, instrumental or placeholder; NULL if it is kept
    source, -- where it came from
    key, -- its name within its source
    stanzas, -- NULL where the source does not part stanzas
    lines, -- its lines
    words, -- its tokens
    unique_lines, -- its distinct lines
    unique_words, -- its distinct spellings
    chorus_lines, -- its lines in a likely chorus
    rhymed_lines, -- its lines that rhyme, on another word, with one of the two before
    rhyme_density, -- as in genre_stats
    unread_lines, -- its lines of unknown length
    moving_ttr -- the mean share of distinct words in a window of 50; NULL for a shorter song
) as
select
    song_id, artist, title, year, language, family_id, split, excluded,
    (select name from source where source_id = song.source_id),
    key, stanzas, lines, words, unique_lines, unique_words, chorus_lines, rhymed_lines,
    1.0 * rhymed_vowels / lines, unread_lines, moving_ttr
from song;
