create view occurrences (
    -- One row is an occurrence of a word, found without reading the songs that lack it. Always
    -- filter on `word`: for whole songs or many words, use tokens.
    word, -- a spelling, as in tokens.surface
    song_id, -- the song
    line_no, -- its line
    position, -- from 1, within the line
    text -- the whole line
) as
select surface, song_id, line_no, token.key + 1, text
from word
cross join song_summary
cross join song using (song_id)
cross join line using (song_id)
cross join json_each(line.words) as token
-- Each instr spares the next step where it cannot succeed.
where instr(spellings, spelling_code)
    and excluded is null
    and instr(line.words, word_id)
    and token.value = word_id;
