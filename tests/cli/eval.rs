//! `kashi eval`, on made-up songs whose structure is known.

use std::collections::HashMap;

use kashi::corpus::Dataset;
use kashi::model::blend::items::{LINES_GIVEN, Origin, Pool, Random, Standing};
use kashi::store::{Selection, Split, Store};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::workdir::Workdir;

/// Words of one syllable, by topic.
pub const TOPICS: [[&str; 8]; 4] = [
    [
        "ship", "wave", "salt", "tide", "sail", "shore", "fish", "storm",
    ],
    [
        "street", "bus", "train", "brick", "shop", "crowd", "lamp", "bridge",
    ],
    [
        "corn", "barn", "horse", "plough", "hay", "sheep", "mud", "fence",
    ],
    [
        "bread", "soup", "milk", "cake", "spoon", "stove", "plate", "jam",
    ],
];
const FILLERS: [&str; 10] = [
    "the", "my", "your", "and", "with", "for", "old", "green", "cold", "sweet",
];
const RHYMES: [[&str; 4]; 5] = [
    ["night", "light", "bright", "sight"],
    ["day", "way", "stay", "play"],
    ["go", "know", "slow", "snow"],
    ["me", "free", "see", "tree"],
    ["blue", "true", "new", "through"],
];

/// Each song keeps to one topic, rhymes in couplets, and repeats its first line at its end.
pub fn made_up_songs(numbers: std::ops::Range<usize>) -> String {
    let song = |number: usize| {
        let mut random = Random::seed_from_u64(number as u64);
        let mut lines = Vec::new();
        for couplet in 0..6 {
            let ends: Vec<&str> = RHYMES
                .choose(&mut random)
                .unwrap()
                .sample(&mut random, 2)
                .copied()
                .collect();
            for end in ends {
                let mut line = String::new();
                for _ in 0..random.random_range(3..5) {
                    let [filler, noun] = [&FILLERS[..], &TOPICS[number % 4]]
                        .map(|words| words.choose(&mut random).unwrap());
                    line += &format!("{filler} {noun} ");
                }
                lines.push(line + end);
            }
            lines.extend((couplet % 2 == 1).then(String::new));
        }
        lines.push(lines[0].clone());
        let genre = ["north", "south"][number % 2];
        json!({"artist": "Artist A", "title": format!("Song {number}"), "genre": genre, "tongue": "en", "lyrics": lines.join("\n")}).to_string() + "\n"
    };
    numbers.map(song).collect()
}

pub fn with_made_up_songs(count: usize) -> Workdir {
    let workdir = Workdir::new();
    workdir.write("songs.jsonl", made_up_songs(0..count));
    workdir.ok(&["import", "songs.jsonl", "--language-column", "tongue"]);
    workdir
}

/// The values of one model's results, by metric.
pub fn metrics(workdir: &Workdir, args: &[&str]) -> HashMap<String, f64> {
    let rows = workdir.rows(&[&["eval"], args].concat());
    let metric = |row: &Value| {
        (
            row["metric"].as_str().unwrap().into(),
            row["value"].as_f64().unwrap(),
        )
    };
    rows.iter().map(metric).collect()
}

fn train(workdir: &Workdir, kind: &str, name: &str, flags: &[&str]) {
    workdir.ok(&[&["train", kind, "--name", name], flags].concat());
}

#[test]
fn perplexity_is_the_pooled_loss_of_words_and_line_ends() {
    let workdir = with_made_up_songs(120);
    train(
        &workdir,
        "ngram",
        "counts",
        &["--order", "1", "--smoothing", "none"],
    );
    let expected = workdir.sql(
        "with events as (
             select song_id, split, surface from tokens join songs using (song_id)
             union all select song_id, split, '' from lines join songs using (song_id))
         select count(*) as seen, (select count(*) from events where split = 'train') as total,
             (select count(*) from events as own where split = 'train' and own.surface = test.surface) as trained
         from events as test where split = 'test' group by surface",
    );
    let (mut ln_prob, mut events) = (0.0, 0.0);
    for row in &expected {
        let [seen, total, trained] =
            ["seen", "total", "trained"].map(|name| row[name].as_f64().unwrap());
        ln_prob += seen * (trained / total).ln();
        events += seen;
    }
    let rows = workdir.rows(&["eval", "counts"]);
    let [value, low, high, items] =
        ["value", "low", "high", "items"].map(|name| rows[0][name].as_f64().unwrap());
    assert_eq!(
        [&rows[0]["metric"], &rows[0]["split"]],
        ["perplexity", "test"]
    );
    assert!((value / (-ln_prob / events).exp() - 1.0).abs() < 1e-4);
    assert!(low < value && value < high);
    assert_eq!(items, events);

    let from_songs = workdir
        .value("select sum(total) / sum(items) from song_scores where metric = 'perplexity'");
    assert!(((-from_songs.as_f64().unwrap()).exp() - value).abs() < 1e-9);
    let lines = |metric| {
        workdir
            .value(&format!(
                "select items from results where metric = '{metric}'"
            ))
            .as_f64()
            .unwrap()
    };
    // One line in thirteen is a repeat.
    assert!((lines("perplexity_first") / items - 12.0 / 13.0).abs() < 0.02);
}

