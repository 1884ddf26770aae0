//! Scores how well a line fills a gap, from the text of the draft and counts of the training songs.
//!
//! One network reads each token's features, another each comparison with a written line; a third
//! reads their sums. They learn to pick the true line among lines of other songs.

mod context;
mod features;
mod knowledge;
mod neighbours;
mod pairs;
mod reader;
mod topics;
mod training;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::network::{Stack, Trace, Units, WIDTH, add_scaled};
use super::spelling::Spelling;
use crate::model::Gap;
use crate::model::archive::{Archive, Array, Writer};
use crate::text::{Language, Lexicon};
use context::Context;
use features::{Features, LINE_FEATURES, PAIR_FEATURES, TOKEN_FEATURES};
pub use features::{GROUPS, Group};
use knowledge::Knowledge;
use reader::Reader;

const TOKEN: Stack = Stack {
    start: 0,
    inputs: TOKEN_FEATURES,
    depth: 3,
};
const PAIR: Stack = Stack {
    start: TOKEN.end(),
    inputs: PAIR_FEATURES,
    depth: 3,
};
const HEAD: Stack = Stack {
    start: PAIR.end(),
    inputs: 2 * WIDTH + LINE_FEATURES,
    depth: 2,
};
/// Keeps the sums over rows near one.
const POOLING: f32 = 0.3;

#[derive(Clone)]
pub struct Ranker {
    knowledge: Knowledge,
    weights: Array<Units>,
}

/// A candidate's way through the networks.
struct Pass<'a> {
    features: &'a Features,
    rows: [Vec<Trace>; 2],
    pooled: Vec<f32>,
    head: Trace,
}

fn stacks(features: &Features) -> [(Stack, std::slice::Chunks<'_, f32>); 2] {
    [(TOKEN, &features.tokens), (PAIR, &features.pairs)]
        .map(|(stack, rows)| (stack, rows.values.chunks(stack.inputs)))
}

impl<'a> Pass<'a> {
    fn new(weights: &[Units], features: &'a Features) -> Self {
        let mut pooled = Vec::with_capacity(HEAD.inputs);
        let rows = stacks(features).map(|(stack, rows)| {
            let traces: Vec<Trace> = rows.map(|row| stack.forward(weights, row)).collect();
            let mut sum = [0.0; WIDTH];
            traces
                .iter()
                .for_each(|trace| add_scaled(&mut sum, POOLING, &trace.output));
            pooled.extend(sum);
            traces
        });
        pooled.extend(&features.line.values);
        let head = HEAD.forward(weights, &pooled);
        Self {
            features,
            rows,
            pooled,
            head,
        }
    }

    /// Evidence adds up by default, so each sum's first unit counts directly.
    fn score(&self) -> f32 {
        self.head.output[0] + self.pooled[0] + self.pooled[WIDTH]
    }

    /// Adds to the gradient, given the loss's slope at the score.
    fn learn(&self, weights: &[Units], slope: f32, gradient: &mut [Units]) {
        let mut at_score = [0.0; WIDTH];
        at_score[0] = slope;
        let at_head = HEAD.backward(weights, &self.pooled, &self.head, at_score, gradient);
        for (index, (stack, rows)) in stacks(self.features).into_iter().enumerate() {
            let mut at_sum = HEAD.input_slope(weights, index * WIDTH, &at_head);
            at_sum[0] += slope;
            for (row, trace) in rows.zip(&self.rows[index]) {
                stack.backward(
                    weights,
                    row,
                    trace,
                    at_sum.map(|slope| POOLING * slope),
                    gradient,
                );
            }
        }
    }
}

impl Ranker {
    /// For each gap and each group to withhold, a score for each candidate.
    pub fn scores<const N: usize>(
        &self,
        language: &Language,
        lexicon: &Lexicon,
        gaps: &[Gap],
        withheld: [Option<Group>; N],
    ) -> Vec<[Vec<f32>; N]> {
        let spellings = Spelling::all(language, lexicon);
        let reader = Reader::new(&self.knowledge, &spellings);
        let weights = &*self.weights;
        gaps.par_iter()
            .map(|gap| {
                let context = Context::new(&reader, &gap.draft, gap.at);
                let mut scores = withheld.map(|_| Vec::new());
                for line in &gap.candidates {
                    let features = Features::new(&context, line);
                    for (scores, withheld) in scores.iter_mut().zip(withheld) {
                        let rest = withheld.map(|group| features.without(group));
                        scores.push(Pass::new(weights, rest.as_ref().unwrap_or(&features)).score());
                    }
                }
                scores
            })
            .collect()
    }

    pub fn save<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        file.array("weights", &self.weights);
        self.knowledge.save(file)
    }

    pub fn load(file: &Archive) -> Result<Self> {
        let weights: Array<Units> = file.array("weights")?;
        ensure!(weights.len() == HEAD.end(), super::OTHER_VERSION);
        Ok(Self {
            knowledge: Knowledge::load(file)?,
            weights,
        })
    }
}
