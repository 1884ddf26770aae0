//! `kashi train lstm`, and what its model gives other code. Gradients are checked beside the source.

use std::process::Stdio;
use std::time::Duration;

use kashi::corpus::Dataset;
use kashi::model::lstm::{Input, Lstm, State};
use kashi::model::vocabulary::{LINE_END, LINE_START};
use kashi::model::{AnyModel, Draft, DraftLine, Gap, Model, Song};
use kashi::pipeline::models::Loaded;
use kashi::store::{Split, Store};
use safetensors::SafeTensors;
use serde_json::{Value, json};

use crate::workdir::Workdir;

fn train<'a>(name: &'a str, flags: &'a str) -> Vec<&'a str> {
    ["train", "lstm", "--name", name]
        .into_iter()
        .chain(flags.split_whitespace())
        .collect()
}

fn trained(flags: &str) -> Workdir {
    let workdir = Workdir::with_sample(&["gospel"]);
    workdir.ok(&train("lstm", flags));
    workdir
}

fn perplexity(workdir: &Workdir, name: &str) -> f64 {
    let rows = workdir.rows(&["eval", name, "--split", "dev"]);
    let row = rows.iter().find(|row| row["metric"] == "perplexity");
    row.unwrap()["value"].as_f64().unwrap()
}

fn weights(workdir: &Workdir, name: &str) -> Vec<u8> {
    let file = format!("{name}.safetensors");
    workdir.ok(&["export", "model", name, "--out", &file]);
    std::fs::read(workdir.path(&file)).unwrap()
}

fn open(workdir: &Workdir) -> (Lstm, Dataset) {
    let store = Store::open(&workdir.path("kashi.db")).unwrap();
    let loaded = Loaded::open(&store, "lstm").unwrap();
    let dataset = Dataset::load(&store, &loaded.record.selection, &[Split::Train]).unwrap();
    let AnyModel::Lstm(lstm) = &loaded.model else {
        panic!("not an LSTM")
    };
    (Lstm::clone(lstm), dataset)
}

fn curve(workdir: &Workdir, column: &str) -> Vec<f64> {
    let values = workdir.column(&format!(
        "select {column} from learning_curves order by step"
    ));
    values.iter().map(|value| value.as_f64().unwrap()).collect()
}

fn notes(workdir: &Workdir) -> String {
    workdir.value("select notes from models").to_string()
}

#[test]
fn learns_and_keeps_the_best_point_of_its_curve() {
    let workdir = trained("--layers 32 --epochs 8");
    assert_eq!(curve(&workdir, "epoch"), [1., 2., 3., 4., 5., 6., 7., 8.]);
    let perplexities = curve(&workdir, "dev_perplexity");
    let best = perplexities.iter().copied().fold(f64::MAX, f64::min);
    assert!(best < 0.9 * perplexities[0], "{perplexities:?}");
    assert_eq!(
        workdir.value("select dev_perplexity from learning_curves where kept"),
        best
    );
    assert!((perplexity(&workdir, "lstm") / best - 1.0).abs() < 1e-4);
}

#[test]
fn stops_when_dev_no_longer_gains() {
    let workdir = trained("--layers 48 --epochs 100 --patience 2 --dropout 0 --learning-rate 0.03");
    assert!(curve(&workdir, "kept").ends_with(&[1.0, 0.0, 0.0]));
    assert!(notes(&workdir).contains("no longer fell"));
    let perplexities = curve(&workdir, "dev_perplexity");
    assert!(
        (perplexity(&workdir, "lstm") / perplexities[perplexities.len() - 3] - 1.0).abs() < 1e-4
    );
}

#[test]
fn precisions_and_softmaxes_end_alike() {
    let workdir = trained("--layers 24 --epochs 4 --precision f32 --softmax full");
    workdir.ok(&train("auto", "--layers 24 --epochs 4 --softmax full"));
    workdir.ok(&train("sampled", "--layers 24 --epochs 4 --samples 128"));
    let apart = |name| (perplexity(&workdir, name) / perplexity(&workdir, "lstm") - 1.0).abs();
    assert!(apart("auto") < 0.02);
    assert!((1e-6..0.05).contains(&apart("sampled")));
}

