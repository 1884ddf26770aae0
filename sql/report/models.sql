-- The models, those of the same songs together
select
    model_id,
    name,
    kind,
    genre,
    view,
    language,
    settings,
    (select group_concat(value, '; ') from json_each(notes)) as notes,
    vocabulary_size,
    vocabulary_digest,
    data_digest,
    train_songs,
    train_words,
    (select min(unit) from hmm_states where model_id = models.model_id) as unit,
    coalesce(genre, (
        select min(genre)
        from languages
        where language = models.language and models.view is null
        having count(*) = 1
    )) as only_genre
from models
order by
    min(name) over (partition by data_digest),
    instr('ngram hmm lstm blend', kind),
    unit,
    settings ->> 'order',
    settings ->> 'states',
    name;
