//! `kashi run`, recipes and snapshots.

use std::process::Stdio;
use std::time::Instant;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::corpus::{contents, verse};
use crate::workdir::Workdir;

const RECIPE: &str = r#"
[settings]
data = ""

[[source]]
path = "${data}/songs"
genre = "folk"

[[model]]
name = "trigram"
kind = "ngram"
genre = "folk"

[[model]]
name = "themes"
kind = "hmm"
states = 2
"#;
const RUN: [&str; 4] = ["run", "recipes/folk.toml", "--set", "data=data"];

fn with_recipe() -> Workdir {
    let (workdir, mut random) = (Workdir::new(), Xoshiro256PlusPlus::seed_from_u64(1));
    for song in 0..50 {
        workdir.write(
            &format!("data/songs/Artist {}/{song}.txt", song % 3),
            verse(&mut random, 4) + "\n" + &verse(&mut random, 4),
        );
    }
    workdir.write("recipes/folk.toml", RECIPE);
    workdir
}

fn everything(workdir: &Workdir) -> String {
    contents(workdir)
        + &workdir.ok(&[
            "sql",
            "select model, metric, value, low from results order by 1, 2",
            "--format",
            "csv",
        ])
}

#[test]
fn the_sample_goes_through_every_stage_once() {
    let workdir = Workdir::new();
    let printed = workdir.ok(&["run"]);
    for expected in [
        "enka",
        "unique_words_pct",
        "ja-lstm",
        "Written by en-trigram",
        "kashi-report",
    ] {
        assert!(printed.contains(expected), "{expected}: {printed}");
    }
    assert_eq!(workdir.column("select songs from genre_stats"), [32; 4]);
    assert_eq!(
        workdir.column("select distinct kind from results where metric = 'perplexity' order by 1"),
        ["blend", "hmm", "lstm", "ngram"]
    );
    assert!(
        workdir
            .read("kashi-report/index.html")
            .contains("demonstrate")
    );
    assert_eq!(
        workdir.piped(&["run"], ""),
        (printed, String::new()),
        "a second run has nothing to do"
    );

    // A recipe of the user's own takes the sample's place, and does not mix with it.
    workdir.write("songs/A/one.txt", "we sing of the road\nand of the rain");
    workdir.write("own.toml", "[[source]]\npath = 'songs'\ngenre = 'gospel'");
    workdir.ok(&["run", "own.toml"]);
    assert_eq!(
        workdir.value("select (select count(*) from songs) + (select count(*) from models)"),
        1
    );
    workdir.fails(&["run"], &["recipe \"own.toml\"", "--db"]);
}

#[test]
fn the_sample_stays_out_of_a_corpus() {
    Workdir::with_sample(&["enka"]).fails(&["run"], &["songs of your own", "--db"]);
}

#[test]
fn after_an_edit_one_song_is_analysed_and_the_result_equals_a_rebuild() {
    let (refreshed, rebuilt) = (with_recipe(), with_recipe());
    refreshed.ok(&RUN);
    for workdir in [&refreshed, &rebuilt] {
        workdir.write(
            "data/songs/Artist 1/7.txt",
            "a zebra on the road\nand we in the rain\n\nthe night is slow",
        );
    }
    let said = refreshed.said(&RUN);
    assert!(
        said.contains("0 added, 1 changed, 49 unchanged") && said.contains("training themes"),
        "{said}"
    );
    rebuilt.ok(&RUN);
    assert_eq!(everything(&refreshed), everything(&rebuilt));
    assert_eq!(
        std::fs::read_dir(refreshed.path("kashi.db.models"))
            .unwrap()
            .count(),
        2
    );

    refreshed.write(
        "recipes/folk.toml",
        RECIPE.replace("states = 2", "states = 3"),
    );
    let said = refreshed.said(&RUN);
    assert!(
        said.contains("training themes") && !said.contains("trigram"),
        "{said}"
    );
    std::fs::remove_file(refreshed.path("kashi-report/index.html")).unwrap();
    refreshed.ok(&RUN);
    assert!(refreshed.path("kashi-report/index.html").exists());
}

#[test]
fn a_model_is_as_readable_as_any_new_file() {
    let workdir = with_recipe();
    workdir.ok(&RUN);
    let permissions = |path| std::fs::metadata(path).unwrap().permissions();
    let mut files = std::fs::read_dir(workdir.path("kashi.db.models")).unwrap();
    assert_eq!(
        permissions(files.next().unwrap().unwrap().path()),
        permissions(workdir.path(RUN[1]))
    );
}