#[test]
fn a_seed_fixes_the_weights_on_any_number_of_threads() {
    let workdir = Workdir::with_sample(&["enka"]);
    for precision in ["auto", "f32"] {
        let [one, three, reseeded] = [("1", 1), ("3", 1), ("1", 2)].map(|(threads, seed)| {
            let name = format!("{precision}-{threads}-{seed}");
            let flags = format!("--layers 20 --epochs 1 --batch 40 --samples 300 --precision {precision} --seed {seed}");
            let mut process = workdir.process(&train(&name, &flags));
            assert!(process.env("RAYON_NUM_THREADS", threads).output().unwrap().status.success());
            weights(&workdir, &name)
        });
        assert!(one == three && one != reseeded);
    }
}

#[test]
fn a_killed_run_resumes_to_the_same_weights() {
    let flags = "--layers 16 --epochs 6 --batch 32 --window 32";
    let workdir = trained(flags);
    let flags = format!("{flags} --checkpoint-seconds 0");
    let checkpoints = || {
        let files = walkdir::WalkDir::new(workdir.path(""))
            .into_iter()
            .flatten();
        files
            .filter(|file| {
                file.path()
                    .extension()
                    .is_some_and(|end| end == "checkpoint")
            })
            .count()
    };
    let mut process = workdir.process(&train("killed", &flags));
    let mut child = process
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while checkpoints() == 0 {
        assert!(
            child.try_wait().unwrap().is_none(),
            "it ended without a checkpoint"
        );
        std::thread::sleep(Duration::from_micros(200));
    }
    child.kill().unwrap();
    child.wait().unwrap();

    assert!(
        workdir
            .said(&train("killed", &flags))
            .contains("resuming from epoch")
    );
    assert!(weights(&workdir, "killed") == weights(&workdir, "lstm"));
    assert_eq!(checkpoints(), 0);
}

#[test]
fn a_time_budget_ends_training_with_a_model() {
    let workdir = trained("--layers 16 --epochs 100000 --patience 100000 --minutes 0.003");
    assert!(notes(&workdir).contains("time budget"));
    assert!(perplexity(&workdir, "lstm") < 200.0);
}

#[test]
fn divergence_keeps_the_best_weights_or_says_there_are_none() {
    // The rate rises through the first 2% of the schedule, so these diverge after some checks.
    let workdir = trained(
        "--layers 16 --epochs 100000 --patience 100000 --batch 64 --window 64 --learning-rate 1000",
    );
    assert!(notes(&workdir).contains("diverged"));
    let kept = workdir
        .value("select min(dev_perplexity) from learning_curves")
        .as_f64()
        .unwrap();
    assert!((perplexity(&workdir, "lstm") / kept - 1.0).abs() < 1e-4);
    for rate in ["1000", "1e38"] {
        let flags = format!("--layers 16 --epochs 1 --learning-rate {rate}");
        workdir.fails(&train("other", &flags), &["diverged", "learning-rate"]);
    }
}

#[test]
fn kucharskis_preset_divides_the_rate_by_four_on_a_plateau() {
    let workdir = trained("--preset kucharski --layers 12,12 --epochs 12");
    assert!(notes(&workdir).contains("softmax full"));
    let (mut rate, mut best) = (20.0, f64::MAX);
    for (used, perplexity) in curve(&workdir, "learning_rate")
        .into_iter()
        .zip(curve(&workdir, "dev_perplexity"))
    {
        assert_eq!(used, rate);
        rate /= if perplexity < best { 1.0 } else { 4.0 };
        best = best.min(perplexity);
    }
    assert!(rate < 20.0);
}

#[test]
fn one_short_song_without_dev_is_enough() {
    let workdir = Workdir::new();
    workdir.write(
        "songs/Artist A/Song.txt",
        "we sing the night away\nwe sing the morning in\nthe night is long\nand we are young\n",
    );
    workdir.ok(&["import", "songs", "--profile", "plain"]);
    assert_eq!(workdir.value("select split from songs"), "train");
    workdir.ok(&train("lstm", "--epochs 2"));
    let kept = workdir.sql("select epoch, dev_perplexity from learning_curves where kept");
    assert_eq!(kept, [json!({"epoch": 2.0, "dev_perplexity": null})]);
}

#[test]
fn settings_out_of_range_are_refused() {
    let workdir = Workdir::with_sample(&["gospel"]);
    for (flags, named) in [
        ("--layers 64,0", "layers"),
        ("--layers 4096,4096,4096", "weights"),
        ("--epochs 0", "epochs"),
        ("--dropout 1", "dropout"),
        ("--minutes nan", "minutes"),
        ("--batch 1000 --window 1000", "batch times window"),
        ("--softmax full --samples 100", "samples"),
    ] {
        workdir.fails(&train("lstm", flags), &[named]);
    }
}

