create view hmm_line_states (
    -- One row is a line, in one of its song's genres, with its state on a content model's likeliest path.
    model_id, -- the model's number
    model, -- the model's name
    song_id, -- the song, as it was when the model was trained
    genre, -- a genre of the song; NULL if it has none
    stanza_no, -- the line's stanza; NULL where the source has none
    line_no, -- the line's number in the song
    state -- the line's state, which in a stanza model is its stanza's
) as
select path.model_id, model.name, path.song_id, song_genre.genre, line.stanza_no, line.line_no, step.value
from hmm_path as path
join model using (model_id)
cross join json_each(path.states) as step
cross join line on line.song_id = path.song_id and line.line_no = step.key
left join song_genre on song_genre.song_id = path.song_id
where step.value is not null;
