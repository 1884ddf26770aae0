//! The distributions of the next word that the blend mixes, and the signs by which it weighs them.
//!
//! Each expert is a distribution over words given that the line goes on. Most reweight the
//! consensus of the two language models, so that a remembered word comes only where it fits.
//! `recall` has those that repeat the song, and `verse` those that keep its rhyme and meter.

mod recall;
mod verse;

use super::memory::Memory;
use super::tables::Tables;
use crate::model::WordId;
use crate::model::lstm::simd::{dot, sum, vectorized};
use crate::model::vocabulary::{LINE_END, LINE_START};

/// What an expert or a sign comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Lstm,
    Ngram,
    Hmm,
    Words,
    Phrases,
    Contexts,
    Rhyme,
    Meter,
}

pub const SOURCES: [(Source, &str); 8] = [
    (Source::Lstm, "lstm"),
    (Source::Ngram, "ngram"),
    (Source::Hmm, "hmm"),
    (Source::Words, "song's words"),
    (Source::Phrases, "song's phrases"),
    (Source::Contexts, "song's contexts"),
    (Source::Rhyme, "rhyme"),
    (Source::Meter, "meter"),
];

/// The source of each expert, in the order in which [`Forecast::new`] adds them.
pub const EXPERTS: [Source; 20] = {
    use Source::*;
    [
        Lstm, Ngram, Lstm, Hmm, Words, Words, Words, Words, Phrases, Phrases, Phrases, Contexts,
        Contexts, Rhyme, Rhyme, Rhyme, Rhyme, Rhyme, Rhyme, Meter,
    ]
};
/// The expert that is the geometric mean of the LSTM and the n-gram.
pub const CONSENSUS: usize = 2;
/// The first so many experts give every word a probability; the others list theirs.
pub const DENSE: usize = 4;
/// Room for the signs of one source.
pub const SIGNS: usize = 14;

/// What the two language models expect next.
pub struct Expectations {
    /// By word.
    pub lstm: Vec<f32>,
    pub ngram: Vec<f32>,
    /// The weight that each length of the n-gram's history leaves to shorter ones.
    pub backoffs: Vec<f32>,
}

/// An expert that names some words, perhaps more than once, each with a weight.
struct List {
    words: Vec<WordId>,
    weights: Vec<f32>,
}

/// Everything that bears on the next event.
pub struct Forecast<'a> {
    tables: &'a Tables,
    memory: &'a Memory,
    /// Weights by word; 0 for the line's end.
    lstm: Vec<f32>,
    ngram: Vec<f32>,
    consensus: Vec<f32>,
    lists: Vec<List>,
    /// What each expert's weights sum to; 0 if it has nothing to say.
    pub masses: [f32; EXPERTS.len()],
    /// ln odds of the line's end, by the LSTM and by the n-gram.
    pub end_odds: [f32; 2],
    pub signs: [[f32; SIGNS]; SOURCES.len()],
}

vectorized! {
    fn geometric_means(a: &[f32], b: &[f32], scale: f32) -> Vec<f32> {
        let mut means = a.to_vec();
        for (mean, b) in means.iter_mut().zip(b) {
            *mean = scale * (*mean * b).sqrt();
        }
        means
    }
}

