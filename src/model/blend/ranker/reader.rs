//! What the ranker knows of the words of one lexicon, and of any line made of them.

use super::knowledge::{Facts, Knowledge};
use super::topics::{DIMENSIONS, Vector, unit};
use crate::model::blend::spelling::{Spelling, join};
use crate::model::lstm::simd::add_scaled;
use crate::text::Token;

/// Opens and closes a line in its runs of words.
const EDGE: u64 = 7;

/// Everything known of the words of one lexicon.
pub struct Reader<'a> {
    pub spellings: &'a [Spelling],
    pub facts: Vec<Facts>,
    pub knowledge: &'a Knowledge,
}

/// The directions of some words, among songs and among passages.
#[derive(Clone, Copy)]
pub struct Topic {
    pub song: Vector,
    pub passage: Vector,
}

impl Topic {
    pub const NONE: Self = Self {
        song: [0.0; DIMENSIONS],
        passage: [0.0; DIMENSIONS],
    };

    pub fn unit(self) -> Self {
        Self {
            song: unit(self.song),
            passage: unit(self.passage),
        }
    }
}

impl<'a> Reader<'a> {
    pub fn new(knowledge: &'a Knowledge, spellings: &'a [Spelling]) -> Self {
        let facts = knowledge.facts(spellings);
        Self {
            spellings,
            facts,
            knowledge,
        }
    }

    pub fn key(&self, token: Token) -> u64 {
        self.spellings[token.word()].keys[0]
    }

    pub fn rarity(&self, token: Token) -> f32 {
        self.facts[token.word()].rarities[0]
    }

    pub fn add_topic(&self, sum: &mut Topic, term: u16, weight: f32) {
        let term = usize::from(term);
        add_scaled(&mut sum.song, &self.knowledge.song_topics[term], weight);
        add_scaled(
            &mut sum.passage,
            &self.knowledge.passage_topics[term],
            weight,
        );
    }

    pub fn topic(&self, tokens: &[Token]) -> Topic {
        let mut sum = Topic::NONE;
        for facts in tokens.iter().map(|token| &self.facts[token.word()]) {
            for (term, rarity) in facts.terms.into_iter().zip(facts.rarities) {
                term.into_iter()
                    .for_each(|term| self.add_topic(&mut sum, term, rarity));
            }
        }
        sum.unit()
    }

    /// The rarity of the words of `own` that `other` has too, and that of all of them.
    pub fn overlap(&self, own: &[Token], other: &[Token]) -> (f32, f32) {
        own.iter().fold((0.0, 0.1), |(shared, all), &token| {
            let found = other
                .iter()
                .any(|&other| self.key(other) == self.key(token));
            let rarity = self.rarity(token);
            (shared + f32::from(found) * rarity, all + rarity)
        })
    }
}

/// The keys of the runs of two and three words that end at each token, and at the line's end.
pub fn runs(reader: &Reader, tokens: &[Token]) -> impl Iterator<Item = [u64; 2]> {
    let keys = tokens.iter().map(|&token| reader.key(token)).chain([EDGE]);
    keys.scan([EDGE, EDGE], |[word, pair], key| {
        let runs = [join(*word, key), join(*pair, key)];
        (*word, *pair) = (key, runs[0]);
        Some(runs)
    })
}

/// The key under which a rhyme is sighted at the end of a line, or anywhere in it.
pub fn rhyme_sighting(word: &Spelling, at_end: bool) -> u64 {
    join(word.rhyme, at_end.into())
}
