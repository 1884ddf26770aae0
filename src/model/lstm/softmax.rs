//! The output layer, over every event or a sample of them.
//!
//! It works in tiles of rows by candidates that stay in cache. A tile holds each rival's odds
//! against the row's target, e^(logit - target's logit), so that P(target) = 1 / (1 + Σ odds).
//! That needs no pass for a maximum, and none to normalise: the row's factor goes to the states.

use std::borrow::Cow;

use rayon::prelude::*;

use super::product::{Format, Matrix, Packed};
use super::simd::{self, add_scaled};
use super::weights::Shape;
use crate::model::WordId;

const TILE_ROWS: usize = 256;
const TILE_COLUMNS: usize = 256;

/// The embedding and the output bias.
#[derive(Clone, Copy)]
pub struct Output<'a> {
    pub shape: &'a Shape,
    pub weights: &'a [f32],
    pub format: Format,
}

impl Output<'_> {
    pub fn logit(&self, state: &[f32], event: WordId) -> f32 {
        self.format.dot(state, self.vector(event)) + self.bias(event)
    }

    fn vector(&self, event: WordId) -> &[f32] {
        &self.weights[self.shape.vector(event)]
    }

    fn bias(&self, event: WordId) -> f32 {
        self.weights[self.shape.output_bias().start + event as usize]
    }

    /// [events, D], for events that ascend.
    fn vectors(&self, events: &[WordId]) -> Cow<'_, [f32]> {
        let (first, last) = (events[0], events[events.len() - 1]);
        if (last - first) as usize + 1 == events.len() {
            return self.weights[self.shape.vector(first).start..self.shape.vector(last).end]
                .into();
        }
        let vectors: Vec<&[f32]> = events.iter().map(|&event| self.vector(event)).collect();
        vectors.concat().into()
    }
}

/// The candidates of one column of tiles.
struct Block {
    /// Ascending.
    events: Vec<WordId>,
    biases: Vec<f32>,
    /// [D, events]
    vectors: Packed,
}

impl Block {
    /// `vectors` are the events'.
    fn new(
        output: Output,
        events: &[WordId],
        vectors: &[f32],
        boost: impl Fn(WordId) -> f32,
    ) -> Self {
        let bias = |&event: &WordId| output.bias(event) + boost(event);
        Self {
            events: events.to_vec(),
            biases: events.iter().map(bias).collect(),
            vectors: Packed::new(
                output.format,
                Matrix::transposed(vectors, output.shape.width()),
            ),
        }
    }

    /// Fills `tile` with odds against the targets, and returns each row's sum.
    fn odds(
        &self,
        states: Matrix,
        targets: &[WordId],
        logits: &[f32],
        tile: &mut [f32],
    ) -> Vec<f32> {
        self.vectors.multiply(states, tile);
        let ids = self.events[0]..=self.events[self.events.len() - 1];
        let sum = |(row, odds): (usize, &mut [f32])| {
            let sum = simd::exponentiate(odds, &self.biases, logits[row]);
            if ids.contains(&targets[row])
                && let Ok(column) = self.events.binary_search(&targets[row])
            {
                odds[column] = 0.0;
                return simd::sum(odds);
            }
            sum
        };
        let rows = tile.chunks_mut(self.events.len());
        rows.enumerate().map(sum).collect()
    }
}

/// A softmax over a set of candidates, to which each row adds its own target.
pub struct Softmax {
    blocks: Vec<Block>,
}

impl Softmax {
    /// `candidates` ascend, and `boost` is added to each one's logit.
    pub fn new(
        output: Output,
        candidates: &[WordId],
        boost: impl Fn(WordId) -> f32 + Sync,
    ) -> Self {
        let block = |events| Block::new(output, events, &output.vectors(events), &boost);
        Self {
            blocks: candidates.par_chunks(TILE_COLUMNS).map(block).collect(),
        }
    }

