//! Songs as the chain sees them: sequences of units, each a bag of the commonest words.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::chain::{Chain, Feature, Lattice};
use super::lanes::vectorised;
use crate::model::vocabulary::FIRST_WORD;
use crate::model::{Song, WordId};
use crate::text::Token;

/// What has a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    /// Each line has a state. The chain starts afresh with each stanza
    Line,
    /// Each stanza (the paper's verse) has a state. The chain spans the song
    Stanza,
}

impl Unit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Line => "line",
            Self::Stanza => "stanza",
        }
    }

    /// The sequences of a song whose lines have these stanza numbers: each unit's lines.
    pub fn sequences(self, stanzas: impl Iterator<Item = u32>) -> Vec<Vec<Range<usize>>> {
        let numbers: Vec<u32> = stanzas.collect();
        let mut end = 0;
        let stanzas = numbers.chunk_by(|a, b| a == b).map(|stanza| {
            end += stanza.len();
            end - stanza.len()..end
        });
        match self {
            _ if numbers.is_empty() => Vec::new(),
            Self::Line => stanzas
                .map(|lines| lines.map(|at| at..at + 1).collect())
                .collect(),
            Self::Stanza => vec![stanzas.collect()],
        }
    }
}

/// Turns tokens into features.
#[derive(Clone, Copy)]
pub struct Features<'a> {
    /// From `Vocabulary::encode`.
    pub ids: &'a [WordId],
    pub count: usize,
}

impl<'a> Features<'a> {
    pub fn of(self, tokens: &'a [Token]) -> impl Iterator<Item = Feature> + 'a {
        let ranks = tokens
            .iter()
            .map(move |token| self.ids[token.word()].wrapping_sub(FIRST_WORD));
        ranks
            .filter(move |&rank| (rank as usize) < self.count)
            .map(|rank| rank as Feature)
    }
}

/// What EM is trained on.
#[derive(Clone, Serialize)]
pub struct Bags {
    pub feature_count: usize,
    pub features: Vec<Feature>,
    /// Where each unit's features start, and where the last one's end.
    pub unit_starts: Vec<usize>,
    /// Likewise for each sequence's units.
    pub sequence_starts: Vec<usize>,
}

impl Bags {
    pub fn new<'a>(unit: Unit, features: Features, songs: impl Iterator<Item = &'a Song>) -> Self {
        let mut bags = Self {
            feature_count: features.count,
            features: Vec::new(),
            unit_starts: vec![0],
            sequence_starts: vec![0],
        };
        for song in songs {
            for sequence in unit.sequences(song.lines().map(|line| line.stanza)) {
                for lines in sequence {
                    for line in lines.map(|at| song.line(at)) {
                        if !(line.repeated && super::knob("NOREP", 0.0) > 0.0) {
                            bags.features.extend(features.of(line.tokens));
                        }
                    }
                    bags.unit_starts.push(bags.features.len());
                }
                bags.sequence_starts.push(bags.unit_starts.len() - 1);
            }
        }
        bags
    }

    pub fn sequences(&self) -> usize {
        self.sequence_starts.len() - 1
    }

    pub fn units(&self, sequences: Range<usize>) -> Range<usize> {
        self.sequence_starts[sequences.start]..self.sequence_starts[sequences.end]
    }

    #[inline(always)]
    pub fn features(&self, units: Range<usize>) -> &[Feature] {
        &self.features[self.unit_starts[units.start]..self.unit_starts[units.end]]
    }

    /// Gives the lattice these units' evidence.
    #[inline(always)]
    pub fn fill(&self, chain: &Chain, units: Range<usize>, lattice: &mut Lattice) {
        lattice.evidence.clear();
        for unit in units {
            chain.push_evidence(self.features(unit..unit + 1), &mut lattice.evidence);
        }
    }

    /// Each unit's state on its sequence's likeliest path.
    pub fn viterbi(&self, chain: &Chain) -> Vec<usize> {
        let (mut states, mut lattice) = (Vec::new(), Lattice::default());
        for sequence in 0..self.sequences() {
            states.extend(vectorised(
                #[inline(always)]
                || {
                    self.fill(chain, self.units(sequence..sequence + 1), &mut lattice);
                    chain.viterbi(&mut lattice, true)
                },
            ));
        }
        states
    }
}
