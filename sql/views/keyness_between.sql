create view keyness_between (
    -- One row is a spelling in a genre, set against one other genre, or against all others
    -- together where `against` is `*`. Filter on both.
    genre, -- the genre
    against, -- the other genre, or `*`
    language, -- only songs of one language are compared
    word, -- a spelling that the genre uses
    tokens, -- its occurrences in the genre
    tokens_against, -- its occurrences on the other side
    log_likelihood, -- Dunning's G2, negative where the genre uses it less; 15.13 is p < 0.0001
    log_ratio, -- the effect size: log2 of the ratio of rates, with a half for a count of zero
    songs, -- the genre's songs that hold it
    stop_word -- 1 for a function word
) as
with sizes as (
    select genre, value as language, 1.0 * count as words
    from genre_tally
    where measure = 'language' and genre <> ''
),

-- `against` is NULL for all others, so that a join on it is skipped without a search.
pairs as (
    select own.genre, other.genre as against, language, own.words as n, other.words as m
    from sizes as own
    join sizes as other using (language)
    where other.genre <> own.genre
    union all
    select genre, null, language, words, sum(words) over (partition by language) - words
    from sizes
),

-- Most spellings are in one genre only, and leaving them out keeps this quick to index.
shared as (
    select spelling_id, sum(tokens) as total
    from genre_spelling
    where genre <> ''
    group by spelling_id
    having count(*) > 1
),

-- a of the genre's n words, against b of the other side's m.
counts as (
    select
        pairs.genre, against, pairs.language, surface, stop_word, used.songs, n, m,
        used.tokens as a,
        coalesce(other.tokens, total - used.tokens, 0) as b
    from pairs
    cross join genre_spelling as used on used.genre = pairs.genre
    cross join word as spelling
        on spelling.word_id = used.spelling_id and spelling.language = pairs.language
    left join shared on shared.spelling_id = iif(against is null, used.spelling_id, null)
    left join genre_spelling as other
        on other.genre = against and other.spelling_id = used.spelling_id
    where m > 0
)

select
    genre,
    coalesce(against, '*'),
    language,
    surface,
    a,
    b,
    iif(b = 0, 2 * a * ln(1 + m / n), iif(a / n < b / m, -2, 2) * (
        a * ln(a / n / ((a + b) / (n + m))) + b * ln(b / m / ((a + b) / (n + m)))
    )),
    log2(a / n / (max(b, 0.5) / m)),
    songs,
    stop_word
from counts;
