//! Times plain sampling from an LSTM, one song at a time: `sample_lstm DB MODEL TOKENS`.

use std::time::Instant;

use anyhow::{Result, bail};
use clap::Parser;
use kashi::model::lstm::{Input, Lstm};
use kashi::model::vocabulary::LINE_END;
use kashi::model::{AnyModel, WordId};
use kashi::pipeline::models::Loaded;
use kashi::store::Store;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const UNTIMED_TOKENS: usize = 20;

#[derive(Parser)]
struct Arguments {
    db: std::path::PathBuf,
    model: String,
    tokens: usize,
}

fn draw(probs: &[f32], random: &mut Xoshiro256PlusPlus) -> usize {
    let mut left: f32 = random.random();
    let passes = |prob: &f32| {
        left -= prob;
        left < 0.0
    };
    probs.iter().position(passes).unwrap_or(0)
}

/// Returns the number of lines written.
fn sample(lstm: &Lstm, tokens: usize) -> usize {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    let (mut states, mut lines) = ([lstm.start()], 0);
    for _ in 0..tokens {
        let next = lstm.predict(&states).remove(0);
        let word = draw(&next.probs, random) as WordId;
        lines += usize::from(word == LINE_END);
        match (word, draw(&next.end_shares, random)) {
            (LINE_END, 0) => lstm.advance(&mut states, &[Input::LineEnd]),
            (LINE_END, 1) => lstm.advance(&mut states, &[Input::StanzaEnd]),
            (LINE_END, _) => states = [lstm.start()],
            _ => lstm.advance(&mut states, &[Input::Word(word)]),
        }
    }
    lines
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let loaded = Loaded::open(&Store::open(&arguments.db)?, &arguments.model)?;
    let AnyModel::Lstm(lstm) = &loaded.model else {
        bail!("{} is not an LSTM", arguments.model);
    };
    sample(lstm, UNTIMED_TOKENS);
    let start = Instant::now();
    // On a thread of the pool, each step hands out its work without a trip through the kernel.
    let lines = rayon::scope(|_| sample(lstm, arguments.tokens));
    let figures = serde_json::json!({
        "lines": lines,
        "tokens_a_second": arguments.tokens as f64 / start.elapsed().as_secs_f64(),
    });
    Ok(serde_json::to_writer(std::io::stdout(), &figures)?)
}
