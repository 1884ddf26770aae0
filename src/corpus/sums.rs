//! Brings the per-genre sums and the word index up to date with a transaction's changes.
//!
//! Work goes artist by artist: a word's artist spread can change only within the changed artists.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rayon::slice::ParallelSliceMut;
use rustc_hash::FxHashMap;

use crate::store::Store;
use crate::store::sums::{Standing, Summary};

/// A posting lists the songs whose ids differ only in so many low bits.
const BLOCK_BITS: u32 = 15;

/// Packs spelling ids, in order, with their counts.
pub fn pack(counts: &[(u32, u32)]) -> Vec<u8> {
    let (mut bytes, mut last) = (Vec::with_capacity(counts.len() * 3), 0);
    for &(id, count) in counts {
        for mut number in [id - last, count] {
            while number >= 0x80 {
                bytes.push(number as u8 | 0x80);
                number >>= 7;
            }
            bytes.push(number as u8);
        }
        last = id;
    }
    bytes
}

fn unpack(bytes: &[u8]) -> impl Iterator<Item = (u32, u32)> {
    let groups = bytes.split_inclusive(|byte| byte & 0x80 == 0);
    let mut numbers = groups.map(|group| {
        group
            .iter()
            .rfold(0, |number, byte| number << 7 | u32::from(byte & 0x7f))
    });
    let mut id = 0;
    std::iter::from_fn(move || {
        id += numbers.next()?;
        Some((id, numbers.next()?))
    })
}

/// The changes to one genre's sums.
#[derive(Default)]
struct GenreChange {
    /// By spelling id: tokens, songs and artists.
    spellings: FxHashMap<u32, [i64; 3]>,
    /// By measure, then value.
    tallies: FxHashMap<String, FxHashMap<String, i64>>,
}

/// One artist's use of one spelling in one genre.
#[derive(Clone, Copy, Default)]
struct Usage {
    tokens: i32,
    songs: i32,
    before: bool,
    after: bool,
}

pub fn settle(store: &Store) -> Result<()> {
    let mut genres = BTreeMap::<String, GenreChange>::new();
    let (mut usages, mut postings) = (Vec::new(), Vec::new());
    for artist in store.changed_artists()? {
        store.recount_artist(artist.as_deref())?;
        let mut songs = store.summaries(artist.as_deref())?;
        for song in songs.iter_mut().filter(|song| song.genres.is_empty()) {
            song.genres.push(String::new());
        }
        let changed = songs
            .iter()
            .filter(|song| song.standing != Standing::Unchanged);
        for genre in changed
            .clone()
            .flat_map(|song| &song.genres)
            .collect::<BTreeSet<_>>()
        {
            let songs: Vec<&Summary> = songs
                .iter()
                .filter(|song| song.genres.contains(genre))
                .collect();
            let change = genres.entry(genre.clone()).or_default();
            change.add_spellings(&songs, artist.is_some(), &mut usages);
            change.add_tallies(&songs)?;
        }
        for song in changed {
            postings.extend(unpack(&song.spellings).map(|(id, _)| PostingChange::new(id, song)));
        }
    }
    for (genre, change) in genres {
        change.store(store, &genre)?;
    }
    settle_postings(store, postings)
}

fn sign(standing: Standing) -> i32 {
    match standing {
        Standing::Before => -1,
        Standing::After => 1,
        Standing::Unchanged => 0,
    }
}

impl GenreChange {
    /// Takes one artist's songs. `usages` is scratch space, left blank again.
    fn add_spellings(&mut self, songs: &[&Summary], has_artist: bool, usages: &mut Vec<Usage>) {
        let mut used = Vec::new();
        for song in songs {
            for (id, count) in unpack(&song.spellings) {
                if usages.len() <= id as usize {
                    usages.resize(id as usize + 1, Usage::default());
                }
                let usage = &mut usages[id as usize];
                if !usage.before && !usage.after {
                    used.push(id);
                }
                usage.tokens += sign(song.standing) * count as i32;
                usage.songs += sign(song.standing);
                usage.before |= song.standing != Standing::After;
                usage.after |= song.standing != Standing::Before;
            }
        }
        for id in used {
            let usage = std::mem::take(&mut usages[id as usize]);
            let artists =
                i32::from(has_artist) * (i32::from(usage.after) - i32::from(usage.before));
            let change = [usage.tokens, usage.songs, artists];
            if change != [0; 3] {
                let sums = self.spellings.entry(id).or_default();
                sums.iter_mut()
                    .zip(change)
                    .for_each(|(sum, change)| *sum += i64::from(change));
            }
        }
    }

    fn add_tallies(&mut self, songs: &[&Summary]) -> Result<()> {
        type Borrowed<'a> = std::borrow::Cow<'a, str>;
        for song in songs
            .iter()
            .filter(|song| song.standing != Standing::Unchanged)
        {
            let tallies: FxHashMap<Borrowed, FxHashMap<Borrowed, i64>> =
                serde_json::from_str(&song.tallies)?;
            for (measure, counts) in tallies {
                let sums = self.tallies.entry(measure.into_owned()).or_default();
                for (value, count) in counts {
                    *sums.entry(value.into_owned()).or_default() +=
                        i64::from(sign(song.standing)) * count;
                }
            }
        }
        Ok(())
    }

    fn store(self, store: &Store, genre: &str) -> Result<()> {
        let mut spellings: Vec<_> = self.spellings.into_iter().collect();
        spellings.sort_unstable_by_key(|&(id, _)| id);
        store.add_to_spellings(genre, &spellings)?;
        for (measure, counts) in self.tallies {
            for (value, change) in counts {
                store.add_to_tally(genre, &measure, &value, change)?;
            }
        }
        Ok(())
    }
}

/// A song joining or leaving a posting. It sorts by block, spelling, song, and leaving first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PostingChange(u64);

impl PostingChange {
    fn new(spelling_id: u32, song: &Summary) -> Self {
        let (block, within) = (
            song.id as u64 >> BLOCK_BITS,
            song.id as u64 % (1 << BLOCK_BITS),
        );
        Self(
            block << 48
                | u64::from(spelling_id) << 16
                | within << 1
                | u64::from(song.standing == Standing::After),
        )
    }

    fn block(self) -> u32 {
        (self.0 >> 48) as u32
    }

    fn spelling_id(self) -> u32 {
        (self.0 >> 16) as u32
    }

    fn song_id(self) -> u32 {
        self.block() << BLOCK_BITS | u32::from(self.0 as u16 >> 1)
    }

    fn joins(self) -> bool {
        self.0 & 1 == 1
    }
}

fn settle_postings(store: &Store, mut changes: Vec<PostingChange>) -> Result<()> {
    changes.par_sort_unstable();
    let mut emptied = Vec::new();
    for changes in changes.chunk_by(|one, next| one.block() == next.block()) {
        let block = changes[0].block();
        let is_stored = !store.open_block(block)?;
        for changes in changes.chunk_by(|one, next| one.spelling_id() == next.spelling_id()) {
            let spelling_id = changes[0].spelling_id();
            let mut songs = if is_stored {
                store.posting(block, spelling_id)?
            } else {
                Vec::new()
            };
            songs.retain(|song| {
                changes
                    .binary_search_by_key(song, |change| change.song_id())
                    .is_err()
            });
            songs.extend(
                changes
                    .iter()
                    .filter(|change| change.joins())
                    .map(|change| change.song_id()),
            );
            songs.sort();
            store.set_posting(block, spelling_id, &songs)?;
            if songs.is_empty() {
                emptied.push(spelling_id);
            }
        }
    }
    store.drop_unused_spellings(&emptied)
}
