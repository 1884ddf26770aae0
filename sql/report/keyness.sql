-- Keyness
-- The words that most set a genre apart from the others in its language, by Dunning's log-likelihood
-- (15.13 is p < 0.0001). The log ratio is the effect size, in doublings. Stop words, and words of fewer
-- than three songs, are left out.
select
    genre,
    word,
    tokens,
    tokens_against,
    log_likelihood,
    log_ratio,
    songs
from keyness_between
where genre = ?1 and against = '*' and language = ?2
    and log_likelihood > 0 and songs >= 3 and not stop_word
order by log_likelihood desc, word
limit 15;
