//! The backward mass: how likely a line is to meet its plan from here on, under a small bigram.

use super::plan::Plan;
use super::repertoire::Pairs;
use crate::model::WordId;

pub struct Guide {
    /// By position and word: the mass of the endings that writing it there leaves open.
    gains: Vec<Vec<f32>>,
    /// The mass of the whole line. It is zero only if no line can meet the plan.
    pub mass: f32,
}

impl Guide {
    pub fn new(plan: &Plan, pairs: &Pairs) -> Self {
        let (words, longest) = (plan.vocabulary.size(), *plan.moras.end());
        let (history, first) = plan.opening();
        let endings = pairs.endings();
        // By position and the word that ends there.
        let mut masses = vec![Vec::new(); longest + 1];
        let mut gains = masses.clone();
        for at in (first..=longest).rev() {
            // Every line passes through a pin, so a constant there only keeps sums from underflowing.
            let scale = plan
                .pin_at(at)
                .map_or(1.0, |pin| pairs.unigram()[pin.id as usize].recip());
            let gain = |word: usize| {
                plan.step(word as WordId, at)
                    .map_or(0.0, |end| scale * masses[end][word])
            };
            gains[at] = (0..words).map(gain).collect::<Vec<f32>>();
            let mut mass = match at < longest {
                true => pairs.expectations(&gains[at]),
                false => vec![0.0; words],
            };
            if let Some(joins) = plan.joins().filter(|_| at > 0 && plan.is_cut(at)) {
                for (word, mass) in (0..).zip(&mut mass) {
                    *mass *= joins.closing(word).min(1.0);
                }
            }
            if plan.moras.contains(&at) {
                for ((word, mass), ending) in (0..).zip(&mut mass).zip(&endings) {
                    *mass += ending * plan.end(word, at);
                }
            }
            masses[at] = mass;
        }
        let mass = masses[first][history[history.len() - 1] as usize];
        Self { gains, mass }
    }

    pub fn gains(&self, at: usize) -> &[f32] {
        &self.gains[at]
    }
}