#[test]
fn exports_the_tensors_of_pytorchs_modules() {
    let workdir = trained("--layers 12,8 --epochs 1");
    let bytes = weights(&workdir, "lstm");
    let metadata = SafeTensors::read_metadata(&bytes).unwrap().1;
    let about: Value =
        serde_json::from_str(&metadata.metadata().as_ref().unwrap()["kashi"]).unwrap();
    let events = about["labels"].as_array().unwrap().len();
    assert_eq!(
        workdir.value("select vocabulary_size + 5 from models"),
        events
    );
    assert_eq!(about["ends"], json!([0, events - 2, events - 1]));
    let shape = |name| metadata.info(name).unwrap().shape.clone();
    assert_eq!(shape("embedding.weight"), [events, 8]);
    assert_eq!(shape("layers.0.weight_ih_l0"), [48, 8]);
    assert_eq!(shape("layers.0.weight_hh_l0"), [48, 12]);
    assert_eq!(shape("layers.1.weight_ih_l0"), [32, 12]);
}

#[test]
fn stepping_through_a_song_gives_its_scores_whatever_shares_the_batch() {
    for unit in ["song", "line"] {
        let (lstm, dataset) = open(&trained(&format!("--layers 12,9 --epochs 2 --unit {unit}")));
        let (song, ids) = (
            &dataset.train[3],
            lstm.vocabulary().encode(&dataset.lexicon),
        );
        let scored = lstm.ln_probs(&dataset.lexicon, &dataset.train).remove(3);
        assert_eq!(scored.len(), song.events());
        let (mut states, mut scored) = ([lstm.start()], scored.into_iter());
        let mut quick_states = [lstm.quick().start()];
        let mut lines = song.lines().peekable();
        while let Some(line) = lines.next() {
            let goes_on = lines.peek().is_some_and(|next| next.stanza == line.stanza);
            let end = if goes_on {
                Input::LineEnd
            } else {
                Input::StanzaEnd
            };
            let words = line.tokens.iter().map(|token| ids[token.word()]);
            for (event, input) in words
                .map(|id| (id, Input::Word(id)))
                .chain([(LINE_END, end)])
            {
                let next = lstm.predict(&states).remove(0);
                let quick = lstm.quick().predict(&quick_states).remove(0).probs;
                let gaps = quick.iter().zip(&next.probs).map(|(a, b)| (a - b).abs());
                assert!(gaps.sum::<f32>() / 2.0 < 0.02);
                lstm.quick().advance(&mut quick_states, &[input]);
                assert!((next.probs.iter().sum::<f32>() - 1.0).abs() < 1e-4);
                assert!((next.end_shares.iter().sum::<f32>() - 1.0).abs() < 1e-4);
                assert_eq!(next.probs[LINE_START as usize], 0.0);
                assert!((next.probs[event as usize].ln() - scored.next().unwrap()).abs() < 1e-3);
                lstm.advance(&mut states, &[input]);
            }
            let forgot = State::output(&states[0]) == lstm.start().output();
            assert_eq!(forgot, unit == "line");
        }
    }
}

fn gap(song: &Song, at: usize) -> Gap<'_> {
    let lines = song.lines().enumerate().map(|(index, line)| DraftLine {
        stanza: line.stanza,
        tokens: (index != at).then_some(line.tokens),
    });
    Gap {
        draft: Draft {
            lines: lines.collect(),
            has_stanzas: true,
            complete: true,
        },
        at,
        candidates: vec![song.line(0).tokens, song.line(at).tokens],
    }
}

#[test]
fn a_gap_scores_as_its_line_does_in_the_song() {
    for unit in ["song", "line"] {
        let (lstm, dataset) = open(&trained(&format!("--layers 16 --epochs 2 --unit {unit}")));
        let song = &dataset.train[0];
        let gaps: Vec<Gap> = (0..song.lines().len()).map(|at| gap(song, at)).collect();
        let scores = lstm.score_gaps(&dataset.lexicon, &gaps);
        let mut ln_probs = lstm
            .ln_probs(&dataset.lexicon, &dataset.train[..1])
            .remove(0)
            .into_iter();
        for (line, scores) in song.lines().zip(&scores) {
            let in_song: f32 = ln_probs.by_ref().take(line.tokens.len() + 1).sum();
            assert!((scores[1].raw - in_song).abs() < 1e-3);
        }
        let without_context = scores.iter().flatten().all(|score| score.fit == 0.0);
        assert_eq!(without_context, unit == "line");
    }
}
