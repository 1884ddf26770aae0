//! The hidden Markov chain: forward, backward and Viterbi over bags of words.
//!
//! A row holds one value a state, padded to `blocks` of [`Lanes`]. A unit (a line or a stanza)
//! comes as a row of evidence: ln P(its features | state), all zero when it is unwritten.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::lanes::{LANES, Lanes, flat, flat_mut};

/// A word's rank among those that the chain sees.
pub type Feature = u16;

/// Keeps the padding from being a row's greatest evidence.
const PADDING_LN_PROB: f32 = -1000.0;

/// A chain's probabilities, plainly.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parameters {
    /// P(state | START).
    pub start: Vec<f32>,
    /// `[from][to]`. With `end`, a row sums to one.
    pub transitions: Vec<f32>,
    /// P(END | state).
    pub end: Vec<f32>,
    /// `[feature][state]`: ln P(feature | state).
    pub ln_emissions: Vec<f32>,
}

#[derive(Clone)]
pub struct Chain {
    pub(super) states: usize,
    pub(super) blocks: usize,
    pub(super) start: Vec<Lanes>,
    pub(super) end: Vec<Lanes>,
    /// A row for each state: where it leads, the logarithms of that, and what leads to it.
    pub(super) onward: Vec<Lanes>,
    ln_onward: Vec<Lanes>,
    backward: Vec<Lanes>,
    /// A row for each feature.
    pub(super) ln_emissions: Vec<Lanes>,
}

/// Rows for each unit of one sequence. It is kept between sequences for its memory.
#[derive(Default)]
pub struct Lattice {
    /// The evidence; after `forward`, the likelihoods as scaled for that step.
    pub evidence: Vec<Lanes>,
    /// After `forward`, P(state | the units so far); after `backward`, P(state | all units).
    pub beliefs: Vec<Lanes>,
    /// Two rows for `backward`.
    messages: Vec<Lanes>,
}

impl Chain {
    pub fn new(parameters: &Parameters) -> Result<Self> {
        let states = parameters.start.len();
        let whole = states > 0
            && parameters.end.len() == states
            && parameters.transitions.len() == states * states
            && parameters.ln_emissions.len().is_multiple_of(states);
        ensure!(whole, "the model's states are damaged: train it again");
        Ok(Self::from_whole(parameters))
    }

    pub(super) fn from_whole(parameters: &Parameters) -> Self {
        let states = parameters.start.len();
        let blocks = states.div_ceil(LANES);
        let rows = |values: &[f32], padding: f32| {
            let mut rows = vec![Lanes::splat(padding); values.len() / states * blocks];
            for (row, values) in rows.chunks_mut(blocks).zip(values.chunks(states)) {
                flat_mut(row)[..states].copy_from_slice(values);
            }
            rows
        };
        let transitions = &parameters.transitions;
        let transposed =
            (0..states * states).map(|at| transitions[at % states * states + at / states]);
        let ln_transitions: Vec<f32> = transitions.iter().map(|prob| prob.ln()).collect();
        Self {
            states,
            blocks,
            start: rows(&parameters.start, 0.0),
            end: rows(&parameters.end, 0.0),
            onward: rows(transitions, 0.0),
            ln_onward: rows(&ln_transitions, f32::NEG_INFINITY),
            backward: rows(&transposed.collect::<Vec<_>>(), 0.0),
            ln_emissions: rows(&parameters.ln_emissions, PADDING_LN_PROB),
        }
    }

