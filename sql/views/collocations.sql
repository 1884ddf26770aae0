create view collocations (
    -- One row is a pair of neighbouring words that three or more songs of a genre hold. It reads
    -- every line of the genre, so filter on `genre`.
    genre, -- the genre
    first, -- a spelling
    second, -- the spelling after it
    tokens, -- the pair's occurrences
    songs, -- the songs that hold it
    pmi, -- pointwise mutual information, in bits
    log_dice -- 14 + log2 of the Dice coefficient, which does not favour rare pairs
) as
with pairs as (
    select
        genre,
        one.spelling_id as first_id,
        next.spelling_id as second_id,
        count(*) as tokens,
        count(distinct song_id) as songs
    from song_genre
    cross join song using (song_id)
    cross join line using (song_id)
    cross join json_each(line.words) as token
    cross join word as one on one.word_id = token.value
    cross join word as next on next.word_id = line.words ->> (token.key + 1)
    where excluded is null
    group by genre, first_id, second_id
    having count(distinct song_id) >= 3
)

select
    pairs.genre,
    one.surface,
    next.surface,
    pairs.tokens,
    pairs.songs,
    log2(1.0 * pairs.tokens * total.count / first_use.tokens / second_use.tokens),
    14 + log2(2.0 * pairs.tokens / (first_use.tokens + second_use.tokens))
from pairs
cross join word as one on one.word_id = first_id
cross join word as next on next.word_id = second_id
cross join genre_spelling as first_use
    on first_use.genre = pairs.genre and first_use.spelling_id = first_id
cross join genre_spelling as second_use
    on second_use.genre = pairs.genre and second_use.spelling_id = second_id
cross join genre_tally as total
    on (total.genre, total.measure, total.value) = (pairs.genre, 'language', one.language);
