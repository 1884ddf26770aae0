-- Keyness
-- The words that most set a genre apart from the others in its language, by Dunning's log-likelihood
-- (15.13 is p < 0.0001). The log ratio is the effect size, in doublings. Stop words, and words of fewer
-- than three songs, are left out.

-- ?1 is a JSON array of [genre, language].
with ranked as (
    select
        shown.key as place,
        keyed.*,
        row_number() over (partition by shown.key order by log_likelihood desc, word) as rank
    from json_each(?1) as shown
    cross join keyness_between as keyed
        on genre = shown.value ->> 0 and language = shown.value ->> 1
    where against = '*' and songs >= 3 and not stop_word and log_likelihood > 0
)

select genre, word, tokens, tokens_against, log_likelihood, log_ratio, songs
from ranked
where rank <= 15
order by place, rank;
