-- The ten words that most set each genre apart
with ranked as (
    select genre, word, log_likelihood, log_ratio,
        row_number() over (partition by genre order by log_likelihood desc, word) as place
    from keyness
    where songs >= 3
)

select genre, place, word, log_likelihood, log_ratio
from ranked
where place <= 10
order by genre, place;
