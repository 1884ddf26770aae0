//! Songs as the chain sees them: sequences of units, each a bag of the commonest words.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::chain::{Chain, Feature, Lattice};
use super::lanes::{Lanes, vectorised};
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

/// Which tokens are evidence for a state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Evidence {
    /// Each word once in a unit, learning nothing from repeated lines, so that no state is spent
    /// on a refrain
    #[default]
    Distinct,
    /// Every token, as in Watanabe et al.
    All,
}

/// Turns tokens into features.
#[derive(Clone, Copy)]
pub struct Features<'a> {
    /// From `Vocabulary::encode`.
    pub ids: &'a [WordId],
    pub count: usize,
    pub evidence: Evidence,
}

impl Features<'_> {
    /// Adds some lines to a unit's bag.
    pub fn add<'a>(self, lines: impl IntoIterator<Item = &'a [Token]>, bag: &mut Vec<Feature>) {
        let ranks = lines
            .into_iter()
            .flatten()
            .map(|token| self.ids[token.word()].wrapping_sub(FIRST_WORD));
        bag.extend(
            ranks
                .filter(|&rank| (rank as usize) < self.count)
                .map(|rank| rank as Feature),
        );
        if self.evidence == Evidence::Distinct {
            bag.sort_unstable();
            bag.dedup();
        }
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
    /// The songs as states are learnt from them. A line that does not count stays in its place,
    /// as if it were unwritten.
    pub fn to_learn<'a>(
        unit: Unit,
        features: Features,
        songs: impl IntoIterator<Item = &'a Song>,
    ) -> Self {
        Self::new(unit, features, songs, features.evidence == Evidence::All)
    }

    /// A song as its states are inferred: from every line.
    pub fn to_decode(unit: Unit, features: Features, song: &Song) -> Self {
        Self::new(unit, features, [song], true)
    }

    fn new<'a>(
        unit: Unit,
        features: Features,
        songs: impl IntoIterator<Item = &'a Song>,
        with_repeats: bool,
    ) -> Self {
        let mut bags = Self {
            feature_count: features.count,
            features: Vec::new(),
            unit_starts: vec![0],
            sequence_starts: vec![0],
        };
        let mut bag = Vec::new();
        for song in songs {
            for sequence in unit.sequences(song.lines().map(|line| line.stanza)) {
                for lines in sequence {
                    let lines = lines
                        .map(|at| song.line(at))
                        .filter(|line| with_repeats || !line.repeated);
                    features.add(lines.map(|line| line.tokens), &mut bag);
                    bags.features.append(&mut bag);
                    bags.unit_starts.push(bags.features.len());
                }
                bags.sequence_starts.push(bags.unit_count());
            }
        }
        bags
    }

    pub fn unit_count(&self) -> usize {
        self.unit_starts.len() - 1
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
        lattice
            .evidence
            .resize(units.len() * chain.blocks, Lanes::ZERO);
        for (unit, row) in units.zip(lattice.evidence.chunks_exact_mut(chain.blocks)) {
            chain.write_evidence(self.features(unit..unit + 1), row);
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