    /// ln P of each row's target, from `states` [rows, D].
    pub fn ln_probs(&self, output: Output, states: &[f32], targets: &[WordId]) -> Vec<f32> {
        let width = output.shape.width();
        let rows = states.chunks(width).zip(targets);
        let logits: Vec<f32> = rows
            .map(|(state, &target)| output.logit(state, target))
            .collect();
        let mut tile = vec![0.0; targets.len() * TILE_COLUMNS];
        let mut sums = vec![0.0; targets.len()];
        for block in &self.blocks {
            let tile = &mut tile[..targets.len() * block.events.len()];
            let masses = block.odds(Matrix::new(states, width), targets, &logits, tile);
            add_scaled(&mut sums, &masses, 1.0);
        }
        sums.iter().map(|sum| -sum.ln_1p()).collect()
    }
}

/// Returns the mean loss and the gradient of `states` [R, D], and adds the output layer's to
/// `gradient`. A target takes its boost too, which makes the loss the exact likelihood of the
/// target given the candidates.
pub fn learn(
    output: Output,
    candidates: &[WordId],
    boosts: &[f32],
    states: &[f32],
    targets: &[WordId],
    gradient: &mut [f32],
) -> (f32, Vec<f32>) {
    let (shape, width) = (output.shape, output.shape.width());
    let block = |events| {
        let vectors = output.vectors(events);
        (
            Block::new(output, events, &vectors, |event| boosts[event as usize]),
            Packed::new(output.format, Matrix::new(&vectors, width)),
        )
    };
    let blocks: Vec<_> = candidates.par_chunks(TILE_COLUMNS).map(block).collect();

    let share = (targets.len() as f32).recip();
    let rows = targets.len().div_ceil(targets.len().div_ceil(TILE_ROWS));
    let bands = states
        .par_chunks(rows * width)
        .zip(targets.par_chunks(rows));
    let bands: Vec<Band> = bands
        .map(|(states, targets)| Band::new(output, &blocks, boosts, share, states, targets))
        .collect();

    let (d_embedding, d_biases) = gradient.split_at_mut(shape.output_bias().start);
    let firsts = candidates.iter().step_by(TILE_COLUMNS);
    let parts = (
        cut_at(
            d_embedding,
            firsts.clone().map(|&first| first as usize * width),
        ),
        cut_at(d_biases, firsts.map(|&first| first as usize)),
        candidates.par_chunks(TILE_COLUMNS),
    );
    let parts = parts.into_par_iter().enumerate();
    parts.for_each(|(index, (d_embedding, d_biases, events))| {
        let mut slopes = vec![0.0; (width + 1) * events.len()];
        for band in &bands {
            band.add_slopes(index, &mut slopes);
        }
        let (d_columns, d_bias) = slopes.split_at(width * events.len());
        let mut d_vectors = vec![0.0; d_columns.len()];
        simd::transpose(d_columns, events.len(), &mut d_vectors);
        for ((event, d_vector), d_bias) in events.iter().zip(d_vectors.chunks(width)).zip(d_bias) {
            let place = (event - events[0]) as usize;
            add_scaled(&mut d_embedding[place * width..], d_vector, 1.0);
            d_biases[place] += d_bias;
        }
    });

    let (mut loss, mut slopes) = (0.0, Vec::with_capacity(targets.len()));
    for (sum, &target) in bands.iter().flat_map(|band| &band.sums).zip(targets) {
        let slope = -sum * share / (1.0 + sum);
        loss += f64::from(share * sum.ln_1p());
        d_biases[target as usize] += slope;
        slopes.push(slope);
    }
    add_to_vectors(d_embedding, targets, states, |row| slopes[row]);
    let d_states: Vec<&[f32]> = bands.iter().map(|band| &band.d_states[..]).collect();
    (loss as f32, d_states.concat())
}

