create view hmm_stanza_states (
    -- One row is a stanza, in one of its song's genres, with its state on a stanza model's likeliest path.
    model_id, -- the model's number
    model, -- the model's name
    song_id, -- the song, as it was when the model was trained
    genre, -- a genre of the song; NULL if it has none
    stanza_no, -- the stanza's number in the song; NULL for a whole song without stanzas
    state -- its state
) as
select distinct model_id, model, song_id, genre, stanza_no, state
from hmm_line_states
where model_id in (select model_id from hmm_state where unit = 'stanza');
