//! Clipping and the update: AdamW or plain descent, visiting only the touched word vectors.

use std::ops::Range;

use rayon::prelude::*;

use super::learner::Gradient;
use super::plan::{Method, Plan};
use super::simd::{dot, vectorized};

const MEAN_MEMORY: f32 = 0.9;
const SQUARE_MEMORY: f32 = 0.999;
const EPSILON: f32 = 1e-8;
/// Weights that one task updates.
const CHUNK: usize = 8192;

/// Adam's moments, laid out as the weights are.
pub struct Optimizer {
    pub means: Vec<f32>,
    pub squares: Vec<f32>,
    /// [V + 1]: the ln of the decay that each vector has had so far, and last that which is due.
    pub ln_decays: Vec<f64>,
}

#[derive(Clone, Copy)]
struct Step {
    method: Method,
    /// Scales the gradient down to the clipping norm.
    clip: f32,
    rate: f32,
    decay: f32,
}

vectorized! {
    /// Leaves the gradient zero.
    fn update(step: Step, weights: &mut [f32], gradient: &mut [f32], means: &mut [f32], squares: &mut [f32]) {
        let weights = weights.iter_mut().zip(gradient);
        if step.method == Method::Descent {
            for (weight, slope) in weights {
                *weight = step.decay * *weight - step.rate * step.clip * std::mem::take(slope);
            }
            return;
        }
        for ((weight, slope), (mean, square)) in weights.zip(means.iter_mut().zip(squares)) {
            let slope = step.clip * std::mem::take(slope);
            *mean = MEAN_MEMORY * *mean + (1.0 - MEAN_MEMORY) * slope;
            *square = SQUARE_MEMORY * *square + (1.0 - SQUARE_MEMORY) * slope * slope;
            *weight = step.decay * *weight - step.rate * *mean / (square.sqrt() + EPSILON);
        }
    }
}

impl Optimizer {
    pub fn new(plan: &Plan) -> Self {
        Self {
            means: vec![0.0; plan.shape.weight_count()],
            squares: vec![0.0; plan.shape.weight_count()],
            ln_decays: vec![0.0; plan.shape.events.count() + 1],
        }
    }

    /// Takes step `number`, counted from 1, and leaves the gradient zero.
    pub fn step(
        &mut self,
        plan: &Plan,
        number: usize,
        rate: f32,
        weights: &mut [f32],
        gradient: &mut Gradient,
    ) {
        let shape = &plan.shape;
        let unbiased = |memory: f32| 1.0 - memory.powf(number as f32);
        let ln_decay = -rate * plan.weight_decay;
        let step = Step {
            method: plan.method,
            clip: (plan.clip / norm(gradient, shape.width())).min(1.0),
            rate: match plan.method {
                Method::Adam => rate * unbiased(SQUARE_MEMORY).sqrt() / unbiased(MEAN_MEMORY),
                Method::Descent => rate,
            },
            decay: 1.0,
        };

        let (due, had) = self
            .ln_decays
            .split_last_mut()
            .expect("there is one more than events");
        *due += f64::from(ln_decay);
        let width = shape.width();
        let vectors = (
            weights.par_chunks_mut(width),
            gradient.values.par_chunks_mut(width),
            self.means.par_chunks_mut(width),
            self.squares.par_chunks_mut(width),
            &mut gradient.touched,
            had,
        );
        // Common words come first and are all touched, so the work is cut finely.
        vectors.into_par_iter().with_max_len(512).for_each(
            |(weights, gradient, means, squares, touched, had)| {
                if std::mem::take(touched) {
                    let decay = ((*due - std::mem::replace(had, *due)) as f32).exp();
                    update(Step { decay, ..step }, weights, gradient, means, squares);
                }
            },
        );

        let mut update_all = |range: Range<usize>, decay: f32| {
            let chunks = [
                &mut *weights,
                &mut gradient.values,
                &mut self.means,
                &mut self.squares,
            ];
            let [weights, gradient, means, squares] =
                chunks.map(|all| all[range.clone()].par_chunks_mut(CHUNK));
            (weights, gradient, means, squares)
                .into_par_iter()
                .for_each(|(weights, gradient, means, squares)| {
                    update(Step { decay, ..step }, weights, gradient, means, squares);
                });
        };
        update_all(shape.output_bias(), 1.0);
        for layer in shape.layers() {
            update_all(layer.matrix, ln_decay.exp());
            update_all(layer.bias, 1.0);
        }
    }
}

/// Summed in a fixed order, whatever the threads do.
fn norm(gradient: &Gradient, width: usize) -> f32 {
    let (embedding, rest) = gradient.values.split_at(gradient.touched.len() * width);
    let vectors = embedding
        .chunks(width)
        .zip(&gradient.touched)
        .filter(|(_, touched)| **touched);
    let parts: Vec<&[f32]> = vectors
        .map(|(vector, _)| vector)
        .chain(rest.chunks(width))
        .collect();
    let squares: Vec<f32> = parts.par_iter().map(|part| dot(part, part)).collect();
    squares.iter().sum::<f32>().sqrt()
}
