//! Gives each word its id in the database, from any thread.

use std::sync::{Mutex, MutexGuard};

use anyhow::Result;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::chain;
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

/// The stored words, and those about to be.
pub struct WordIndex(Mutex<Ids>);

#[derive(Default)]
struct Ids {
    /// By the word's hash: its id and its spelling's.
    words: FxHashMap<u64, (u32, u32)>,
    spellings: FxHashMap<u64, u32>,
    last: u32,
    unstored: Vec<StoredWord>,
}

/// The hashes of a word and of its spelling, within a language.
fn keys(language: &Language, word: &Word) -> [u64; 2] {
    let language = chain(0, xxh3_64(language.code().as_bytes()));
    [word.digest(), xxh3_64(word.surface.as_bytes())].map(|hash| chain(language, hash))
}

impl WordIndex {
    pub fn load(store: &Store) -> Result<Self> {
        let mut ids = Ids::default();
        store.each_word(
            |_| true,
            |stored| {
                let [word, spelling] = keys(&stored.language, &stored.word);
                ids.words.insert(word, (stored.id, stored.spelling_id));
                ids.spellings.insert(spelling, stored.spelling_id);
                ids.last = ids.last.max(stored.id);
            },
        )?;
        Ok(Self(Mutex::new(ids)))
    }

    pub fn identify(&self, language: &Language, word: &Word) -> Identity {
        let [word_hash, spelling] = keys(language, word);
        let ids = &mut *self.ids();
        let (word_id, spelling_id) = *ids.words.entry(word_hash).or_insert_with(|| {
            ids.last += 1;
            let spelling_id = *ids.spellings.entry(spelling).or_insert(ids.last);
            ids.unstored.push(StoredWord {
                id: ids.last,
                spelling_id,
                language: language.clone(),
                word: word.clone(),
            });
            (ids.last, spelling_id)
        });
        Identity {
            word_id,
            spelling_id,
            word_hash,
            surface_hash: xxh3_64(word.surface.as_bytes()),
        }
    }

    /// The words that were given ids since the last call.
    pub fn take_unstored(&self) -> Vec<StoredWord> {
        std::mem::take(&mut self.ids().unstored)
    }

    fn ids(&self) -> MutexGuard<'_, Ids> {
        self.0.lock().expect("no thread has panicked")
    }
}
