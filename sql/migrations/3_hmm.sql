-- What a content model has learnt. States count from 1.

create table hmm_state (
    model_id integer not null references model on delete cascade,
    state integer not null,
    unit text not null,
    share real not null,
    primary key (model_id, state)
) strict, without rowid;

-- State 0 is START as a source, and END as a target.
create table hmm_transition (
    model_id integer not null references model on delete cascade,
    from_state integer not null,
    to_state integer not null,
    prob real not null,
    primary key (model_id, from_state, to_state)
) strict, without rowid;

create table hmm_word (
    model_id integer not null references model on delete cascade,
    state integer not null,
    rank integer not null,
    word text not null,
    reading text,
    prob real not null,
    lift real not null,
    primary key (model_id, state, rank)
) strict, without rowid;

create table hmm_path (
    model_id integer not null references model on delete cascade,
    song_id integer not null,
    -- A JSON array of states, indexed by line number; null where there is no such line.
    states text not null,
    primary key (model_id, song_id)
) strict, without rowid;
