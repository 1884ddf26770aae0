//! Writes lyrics with any model.

pub mod draft;
pub mod meter;
mod slurs;

use anyhow::Result;

use crate::model::archive::{Archive, Writer};
use crate::model::{AnyModel, Training};
use crate::text::Analyser;
pub use slurs::is_slur;

/// What writing needs to know of the training songs, stored in each model's file.
pub struct Repertoire {}

impl Repertoire {
    pub fn build(_training: Training) -> Self {
        Self {}
    }

    pub fn save<'a>(&'a self, _file: &mut Writer<'a>) -> Result<()> {
        Ok(())
    }

    pub fn load(_file: &Archive) -> Result<Self> {
        Ok(Self {})
    }
}

/// A model with all that it needs to write.
#[derive(Clone, Copy)]
pub struct Lyricist<'a> {
    pub model: &'a AnyModel,
    pub repertoire: &'a Repertoire,
    pub analyser: &'a Analyser,
}

impl Lyricist<'_> {
    /// So many lines under default settings.
    pub fn sample(&self, _lines: usize, _seed: u64) -> Result<Vec<String>> {
        todo!()
    }
}
