//! One pass of expectation-maximisation of a chain's parameters.
//!
//! The objective is ln P(the bags) plus each parameter's logarithm times the count that the
//! [`Prior`] adds to it: the posterior density under Dirichlet priors.

use std::ops::Range;

use super::bags::Bags;
use super::chain::{Chain, Lattice, Parameters};
use super::lanes::{LANES, Lanes, flat, vectorised};

/// The most features and units that one task counts. Each task has its own table of emissions to
/// clear, warm and add, so a small corpus is one task, and its restarts run side by side.
pub const TASK_SIZE: usize = 1 << 20;

/// Counts that are added to the expected ones.
#[derive(Clone, Copy)]
pub struct Prior {
    /// To every word, start, transition and end.
    pub each: f32,
    /// To each state's transition to itself.
    pub staying: f32,
}

/// Expected counts, in the shapes of a chain's rows.
struct Expected {
    ln_prob: f64,
    start: Vec<Lanes>,
    end: Vec<Lanes>,
    /// Still to be multiplied by the transitions' probabilities.
    moves: Vec<Lanes>,
    emissions: Vec<Lanes>,
}

/// One pass's outcome.
pub struct Pass {
    /// ln P(the bags), and the objective, under the parameters that the pass started from.
    pub ln_prob: f64,
    pub objective: f64,
    pub parameters: Parameters,
    /// Each state's expected share of the units.
    pub shares: Vec<f32>,
}

/// One E step and one M step.
pub fn pass(bags: &Bags, parameters: &Parameters, prior: Prior) -> Pass {
    let Prior {
        each: prior,
        staying,
    } = prior;
    let chain = Chain::from_whole(parameters);
    let expected = expect(&chain, bags, 0..bags.sequences());
    let states = chain.states;
    let smoothed = |counts: &mut Vec<f32>| {
        let total = counts.iter().sum::<f32>() + prior * counts.len() as f32;
        counts
            .iter_mut()
            .for_each(|count| *count = (*count + prior) / total);
    };
    let mut start = chain.row(&expected.start, 0).to_vec();
    smoothed(&mut start);
    let (mut transitions, mut end, mut visits) = (Vec::new(), Vec::new(), Vec::new());
    for state in 0..states {
        let moves = chain
            .row(&expected.moves, state)
            .iter()
            .zip(chain.row(&chain.onward, state));
        let mut counts: Vec<f32> = moves.map(|(moves, prob)| moves * prob).collect();
        counts.push(flat(&expected.end)[state]);
        visits.push(counts.iter().sum());
        counts[state] += staying;
        smoothed(&mut counts);
        end.extend(counts.pop());
        transitions.extend(counts);
    }
    smoothed(&mut visits);

    let (ln_emissions, old_ln_emissions) = vectorised(
        #[inline(always)]
        || {
            let old = column_sums(&chain.ln_emissions, chain.blocks);
            let new = ln_shares(&chain, expected.emissions, prior);
            (new, old.as_flattened()[..states].iter().sum::<f64>())
        },
    );

    let probs = parameters
        .start
        .iter()
        .chain(&parameters.transitions)
        .chain(&parameters.end);
    let ln_probs: f64 = probs.map(|prob| f64::from(prob.ln())).sum();
    let stays = parameters
        .transitions
        .iter()
        .step_by(states + 1)
        .map(|prob| f64::from(prob.ln()));
    let ln_prior =
        f64::from(prior) * (ln_probs + old_ln_emissions) + f64::from(staying) * stays.sum::<f64>();
    Pass {
        ln_prob: expected.ln_prob,
        objective: expected.ln_prob + ln_prior,
        parameters: Parameters {
            start,
            transitions,
            end,
            ln_emissions,
        },
        shares: visits,
    }
}

#[inline(always)]
fn column_sums(rows: &[Lanes], blocks: usize) -> Vec<[f64; LANES]> {
    let mut columns = vec![[0.0; LANES]; blocks];
    for (block, column) in columns.iter_mut().enumerate() {
        let mut sums = [0.0; LANES];
        for row in rows.chunks_exact(blocks) {
            row[block].add_to(&mut sums);
        }
        *column = sums;
    }
    columns
}

