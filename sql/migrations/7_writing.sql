-- What a model's writing was measured with. The measures are out of date when it differs.
create table writing (
    model_id integer primary key references model on delete cascade,
    request text not null
) strict;

-- A writer is the model, the human songs beside it, or one of Kucharski et al.'s generators.
create table writing_measure (
    model_id integer not null references writing on delete cascade,
    writer text not null,
    songs integer not null,
    lines integer not null,
    words_per_line real not null,
    moras_per_line real,
    rhyme_density real not null,
    distinct_words real not null,
    distinct_bigrams real,
    copied_lines real not null,
    longest_copy integer not null,
    trigram_perplexity real not null,
    primary key (model_id, writer)
) strict;

create table writing_topic (
    model_id integer not null references writing on delete cascade,
    writer text not null,
    distance integer not null,
    on_topic real not null,
    chance real,
    lines integer not null,
    primary key (model_id, writer, distance)
) strict;

create table writing_sample (
    model_id integer not null references writing on delete cascade,
    seed integer not null,
    line_no integer not null,
    text text not null,
    primary key (model_id, line_no)
) strict;
