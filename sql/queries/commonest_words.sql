-- The ten commonest content words of each genre
with ranked as (
    select genre, word, tokens, songs, artists,
        row_number() over (partition by genre order by tokens desc, word) as place
    from top_words
)

select genre, place, word, tokens, songs, artists
from ranked
where place <= 10
order by genre, place;
