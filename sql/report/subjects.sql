-- Each genre with its main language, largest first
with ranked as (
    select
        genre,
        language,
        words,
        row_number() over (partition by genre order by words desc, language) as place
    from languages
)

select
    genre,
    language
from ranked
where place = 1
order by words desc, genre;
