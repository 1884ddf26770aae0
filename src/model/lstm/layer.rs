//! One layer over one window: forward through time, then back.

use rayon::prelude::*;

use super::batches::Window;
use super::cell;
use super::dropout::Mask;
use super::product::{Format, Matrix, Packed};
use super::simd::add_scaled;
use super::weights::LayerShape;
use crate::model::vocabulary::LINE_START;

/// A layer in training, with what its forward pass leaves for its backward pass.
pub struct Layer {
    shape: LayerShape,
    format: Format,
    /// [4H, I + H]: the matrix after weight drop.
    dropped: Vec<f32>,
    /// [R, I + H]: each token's input, and the state before it.
    joined: Vec<f32>,
    /// [R, 4H]
    gates: Vec<f32>,
    /// [R, H]
    cells_before: Vec<f32>,
}

impl Layer {
    pub fn new(shape: LayerShape, format: Format, rows: usize) -> Self {
        Self {
            format,
            dropped: vec![0.0; shape.matrix.len()],
            joined: vec![0.0; rows * shape.joined()],
            gates: vec![0.0; rows * 4 * shape.hidden],
            cells_before: vec![0.0; rows * shape.hidden],
            shape,
        }
    }

    /// From `inputs` [R, I] to outputs [R, H], moving `states` [B, 2H] to the window's end.
    pub fn forward(
        &mut self,
        weights: &[f32],
        weight_drop: Mask,
        window: &Window,
        inputs: &[f32],
        states: &mut [f32],
    ) -> Vec<f32> {
        let (input, hidden, width) = (self.shape.input, self.shape.hidden, self.shape.joined());
        let bias = &weights[self.shape.bias.clone()];
        let matrix = weights[self.shape.matrix.clone()].par_chunks(width);
        (self.dropped.par_chunks_mut(width), matrix)
            .into_par_iter()
            .enumerate()
            .for_each(|(row, (dropped, weights))| {
                dropped.copy_from_slice(weights);
                weight_drop.apply(row, &mut dropped[input..]);
            });
        let matrix = Packed::new(self.format, Matrix::transposed(&self.dropped, width));

        let rows = window.group * window.steps;
        let mut outputs = vec![0.0; self.cells_before.len()];
        let groups = (
            window.inputs.par_chunks(rows),
            inputs.par_chunks(rows * input),
            states.par_chunks_mut(window.group * 2 * hidden),
            self.joined.par_chunks_mut(rows * width),
            self.gates.par_chunks_mut(rows * 4 * hidden),
            self.cells_before.par_chunks_mut(rows * hidden),
            outputs.par_chunks_mut(rows * hidden),
        );
        groups.into_par_iter().for_each(
            |(words, inputs, states, joined, gates, cells, outputs)| {
                let streams = words.len() / window.steps;
                for first in (0..words.len()).step_by(streams) {
                    for (row, state) in (first..).zip(states.chunks_mut(2 * hidden)) {
                        if words[row] == LINE_START {
                            state.fill(0.0);
                        }
                        let (x, h) = joined[row * width..][..width].split_at_mut(input);
                        x.copy_from_slice(&inputs[row * input..][..input]);
                        h.copy_from_slice(&state[..hidden]);
                        cells[row * hidden..][..hidden].copy_from_slice(&state[hidden..]);
                    }
                    let joined = &joined[first * width..][..streams * width];
                    let gates = &mut gates[first * 4 * hidden..][..streams * 4 * hidden];
                    matrix.multiply(Matrix::new(joined, width), gates);
                    let outputs = outputs[first * hidden..].chunks_mut(hidden);
                    let tokens = gates
                        .chunks_mut(4 * hidden)
                        .zip(states.chunks_mut(2 * hidden));
                    for ((gates, state), output) in tokens.zip(outputs) {
                        cell::forward(gates, bias, state);
                        output.copy_from_slice(&state[..hidden]);
                    }
                }
            },
        );
        outputs
    }

    /// From `d_outputs` [R, H] to the inputs' gradient [R, I], filling the layer's part of `gradient`.
    pub fn backward(
        &mut self,
        weight_drop: Mask,
        window: &Window,
        d_outputs: &[f32],
        gradient: &mut [f32],
    ) -> Vec<f32> {
        let (input, hidden, width) = (self.shape.input, self.shape.hidden, self.shape.joined());
        let matrix = Packed::new(self.format, Matrix::new(&self.dropped, width));

        let rows = window.group * window.steps;
        let mut d_inputs = vec![0.0; window.inputs.len() * input];
        let groups = (
            window.inputs.par_chunks(rows),
            d_outputs.par_chunks(rows * hidden),
            self.gates.par_chunks_mut(rows * 4 * hidden),
            self.cells_before.par_chunks(rows * hidden),
            d_inputs.par_chunks_mut(rows * input),
        );
        let d_biases = groups
            .into_par_iter()
            .map(|(words, d_outputs, gates, cells, d_inputs)| {
                let streams = words.len() / window.steps;
                let mut d_joined = vec![0.0; streams * width];
                let mut d_cells = vec![0.0; streams * hidden];
                let mut d_bias = vec![0.0; 4 * hidden];
                for first in (0..words.len()).step_by(streams).rev() {
                    let gates = &mut gates[first * 4 * hidden..][..streams * 4 * hidden];
                    let d_states = d_joined.chunks_mut(width).zip(d_cells.chunks_mut(hidden));
                    for ((row, gates), (d_joined, d_c)) in
                        (first..).zip(gates.chunks_mut(4 * hidden)).zip(d_states)
                    {
                        let d_h = &mut d_joined[input..];
                        add_scaled(d_h, &d_outputs[row * hidden..], 1.0);
                        cell::backward(gates, &cells[row * hidden..], d_h, d_c);
                        add_scaled(&mut d_bias, gates, 1.0);
                    }
                    matrix.multiply(Matrix::new(gates, 4 * hidden), &mut d_joined);
                    let d_states = d_joined.chunks_mut(width).zip(d_cells.chunks_mut(hidden));
                    for (row, (d_joined, d_c)) in (first..).zip(d_states) {
                        d_inputs[row * input..][..input].copy_from_slice(&d_joined[..input]);
                        if words[row] == LINE_START {
                            d_joined.fill(0.0);
                            d_c.fill(0.0);
                        }
                    }
                }
                d_bias
            });
        for d_bias in d_biases.collect::<Vec<_>>() {
            add_scaled(&mut gradient[self.shape.bias.clone()], &d_bias, 1.0);
        }

        let d_matrix = &mut gradient[self.shape.matrix.clone()];
        Packed::new(self.format, Matrix::new(&self.joined, width))
            .multiply(Matrix::transposed(&self.gates, 4 * hidden), d_matrix);
        let d_rows = d_matrix.par_chunks_mut(width).enumerate();
        d_rows.for_each(|(row, d_row)| weight_drop.apply(row, &mut d_row[input..]));
        d_inputs
    }
}
