//! N-gram models.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::archive::{Archive, Writer};
use super::{Gap, GapScore, Model, Song, Trained, Training, Vocabulary};
use crate::text::Lexicon;

/// Flags of `kashi train ngram`, and keys of a recipe's `[[model]]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    pub order: Option<u8>,
}

#[derive(Clone)]
pub struct Ngram {
    vocabulary: Vocabulary,
}

impl Ngram {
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

    pub fn write_arpa(&self, _out: &mut dyn std::io::Write) -> Result<()> {
        todo!()
    }
}

impl Model for Ngram {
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

impl super::Backoff for Ngram {
    fn order(&self) -> usize {
        todo!()
    }
    fn ln_prob(&self, _history: &[super::WordId], _word: super::WordId) -> f32 {
        todo!()
    }
    fn successors(
        &self,
        _history: &[super::WordId],
        _seen: &mut dyn FnMut(super::WordId, f32),
    ) -> f32 {
        todo!()
    }
}
