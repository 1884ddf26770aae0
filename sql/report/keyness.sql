-- Keyness
-- The words that most set a genre apart from the others in its language, by Dunning's log-likelihood
-- (15.13 is p < 0.0001). The log ratio is the effect size, in doublings. Stop words, and words of fewer
-- than three songs, are left out.

-- ?1 is a JSON array of [genre, language]. The view keyness gives the same figures, but visits every
-- other genre for each word, which is slow when there are many.
with sizes as materialized (
    select
        genre,
        language,
        1.0 * words as n,
        1.0 * sum(words) over (partition by language) - words as m
    from languages
    where genre is not null
),

totals as materialized (
    select spelling_id, sum(tokens) as total
    from genre_spelling
    where genre <> ''
    group by spelling_id
),

-- a of the genre's n words, against b of the others' m.
counts as (
    select shown.key as place, sizes.genre, surface, songs, n, m, tokens as a, total - tokens as b
    from json_each(?1) as shown
    cross join sizes on sizes.genre = shown.value ->> 0 and sizes.language = shown.value ->> 1
    cross join genre_spelling as used on used.genre = sizes.genre
    cross join spelling using (spelling_id, language)
    cross join totals using (spelling_id)
    where m > 0 and songs >= 3 and not stop_word
),

scored as (
    select
        *,
        2 * (
            a * ln(a / n / ((a + b) / (n + m)))
            + iif(b = 0, 0, b * ln(b / m / ((a + b) / (n + m))))
        ) as log_likelihood
    from counts
    where a / n > b / m
),

ranked as (
    select
        *,
        row_number() over (partition by place order by log_likelihood desc, surface) as rank
    from scored
)

select
    genre,
    surface as word,
    a as tokens,
    b as tokens_against,
    log_likelihood,
    log2(a / n / (max(b, 0.5) / m)) as log_ratio,
    songs
from ranked
where rank <= 15
order by place, rank;