/// Adds each of `rows` [R, D], times its factor, to its event's vector in `embedding` [V, D].
pub fn add_to_vectors(
    embedding: &mut [f32],
    events: &[WordId],
    rows: &[f32],
    factor: impl Fn(usize) -> f32 + Sync,
) {
    let width = rows.len() / events.len();
    let mut order: Vec<usize> = (0..events.len()).collect();
    order.sort_by_key(|&row| events[row]);
    let runs: Vec<&[usize]> = order.chunk_by(|&a, &b| events[a] == events[b]).collect();
    let vectors = cut_at(
        embedding,
        runs.iter().map(|run| events[run[0]] as usize * width),
    );
    (vectors, runs).into_par_iter().for_each(|(vector, run)| {
        for &row in run {
            add_scaled(vector, &rows[row * width..][..width], factor(row));
        }
    });
}

/// The parts that begin at `starts`, which ascend.
fn cut_at(
    mut values: &mut [f32],
    starts: impl DoubleEndedIterator<Item = usize>,
) -> Vec<&mut [f32]> {
    let cut = |start| values.split_off_mut(start..).expect("the starts ascend");
    let mut parts: Vec<_> = starts.rev().map(cut).collect();
    parts.reverse();
    parts
}

/// One row of tiles, with what it leaves for the output layer's gradient.
struct Band {
    /// For each block, the odds [rows, candidates] as shares of each row's sum there, and those
    /// sums. Odds themselves span too wide a range for integers.
    shares: Vec<(Packed, Vec<f32>)>,
    /// Each row's Σ odds.
    sums: Vec<f32>,
    /// [D + 1, rows]: each state and a 1 for the bias, times the factor that turns its row's odds
    /// into the gradient of its logits.
    scaled: Vec<f32>,
    /// [rows, D]
    d_states: Vec<f32>,
}

impl Band {
    /// Each block comes with its vectors as [candidates, D]. `share` is a row's weight in the loss.
    fn new(
        output: Output,
        blocks: &[(Block, Packed)],
        boosts: &[f32],
        share: f32,
        states: &[f32],
        targets: &[WordId],
    ) -> Self {
        let (width, rows) = (output.shape.width(), targets.len());
        let logit = |(state, &target)| output.logit(state, target) + boosts[target as usize];
        let logits: Vec<f32> = states.chunks(width).zip(targets).map(logit).collect();
        let (mut sums, mut d_states) = (vec![0.0; rows], vec![0.0; states.len()]);
        let mut tile = vec![0.0; rows * TILE_COLUMNS];
        let shares_of = |(block, vectors): &(Block, Packed)| {
            let tile = &mut tile[..rows * block.events.len()];
            let masses = block.odds(Matrix::new(states, width), targets, &logits, tile);
            add_scaled(&mut sums, &masses, 1.0);
            let columns = block.events.len();
            for (odds, mass) in tile.chunks_mut(columns).zip(&masses) {
                simd::scale(odds, mass.max(f32::MIN_POSITIVE).recip());
            }
            let shares = Packed::new(output.format, Matrix::new(tile, columns));
            for ((odds, &mass), logit) in tile.chunks_mut(columns).zip(&masses).zip(&logits) {
                simd::scale(odds, mass);
                output.format.dither(odds, logit.to_bits());
            }
            vectors.multiply_add(Matrix::new(tile, columns), &mut d_states);
            (shares, masses)
        };
        let shares = blocks.iter().map(shares_of).collect();

        let factors: Vec<f32> = sums.iter().map(|sum| share / (1.0 + sum)).collect();
        for (row, d_state) in d_states.chunks_mut(width).enumerate() {
            add_scaled(d_state, output.vector(targets[row]), -sums[row]);
            simd::scale(d_state, factors[row]);
        }
        let mut scaled = vec![1.0; (width + 1) * rows];
        simd::transpose(states, width, &mut scaled[..width * rows]);
        simd::scale_columns(&mut scaled, &factors);
        Self {
            shares,
            sums,
            scaled,
            d_states,
        }
    }

    /// Adds the gradient of a block's vectors and biases to `slopes` [D + 1, candidates].
    fn add_slopes(&self, block: usize, slopes: &mut [f32]) {
        let ((shares, masses), mut scaled) = (&self.shares[block], self.scaled.clone());
        simd::scale_columns(&mut scaled, masses);
        shares.multiply_add(Matrix::new(&scaled, masses.len()), slopes);
    }
}
