//! Stores a source's new and changed songs: all cores analyse while one thread writes.
//!
//! Every commit leaves copies, families and sums settled, so readers always see a whole corpus,
//! and an interrupted refresh goes on from its last commit.

use std::fmt;
use std::thread::Scope;

use anyhow::Result;
use indicatif::HumanCount;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::crew::{Crew, Job};
use super::word_index::WordIndex;
use super::{families, sums};
use crate::progress::{Progress, warn};
use crate::source::{Found, RawSong};
use crate::store::{Corrections, KnownSong, Store, Transaction};
use crate::text::Analyser;

/// Text that a thread analyses at a time.
const BATCH_BYTES: usize = 64 << 10;
/// Text stored between commits. Settling reads every song's prints, so commits are far apart.
const COMMIT_BYTES: usize = 200 << 20;
/// What a song costs beyond its text, so that batches of empty songs end too.
const SONG_BYTES: usize = 200;
const FAULTS_SHOWN: usize = 20;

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
    /// Not found again, yet kept.
    pub missing: usize,
    /// Left out because the maintainer removed them.
    pub removed: usize,
    /// Among the added and changed: those that came with a usable analysis.
    pub adopted: usize,
    pub faults: usize,
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let count = |songs: usize| HumanCount(songs as u64);
        write!(
            f,
            "{} added, {} changed, {} unchanged",
            count(self.added),
            count(self.changed),
            count(self.unchanged)
        )?;
        let rarer = [
            (self.gone, "gone"),
            (self.missing, "not found again but kept"),
            (
                self.removed,
                "left out as removed (see the corrections view)",
            ),
            (self.adopted, "already analysed"),
            (self.faults, "unreadable"),
        ];
        rarer
            .iter()
            .filter(|(songs, _)| *songs > 0)
            .try_for_each(|(songs, what)| write!(f, ", {} {what}", count(*songs)))
    }
}

/// Stores and analyses the new and changed songs among those that `read` finds.
pub fn ingest(
    store: &Store,
    analyser: &Analyser,
    refresh: &Refresh,
    read: impl FnOnce(&mut dyn FnMut(Found) -> Result<()>) -> Result<()>,
) -> Result<Changes> {
    std::thread::scope(|scope| {
        let mut ingest = Ingest::start(scope, store, analyser, refresh)?;
        read(&mut |found| ingest.take(found))?;
        ingest.finish()
    })
}

struct Ingest<'a, 'env> {
    scope: &'a Scope<'a, 'env>,
    store: &'a Store,
    analyser: &'a Analyser,
    refresh: &'a Refresh<'a>,
    transaction: Option<Transaction<'a>>,
    source_id: i64,
    corrections: Corrections,
    /// The source's stored songs that have not been found again yet.
    unseen: FxHashMap<String, KnownSong>,
    /// How often each key has been found.
    seen: FxHashMap<String, u32>,
    crew: Option<Crew>,
    jobs: Vec<Job>,
    batch_bytes: usize,
    /// Zero until the transaction has something to settle.
    uncommitted_bytes: usize,
    changes: Changes,
    progress: Progress,
}

impl<'a, 'env> Ingest<'a, 'env> {
    fn start(
        scope: &'a Scope<'a, 'env>,
        store: &'a Store,
        analyser: &'a Analyser,
        refresh: &'a Refresh,
    ) -> Result<Self> {
        let transaction = Some(store.begin_writing()?);
        store.start_changes()?;
        let source_id =
            store.start_source(refresh.source, refresh.from_recipe, analyser.settings())?;
        Ok(Self {
            scope,
            store,
            analyser,
            refresh,
            transaction,
            source_id,
            corrections: store.corrections()?,
            unseen: store.known_songs(source_id)?,
            seen: FxHashMap::default(),
            crew: None,
            jobs: Vec::new(),
            batch_bytes: 0,
            uncommitted_bytes: 0,
            changes: Changes::default(),
            progress: Progress::new("songs read:", None),
        })
    }

    fn take(&mut self, found: Found) -> Result<()> {
        match found {
            Found::Song(song) => self.take_song(*song),
            Found::Fault(message) => {
                self.changes.faults += 1;
                match self.changes.faults {
                    ..=FAULTS_SHOWN => warn(message),
                    faults if faults == FAULTS_SHOWN + 1 => warn("further faults are only counted"),
                    _ => {}
                }
                Ok(())
            }
        }
    }

