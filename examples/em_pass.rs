//! Times one pass of EM from a content model's parameters: `em_pass DB MODEL`.
//! Prints JSON with the pass's input and output, so that a peer can repeat it.

use std::time::Instant;

use anyhow::{Result, bail};
use clap::Parser;
use kashi::corpus::Dataset;
use kashi::model::hmm::{Bags, Chain, Settings, em};
use kashi::model::{AnyModel, Model};
use kashi::pipeline::models::Loaded;
use kashi::store::{Split, Store};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const PASSES: usize = 11;

#[derive(Parser)]
struct Arguments {
    db: std::path::PathBuf,
    model: String,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let store = Store::open(&arguments.db)?;
    let loaded = Loaded::open(&store, &arguments.model)?;
    let AnyModel::Hmm(model) = &loaded.model else {
        bail!("{} is not an HMM", arguments.model);
    };
    let dataset = Dataset::load(&store, &loaded.record.selection, &[Split::Train])?;
    let ids = model.vocabulary().encode(&dataset.lexicon);
    let bags = Bags::to_learn(model.unit(), model.features(&ids), &dataset.train);
    let prior = em::Prior {
        each: Settings::default().prior,
        staying: 0.0,
    };

    let mut passes = [(); PASSES].map(|()| {
        let start = Instant::now();
        let pass = em::pass(&bags, model.parameters(), prior);
        (start.elapsed().as_secs_f64(), pass)
    });
    passes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (seconds, pass) = &passes[PASSES / 2];
    let figures = serde_json::json!({
        "seconds": seconds,
        "prior": prior.each,
        "bags": bags,
        "before": model.parameters(),
        "after": pass.parameters,
        "ln_prob": pass.ln_prob,
        "viterbi": bags.viterbi(&Chain::new(model.parameters())?),
    });
    Ok(serde_json::to_writer(
        std::io::BufWriter::new(std::io::stdout()),
        &figures,
    )?)
}
