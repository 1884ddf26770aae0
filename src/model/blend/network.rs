//! Small feed-forward networks of one fixed width, and their training.

use std::hint::black_box;

use rand::RngExt;
use rayon::prelude::*;

use super::items::Random;
use crate::model::lstm::simd::vectorized;

pub const WIDTH: usize = 32;
/// A layer's outputs, or the weights from one input to them.
pub type Units = [f32; WIDTH];

const MAX_DEPTH: usize = 3;
/// A batch is always cut into so many, so that sums do not depend on the number of threads.
const SHARDS: usize = 4;

/// Some layers within a list of weights. Each has a row for every input and one of biases;
/// each but the last is rectified.
#[derive(Clone, Copy)]
pub struct Stack {
    pub start: usize,
    pub inputs: usize,
    pub depth: usize,
}

/// Every layer's outputs for one input.
pub struct Trace {
    layers: [Units; MAX_DEPTH],
    pub output: Units,
}

/// A yes or no as an input.
pub fn flag(holds: bool) -> f32 {
    holds.into()
}

#[inline(always)]
pub fn add_scaled<const N: usize>(sum: &mut [f32; N], scale: f32, values: &[f32; N]) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += scale * value;
    }
}

/// For short vectors, where choosing a vector width would cost more than it saves.
#[inline(always)]
pub fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    const { assert!(N.is_multiple_of(8)) };
    let mut lanes = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        for lane in 0..8 {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    let [a, b, c, d, e, f, g, h] = lanes;
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

/// Turns scores into shares that sum to one.
pub fn softmax(scores: &mut [f32]) {
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    scores
        .iter_mut()
        .for_each(|score| *score = (*score - best).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}

// `black_box` keeps the compiler from vectorising across rows, which is many times slower.
vectorized! {
    /// A layer's units, before they are rectified. The row after the inputs' holds the biases.
    fn layer_units(rows: &[Units], input: &[f32]) -> Units {
        let mut units = rows[input.len()];
        for (row, &value) in rows.iter().zip(input) {
            add_scaled(&mut units, value, row);
        }
        units
    }

    fn add_layer_gradient(rows: &mut [Units], input: &[f32], slope: &Units) {
        add_scaled(&mut rows[input.len()], 1.0, slope);
        for (row, &value) in rows.iter_mut().zip(input) {
            add_scaled(black_box(row), value, slope);
        }
    }

    /// The loss's slope at the inputs of the first [`WIDTH`] rows, given that at their units.
    fn slope_below(rows: &[Units], slope: &Units) -> Units {
        let mut below = [0.0; WIDTH];
        for (below, row) in below.iter_mut().zip(rows) {
            *below = dot(black_box(row), slope);
        }
        below
    }
}

impl Stack {
    /// The row after its last.
    pub const fn end(self) -> usize {
        self.layer_start(self.depth)
    }

    const fn layer_start(self, layer: usize) -> usize {
        match layer {
            0 => self.start,
            _ => self.start + self.inputs + 1 + (layer - 1) * (WIDTH + 1),
        }
    }

    fn rows(self, layer: usize) -> std::ops::Range<usize> {
        self.layer_start(layer)..self.layer_start(layer + 1)
    }

    /// Random weights, with those of the last layer multiplied by `gain`.
    pub fn initial(self, gain: f32, random: &mut Random) -> Vec<Units> {
        let mut weights = Vec::new();
        for layer in 0..self.depth {
            let inputs = self.rows(layer).len() - 1;
            let gain = if layer + 1 == self.depth { gain } else { 1.0 };
            let bound = gain * (4.0 / inputs as f32).sqrt();
            let mut row = || std::array::from_fn(|_| bound * random.random_range(-1.0..1.0));
            weights.extend((0..inputs).map(|_| -> Units { row() }));
            weights.push([0.0; WIDTH]);
        }
        weights
    }

    pub fn forward(self, weights: &[Units], input: &[f32]) -> Trace {
        assert_eq!(input.len(), self.inputs);
        let mut layers = [[0.0; WIDTH]; MAX_DEPTH];
        for layer in 0..self.depth {
            let input = if layer == 0 {
                input
            } else {
                &layers[layer - 1]
            };
            layers[layer] = layer_units(&weights[self.rows(layer)], input);
            if layer + 1 < self.depth {
                for unit in &mut layers[layer] {
                    *unit = unit.max(0.0);
                }
            }
        }
        let output = layers[self.depth - 1];
        Trace { layers, output }
    }

    /// Adds to the gradient, given the loss's slope at the outputs. Returns that at the first
    /// layer's units, for [`Self::input_slope`].
    pub fn backward(
        self,
        weights: &[Units],
        input: &[f32],
        trace: &Trace,
        mut slope: Units,
        gradient: &mut [Units],
    ) -> Units {
        for layer in (0..self.depth).rev() {
            let input = if layer == 0 {
                input
            } else {
                &trace.layers[layer - 1]
            };
            add_layer_gradient(&mut gradient[self.rows(layer)], input, &slope);
            if layer > 0 {
                slope = slope_below(&weights[self.rows(layer)], &slope);
                for (slope, &unit) in slope.iter_mut().zip(input) {
                    *slope *= flag(unit > 0.0);
                }
            }
        }
        slope
    }

    /// The loss's slope at [`WIDTH`] inputs, from the input `first` on.
    pub fn input_slope(self, weights: &[Units], first: usize, slope: &Units) -> Units {
        slope_below(&weights[self.start + first..], slope)
    }
}

/// How long and how boldly to train.
pub struct Schedule {
    pub examples: usize,
    pub batch: usize,
    pub rate: f32,
    pub decay: f32,
}

/// Adam with weight decay, at a rate that falls to nothing. `learn` adds the gradient of the
/// example with the given number.
pub fn descend(
    weights: &mut [Units],
    schedule: &Schedule,
    learn: impl Fn(usize, &[Units], &mut [Units]) + Sync,
) {
    let zeros = vec![[0.0; WIDTH]; weights.len()];
    let (mut means, mut squares) = (zeros.clone(), zeros.clone());
    let mut shards = vec![zeros; SHARDS];
    let steps = schedule.examples.div_ceil(schedule.batch);
    for step in 0..steps {
        let first = step * schedule.batch;
        let end = schedule.examples.min(first + schedule.batch);
        shards
            .par_iter_mut()
            .enumerate()
            .for_each(|(shard, gradient)| {
                gradient.fill([0.0; WIDTH]);
                for example in (first + shard..end).step_by(SHARDS) {
                    learn(example, weights, gradient);
                }
            });
        let warming = ((step + 1) as f32 / 30.0).min(1.0);
        let rate = schedule.rate * warming * (1.0 - step as f32 / steps as f32);
        let bias = |keep: f32| 1.0 - keep.powf((step + 1) as f32);
        let (mean_bias, square_bias) = (bias(0.9), bias(0.995));
        for (row, weights) in weights.iter_mut().enumerate() {
            let mut slopes = [0.0; WIDTH];
            shards
                .iter()
                .for_each(|shard| add_scaled(&mut slopes, 1.0, &shard[row]));
            for (unit, weight) in weights.iter_mut().enumerate() {
                // The small constant keeps the means of idle weights from becoming subnormal, and slow.
                let slope = slopes[unit] + 1e-12;
                let (mean, square) = (&mut means[row][unit], &mut squares[row][unit]);
                *mean += 0.1 * (slope - *mean);
                *square += 0.005 * (slope * slope - *square);
                let pull = *mean / mean_bias / ((*square / square_bias).sqrt() + 1e-6);
                *weight -= rate * (pull + schedule.decay * *weight);
            }
        }
    }
    // An input that training never saw must not add noise when it does come.
    for (weights, squares) in weights.iter_mut().zip(squares) {
        if squares.iter().all(|&square| square < 1e-20) {
            *weights = [0.0; WIDTH];
        }
    }
}
