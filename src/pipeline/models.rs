//! Loads stored models.

use anyhow::Result;

use crate::generate::{Lyricist, Repertoire};
use crate::model::AnyModel;
use crate::store::{ModelRecord, Store};
use crate::text::Analyser;

/// A model from the database, with the analyser that read its songs.
pub struct Loaded {
    pub record: ModelRecord,
    pub model: AnyModel,
    pub repertoire: Repertoire,
    pub analyser: Analyser,
}

impl Loaded {
    pub fn open(_store: &Store, _name: &str) -> Result<Self> {
        todo!()
    }

    pub fn lyricist(&self) -> Lyricist<'_> {
        Lyricist {
            model: &self.model,
            repertoire: &self.repertoire,
            analyser: &self.analyser,
        }
    }
}
