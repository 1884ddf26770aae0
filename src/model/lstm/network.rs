//! A trained network: it reads events in batches, and scores what comes next.

use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::batches::GROUP;
use super::cell;
use super::product::{Format, Matrix, Packed, Precision};
use super::softmax::{Output, Softmax};
use super::weights::{LayerShape, Shape};
use crate::model::WordId;
use crate::model::archive::Array;
use crate::model::vocabulary::{LINE_END, LINE_START};

/// Rows that wait for one pass over the softmax's weights.
const SCORED_TOGETHER: usize = 256;

/// What the LSTM remembers of a song so far.
#[derive(Clone)]
pub struct State {
    /// Each layer's h and then its c.
    pub(super) values: Vec<f32>,
    /// Of the last layer.
    width: usize,
}

impl State {
    pub(super) fn new(shape: &Shape, values: Vec<f32>) -> Self {
        Self {
            values,
            width: shape.width(),
        }
    }

    /// The last layer's h, from which the next event is predicted.
    pub fn output(&self) -> &[f32] {
        &self.values[self.values.len() - 2 * self.width..][..self.width]
    }
}

/// Events to read, and the state from which the first is predicted.
pub type Passage<'a> = (&'a State, &'a [WordId]);

/// Weights are packed on first use, so that opening a model costs nothing.
pub struct Network {
    pub shape: Shape,
    pub precision: Precision,
    pub format: Format,
    pub weights: Arc<Array<f32>>,
    layers: OnceLock<Vec<(LayerShape, Packed)>>,
    exact: OnceLock<Softmax>,
}

/// Unlike `get_or_init`, it holds no lock while packing: a thread that waits for rayon takes up
/// other work, which might want the same lock.
pub fn packed<T>(slot: &OnceLock<T>, pack: impl FnOnce() -> T) -> &T {
    slot.get().unwrap_or_else(|| {
        let value = pack();
        slot.get_or_init(|| value)
    })
}

impl Network {
    pub fn new(shape: Shape, precision: Precision, weights: Array<f32>) -> Self {
        Self {
            shape,
            precision,
            format: precision.of_scores(),
            weights: weights.into(),
            layers: OnceLock::new(),
            exact: OnceLock::new(),
        }
    }

    /// The same weights in bytes, where the processor can: a step for a few songs spends its time
    /// reading them.
    pub fn in_integers(&self) -> Self {
        Self {
            shape: self.shape.clone(),
            precision: self.precision,
            format: self.precision.of_writing(),
            weights: self.weights.clone(),
            layers: OnceLock::new(),
            exact: OnceLock::new(),
        }
    }