    /// The states' values in one of some rows.
    pub fn row<'a>(&self, rows: &'a [Lanes], index: usize) -> &'a [f32] {
        &flat(&rows[index * self.blocks..])[..self.states]
    }

    /// Sets a row to the evidence of a unit with these features.
    #[inline(always)]
    pub fn write_evidence(&self, features: &[Feature], row: &mut [Lanes]) {
        let (blocks, ln_emissions) = (self.blocks, &self.ln_emissions[..]);
        for (block, evidence) in row.iter_mut().enumerate() {
            let of = |feature: Feature| ln_emissions[usize::from(feature) * blocks + block];
            let mut sum = Lanes::ZERO;
            // Four at a time, so that each addition does not wait for the one before.
            let (fours, rest) = features.as_chunks::<4>();
            for &[a, b, c, d] in fours {
                sum += (of(a) + of(b)) + (of(c) + of(d));
            }
            for &feature in rest {
                sum += of(feature);
            }
            *evidence = sum;
        }
    }

    /// One block of a row times a matrix.
    #[inline(always)]
    fn product(&self, row: &[Lanes], matrix: &[Lanes], block: usize) -> Lanes {
        let mut sum = Lanes::ZERO;
        for (state, &weight) in flat(row)[..self.states].iter().enumerate() {
            sum += matrix[state * self.blocks + block] * weight;
        }
        sum
    }

    /// One block of P(a unit's state, and that there is one | the units before), given their beliefs.
    #[inline(always)]
    pub fn predicted(&self, earlier_beliefs: &[Lanes], block: usize) -> Lanes {
        match earlier_beliefs.len().checked_sub(self.blocks) {
            Some(last) => self.product(&earlier_beliefs[last..], &self.onward, block),
            None => self.start[block],
        }
    }

    /// Returns ln P(the units), with that of END if they are `complete`. There is at least one.
    #[inline(always)]
    pub fn forward(&self, lattice: &mut Lattice, complete: bool) -> f64 {
        let Lattice {
            evidence, beliefs, ..
        } = lattice;
        let (mut ln_prob, mut prob) = (0.0, 1.0f64);
        // Apart from the recursion below, so that the processor overlaps the units.
        for row in evidence.chunks_exact_mut(self.blocks) {
            let mut greatest = row[0];
            for &lanes in &row[1..] {
                greatest = greatest.max(lanes);
            }
            let greatest = greatest.greatest();
            for lanes in row {
                *lanes = (*lanes + Lanes::splat(-greatest)).exp();
            }
            ln_prob += f64::from(greatest);
        }
        beliefs.resize(evidence.len(), Lanes::ZERO);
        for (unit, likelihoods) in evidence.chunks_exact_mut(self.blocks).enumerate() {
            let (earlier, row) = beliefs.split_at_mut(unit * self.blocks);
            let mut total = Lanes::ZERO;
            for (block, &likelihood) in likelihoods.iter().enumerate() {
                row[block] = self.predicted(earlier, block) * likelihood;
                total += row[block];
            }
            let total = total.sum();
            for (belief, likelihood) in row.iter_mut().zip(likelihoods) {
                (*belief, *likelihood) = (*belief * total.recip(), *likelihood * total.recip());
            }
            prob *= f64::from(total);
            if prob < 1e-200 {
                (ln_prob, prob) = (ln_prob + prob.ln(), 1.0);
            }
        }
        if complete {
            prob *= f64::from(self.ending(beliefs));
        }
        ln_prob + prob.ln()
    }

    /// P(END | the units).
    #[inline(always)]
    fn ending(&self, beliefs: &[Lanes]) -> f32 {
        let mut sum = Lanes::ZERO;
        for (&belief, &end) in beliefs[beliefs.len() - self.blocks..].iter().zip(&self.end) {
            sum += belief * end;
        }
        sum.sum()
    }

    /// Follows `forward`. Adds to `moves`, a row for each state, the expected number of each
    /// transition divided by its probability.
    #[inline(always)]
    pub fn backward(&self, lattice: &mut Lattice, complete: bool, mut moves: Option<&mut [Lanes]>) {
        let blocks = self.blocks;
        let Lattice {
            evidence,
            beliefs,
            messages,
        } = lattice;
        messages.resize(2 * blocks, Lanes::ZERO);
        let (later, weighted) = messages.split_at_mut(blocks);
        let scale = self.ending(beliefs).recip();
        for (later, &end) in later.iter_mut().zip(&self.end) {
            *later = if complete {
                end * scale
            } else {
                Lanes::splat(1.0)
            };
        }
        for first in (0..evidence.len() / blocks).rev().map(|unit| unit * blocks) {
            for block in 0..blocks {
                weighted[block] = later[block] * evidence[first + block];
                beliefs[first + block] = beliefs[first + block] * later[block];
            }
            if first == 0 {
                break;
            }
            for (block, later) in later.iter_mut().enumerate() {
                *later = self.product(weighted, &self.backward, block);
                if let Some(moves) = &mut moves {
                    let (before, onto) = (flat(&beliefs[first - blocks..first]), weighted[block]);
                    for (state, &belief) in before[..self.states].iter().enumerate() {
                        moves[state * blocks + block] += onto * belief;
                    }
                }
            }
        }
    }

    /// The likeliest states of the lattice's units, whose evidence must not have been through `forward`.
    #[inline(always)]
    pub fn viterbi(&self, lattice: &mut Lattice, complete: bool) -> Vec<usize> {
        let (blocks, best) = (self.blocks, &mut lattice.beliefs);
        best.clone_from(&lattice.evidence);
        for (best, start) in flat_mut(best).iter_mut().zip(flat(&self.start)) {
            *best += start.ln();
        }
        let units = best.len() / blocks;
        for unit in 1..units {
            let (earlier, row) = best.split_at_mut(unit * blocks);
            let before = self.row(earlier, unit - 1);
            // Only differences matter, and small numbers keep them precise.
            let level = before[greatest_at(before.iter().copied())];
            for (block, best) in row[..blocks].iter_mut().enumerate() {
                let mut arrival = Lanes::splat(f32::NEG_INFINITY);
                for (state, &score) in before.iter().enumerate() {
                    let by_state =
                        self.ln_onward[state * blocks + block] + Lanes::splat(score - level);
                    arrival = arrival.max(by_state);
                }
                *best += arrival;
            }
        }
        let mut path = vec![0; units];
        for unit in (0..units).rev() {
            let ln_onward = |state: usize| match path.get(unit + 1) {
                Some(&next) => self.row(&self.ln_onward, state)[next],
                None if complete => flat(&self.end)[state].ln(),
                None => 0.0,
            };
            let scores = self.row(best, unit).iter().enumerate();
            path[unit] = greatest_at(scores.map(|(state, score)| score + ln_onward(state)));
        }
        path
    }
}

/// The place of the first greatest value.
#[inline(always)]
fn greatest_at(values: impl Iterator<Item = f32>) -> usize {
    let keep_greater =
        |best: (usize, f32), next: (usize, f32)| if next.1 > best.1 { next } else { best };
    values
        .enumerate()
        .fold((0, f32::NEG_INFINITY), keep_greater)
        .0
}
