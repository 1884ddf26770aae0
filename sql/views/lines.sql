create view lines (
    -- One row is a line of a kept song.
    song_id, -- the song
    stanza_no, -- from 1; NULL where the source has no stanzas
    line_no, -- from 1, through the whole song
    text, -- cleaned and normalised
    reading, -- katakana in Japanese, ARPAbet in English; NULL if the length is unknown
    moras, -- moras in Japanese, syllables in English; NULL if any word's are unknown
    words, -- its tokens
    phrases, -- the parts set apart by spaces in Japanese, by commas in English
    vowels, -- one letter a mora or syllable, for rhyme
    script, -- japanese, latin, mixed, romaji or another
    repeated, -- 1 if the same words stand earlier in the song
    chorus -- 1 if it is in a likely chorus
) as
select
    song_id,
    stanza_no,
    line_no,
    text,
    iif(line.moras is null, null, (
        select group_concat(reading, iif(song.language = 'ja', '', ' '))
        from json_each(line.words) cross join word on word_id = value
    )),
    line.moras,
    json_array_length(line.words),
    1 + coalesce(json_array_length(phrase_ends), 0),
    iif(line.moras is null, null, (
        select group_concat(vowels, '')
        from json_each(line.words) cross join word on word_id = value
    )),
    coalesce(script, 'latin'),
    repeated,
    chorus
from song
join line using (song_id)
where excluded is null;
