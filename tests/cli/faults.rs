//! Mistakes and mishaps end cleanly, name their cause, and lose nothing.

use std::process::Stdio;

use rusqlite::Connection;

use crate::workdir::Workdir;

const TRAIN: [&str; 4] = ["train", "ngram", "--name", "trigram"];

#[test]
fn missing_things_are_named_with_the_next_step() {
    let workdir = Workdir::new();
    workdir.fails(
        &["import", "nowhere.csv"],
        &["nowhere.csv", "check the path"],
    );
    workdir.fails(&["run", "nowhere.toml"], &["nowhere.toml"]);
    workdir.fails(&["stats"], &["no database at kashi.db", "kashi import"]);
    assert!(!workdir.path("kashi.db").exists());

    let workdir = Workdir::with_sample(&["gospel", "enka"]);
    workdir.fails(
        &[&TRAIN[..], &["--genre", "polka"]].concat(),
        &["polka", "enka, gospel"],
    );
    workdir.fails(
        &[&TRAIN[..], &["--view", "mine"]].concat(),
        &["no view \"mine\"", "--save"],
    );
    workdir.fails(&TRAIN, &["do not share a language", "--language"]);
    workdir.fails(
        &["generate", "trigram"],
        &["no model \"trigram\"", "kashi train"],
    );
    workdir.ok(&[&TRAIN[..], &["--genre", "gospel"]].concat());
    workdir.fails(
        &["eval", "bigram"],
        &["no model \"bigram\"", "the models are: trigram"],
    );
    workdir.fails(
        &["export", "model", "trigram", "--out", "kashi.db"],
        &["is a database"],
    );
    std::fs::remove_dir_all(workdir.path("kashi.db.models")).unwrap();
    workdir.fails(
        &["generate", "trigram"],
        &["kashi.db.models", "train it again"],
    );
}

#[test]
fn an_empty_corpus_says_so() {
    let workdir = Workdir::new();
    workdir.write("songs/A/blank.txt", "\n");
    workdir.ok(&["import", "songs"]);
    workdir.fails(&TRAIN, &["no songs", "kashi status"]);
    workdir.fails(&["stats"], &["no songs"]);
    workdir.write("empty.toml", "");
    workdir.fails(&["run", "empty.toml"], &["corpus is empty", "[[source]]"]);
}

#[test]
fn a_foreign_newer_or_damaged_database_is_refused_untouched() {
    let workdir = Workdir::with_sample(&["gospel"]);
    let ours = std::fs::read(workdir.path("kashi.db")).unwrap();
    Connection::open(workdir.path("foreign.db"))
        .unwrap()
        .execute_batch("create table song (name)")
        .unwrap();
    workdir.write("newer.db", &ours);
    Connection::open(workdir.path("newer.db"))
        .unwrap()
        .execute_batch("pragma user_version = 999")
        .unwrap();
    workdir.write("text.db", "These are my notes, not a database. ".repeat(9));
    workdir.write("cut.db", &ours[..ours.len() / 2]);
    workdir.write("songs/A/one.txt", "we sing of the road");
    for (name, cause) in [
        ("foreign.db", "not a kashi database"),
        ("newer.db", "upgrade kashi"),
        ("text.db", "never a SQLite database"),
        ("cut.db", "damaged"),
    ] {
        let before = std::fs::read(workdir.path(name)).unwrap();
        for command in [&["import", "songs"][..], &["stats"], &["run"]] {
            workdir.fails(&[command, &["--db", name]].concat(), &[name, cause]);
        }
        assert!(
            std::fs::read(workdir.path(name)).unwrap() == before,
            "{name}"
        );
    }
}

#[test]
fn while_another_writes_readers_go_on_and_writers_are_told() {
    let workdir = Workdir::with_sample(&["gospel"]);
    let writer = Connection::open(workdir.path("kashi.db")).unwrap();
    writer
        .execute_batch("begin exclusive; delete from genre_artist")
        .unwrap();
    assert_eq!(workdir.rows(&["stats"])[0]["songs"], 32);
    workdir.fails(&TRAIN, &["locked", "try again"]);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let workdir = Workdir::with_sample(&["gospel"]);
    workdir.ok(&TRAIN);
    let commands: [&[&str]; 6] = [
        &["sql", "select * from tokens"],
        &["sql", "select * from tokens", "--format", "json"],
        &["sql", "select * from tokens", "--format", "csv"],
        &["export", "tokens", "--model", "trigram", "--split", "train"],
        &["generate", "trigram", "--seed", "1"],
        &["completions", "bash"],
    ];
    for args in commands {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = workdir
            .process(args)
            .stdin(Stdio::null())
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .status();
        assert!(status.unwrap().success(), "{args:?}");
    }
}
