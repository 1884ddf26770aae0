//! A word-level LSTM.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::archive::{Archive, Writer};
use super::{Gap, GapScore, Model, Song, Trained, Training, Vocabulary};
use crate::text::Lexicon;

/// Flags of `kashi train lstm`, and keys of a recipe's `[[model]]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {}

#[derive(Clone)]
pub struct Lstm {
    vocabulary: Vocabulary,
}

impl Lstm {
    pub fn train(_training: Training, _settings: &Settings) -> Result<Trained<Self>> {
        todo!()
    }

    /// Saves all but the vocabulary.
    pub fn save<'a>(&'a self, _file: &mut Writer<'a>) -> Result<()> {
        todo!()
    }

    pub fn load(_file: &Archive, vocabulary: Vocabulary) -> Result<Self> {
        Ok(Self { vocabulary })
    }

    /// Writes weights that PyTorch loads.
    pub fn write_safetensors(&self, _path: &std::path::Path) -> Result<()> {
        todo!()
    }

    /// The state before the first word of a song.
    pub fn start(&self) -> State {
        todo!()
    }

    /// Feeds each state its input, as one batch.
    pub fn advance(&self, _states: &mut [State], _inputs: &[Input]) {
        todo!()
    }

    /// What may follow each state.
    pub fn predict(&self, _states: &[State]) -> Vec<Prediction> {
        todo!()
    }
}

impl Model for Lstm {
    fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    fn ln_probs(&self, _lexicon: &Lexicon, _songs: &[Song]) -> Vec<Vec<f32>> {
        todo!()
    }

    fn score_gaps(&self, _lexicon: &Lexicon, _gaps: &[Gap]) -> Vec<Vec<GapScore>> {
        todo!()
    }
}

/// What the LSTM remembers of a song so far.
#[derive(Clone)]
pub struct State {}

/// What the LSTM reads. A line closes with exactly one of the ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    Word(super::WordId),
    LineEnd,
    StanzaEnd,
}

/// The distribution of the next event.
pub struct Prediction {
    /// By word id, summing to one. `LINE_END` holds the three ends together.
    pub probs: Vec<f32>,
    /// How `LINE_END` divides into the end of a line, of a stanza and of the song.
    pub end_shares: [f32; 3],
}
