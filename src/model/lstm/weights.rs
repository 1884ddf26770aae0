//! Where each weight lies in one flat array. Gradients and moments are laid out alike.
//!
//! Letters in shapes, here and in the other files: V events (words and ends), D the embedding's
//! width, I and H a layer's input and state, B streams of a batch, R rows (tokens) of a window,
//! C candidates of a softmax.

use std::ops::Range;

use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::events::Events;
use crate::model::WordId;

/// The sizes of a network. The embedding is as wide as the last layer, since it also scores words.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shape {
    pub events: Events,
    pub layers: Vec<usize>,
}

#[derive(Clone)]
pub struct LayerShape {
    pub input: usize,
    pub hidden: usize,
    /// [4H, I + H]: the input, forget, cell and output gates, from the input and then the state.
    pub matrix: Range<usize>,
    /// [4H]
    pub bias: Range<usize>,
}

impl LayerShape {
    pub fn joined(&self) -> usize {
        self.input + self.hidden
    }
}

impl Shape {
    pub fn width(&self) -> usize {
        self.layers[self.layers.len() - 1]
    }

    /// [V, D]
    pub fn embedding(&self) -> Range<usize> {
        0..self.events.count() * self.width()
    }

    /// [D]
    pub fn vector(&self, event: WordId) -> Range<usize> {
        let start = event as usize * self.width();
        start..start + self.width()
    }

    /// [V]
    pub fn output_bias(&self) -> Range<usize> {
        self.embedding().end..self.embedding().end + self.events.count()
    }

    pub fn layers(&self) -> Vec<LayerShape> {
        let (mut start, mut input) = (self.output_bias().end, self.width());
        let place = |&hidden: &usize| {
            let matrix = start..start + 4 * hidden * (input + hidden);
            let bias = matrix.end..matrix.end + 4 * hidden;
            start = bias.end;
            LayerShape {
                input: std::mem::replace(&mut input, hidden),
                hidden,
                matrix,
                bias,
            }
        };
        self.layers.iter().map(place).collect()
    }

    /// The h and c of every layer.
    pub fn state_size(&self) -> usize {
        2 * self.layers.iter().sum::<usize>()
    }

    pub fn weight_count(&self) -> usize {
        self.layers().last().map_or(0, |layer| layer.bias.end)
    }

    /// Small random weights, and biases that start the network off as the unigram model.
    pub fn initial_weights(&self, counts: &[f32], random: &mut Xoshiro256PlusPlus) -> Vec<f32> {
        let mut weights = vec![0.0; self.weight_count()];
        let mut fill = |range: Range<usize>, bound: f32| {
            weights[range].fill_with(|| random.random_range(-bound..bound));
        };
        fill(self.embedding(), 0.1);
        for layer in self.layers() {
            fill(layer.matrix, (layer.hidden as f32).sqrt().recip());
        }
        let total = super::simd::sum(counts);
        for (bias, count) in weights[self.output_bias()].iter_mut().zip(counts) {
            // Finite even for the start marker, so that other programs can compute with it.
            *bias = (count / total).ln().max(-10_000.0);
        }
        weights
    }
}