    fn take_song(&mut self, mut raw: RawSong) -> Result<()> {
        self.progress.advance(1);
        raw.key = self.distinct_key(raw.key);
        let known = self.unseen.remove(&raw.key);
        let Some(corrected) = self.corrections.apply(self.refresh.source, &raw) else {
            self.changes.removed += 1;
            return known.map_or(Ok(()), |song| self.remove(song.id));
        };
        let text_hash = xxh3_64(raw.text.as_bytes());
        let given = (
            &raw.artist,
            &raw.title,
            raw.year,
            &raw.genres,
            &raw.language,
            &raw.url,
            &raw.licence,
            &raw.excluded,
        );
        let input = serde_json::to_vec(&(
            given,
            &corrected.artist,
            &corrected.genres,
            &corrected.language,
            text_hash,
        ))?;
        let input_hash = xxh3_64_with_seed(&input, self.analyser.fingerprint()) as i64;
        match known {
            Some(song) if song.input_hash == input_hash => {
                self.changes.unchanged += 1;
                return Ok(());
            }
            Some(_) => self.changes.changed += 1,
            None => self.changes.added += 1,
        }
        self.batch_bytes += raw.text.len() + SONG_BYTES;
        self.jobs.push(Job {
            id: known.map(|song| song.id),
            raw,
            corrected,
            text_hash,
            input_hash,
        });
        if self.batch_bytes >= BATCH_BYTES {
            self.step()?;
        }
        if self.uncommitted_bytes >= COMMIT_BYTES {
            self.settle()?;
            self.commit()?;
            self.transaction = Some(self.store.begin_writing()?);
            self.store.start_changes()?;
        }
        Ok(())
    }

    /// Rows may share a key; the second gets `#2` after it.
    fn distinct_key(&mut self, mut key: String) -> String {
        loop {
            let times = self.seen.entry(key.clone()).or_default();
            *times += 1;
            if *times == 1 {
                return key;
            }
            key = format!("{key}#{times}");
        }
    }

    fn remove(&mut self, id: i64) -> Result<()> {
        self.uncommitted_bytes += SONG_BYTES;
        self.store.remove_song(id)
    }

    /// Hands the waiting songs to the crew, and stores older ones if it has enough to do.
    fn step(&mut self) -> Result<()> {
        self.uncommitted_bytes += std::mem::take(&mut self.batch_bytes);
        let crew = match &mut self.crew {
            Some(crew) => crew,
            none => none.insert(Crew::start(
                self.scope,
                self.analyser,
                WordIndex::load(self.store)?,
            )),
        };
        crew.hand_in(std::mem::take(&mut self.jobs));
        if crew.is_full() {
            self.store_batch()?;
        }
        Ok(())
    }

    /// Stores the crew's oldest batch, and says whether there was one.
    fn store_batch(&mut self) -> Result<bool> {
        let Some((done, words)) = self.crew.as_mut().and_then(Crew::take_back) else {
            return Ok(false);
        };
        self.store.add_words(&words)?;
        let mut songs = Vec::with_capacity(done.len());
        for song in &done {
            let id = self.store.put_song(self.source_id, song.id, &song.rows)?;
            songs.push((id, &song.rows.derived));
            self.changes.adopted += usize::from(song.adopted);
        }
        self.store.add_lines(&songs).map(|()| true)
    }

    fn settle(&mut self) -> Result<()> {
        if !self.jobs.is_empty() {
            self.step()?;
        }
        while self.store_batch()? {}
        self.crew = None;
        if std::mem::take(&mut self.uncommitted_bytes) > 0 {
            families::settle_copies(self.store)?;
            families::settle_families(self.store, || sums::settle(self.store))?;
        }
        Ok(())
    }

    fn commit(&mut self) -> Result<()> {
        self.transaction.take().map_or(Ok(()), Transaction::commit)
    }

    fn finish(mut self) -> Result<Changes> {
        let unseen: Vec<i64> = self.unseen.drain().map(|(_, song)| song.id).collect();
        // An unreadable row may be one of the songs that seem to be gone.
        if self.refresh.prune && self.changes.faults == 0 {
            self.changes.gone = unseen.len();
            unseen.into_iter().try_for_each(|id| self.remove(id))?;
        } else {
            self.changes.missing = unseen.len();
        }
        self.settle()?;
        self.store.drop_source_if_empty(self.source_id)?;
        self.commit()?;
        Ok(self.changes)
    }
}
