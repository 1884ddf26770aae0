//! Runs EM from several seeded starts, and carries the best on.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::Settings;
use super::bags::Bags;
use super::chain::Parameters;
use super::em::{Pass, Prior, pass};
use crate::progress::Progress;

/// Passes that each restart gets before the best is chosen.
const TRIAL_PASSES: u32 = 20;
/// EM has converged when a pass gains less than this, in nats a token.
const TOLERANCE: f64 = 2e-5;

/// Passes in which the states first part, and the chance of leaving a state during and after them.
const PARTING_PASSES: u32 = 15;
const LEAVING: [f32; 2] = [0.001, 0.3];
/// How far each state's ln P(feature) starts from the corpus's.
const NOISE: f32 = 0.01;

/// The best restart, run until it converges, with its states sorted by share, greatest first.
/// `songs` holds the same text as `bags`, each song a sequence of stanzas.
pub fn train(bags: &Bags, songs: &Bags, settings: &Settings, prior: Prior, seed: u64) -> Pass {
    let progress = Progress::new("learning states, pass", None);
    let improve = |mut last: Pass, passes: u32| {
        for _ in 0..passes {
            let next = pass(bags, &last.parameters, prior);
            let gain = next.objective - last.objective;
            last = next;
            progress.advance(1);
            if gain <= TOLERANCE * bags.features.len() as f64 {
                break;
            }
        }
        last
    };
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let trial_passes = TRIAL_PASSES.min(settings.passes);
    let (states, shared) = (settings.states.into(), ln_unigram(songs, prior));
    // Drawn in order, so that the threads do not matter.
    let starts = (0..settings.restarts).map(|restart| (restart, noisy(&shared, states, &mut rng)));
    let trials = starts.par_bridge().map(|(restart, ln_emissions)| {
        let start = parted(songs, states, prior, ln_emissions);
        (
            improve(pass(bags, &start, prior), trial_passes - 1),
            restart,
        )
    });
    let best = trials.max_by(|a, b| a.0.objective.total_cmp(&b.0.objective).then(a.1.cmp(&b.1)));
    sorted(improve(
        best.expect("there is a restart").0,
        settings.passes - trial_passes,
    ))
}

/// ln P(feature) in the whole corpus.
fn ln_unigram(bags: &Bags, prior: Prior) -> Vec<f32> {
    let mut counts = vec![f64::from(prior.each); bags.feature_count];
    for &feature in &bags.features {
        counts[usize::from(feature)] += 1.0;
    }
    let total: f64 = counts.iter().sum();
    counts
        .iter()
        .map(|count| (count / total).ln() as f32)
        .collect()
}

/// `[feature][state]`: each state a little apart from the corpus.
fn noisy(ln_unigram: &[f32], states: usize, rng: &mut Xoshiro256PlusPlus) -> Vec<f32> {
    ln_unigram
        .iter()
        .flat_map(|&ln_prob| std::iter::repeat_n(ln_prob, states))
        .map(|ln_prob| ln_prob + rng.random_range(-NOISE..NOISE))
        .collect()
}

/// A start from which EM finds topics. From a random one it finds kinds of line, which say
/// little of their neighbours; so the states first part while each is held for a whole song.
fn parted(songs: &Bags, states: usize, prior: Prior, mut ln_emissions: Vec<f32>) -> Parameters {
    let chain = |leaving: f32, ln_emissions: Vec<f32>| {
        let staying = |at: usize| f32::from(at.is_multiple_of(states + 1)) * (1.0 - leaving);
        let transitions =
            (0..states * states).map(|at| 0.9 * (staying(at) + leaving / states as f32));
        Parameters {
            start: vec![1.0 / states as f32; states],
            transitions: transitions.collect(),
            end: vec![0.1; states],
            ln_emissions,
        }
    };
    for _ in 0..PARTING_PASSES {
        ln_emissions = pass(songs, &chain(LEAVING[0], ln_emissions), prior)
            .parameters
            .ln_emissions;
    }
    chain(LEAVING[1], ln_emissions)
}

fn sorted(pass: Pass) -> Pass {
    let mut order: Vec<usize> = (0..pass.shares.len()).collect();
    order.sort_by(|&a, &b| pass.shares[b].total_cmp(&pass.shares[a]));
    let columns = |rows: &[f32]| -> Vec<f32> {
        rows.chunks(order.len())
            .flat_map(|row| order.iter().map(|&state| row[state]))
            .collect()
    };
    let transitions = columns(&pass.parameters.transitions);
    let rows: Vec<&[f32]> = transitions.chunks(order.len()).collect();
    Pass {
        parameters: Parameters {
            start: columns(&pass.parameters.start),
            transitions: order
                .iter()
                .flat_map(|&state| rows[state])
                .copied()
                .collect(),
            end: columns(&pass.parameters.end),
            ln_emissions: columns(&pass.parameters.ln_emissions),
        },
        shares: columns(&pass.shares),
        ..pass
    }
}
