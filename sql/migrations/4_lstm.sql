-- An LSTM's learning curve: one row each time that training checked the dev songs.
create table lstm_check (
    model_id integer not null references model on delete cascade,
    step integer not null,
    epoch real not null,
    tokens integer not null,
    seconds real not null,
    learning_rate real not null,
    train_loss real not null,
    dev_perplexity real,
    kept integer not null,
    primary key (model_id, step)
) strict, without rowid;
