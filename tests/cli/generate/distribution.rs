//! On a model small enough to enumerate, lines come as often as the constrained distribution says.

use std::collections::HashMap;

use kashi::model::vocabulary::{FIRST_WORD, LINE_END, LINE_START};
use kashi::model::{AnyModel, Backoff, Draft, DraftLine, Vocabulary, WordId};
use kashi::pipeline::models::Loaded;
use kashi::store::Store;
use rand::RngExt;

use super::args;
use crate::workdir::Workdir;

const SAMPLES: usize = 6000;
const METER: [u8; 2] = [2, 2];

/// Songs of five words, in which each word favours the next one in the list.
pub fn tiny(words: [&str; 5]) -> Workdir {
    let (workdir, mut random) = (Workdir::new(), kashi::generate::random(1, 0));
    let mut rows = String::new();
    for song in 0..40 {
        let mut line = || {
            let mut word = random.random_range(0..5);
            let next = |_| {
                word = (word + [1, 1, 1, 0, 2, 3][random.random_range(0..6)]) % 5;
                words[word]
            };
            (0..2 + song % 3).map(next).collect::<Vec<_>>().join(" ")
        };
        let lyrics = (0..8).map(|_| line()).collect::<Vec<_>>().join("\n");
        let row = serde_json::json!({"artist": "Artist A", "title": format!("Song {song}"), "language": "en", "lyrics": lyrics});
        rows += &format!("{row}\n");
    }
    workdir.write("songs.jsonl", rows);
    workdir.ok(&args("import songs.jsonl"));
    workdir
}

/// Every phrase of so many syllables that can open and close one.
fn phrases(vocabulary: &Vocabulary, moras: u8) -> Vec<Vec<WordId>> {
    fn runs(vocabulary: &Vocabulary, moras: u8) -> Vec<Vec<WordId>> {
        if moras == 0 {
            return vec![Vec::new()];
        }
        let extend = |word: WordId| {
            let rest = moras.checked_sub(vocabulary.moras(word)?)?;
            Some(
                runs(vocabulary, rest)
                    .into_iter()
                    .map(move |run| [run, vec![word]].concat()),
            )
        };
        (FIRST_WORD..vocabulary.size() as WordId)
            .filter_map(extend)
            .flatten()
            .collect()
    }
    let whole = |run: &Vec<WordId>| {
        !vocabulary.binds_left(run[0]) && !vocabulary.binds_right(run[run.len() - 1])
    };
    runs(vocabulary, moras).into_iter().filter(whole).collect()
}

fn probability(model: &dyn Backoff, line: &[WordId]) -> f64 {
    let events = [&[LINE_START], line, &[LINE_END]].concat();
    (1..events.len())
        .map(|at| f64::from(model.ln_prob(&events[..at], events[at])))
        .sum::<f64>()
        .exp()
}

/// Each line of the meter, with its probability given the meter.
fn enumerate(workdir: &Workdir) -> HashMap<String, f64> {
    let loaded = Loaded::open(&Store::open(&workdir.path("kashi.db")).unwrap(), "tiny").unwrap();
    let vocabulary = loaded.model.as_model().vocabulary();
    let draft = Draft {
        lines: vec![DraftLine {
            stanza: 0,
            tokens: None,
        }],
        has_stanzas: false,
        complete: true,
    };
    let weigh = |line: &[WordId]| match &loaded.model {
        AnyModel::Ngram(ngram) => probability(ngram.as_ref(), line),
        AnyModel::Hmm(hmm) => {
            let states = hmm.posterior(&[], &draft, 0).into_iter().enumerate();
            states
                .map(|(state, prior)| {
                    f64::from(prior) * probability(hmm.state_model(state).as_ref(), line)
                })
                .sum()
        }
        _ => unreachable!(),
    };
    let spell = |phrase: &[WordId]| {
        phrase
            .iter()
            .map(|&word| vocabulary.surface(word))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let mut lines = HashMap::new();
    for first in phrases(vocabulary, METER[0]) {
        for second in phrases(vocabulary, METER[1]) {
            lines.insert(
                format!("{}, {}", spell(&first), spell(&second)),
                weigh(&[&first[..], &second].concat()),
            );
        }
    }
    let total: f64 = lines.values().sum();
    lines.values_mut().for_each(|weight| *weight /= total);
    lines
}

/// Pearson's statistic, in standard deviations above what chance gives, and the total variation.
fn misfit(workdir: &Workdir, flags: &str, exact: bool) -> (f64, f64) {
    let expected = enumerate(workdir);
    let mut counts: HashMap<&str, f64> = expected.keys().map(|line| (line.as_str(), 0.0)).collect();
    let command = format!(
        "generate tiny --moras 2,2 -n {SAMPLES} --seed 1 --unpolished --allow-copies{flags}"
    );
    for row in workdir.rows(&args(&command)) {
        assert_eq!(row["exact"], i32::from(exact));
        *counts
            .get_mut(row["text"].as_str().unwrap())
            .expect("a line of the meter") += 1.0;
    }
    let (mut pearson, mut cells, mut variation) = (0.0, 0.0, 0.0);
    for (line, share) in &expected {
        let (due, seen) = (share * SAMPLES as f64, counts[line.as_str()]);
        variation += (seen - due).abs() / (2 * SAMPLES) as f64;
        if due >= 5.0 {
            pearson += (seen - due).powi(2) / due;
            cells += 1.0;
        }
    }
    assert!(
        cells >= 15.0,
        "only {cells} lines are likely enough to count"
    );
    ((pearson - cells) / f64::sqrt(2.0 * cells), variation)
}

#[test]
fn sampled_frequencies_match_enumeration() {
    let workdir = tiny(["sun", "river", "the", "rain", "morning"]);
    for kind in [
        "ngram --order 2",
        "ngram --order 4",
        "ngram --order 3 --smoothing good-turing",
        "hmm --states 3",
    ] {
        workdir.ok(&args(&format!("train {kind} --name tiny")));
        let (deviations, _) = misfit(&workdir, "", true);
        assert!(
            deviations < 4.0,
            "{kind}: {deviations} standard deviations off"
        );
    }
}

#[test]
fn particles_come_close_to_enumeration() {
    let workdir = tiny(["sun", "river", "the", "rain", "morning"]);
    workdir.ok(&args("train ngram --name tiny --order 3"));
    // Any temperature but 1 takes the particles' way. Sampling alone gives a variation of about 0.04.
    let (_, variation) = misfit(&workdir, " --temperature 0.9999", false);
    assert!(variation < 0.08, "{variation}");
}
