-- Every table about a model references it with "on delete cascade".
create table model (
    model_id integer primary key autoincrement,
    name text not null unique,
    kind text not null,
    -- The songs that it is for: a genre, a view, or all; and their language.
    genre text,
    view text,
    language text not null,
    -- JSON: the request with its kind's settings; the analyser's settings; notes from training.
    request text not null,
    analysis text not null,
    notes text not null,
    -- Of its songs in all three splits. The model is stale when theirs differs.
    data_digest integer not null,
    vocabulary_digest integer not null,
    vocabulary_size integer not null,
    train_songs integer not null,
    train_words integer not null,
    seed integer not null,
    version text not null,
    trained_at text not null,
    seconds real not null,
    -- Its file's name, in the folder beside the database.
    file text not null
) strict;

-- The songs that a model trained on, by content, so that it is never scored on them.
create table model_song (
    model_id integer not null references model on delete cascade,
    song_id integer not null,
    content_hash integer not null,
    primary key (model_id, song_id)
) strict, without rowid;
