create view hmm_genre_states (
    -- One row is a state of a content model, within a genre that has lines in it.
    model_id, -- the model's number
    model, -- the model's name
    genre, -- the genre; NULL for songs that have none
    state, -- the state's number
    lines, -- the genre's lines in that state
    share -- their share of the genre's lines, from 0 to 1
) as
select
    model_id,
    model,
    genre,
    state,
    count(*),
    1.0 * count(*) / sum(count(*)) over (partition by model_id, model, genre)
from hmm_line_states
group by model_id, model, genre, state;
