create view top_words (
    -- One row is a spelling in a genre, stop words apart, commonest first.
    genre, -- NULL for songs without one
    language, -- the language of the songs
    word, -- a spelling, as in tokens.surface
    tokens, -- its occurrences
    per_million, -- occurrences in a million words of the genre in that language
    songs, -- the songs that hold it
    artists -- the named artists who use it
) as
select genre, language, word, tokens, per_million, songs, artists
from word_frequencies
where not stop_word
order by genre, tokens desc, word;
