//! Content models: HMMs over lines or stanzas.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::archive::{Archive, Writer};
use super::{Gap, GapScore, Model, Song, Trained, Training, Vocabulary};
use crate::text::Lexicon;

/// Flags of `kashi train hmm`, and keys of a recipe's `[[model]]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {}

#[derive(Clone)]
pub struct Hmm {
    vocabulary: Vocabulary,
}

impl Hmm {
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

    pub fn states(&self) -> usize {
        todo!()
    }

    /// P(state | every written line) for line `at` of a draft. `ids` is from `Vocabulary::encode`.
    pub fn posterior(&self, _ids: &[super::WordId], _draft: &super::Draft, _at: usize) -> Vec<f32> {
        todo!()
    }

    /// The bigram that writes lines in one state.
    pub fn state_model(&self, _state: usize) -> Box<dyn super::Backoff + '_> {
        todo!()
    }
}

impl Model for Hmm {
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
