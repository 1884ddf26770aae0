//! Times an n-gram model's scoring of a split, on one thread: `score_ngram DB MODEL SPLIT`.
//! Prints JSON. Words become ids before the clock starts, as in `kenlm_benchmark`.

use std::io::Write;
use std::time::Instant;

use anyhow::{Result, bail};
use clap::Parser;
use kashi::corpus::Dataset;
use kashi::model::ngram::song_events;
use kashi::model::{AnyModel, Model};
use kashi::pipeline::models::Loaded;
use kashi::store::{Split, Store};

const PASSES: usize = 5;

#[derive(Parser)]
struct Arguments {
    db: std::path::PathBuf,
    model: String,
    split: Split,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let store = Store::open(&arguments.db)?;
    let loaded = Loaded::open(&store, &arguments.model)?;
    let AnyModel::Ngram(model) = &loaded.model else {
        bail!("{} is not an n-gram model", arguments.model);
    };
    let dataset = Dataset::load(&store, &loaded.record.selection, &[arguments.split])?;
    let ids = model.vocabulary().encode(&dataset.lexicon);
    let songs = dataset.split(arguments.split).iter();
    let songs: Vec<_> = songs.map(|song| song_events(&ids, song)).collect();

    let mut ln_prob = 0.0;
    let mut seconds = [(); PASSES].map(|()| {
        let start = Instant::now();
        let scores = songs.iter().map(|events| model.event_ln_probs(events));
        ln_prob = scores
            .map(|scores| f64::from(scores.iter().sum::<f32>()))
            .sum();
        start.elapsed().as_secs_f64()
    });
    seconds.sort_by(f64::total_cmp);
    let figures = serde_json::json!({
        "events": songs.iter().map(Vec::len).sum::<usize>(),
        "ln_prob": ln_prob,
        "seconds": seconds[PASSES / 2],
    });
    Ok(writeln!(std::io::stdout(), "{figures}")?)
}
