//! The songs that a model is trained on: held in memory or, for an n-gram, put aside.

use anyhow::Result;

use crate::corpus::Dataset;
use crate::model::Song;
use crate::model::ngram::{self, Budget, Extent};
use crate::model::scratch::Scratch;
use crate::model::shelf::{Shelf, Shelver, Songs};
use crate::model::vocabulary::Limit;
use crate::store::{Selection, Split, Store};

pub struct Material {
    /// It has no songs if they are on the shelf.
    pub dataset: Dataset,
    shelf: Option<Shelf>,
    /// Of the train split.
    pub song_ids: Vec<i64>,
    pub tokens: usize,
    pub budget: Budget,
}

impl Material {
    pub fn hold(store: &Store, selection: &Selection, splits: &[Split]) -> Result<Self> {
        let dataset = Dataset::load(store, selection, splits)?;
        Ok(Self {
            song_ids: dataset.train.iter().map(|song| song.id).collect(),
            tokens: dataset.train.iter().map(|song| song.tokens().len()).sum(),
            dataset,
            shelf: None,
            budget: Budget::default(),
        })
    }

    /// Reads the train split. A memory limit that is too small is refused before the words are read.
    pub fn shelve(
        store: &Store,
        selection: &Selection,
        settings: &ngram::Settings,
        vocab: Limit,
        scratch: &Scratch,
    ) -> Result<Self> {
        let (mut shelver, mut song_ids) = (Shelver::new(scratch), Vec::new());
        let mut extent = Extent::default();
        let shelve = |_, song: Song| {
            song_ids.push(song.id);
            extent.songs += 1;
            extent.lines += song.lines().len();
            extent.tokens += song.tokens().len();
            shelver.add(song);
        };
        let (language, words) = Dataset::stream(store, selection, &[Split::Train], shelve)?;
        extent.words = words.count();
        let budget = Budget::new(settings, extent, vocab)?;
        Ok(Self {
            dataset: Dataset {
                language,
                lexicon: words.read(store)?,
                train: Vec::new(),
                dev: Vec::new(),
                test: Vec::new(),
            },
            shelf: Some(shelver.finish()?),
            song_ids,
            tokens: extent.tokens,
            budget,
        })
    }

    /// The train split.
    pub fn songs(&self) -> &dyn Songs {
        match &self.shelf {
            Some(shelf) => shelf,
            None => &self.dataset.train,
        }
    }
}
