//! A backoff model's whole distribution of the next word, for mixing and for drawing.

use std::sync::OnceLock;

use crate::model::lstm::simd;
use crate::model::{Backoff, WordId};

/// The words seen after one history, and the weight that it leaves to shorter histories.
#[derive(Clone)]
struct Successors {
    seen: Vec<(WordId, f32)>,
    backoff: f32,
}

impl Successors {
    fn of(model: &dyn Backoff, history: &[WordId]) -> Self {
        let mut seen = Vec::new();
        let backoff = model.successors(history, &mut |word, prob| seen.push((word, prob)));
        Self { seen, backoff }
    }
}

/// Keeps one model's unigram, and its bigrams once read: their lists are long and come often.
#[derive(Clone)]
pub struct Dense {
    unigram: Vec<f32>,
    after_word: Vec<OnceLock<Successors>>,
}

impl Dense {
    pub fn new(model: &dyn Backoff, words: usize) -> Self {
        let mut unigram = vec![0.0; words];
        model.successors(&[], &mut |word, prob| unigram[word as usize] = prob);
        Self {
            unigram,
            after_word: vec![OnceLock::new(); words],
        }
    }

    /// Each word's probability after `history`, by the model given to `new`. Also the weight that
    /// the history's last word, last two words and so on leave to shorter histories.
    pub fn probs(&self, model: &dyn Backoff, history: &[WordId]) -> (Vec<f32>, Vec<f32>) {
        let history = &history[history.len().saturating_sub(model.order() - 1)..];
        let read = |length: usize| Successors::of(model, &history[history.len() - length..]);
        let bigrams = history
            .last()
            .map(|&word| self.after_word[word as usize].get_or_init(|| read(1)));
        let longer: Vec<Successors> = (2..=history.len()).map(read).collect();
        let levels: Vec<&Successors> = bigrams.into_iter().chain(&longer).collect();
        let backoffs: Vec<f32> = levels.iter().map(|level| level.backoff).collect();

        let mut probs = self.unigram.clone();
        simd::scale(&mut probs, backoffs.iter().product());
        for (index, level) in levels.into_iter().enumerate() {
            let weight: f32 = backoffs[index + 1..].iter().product();
            for &(word, prob) in &level.seen {
                probs[word as usize] = weight * prob;
            }
        }
        (probs, backoffs)
    }
}
