create view word_frequencies (
    -- One row is a spelling in a genre.
    genre, -- NULL for songs without one
    language, -- the language of the songs
    word, -- a spelling, as in tokens.surface
    tokens, -- its occurrences
    per_million, -- occurrences in a million words of the genre in that language
    songs, -- the songs that hold it
    artists, -- the named artists who use it
    stop_word -- 1 for a function word
) as
select
    nullif(genres.genre, ''), language, surface, tokens, 1e6 * tokens / total.count, songs, artists,
    stop_word
-- A filter on nullif(genre, '') cannot use a key, so it is met on this short list first.
from (select distinct genre from genre_tally) as genres
cross join genre_spelling as used using (genre)
join word on word_id = used.spelling_id
cross join genre_tally as total
    on (total.genre, total.measure, total.value) = (used.genre, 'language', language);
