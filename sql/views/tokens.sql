create view tokens (
    -- One row is an occurrence of a word in a kept song. To find one word, occurrences
    -- is quicker.
    song_id, -- the song
    line_no, -- its line
    position, -- from 1, within the line
    surface, -- its normalised spelling, in lower case
    reading, -- katakana in Japanese, ARPAbet in English
    pos, -- its part of speech, where known
    lemma, -- its dictionary form
    moras, -- moras in Japanese, syllables in English; NULL if unknown
    reading_source, -- ruby, override, dictionary, rule, guess, english (in a Japanese line) or unknown
    vowels, -- one letter a mora or syllable
    phrase_no, -- from 1, within the line
    bunsetsu_no, -- from 1, within the line; NULL outside Japanese
    stop_word -- 1 for a function word
) as
select
    song_id,
    line_no,
    token.key + 1,
    surface,
    reading,
    pos,
    coalesce(lemma, surface),
    word.moras,
    reading_source,
    vowels,
    (select 1 + count(*) from json_each(phrase_ends) where value <= token.key),
    iif(song.language = 'ja', (
        select 1 + token.key - count(*) from json_each(bunsetsu_joins) where value <= token.key
    ), null),
    stop_word
from song
join line using (song_id)
cross join json_each(line.words) as token
cross join word on word_id = token.value
-- The second test always holds. But where a query says `surface = 'river'`, SQLite puts that
-- constant in it, and so passes over most lines without unfolding them.
where excluded is null
    and word_bits >> (unicode(surface) * 11 + length(surface)) % 47 & 1 is not 0;