/// `[feature][state]`: ln of each count's share of its state's total, once each has the prior.
#[inline(always)]
fn ln_shares(chain: &Chain, mut counts: Vec<Lanes>, prior: f32) -> Vec<f32> {
    let (states, blocks) = (chain.states, chain.blocks);
    let features = counts.len() / blocks;
    for (block, totals) in column_sums(&counts, blocks).into_iter().enumerate() {
        let scale = |total: f64| (total + f64::from(prior) * features as f64).recip() as f32;
        let scales: Lanes = bytemuck::cast(totals.map(scale));
        for row in counts.chunks_exact_mut(blocks) {
            row[block] = ((row[block] + Lanes::splat(prior)) * scales).ln();
        }
    }
    // Whole blocks are quicker to copy, and each row overwrites the padding of the one before.
    let mut shares = vec![0.0; features * states + LANES];
    for (feature, row) in counts.chunks_exact(blocks).enumerate() {
        for (block, lanes) in flat(row).as_chunks::<LANES>().0.iter().enumerate() {
            shares[feature * states + block * LANES..][..LANES].copy_from_slice(lanes);
        }
    }
    shares.truncate(features * states);
    shares
}

/// Halves the sequences by their number alone, so that sums are taken in one order on any
/// number of threads, and pairwise, which keeps them precise.
fn expect(chain: &Chain, bags: &Bags, sequences: Range<usize>) -> Expected {
    let units = bags.units(sequences.clone());
    if sequences.len() == 1 || units.len() + bags.features(units).len() <= TASK_SIZE {
        return vectorised(
            #[inline(always)]
            // The same call twice, so that up to sixteen states get code with no loops over blocks.
            || match chain.blocks {
                1 => expect_serially(chain, bags, sequences),
                _ => expect_serially(chain, bags, sequences),
            },
        );
    }
    let middle = sequences.start + sequences.len() / 2;
    let (mut sum, other) = rayon::join(
        || expect(chain, bags, sequences.start..middle),
        || expect(chain, bags, middle..sequences.end),
    );
    sum.ln_prob += other.ln_prob;
    add(&mut sum.start, &other.start);
    add(&mut sum.end, &other.end);
    add(&mut sum.moves, &other.moves);
    add(&mut sum.emissions, &other.emissions);
    sum
}

#[inline(always)]
fn add(sums: &mut [Lanes], values: &[Lanes]) {
    for (sum, &value) in sums.iter_mut().zip(values) {
        *sum += value;
    }
}

#[inline(always)]
fn expect_serially(chain: &Chain, bags: &Bags, sequences: Range<usize>) -> Expected {
    let blocks = chain.blocks;
    let rows = |count: usize| vec![Lanes::ZERO; count * blocks];
    let (mut start, mut end, mut moves) = (rows(1), rows(1), rows(chain.states));
    let (mut ln_prob, mut emissions) = (0.0, rows(bags.feature_count));
    let mut lattice = Lattice::default();
    for sequence in sequences {
        let units = bags.units(sequence..sequence + 1);
        bags.fill(chain, units.clone(), &mut lattice);
        ln_prob += chain.forward(&mut lattice, true);
        chain.backward(&mut lattice, true, Some(&mut moves));
        let beliefs = &lattice.beliefs;
        add(&mut start, beliefs);
        add(&mut end, &beliefs[beliefs.len() - blocks..]);
        for (unit, row) in units.zip(beliefs.chunks_exact(blocks)) {
            for (block, &belief) in row.iter().enumerate() {
                let mut count =
                    |feature| emissions[usize::from(feature) * blocks + block] += belief;
                // Reading four features ahead of their stores keeps the reads from waiting on those.
                let (fours, rest) = bags.features(unit..unit + 1).as_chunks::<4>();
                for &[a, b, c, d] in fours {
                    count(a);
                    count(b);
                    count(c);
                    count(d);
                }
                rest.iter().copied().for_each(count);
            }
        }
    }
    Expected {
        ln_prob,
        start,
        end,
        moves,
        emissions,
    }
}
