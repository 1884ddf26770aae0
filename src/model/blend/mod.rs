//! One model from all the others.

pub mod items;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::archive::{Archive, Writer};
use super::{Gap, GapScore, Model, Song, Trained, Training, Vocabulary};
use crate::text::Lexicon;

/// Flags of `kashi train blend`, and keys of a recipe's `[[model]]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {}

#[derive(Clone)]
pub struct Blend {
    vocabulary: Vocabulary,
}

impl Blend {
    pub fn train(
        _training: Training,
        _settings: &Settings,
        _parts: Parts,
    ) -> Result<Trained<Self>> {
        todo!()
    }

    /// Saves all but the vocabulary.
    pub fn save<'a>(&'a self, _file: &mut Writer<'a>) -> Result<()> {
        todo!()
    }

    pub fn load(_file: &Archive, vocabulary: Vocabulary) -> Result<Self> {
        Ok(Self { vocabulary })
    }
}

impl Model for Blend {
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

/// The trained models that a blend joins, all with its vocabulary.
#[derive(Clone)]
pub struct Parts {
    pub ngram: super::ngram::Ngram,
    pub hmm: super::hmm::Hmm,
    pub lstm: super::lstm::Lstm,
}
