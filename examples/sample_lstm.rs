//! Times plain sampling from an LSTM, one song at a time, through the predictor that
//! `kashi generate` writes with: `sample_lstm DB MODEL TOKENS`. Also measures how far that
//! predictor is from the one that scores the model.

use std::time::Instant;

use anyhow::{Result, bail};
use clap::Parser;
use kashi::model::lstm::{Input, Lstm, Prediction, Predictor};
use kashi::model::vocabulary::LINE_END;
use kashi::model::{AnyModel, WordId};
use kashi::pipeline::models::Loaded;
use kashi::store::Store;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Tokens over which the predictors are compared.
const COMPARED_TOKENS: usize = 1000;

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

/// `visit` sees each prediction and what was drawn from it: `None` at the end of a song.
fn sample(lstm: &Predictor, tokens: usize, mut visit: impl FnMut(&Prediction, Option<Input>)) {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    let mut states = [lstm.start()];
    for _ in 0..tokens {
        let next = lstm.predict(&states).remove(0);
        let word = draw(&next.probs, random) as WordId;
        let input = match (word, draw(&next.end_shares, random)) {
            (LINE_END, 0) => Some(Input::LineEnd),
            (LINE_END, 1) => Some(Input::StanzaEnd),
            (LINE_END, _) => None,
            _ => Some(Input::Word(word)),
        };
        visit(&next, input);
        match input {
            Some(input) => lstm.advance(&mut states, &[input]),
            None => states = [lstm.start()],
        }
    }
}

/// The mean total variation distance from the scoring predictor, which reads the same songs.
fn distance(lstm: &Lstm) -> f32 {
    let (mut states, mut sum) = ([lstm.start()], 0.0);
    sample(lstm.quick(), COMPARED_TOKENS, |quick, input| {
        let exact = lstm.predict(&states).remove(0);
        let pairs = quick.probs.iter().zip(&exact.probs);
        sum += pairs.map(|(a, b)| (a - b).abs()).sum::<f32>() / 2.0;
        match input {
            Some(input) => lstm.advance(&mut states, &[input]),
            None => states = [lstm.start()],
        }
    });
    sum / COMPARED_TOKENS as f32
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let loaded = Loaded::open(&Store::open(&arguments.db)?, &arguments.model)?;
    let AnyModel::Lstm(lstm) = &loaded.model else {
        bail!("{} is not an LSTM", arguments.model);
    };
    let figures = rayon::scope(|_| {
        let distance = distance(lstm);
        let (start, mut lines) = (Instant::now(), 0);
        sample(lstm.quick(), arguments.tokens, |_, input| {
            lines += usize::from(!matches!(input, Some(Input::Word(_))));
        });
        serde_json::json!({
            "lines": lines,
            "tokens_a_second": arguments.tokens as f64 / start.elapsed().as_secs_f64(),
            "distance": distance,
        })
    });
    Ok(serde_json::to_writer(std::io::stdout(), &figures)?)
}