    pub fn output(&self) -> Output<'_> {
        Output {
            shape: &self.shape,
            weights: &self.weights,
            format: self.format,
        }
    }

    /// The softmax over every event.
    pub fn exact(&self) -> &Softmax {
        packed(&self.exact, || {
            let events: Vec<WordId> = (0..self.shape.events.count() as WordId).collect();
            Softmax::new(self.output(), &events, |_| 0.0)
        })
    }

    fn layers(&self) -> &[(LayerShape, Packed)] {
        let pack = |layer: LayerShape| {
            let matrix = Matrix::transposed(&self.weights[layer.matrix.clone()], layer.joined());
            (layer, Packed::new(self.format, matrix))
        };
        packed::<Vec<_>>(&self.layers, || {
            self.shape.layers().into_iter().map(pack).collect()
        })
    }

    pub fn start(&self) -> State {
        let mut state = State::new(&self.shape, vec![0.0; self.shape.state_size()]);
        self.step(std::slice::from_mut(&mut state), &[LINE_START]);
        state
    }

    /// Lets each state read its event.
    pub fn step(&self, states: &mut [State], events: &[WordId]) {
        let weights = &self.weights[..];
        let inputs: Vec<WordId> = events
            .iter()
            .map(|&event| self.shape.events.input_after(event))
            .collect();
        for (state, _) in states
            .iter_mut()
            .zip(&inputs)
            .filter(|&(_, &input)| input == LINE_START)
        {
            state.values.fill(0.0);
        }
        let mut start = 0;
        for (layer, matrix) in self.layers() {
            let mut joined = Vec::with_capacity(states.len() * layer.joined());
            for (state, &input) in states.iter().zip(&inputs) {
                joined.extend_from_slice(match start {
                    0 => &weights[self.shape.vector(input)],
                    _ => &state.values[start - 2 * layer.input..][..layer.input],
                });
                joined.extend_from_slice(&state.values[start..][..layer.hidden]);
            }
            let mut gates = vec![0.0; states.len() * 4 * layer.hidden];
            matrix.multiply(Matrix::new(&joined, layer.joined()), &mut gates);
            for (state, gates) in states.iter_mut().zip(gates.chunks_mut(4 * layer.hidden)) {
                cell::forward(
                    gates,
                    &weights[layer.bias.clone()],
                    &mut state.values[start..][..2 * layer.hidden],
                );
            }
            start += 2 * layer.hidden;
        }
    }

    /// Reads passages, the longest first, in step. `visit` sees each passage's index and the
    /// state before each of its events.
    pub fn walk(
        &self,
        passages: &[Passage],
        mut visit: impl FnMut(usize, &State, WordId),
    ) -> Vec<State> {
        let mut states: Vec<State> = passages.iter().map(|&(state, _)| state.clone()).collect();
        for time in 0..passages.first().map_or(0, |(_, events)| events.len()) {
            let events: Vec<WordId> = passages
                .iter()
                .map_while(|(_, events)| events.get(time).copied())
                .collect();
            for (index, &event) in events.iter().enumerate() {
                visit(index, &states[index], event);
            }
            self.step(&mut states[..events.len()], &events);
        }
        states
    }

    /// The state after each passage.
    pub fn read(&self, passages: &[Passage]) -> Vec<State> {
        in_groups(passages, |group| self.walk(group, |_, _, _| {}))
    }

    /// ln P of each event of each passage. An end scores as the three ends together.
    pub fn ln_probs(&self, softmax: &Softmax, passages: &[Passage]) -> Vec<Vec<f32>> {
        in_groups(passages, |group| {
            let mut ln_probs: Vec<_> = group
                .iter()
                .map(|(_, events)| Vec::with_capacity(events.len()))
                .collect();
            let mut left: usize = group.iter().map(|(_, events)| events.len()).sum();
            let (mut owners, mut tops, mut targets) = (Vec::new(), Vec::new(), Vec::new());
            self.walk(group, |index, state, event| {
                owners.push(index);
                tops.extend_from_slice(state.output());
                targets.push(if self.shape.events.is_end(event) {
                    LINE_END
                } else {
                    event
                });
                left -= 1;
                if left == 0 || owners.len() == SCORED_TOGETHER {
                    for (owner, ln_prob) in
                        owners.drain(..).zip(self.score(softmax, &tops, &targets))
                    {
                        ln_probs[owner].push(ln_prob);
                    }
                    tops.clear();
                    targets.clear();
                }
            });
            ln_probs
        })
    }

    fn score(&self, softmax: &Softmax, tops: &[f32], targets: &[WordId]) -> Vec<f32> {
        let output = self.output();
        let mut ln_probs = softmax.ln_probs(output, tops, targets);
        for ((ln_prob, top), &target) in ln_probs
            .iter_mut()
            .zip(tops.chunks(self.shape.width()))
            .zip(targets)
        {
            if target == LINE_END {
                let logits = self.shape.events.ends().map(|end| output.logit(top, end));
                let odds: f32 = logits
                    .iter()
                    .map(|logit| super::simd::exp(logit - logits[0]))
                    .sum();
                *ln_prob = (*ln_prob + odds.ln()).clamp(f32::NEG_INFINITY, 0.0);
            }
        }
        ln_probs
    }
}

/// Hands passages of like length to `work` on all cores, and returns the results in their order.
fn in_groups<T: Send>(passages: &[Passage], work: impl Fn(&[Passage]) -> Vec<T> + Sync) -> Vec<T> {
    let mut order: Vec<usize> = (0..passages.len()).collect();
    order.sort_by_key(|&index| Reverse(passages[index].1.len()));
    let groups = order
        .par_chunks(GROUP)
        .with_max_len(1)
        .flat_map_iter(|indices| {
            let group: Vec<Passage> = indices.iter().map(|&index| passages[index]).collect();
            indices.iter().zip(work(&group))
        });
    let mut results: Vec<_> = groups.collect();
    results.sort_unstable_by_key(|&(&index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
