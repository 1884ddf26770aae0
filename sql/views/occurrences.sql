create view occurrences (
    -- One row is an occurrence of a word, found through an index. Always filter on `word`: for
    -- whole songs, use tokens.
    word, -- a spelling, as in tokens.surface
    song_id, -- the song
    line_no, -- its line
    position, -- from 1, within the line
    text -- the whole line
) as
select surface, line.song_id, line_no, token.key + 1, text
from spelling
cross join posting_block
cross join posting using (block, spelling_id)
cross join json_each(posting.songs) as holder
cross join line on line.song_id = holder.value
cross join json_each(line.words) as token
cross join word on word_id = token.value and word.spelling_id = spelling.spelling_id;
