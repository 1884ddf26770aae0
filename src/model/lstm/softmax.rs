//! The output layer, over every event or a sample of them.
//!
//! It works in tiles of rows by candidates that stay in cache. A tile holds each rival's odds
//! against the row's target, e^(logit - target's logit), so that P(target) = 1 / (1 + Σ odds).
//! That needs no pass for a maximum, and none to normalise: the row's factor goes to the states.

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

    /// [events, D]
    fn vectors(&self, events: &[WordId]) -> Vec<f32> {
        events
            .iter()
            .map(|&event| self.vector(event))
            .collect::<Vec<_>>()
            .concat()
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
    /// Fills `tile` with odds against the targets, and adds each row's to its sum.
    fn odds(
        &self,
        states: Matrix,
        targets: &[WordId],
        logits: &[f32],
        tile: &mut [f32],
        sums: &mut [f32],
    ) {
        self.vectors.multiply(states, tile);
        let ids = self.events[0]..=self.events[self.events.len() - 1];
        for (row, odds) in tile.chunks_mut(self.events.len()).enumerate() {
            let mut sum = simd::exponentiate(odds, &self.biases, logits[row]);
            if ids.contains(&targets[row])
                && let Ok(column) = self.events.binary_search(&targets[row])
            {
                odds[column] = 0.0;
                sum = simd::sum(odds);
            }
            sums[row] += sum;
        }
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
        let block = |events: &[WordId]| Block {
            events: events.to_vec(),
            biases: events
                .iter()
                .map(|&event| output.bias(event) + boost(event))
                .collect(),
            vectors: Packed::new(
                output.format,
                Matrix::transposed(&output.vectors(events), output.shape.width()),
            ),
        };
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
            block.odds(
                Matrix::new(states, width),
                targets,
                &logits,
                tile,
                &mut sums,
            );
        }
        sums.iter().map(|sum| -sum.ln_1p()).collect()
    }

    /// Returns the mean loss and the gradient of `states` [R, D], and adds the output layer's to
    /// `gradient`. A target takes its boost too, which makes the loss the exact likelihood of the
    /// target given the set. `odds` is scratch space.
    pub fn learn(
        &self,
        output: Output,
        boosts: &[f32],
        states: &[f32],
        targets: &[WordId],
        odds: &mut Vec<f32>,
        gradient: &mut [f32],
    ) -> (f32, Vec<f32>) {
        let (shape, width) = (output.shape, output.shape.width());
        let pack = |values: &[f32]| Packed::new(output.format, Matrix::new(values, width));
        let vectors: Vec<Packed> = self
            .blocks
            .par_iter()
            .map(|block| pack(&output.vectors(&block.events)))
            .collect();
        let share = (targets.len() as f32).recip();
        let rows = targets.len().div_ceil(targets.len().div_ceil(TILE_ROWS));
        let tile_size = rows * TILE_COLUMNS;
        odds.resize(
            targets.len().div_ceil(rows) * self.blocks.len() * tile_size,
            0.0,
        );

        let mut d_states = vec![0.0; states.len()];
        let bands = (
            states.par_chunks(rows * width),
            targets.par_chunks(rows),
            odds.par_chunks_mut(self.blocks.len() * tile_size),
            d_states.par_chunks_mut(rows * width),
        );
        let bands = bands
            .into_par_iter()
            .map(|(states, targets, tiles, d_states)| {
                let logit =
                    |(state, &target)| output.logit(state, target) + boosts[target as usize];
                let logits: Vec<f32> = states.chunks(width).zip(targets).map(logit).collect();
                let mut sums = vec![0.0; targets.len()];
                for ((block, vectors), tile) in self
                    .blocks
                    .iter()
                    .zip(&vectors)
                    .zip(tiles.chunks_mut(tile_size))
                {
                    let tile = &mut tile[..targets.len() * block.events.len()];
                    block.odds(
                        Matrix::new(states, width),
                        targets,
                        &logits,
                        tile,
                        &mut sums,
                    );
                    vectors.multiply_add(Matrix::new(tile, block.events.len()), d_states);
                }
                let factors: Vec<f32> = sums.iter().map(|sum| share / (1.0 + sum)).collect();
                let mut scaled = states.to_vec();
                for (row, (d_state, scaled)) in d_states
                    .chunks_mut(width)
                    .zip(scaled.chunks_mut(width))
                    .enumerate()
                {
                    add_scaled(d_state, output.vector(targets[row]), -sums[row]);
                    simd::scale(d_state, factors[row]);
                    simd::scale(scaled, factors[row]);
                }
                Band {
                    sums,
                    factors,
                    scaled_states: pack(&scaled),
                }
            });
        let bands: Vec<Band> = bands.collect();

        let (d_embedding, d_biases) = gradient.split_at_mut(shape.output_bias().start);
        let parts = (
            self.part(d_embedding, width),
            self.part(d_biases, 1),
            &self.blocks,
        );
        parts
            .into_par_iter()
            .enumerate()
            .for_each(|(index, (d_embedding, d_biases, block))| {
                let columns = block.events.len();
                let (mut d_vectors, mut d_bias) = (vec![0.0; columns * width], vec![0.0; columns]);
                for (band, tiles) in bands.iter().zip(odds.chunks(self.blocks.len() * tile_size)) {
                    let tile = &tiles[index * tile_size..][..band.sums.len() * columns];
                    for (odds, &factor) in tile.chunks(columns).zip(&band.factors) {
                        add_scaled(&mut d_bias, odds, factor);
                    }
                    band.scaled_states
                        .multiply_add(Matrix::transposed(tile, columns), &mut d_vectors);
                }
                for ((event, d_vector), d_bias) in
                    block.events.iter().zip(d_vectors.chunks(width)).zip(d_bias)
                {
                    let place = (event - block.events[0]) as usize;
                    add_scaled(&mut d_embedding[place * width..], d_vector, 1.0);
                    d_biases[place] += d_bias;
                }
            });

        let mut loss = 0.0;
        let rows = bands
            .iter()
            .flat_map(|band| band.sums.iter().zip(&band.factors));
        for (((sum, factor), state), &target) in rows.zip(states.chunks(width)).zip(targets) {
            loss += f64::from(share * sum.ln_1p());
            add_scaled(&mut d_embedding[shape.vector(target)], state, -sum * factor);
            d_biases[target as usize] -= sum * factor;
        }
        (loss as f32, d_states)
    }

    /// Cuts `values` [V, width] at each block's first event.
    fn part<'a>(&self, mut values: &'a mut [f32], width: usize) -> Vec<&'a mut [f32]> {
        let cut = |block: &Block| {
            let start = block.events[0] as usize * width;
            values
                .split_off_mut(start..)
                .expect("the candidates ascend")
        };
        let mut parts: Vec<_> = self.blocks.iter().rev().map(cut).collect();
        parts.reverse();
        parts
    }
}

/// What one row of tiles leaves for the embedding's gradient.
struct Band {
    /// Each row's Σ odds.
    sums: Vec<f32>,
    /// What turns each row's odds into the gradient of its logits.
    factors: Vec<f32>,
    /// [rows, D]: the states times their factors.
    scaled_states: Packed,
}