impl<'a> Forecast<'a> {
    pub fn new(tables: &'a Tables, memory: &'a Memory, expected: Expectations) -> Self {
        let (mut lstm, mut ngram) = (expected.lstm, expected.ngram);
        let [lstm_end, ngram_end] = [&mut lstm, &mut ngram].map(|probs| {
            probs[LINE_START as usize] = 0.0;
            std::mem::take(&mut probs[LINE_END as usize]).max(1e-9)
        });
        let (lstm_mass, ngram_mass) = (sum(&lstm).max(1e-20), sum(&ngram).max(1e-20));
        let scale = (lstm_mass.sqrt() * ngram_mass.sqrt()).recip();
        let consensus = geometric_means(&lstm, &ngram, scale);
        let (agreement, on_topic) = (sum(&consensus), dot(&consensus, &memory.leanings));
        let [lstm_sure, ngram_sure] = [(&lstm, lstm_mass), (&ngram, ngram_mass)]
            .map(|(probs, mass)| (dot(probs, probs).sqrt() / mass).max(1e-4).ln() + 1.5);
        let mut forecast = Self {
            tables,
            memory,
            lstm,
            ngram,
            consensus,
            lists: Vec::with_capacity(EXPERTS.len() - DENSE),
            masses: [0.0; EXPERTS.len()],
            end_odds: [(lstm_end / lstm_mass).ln(), (ngram_end / ngram_mass).ln()],
            signs: [[0.0; SIGNS]; SOURCES.len()],
        };
        forecast.masses[..DENSE].copy_from_slice(&[lstm_mass, ngram_mass, agreement, on_topic]);

        let ends = forecast
            .end_odds
            .map(|odds| odds.clamp(-12.0, 8.0) / 3.0 + 1.0);
        let seen = |level: usize| expected.backoffs.get(level).map_or(0.0, |left| 1.0 - left);
        forecast.sign(Source::Lstm, [lstm_sure, ends[0], 5.0 * (1.0 - agreement)]);
        forecast.sign(
            Source::Ngram,
            [ngram_sure, ends[1], seen(0), seen(1), seen(2), seen(3)],
        );
        forecast.recall_words();
        forecast.recall_phrases();
        forecast.recall_contexts();
        forecast.keep_rhyme();
        forecast.keep_meter();
        forecast
    }

    fn sign<const N: usize>(&mut self, source: Source, values: [f32; N]) {
        self.signs[source as usize][..N].copy_from_slice(&values);
    }

    /// Adds the next expert. Returns the share of the weights that were for the line's end,
    /// which it leaves out.
    fn add_expert(&mut self, words: &[WordId], mut weights: Vec<f32>) -> f32 {
        let all = sum(&weights);
        for (weight, &word) in weights.iter_mut().zip(words) {
            *weight = if word == LINE_END { 0.0 } else { *weight };
        }
        let mass = sum(&weights);
        self.masses[DENSE + self.lists.len()] = if mass > 1e-20 { mass } else { 0.0 };
        let words = words.to_vec();
        self.lists.push(List { words, weights });
        (all - mass) / (all + 1e-20)
    }

    /// Adds an expert that is the consensus times these weights.
    fn add_reweighted(&mut self, words: &[WordId], weights: impl Iterator<Item = f32>) {
        let mut weights: Vec<f32> = weights.collect();
        for (weight, &word) in weights.iter_mut().zip(words) {
            *weight *= self.consensus[word as usize];
        }
        self.add_expert(words, weights);
    }

    /// Each expert's probability of one word.
    pub fn probs(&self, word: WordId) -> [f32; EXPERTS.len()] {
        let [lstm, ngram, consensus, leaning] = [
            &self.lstm,
            &self.ngram,
            &self.consensus,
            &*self.memory.leanings,
        ]
        .map(|weights| weights[word as usize]);
        let dense = [lstm, ngram, consensus, consensus * leaning];
        let listed = |list: &List| match list.words.contains(&word) {
            true => {
                let entries = list.words.iter().zip(&list.weights);
                entries.filter(|e| *e.0 == word).map(|e| e.1).sum()
            }
            false => 0.0,
        };
        std::array::from_fn(|expert| match self.masses[expert] {
            0.0 => 0.0,
            mass if expert < DENSE => dense[expert] / mass,
            mass => listed(&self.lists[expert - DENSE]) / mass,
        })
    }

    /// The sum of the experts' distributions, each times its share.
    pub fn mix(self, shares: [f32; EXPERTS.len()]) -> Vec<f32> {
        let scales: [f32; EXPERTS.len()] = std::array::from_fn(|expert| match shares[expert] {
            0.0 => 0.0,
            share => share / self.masses[expert],
        });
        let mut probs = self.lstm;
        let others = self.ngram.iter().zip(&self.consensus);
        for ((prob, (ngram, consensus)), leaning) in
            probs.iter_mut().zip(others).zip(&*self.memory.leanings)
        {
            let reweighted = consensus * (scales[2] + scales[3] * leaning);
            *prob = scales[0] * *prob + scales[1] * ngram + reweighted;
        }
        for (list, scale) in self.lists.iter().zip(&scales[DENSE..]) {
            for (&word, weight) in list.words.iter().zip(&list.weights) {
                probs[word as usize] += scale * weight;
            }
        }
        probs
    }
}