#[test]
fn a_model_without_context_is_at_chance_and_one_with_it_is_not() {
    let workdir = with_made_up_songs(600);
    train(&workdir, "ngram", "trigram", &["--order", "3"]);
    train(&workdir, "hmm", "topics", &["--states", "4"]);
    let trigram = metrics(&workdir, &["trigram", "--task", "cloze"]);
    assert_eq!(trigram["accuracy"], 0.5, "every item is a tie");
    for metric in [
        "accuracy_raw",
        "accuracy_raw_same_genre",
        "accuracy_raw_same_song",
        "accuracy_overlap_same_song",
    ] {
        assert!(
            (trigram[metric] - 0.5).abs() < 0.06,
            "{metric}: {trigram:?}"
        );
    }
    assert_eq!(trigram["coverage"], 1.0);

    // A quarter of other songs share the topic, half of the genre's do, and all of the song's own lines.
    let topics = metrics(&workdir, &["topics", "--task", "cloze"]);
    for (metric, expected) in [
        ("accuracy", 0.875),
        ("accuracy_same_genre", 0.75),
        ("accuracy_same_song", 0.5),
    ] {
        assert!(
            (topics[metric] - expected).abs() < 0.06,
            "{metric}: {topics:?}"
        );
    }

    let next = metrics(
        &workdir,
        &["trigram", "--task", "next-line", "--items", "20"],
    );
    assert_eq!([next["candidates"], next["mean_rank"]], [300.0, 150.5]);
    assert!((next["top1"] - 1.0 / 300.0).abs() < 1e-9);

    let compared = workdir.rows(&["eval", "trigram", "topics", "--task", "cloze", "--compare"]);
    let row = compared
        .iter()
        .find(|row| row["metric"] == "accuracy")
        .unwrap();
    assert_eq!([&row["model"], &row["baseline"]], ["topics", "trigram"]);
    assert!((row["difference"].as_f64().unwrap() - (topics["accuracy"] - 0.5)).abs() < 1e-9);
    assert!(row["low"].as_f64().unwrap() > 0.25 && row["p_value"].as_f64().unwrap() < 0.01);
    let baseline = compared
        .iter()
        .find(|row| row["metric"] == "accuracy_overlap")
        .unwrap();
    assert_eq!(
        [&baseline["low"], &baseline["high"], &baseline["p_value"]],
        [0.0, 0.0, 1.0],
        "pairing cancels all noise"
    );
}

#[test]
fn items_hide_repeats_and_match_lengths() {
    let workdir = with_made_up_songs(120);
    let store = Store::open(&workdir.path("kashi.db")).unwrap();
    let data = Dataset::load(&store, &Selection::default(), &[Split::Train]).unwrap();
    let (pool, mut random) = (
        Pool::new(&data.lexicon, &data.train),
        Random::seed_from_u64(1),
    );
    let hidden = pool.draw(usize::MAX, 0, &mut random);
    assert_eq!(hidden.len(), 12 * data.train.len());
    for hidden in hidden {
        for origin in [Origin::OtherFamily, Origin::SameGenre, Origin::SameSong] {
            let Some(other) = pool.distractor(hidden, origin, &mut random) else {
                continue;
            };
            let gap = pool.blank(hidden, &[other]);
            let ([own, rival], [song, source]) = (
                [0, 1].map(|at| gap.candidates[at]),
                [hidden, other].map(|place| &data.train[place.song]),
            );
            assert_ne!(own, rival);
            assert_eq!(data.lexicon.pattern(own), data.lexicon.pattern(rival));
            assert_eq!(song.family == source.family, origin == Origin::SameSong);
            assert!(origin == Origin::OtherFamily || song.genres == source.genres);
            assert_eq!(song.line(gap.at).tokens, own);
            assert!(
                gap.draft
                    .lines
                    .iter()
                    .all(|line| line.tokens != Some(own) && line.tokens != Some(rival))
            );
        }
    }
    for hidden in pool.draw(50, LINES_GIVEN, &mut random) {
        let others = pool.of_equal_length(hidden, 299, &mut random);
        let gap = pool.next_line(hidden, &others);
        assert!(
            gap.at >= LINES_GIVEN && gap.at + 1 == gap.draft.lines.len() && !gap.draft.complete
        );
        assert!(others.len() == 299 && others.iter().all(|other| other.song != hidden.song));
        assert!(
            gap.candidates
                .iter()
                .all(|line| line.len() == gap.candidates[0].len())
        );
    }
}

