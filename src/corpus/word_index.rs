//! Gives each word its id in the database, from any thread.

use std::hash::Hash;

use anyhow::Result;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64, xxh3_64_with_seed};

use crate::store::Store;
use crate::store::words::StoredWord;
use crate::text::{Language, Word};

/// A word's ids, with hashes that are the same in every database.
#[derive(Clone, Copy, Default)]
pub struct Identity {
    pub word_id: u32,
    pub spelling_id: u32,
    pub word_hash: u64,
    pub surface_hash: u64,
}

/// The stored words, by hash: at 64 bits, ten million words collide once in 400,000 corpora.
#[derive(Default)]
pub struct WordIndex {
    words: FxHashMap<u64, u32>,
    spellings: FxHashMap<u64, u32>,
    last_word_id: u32,
    last_spelling_id: u32,
    unstored: Vec<StoredWord>,
}

impl WordIndex {
    pub fn load(store: &Store) -> Result<Self> {
        let mut index = Self::default();
        store.each_word(
            |_| true,
            |stored| {
                index
                    .words
                    .insert(word_hash(&stored.language, &stored.word), stored.id);
                index.spellings.insert(
                    spelling_hash(&stored.language, &stored.word),
                    stored.spelling_id,
                );
                index.last_word_id = index.last_word_id.max(stored.id);
                index.last_spelling_id = index.last_spelling_id.max(stored.spelling_id);
            },
        )?;
        Ok(index)
    }

    pub fn identify(&mut self, language: &Language, word: &Word) -> Identity {
        let spelling_id = *self
            .spellings
            .entry(spelling_hash(language, word))
            .or_insert_with(|| {
                self.last_spelling_id += 1;
                self.last_spelling_id
            });
        let word_hash = word_hash(language, word);
        let word_id = *self.words.entry(word_hash).or_insert_with(|| {
            self.last_word_id += 1;
            self.unstored.push(StoredWord {
                id: self.last_word_id,
                spelling_id,
                language: language.clone(),
                word: word.clone(),
            });
            self.last_word_id
        });
        Identity {
            word_id,
            spelling_id,
            word_hash,
            surface_hash: xxh3_64(word.surface.as_bytes()),
        }
    }

    /// The words that were given ids since the last call.
    pub fn take_unstored(&mut self) -> Vec<StoredWord> {
        std::mem::take(&mut self.unstored)
    }
}

fn word_hash(language: &Language, word: &Word) -> u64 {
    let mut hasher = Xxh3Default::new();
    (language.code(), word).hash(&mut hasher);
    hasher.digest()
}

fn spelling_hash(language: &Language, word: &Word) -> u64 {
    xxh3_64_with_seed(word.surface.as_bytes(), xxh3_64(language.code().as_bytes()))
}
