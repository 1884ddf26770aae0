//! The records of trained models.

use super::Selection;
use crate::text;

/// What the database knows of a model.
#[derive(Clone, Debug)]
pub struct ModelRecord {
    pub id: i64,
    pub name: String,
    pub kind: String,
    /// Its songs, with the language filled in.
    pub selection: Selection,
    /// What was asked for, as JSON.
    pub request: String,
    pub analysis: text::Settings,
    pub from_recipe: bool,
    pub data_digest: i64,
    pub vocabulary_digest: i64,
    pub file: String,
}

impl super::Store {
    /// Every model, by name.
    pub fn models(&self) -> anyhow::Result<Vec<ModelRecord>> {
        todo!()
    }

    /// One model; the error for an unknown name lists the known ones.
    pub fn model(&self, _name: &str) -> anyhow::Result<ModelRecord> {
        todo!()
    }

    /// Stands for the selected songs as they are now. A model is stale if its own differs.
    pub fn data_digest(&self, _selection: &Selection) -> anyhow::Result<i64> {
        todo!()
    }

    /// Streams songs, excluded ones too, with their corrections applied.
    pub fn raw_songs(
        &self,
        _selection: &Selection,
        _each: &mut dyn FnMut(crate::source::RawSong) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        todo!()
    }

    /// Copies the database and its models' files.
    pub fn snapshot(&self, _to: &std::path::Path) -> anyhow::Result<()> {
        todo!()
    }
}
