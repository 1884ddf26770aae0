//! The loss of one window, and its gradient.

use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::batches::Window;
use super::dropout::Mask;
use super::layer::Layer;
use super::plan::Plan;
use super::sampler::Sampler;
use super::simd::scale;
use super::softmax::{self, Output, add_to_vectors};
use super::weights::Shape;

/// Laid out as the weights are. Most of the embedding's is zero, and is never visited.
pub struct Gradient {
    pub values: Vec<f32>,
    /// [V]: the events whose vectors have a gradient.
    pub touched: Vec<bool>,
}

impl Gradient {
    pub fn zero(shape: &Shape) -> Self {
        Self {
            values: vec![0.0; shape.weight_count()],
            touched: vec![false; shape.events.count()],
        }
    }
}

/// The buffers of training, reused from window to window.
pub struct Learner<'a> {
    plan: &'a Plan,
    sampler: Sampler,
    layers: Vec<Layer>,
}

impl<'a> Learner<'a> {
    pub fn new(plan: &'a Plan, counts: &[f32]) -> Self {
        let layer = |shape| {
            Layer::new(
                shape,
                plan.precision.of_training(),
                plan.batch * plan.window,
            )
        };
        Self {
            plan,
            sampler: Sampler::new(counts, plan.samples.unwrap_or(usize::MAX)),
            layers: plan.shape.layers().into_iter().map(layer).collect(),
        }
    }

    /// Returns the mean loss, fills `gradient` from zero, and moves `states` (for each layer,
    /// [B, 2H]) to the window's end.
    pub fn learn(
        &mut self,
        weights: &[f32],
        window: &Window,
        states: &mut [f32],
        random: &mut Xoshiro256PlusPlus,
        gradient: &mut Gradient,
    ) -> f32 {
        let (plan, shape) = (self.plan, &self.plan.shape);
        let mut mask = |rate| Mask::new(rate, random.random());
        let (word_mask, output_mask) = (mask(plan.embedding_dropout), mask(plan.dropout));
        let masks: Vec<_> = self
            .layers
            .iter()
            .map(|_| (mask(plan.dropout), mask(plan.weight_drop)))
            .collect();
        let candidates = self.sampler.draw(|| random.random());
        // Variational dropout gives all the rows of a stream one mask.
        let drop = |mask: Mask, values: &mut [f32]| {
            let width = values.len() / window.inputs.len();
            values
                .par_chunks_mut(width)
                .enumerate()
                .for_each(|(row, values)| {
                    mask.apply(
                        if plan.variational {
                            window.streams[row]
                        } else {
                            row
                        },
                        values,
                    );
                });
        };

        let mut flow = vec![0.0; window.inputs.len() * shape.width()];
        flow.par_chunks_mut(shape.width())
            .zip(&window.inputs)
            .for_each(|(vector, &input)| {
                vector.copy_from_slice(&weights[shape.vector(input)]);
                scale(vector, word_mask.factor(input));
            });
        let mut rest = states;
        for ((layer, hidden), &(input_mask, weight_drop)) in
            self.layers.iter_mut().zip(&shape.layers).zip(&masks)
        {
            let states;
            (states, rest) = rest.split_at_mut(plan.batch * 2 * hidden);
            drop(input_mask, &mut flow);
            flow = layer.forward(weights, weight_drop, window, &flow, states);
        }
        drop(output_mask, &mut flow);

        let output = Output {
            shape,
            weights,
            format: plan.precision.of_training(),
        };
        let (loss, mut d_flow) = softmax::learn(
            output,
            &candidates,
            &self.sampler.boosts,
            &flow,
            &window.targets,
            &mut gradient.values,
        );

        drop(output_mask, &mut d_flow);
        for (layer, &(input_mask, weight_drop)) in self.layers.iter_mut().zip(&masks).rev() {
            d_flow = layer.backward(weight_drop, window, &d_flow, &mut gradient.values);
            drop(input_mask, &mut d_flow);
        }
        let kept = |row: usize| word_mask.factor(window.inputs[row]);
        add_to_vectors(&mut gradient.values, &window.inputs, &d_flow, kept);
        for &event in candidates
            .iter()
            .chain(&window.inputs)
            .chain(&window.targets)
        {
            gradient.touched[event as usize] = true;
        }
        loss
    }
}
