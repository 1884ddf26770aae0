//! Small feed-forward networks of one fixed width, and their training.

use rand::RngExt;
use rayon::prelude::*;

use super::items::Random;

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

pub fn add_scaled<const N: usize>(sum: &mut [f32; N], scale: f32, values: &[f32; N]) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += scale * value;
    }
}

/// Sums in lanes, which the compiler may then keep in vector registers.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        lanes = std::array::from_fn(|lane| lanes[lane] + a[lane] * b[lane]);
    }
    let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
    lanes.into_iter().chain(rest).sum()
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

/// Calls back with the index of each value but the zeros, which are many and unpredictable.
fn nonzero(values: &[f32], mut each: impl FnMut(usize)) {
    for (chunk, values) in values.chunks(64).enumerate() {
        let flags = values.iter().rev().map(|&value| u64::from(value != 0.0));
        let mut bits = flags.fold(0, |bits, flag| bits << 1 | flag);
        while bits != 0 {
            each(chunk * 64 + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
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
            let rows = &weights[self.rows(layer)];
            let mut units = rows[input.len()];
            nonzero(input, |index| {
                add_scaled(&mut units, input[index], &rows[index])
            });
            layers[layer] = match layer + 1 == self.depth {
                true => units,
                false => units.map(|unit| unit.max(0.0)),
            };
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
            let rows = &mut gradient[self.rows(layer)];
            add_scaled(&mut rows[input.len()], 1.0, &slope);
            nonzero(input, |index| {
                add_scaled(&mut rows[index], input[index], &slope)
            });
            if layer > 0 {
                let (rows, mut below) = (&weights[self.rows(layer)], [0.0; WIDTH]);
                nonzero(input, |index| below[index] = dot(&rows[index], &slope));
                slope = below;
            }
        }
        slope
    }

    /// The loss's slope at [`WIDTH`] inputs, from the input `first` on.
    pub fn input_slope(self, weights: &[Units], first: usize, slope: &Units) -> Units {
        std::array::from_fn(|index| dot(&weights[self.start + first + index], slope))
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