#[test]
fn a_run_killed_at_any_moment_resumes_to_the_same_result() {
    let whole = with_recipe();
    let started = Instant::now();
    whole.ok(&RUN);
    let (duration, expected) = (started.elapsed(), everything(&whole));
    for tenth in 0..10 {
        let workdir = with_recipe();
        let mut run = workdir
            .process(&RUN)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(duration * tenth / 10);
        run.kill().unwrap();
        run.wait().unwrap();
        workdir.ok(&RUN);
        assert_eq!(workdir.value("pragma integrity_check"), "ok");
        assert_eq!(everything(&workdir), expected);
    }
}

#[test]
fn a_mistake_names_its_line_and_key() {
    let workdir = with_recipe();
    let mistakes = [
        (
            "states = 2",
            "stats = 2",
            ["line 17", "unknown field `stats`"],
        ),
        ("states = 2", "states = \"two\"", ["line 17", "states"]),
        ("kind = \"hmm\"", "kind = \"markov\"", ["line 16", "kind"]),
        ("kind = \"hmm\"\n", "", ["line 14", "`kind` is missing"]),
        (
            "name = \"themes\"",
            "name = \"trigram\"",
            ["line 15", "another model"],
        ),
        ("states = 2", "states = 0", ["line 17", "from 1 to"]),
        (
            "[settings]",
            "name = 'sample'\n[settings]",
            ["built-in", "`name`"],
        ),
        ("[[source]]", "[[source]]\nname = ' '", ["line 5", "blank"]),
        ("[[source]]", "[source]", ["line 5", "[[source]]"]),
        ("[[source]]", "[[sources]]", ["line 5", "`sources`"]),
        ("/songs", "/sungs", ["line 6", "sungs"]),
        ("${data}", "${folder}", ["line 6", "`folder`"]),
        ("name = \"trigram\"", "name = trigram", ["line 10", "name"]),
        (
            "states = 2",
            "[[eval]]\nmodels = [\"bigram\"]",
            ["line 18", "bigram"],
        ),
        (
            "ngram\"\ngenre = \"folk\"",
            "ngram\"\ngenre = \"polka\"",
            ["line 12", "no genre \"polka\""],
        ),
    ];
    for (right, wrong, expected) in mistakes {
        workdir.write("recipes/folk.toml", RECIPE.replace(right, wrong));
        workdir.fails(&RUN, &[&["folk.toml"], &expected[..]].concat());
    }
    workdir.write("recipes/folk.toml", RECIPE);
    workdir.fails(&RUN[..2], &["line 6", "--set data=VALUE"]);
    workdir.fails(
        &["run", RUN[1], "--set", "date=data"],
        &["no such setting", "data"],
    );
}

#[test]
fn every_shipped_recipe_is_well_formed() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("corpora");
    let files = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let recipes: Vec<_> = files
        .filter(|path| {
            path.extension()
                .is_some_and(|extension| extension == "toml")
        })
        .collect();
    assert!(recipes.len() >= 3);
    for path in recipes {
        let recipe =
            kashi::pipeline::recipe::Recipe::read(&path, &[("data".into(), "data".into())])
                .unwrap();
        assert!(!recipe.sources.is_empty());
    }
}

#[test]
fn a_snapshot_outlives_later_refreshes() {
    let workdir = with_recipe();
    workdir.ok(&RUN);
    let (page, lyrics) = (
        workdir.read("kashi-report/index.html"),
        workdir.ok(&["generate", "trigram", "--seed", "1"]),
    );
    workdir.ok(&["snapshot", "frozen/paper.db"]);
    workdir.fails(&["snapshot", "frozen/paper.db"], &["exists already"]);
    std::fs::remove_dir_all(workdir.path("data/songs/Artist 0")).unwrap();
    workdir.ok(&RUN);
    assert!(workdir.read("kashi-report/index.html") != page);
    workdir.ok(&["report", "--db", "frozen/paper.db", "--out", "again"]);
    assert!(workdir.read("again/index.html") == page);
    assert_eq!(
        workdir.ok(&[
            "generate",
            "trigram",
            "--seed",
            "1",
            "--db",
            "frozen/paper.db"
        ]),
        lyrics
    );
}

#[test]
fn every_command_has_examples_and_is_in_the_manual() {
    let (workdir, manual) = (Workdir::new(), include_str!("../../docs/commands.md"));
    let help = workdir.ok(&["--help"]);
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(commands.len() > 15);
    for command in commands {
        assert!(
            workdir.ok(&[command, "--help"]).contains("Examples:"),
            "{command}"
        );
        assert!(manual.contains(&format!("`kashi {command}")), "{command}");
    }
}
