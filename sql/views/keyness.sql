create view keyness (
    -- One row is a spelling in a genre, set against all other genres in its language, most telling
    -- first. It is empty while there is one genre.
    genre, -- the genre
    language, -- only songs of one language are compared
    word, -- a spelling that the genre uses
    tokens, -- its occurrences in the genre
    tokens_against, -- its occurrences on the other side
    log_likelihood, -- Dunning's G2, negative where the genre uses it less; 15.13 is p < 0.0001
    log_ratio, -- the effect size: log2 of the ratio of rates, with a half for a count of zero
    songs, -- the genre's songs that hold it
    stop_word -- 1 for a function word
) as
select
    genre, language, word, tokens, tokens_against, log_likelihood, log_ratio, songs, stop_word
from keyness_between
where against = '*'
order by genre, log_likelihood desc, word;
