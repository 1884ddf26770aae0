//! The experts that expect the song to say again what it has said.

use super::{Forecast, Source};
use crate::model::WordId;
use crate::model::blend::network::flag;
use crate::model::lstm::simd::{dot, exponentiate};

/// An earlier event that followed what the coming one follows.
struct Match {
    word: WordId,
    /// How many events agree.
    length: u8,
    nearness: f32,
}

impl Forecast<'_> {
    /// The square root of each word's rarity.
    fn rarities(&self, words: &[WordId]) -> Vec<f32> {
        let rarity = &*self.tables.rarity;
        let root = |&word: &WordId| rarity[word as usize].sqrt();
        words.iter().map(root).collect()
    }

    pub(super) fn recall_words(&mut self) {
        let (memory, words) = (self.memory, &self.memory.words);
        let (count, own_line) = (words.len() as f32, memory.line.words().len() as f32);
        let rarities = self.rarities(words);
        let past = || {
            let events = rarities.iter().zip(1i32..);
            events.map(move |(&rarity, number)| (rarity, count - number as f32))
        };
        // A line seldom repeats its own words, but often those of the lines just before.
        let recency = |back: f32| if back < own_line { 3.6 } else { 12.0 } / (back + 12.0).powi(2);
        let evenly = |back: f32| (2.0 + 100.0 / (back + 30.0)) / (3.0 * count);
        let very_rare = past().map(|(rarity, back)| rarity * rarity * evenly(back));
        let rare = || past().map(|(rarity, back)| 0.05 * rarity * evenly(back));
        let recent =
            past().map(|(rarity, back)| 0.2 * (rarity * rarity * rarity).sqrt() * recency(back));
        self.add_reweighted(words, very_rare);
        self.add_reweighted(words, rare());
        self.add_reweighted(words, recent);
        self.add_expert(words, rare().collect());
        self.sign(
            Source::Words,
            [
                count.ln_1p() / 2.0 - 2.0,
                4.0 * memory.reuse[0] - 2.0,
                self.tables.rarity[memory.line.last() as usize].ln() / 3.0 - 2.0,
            ],
        );
    }

    pub(super) fn recall_phrases(&mut self) {
        let memory = self.memory;
        let events = memory.words.iter().zip(&memory.matched).rev().enumerate();
        let matches: Vec<Match> = events
            .filter(|(_, (_, length))| **length > 0)
            .map(|(back, (&word, &length))| Match {
                word,
                length,
                nearness: 0.3 + 30.0 / (back as f32 + 20.0),
            })
            .collect();
        let words: Vec<WordId> = matches.iter().map(|found| found.word).collect();
        let longest = matches.iter().map(|found| found.length).max().unwrap_or(0);
        let near = || matches.iter().map(|found| found.nearness);
        let rare = near().zip(self.rarities(&words)).map(|(a, b)| a * b);
        let long = matches.iter().map(|found| match found.length {
            1 => 0.0,
            length => found.nearness * 0.3f32.powi((longest - length).min(8).into()),
        });
        let ends_after_word = self.add_expert(&words, near().collect());
        self.add_reweighted(&words, rare);
        let ends_after_run = self.add_expert(&words, long.collect());

        let best: Vec<&Match> = matches.iter().filter(|m| m.length == longest).collect();
        let agreeing = best.iter().filter(|m| m.word == best[0].word).count();
        let fit = |found: &&Match| (self.consensus[found.word as usize] + 1e-5).ln() / 4.0 + 1.5;
        let own_line = memory.line.words().len();
        self.sign(
            Source::Phrases,
            [
                f32::from(longest).ln_1p(),
                flag(longest >= 2),
                flag(longest >= 3),
                flag(usize::from(longest) > own_line),
                flag(usize::from(longest) > own_line + 2),
                (best.len() as f32).ln_1p(),
                agreeing as f32 / best.len().max(1) as f32,
                best.first().map_or(0.0, |found| found.nearness),
                best.first().map_or(0.0, fit),
                ends_after_word,
                ends_after_run,
                4.0 * memory.reuse[1] - 1.0,
            ],
        );
    }

    /// The words that followed where the LSTM was in a state like this one (Grave et al., 2017).
    pub(super) fn recall_contexts(&mut self) {
        let (memory, words) = (self.memory, &self.memory.words);
        let cues = memory.cues.iter();
        let cosines: Vec<f32> = cues.map(|cue| dot(cue, &memory.cue)).collect();
        let best = cosines.iter().copied().fold(0.0, f32::max);
        let alike = |sharpness: f32| {
            let mut weights: Vec<f32> = cosines.iter().map(|cosine| sharpness * cosine).collect();
            exponentiate(&mut weights, &vec![0.0; words.len()], sharpness * best);
            weights
        };
        let rare = alike(6.0).into_iter().zip(self.rarities(words));
        let ends = self.add_expert(words, alike(14.0));
        self.add_reweighted(words, rare.map(|(weight, rarity)| 0.1 * weight * rarity));
        self.sign(Source::Contexts, [4.0 * best - 2.0, 2.0 * ends]);
    }
}
