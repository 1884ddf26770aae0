create table evaluation (
    evaluation_id integer primary key autoincrement,
    model_id integer not null references model on delete cascade,
    task text not null,
    split text not null,
    -- JSON: whatever else bears on the results.
    settings text not null,
    -- Whether those are the defaults.
    standard integer not null,
    -- Of the model's songs when it was scored, and the version of the tasks: is it still current?
    data_digest integer not null,
    method integer not null,
    evaluated_at text not null,
    unique (model_id, task, split, settings)
) strict;

create table result (
    result_id integer primary key autoincrement,
    evaluation_id integer not null references evaluation on delete cascade,
    metric text not null,
    value real,
    low real,
    high real,
    items integer not null,
    unique (evaluation_id, metric)
) strict;

create table song_score (
    result_id integer not null references result on delete cascade,
    -- Keeps the order in which families are resampled.
    position integer not null,
    song_id integer not null,
    family_id integer not null,
    total real,
    items integer not null,
    primary key (result_id, position)
) strict, without rowid;

create table comparison (
    result_id integer not null references result on delete cascade,
    baseline_id integer not null references result on delete cascade,
    -- NULL when the two were found not to be comparable.
    difference real,
    low real,
    high real,
    p_value real,
    primary key (result_id, baseline_id)
) strict, without rowid;
create index comparison_by_baseline on comparison (baseline_id);

create table blend_weight (
    model_id integer not null references model on delete cascade,
    part text not null,
    weight real not null,
    primary key (model_id, part)
) strict, without rowid;

create table blend_ablation (
    model_id integer not null references model on delete cascade,
    task text not null,
    metric text not null,
    part text not null,
    value_with real not null,
    value_without real not null,
    value_alone real,
    items integer not null,
    primary key (model_id, task, metric, part)
) strict, without rowid;
