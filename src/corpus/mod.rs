//! Keeps the stored corpus current, and reads datasets from it.

use anyhow::Result;

use crate::model::Song;
use crate::source::Found;
use crate::store::{ModelRecord, Selection, Split, Store};
use crate::text::{Analyser, Language, Lexicon};

/// Selected songs in one language, ready for a model. A split that was not asked for is empty.
pub struct Dataset {
    pub language: Language,
    pub lexicon: Lexicon,
    pub train: Vec<Song>,
    pub dev: Vec<Song>,
    pub test: Vec<Song>,
}

impl Dataset {
    pub fn load(_store: &Store, _selection: &Selection, _splits: &[Split]) -> Result<Self> {
        todo!()
    }

    pub fn split(&self, _split: Split) -> &[Song] {
        todo!()
    }

    /// Drops from dev and test each family that the model has trained on; returns how many songs went.
    pub fn drop_seen_by(&mut self, _store: &Store, _model: &ModelRecord) -> Result<usize> {
        todo!()
    }
}

/// What to do with one source's songs.
pub struct Refresh<'a> {
    pub source: &'a str,
    pub from_recipe: bool,
    /// Remove the source's stored songs that are not found again, unless a fault was found.
    pub prune: bool,
}

/// What a refresh did. It prints as one line.
#[derive(Debug, Default)]
pub struct Changes {
    pub added: usize,
    pub changed: usize,
    pub unchanged: usize,
    pub gone: usize,
    pub faults: usize,
}

impl std::fmt::Display for Changes {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{self:?}")
    }
}

/// Stores and analyses the new and changed songs among those that `read` finds.
pub fn ingest(
    _store: &Store,
    _analyser: &Analyser,
    _refresh: &Refresh,
    _read: impl FnOnce(&mut dyn FnMut(Found) -> Result<()>) -> Result<()>,
) -> Result<Changes> {
    todo!()
}
