-- Counts of the commonest words
-- The fifty commonest spellings in each genre's main language, stop words apart.
select
    coalesce(genre, 'no genre') as genre,
    word,
    tokens,
    per_million,
    songs
from word_frequencies
where genre is ?1 and language = ?2 and not stop_word
order by tokens desc, word
limit 50;