#[test]
fn ties_share_their_places() {
    let standing = Standing::of_first([1.0, 2.0, 1.0, 1.0, f32::NAN]);
    assert_eq!(
        [
            standing.within(1),
            standing.within(2),
            standing.within(4),
            standing.rank()
        ],
        [0.0, 1.0 / 3.0, 1.0, 3.0]
    );
    assert_eq!(
        Standing::of_first([f32::NAN, f32::NEG_INFINITY]).within(1),
        0.5
    );
}

#[test]
fn results_are_kept_until_the_model_changes_and_defaults_stay_the_headline() {
    let workdir = with_made_up_songs(120);
    train(&workdir, "ngram", "model", &[]);
    let cloze = ["eval", "model", "--task", "cloze"];
    let (first, said) = workdir.piped(&cloze, "");
    assert!(said.contains("cloze on"));
    assert_eq!(workdir.piped(&cloze, ""), (first, String::new()));
    workdir.ok(&[&cloze[..], &["--items", "10", "--seed", "2"]].concat());
    assert_eq!(
        workdir.column("select standard from results where metric = 'accuracy'"),
        [1]
    );
    assert_eq!(
        workdir.column("select items from all_results where metric = 'accuracy' and not standard"),
        [10]
    );

    train(&workdir, "ngram", "model", &["--order", "2"]);
    assert_eq!(workdir.value("select count(*) from all_results"), 0);
}

#[test]
fn a_stale_model_is_marked_and_never_scored_on_what_it_trained_on() {
    let workdir = with_made_up_songs(120);
    train(&workdir, "ngram", "model", &[]);
    workdir.ok(&["eval", "model"]);
    let trained = workdir.column("select family_id from songs where split = 'train'");
    // Remixes with smaller keys move some of the trained-on families to test.
    let remixes = made_up_songs(0..120)
        .replace("Artist A", "Artist 0")
        .replace(r#""lyrics":""#, r#""lyrics":"one more time\n"#);
    workdir.write("remixes.jsonl", remixes + &made_up_songs(120..160));
    workdir.ok(&["import", "remixes.jsonl", "--language-column", "tongue"]);
    let (printed, said) = workdir.piped(&["eval", "model"], "");
    assert!(
        said.contains("is stale") && said.contains("left out") && printed.contains("stale"),
        "{said}"
    );
    let scored = workdir
        .column("select distinct songs.family_id from song_scores join songs using (song_id)");
    assert!(!scored.is_empty() && scored.iter().all(|family| !trained.contains(family)));
    assert_eq!(
        workdir.column("select distinct stale from all_results"),
        [1]
    );
}

#[test]
fn perplexities_of_different_vocabularies_are_marked_and_not_compared() {
    let workdir = with_made_up_songs(120);
    train(&workdir, "ngram", "whole", &[]);
    train(&workdir, "ngram", "small", &["--vocab", "20"]);
    let (printed, said) = workdir.piped(&["eval", "whole", "small"], "");
    assert!(printed.contains("not comparable") && said.contains("same vocabulary"));
    assert_eq!(
        workdir.column("select distinct metric from comparisons"),
        ["unknown_rate"]
    );
}

#[test]
fn what_cannot_be_measured_is_refused_with_the_reason() {
    let workdir = with_made_up_songs(120);
    train(&workdir, "ngram", "model", &[]);
    workdir.fails(
        &["eval", "model", "--split", "train"],
        &["never scored", "dev or test"],
    );
    workdir.fails(&["eval", "other"], &["other", "model"]);
    workdir.fails(&["eval", "model", "--items", "0"], &["--items"]);
    workdir.fails(&["eval", "model", "--compare"], &["two models"]);

    let tiny = with_made_up_songs(1);
    train(&tiny, "ngram", "model", &[]);
    tiny.fails(&["eval", "model"], &["0 test songs", "import more"]);
}
