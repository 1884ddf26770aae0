//! Brings the per-genre sums up to date with a transaction's changes.
//!
//! Work goes artist by artist: a word's artist spread can change only within the changed artists.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::{Receiver, sync_channel};

use anyhow::Result;
use rustc_hash::FxHashMap;

use crate::store::Store;
use crate::store::spellings::unpack;
use crate::store::sums::{Standing, Summary};

/// One thread reads so far ahead of the one that adds up.
const ARTISTS_AHEAD: usize = 64;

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
    let genres = std::thread::scope(|scope| {
        let (sender, artists) = sync_channel(ARTISTS_AHEAD);
        let adder = scope.spawn(|| add_up(artists));
        for artist in store.changed_artists()? {
            store.recount_artist(artist.as_deref())?;
            let songs = store.summaries(artist.as_deref())?;
            if sender.send((artist.is_some(), songs)).is_err() {
                break;
            }
        }
        drop(sender);
        adder.join().expect("no thread has panicked")
    })?;
    let mut rarer = Vec::new();
    for (genre, change) in genres {
        let lost = change
            .spellings
            .iter()
            .filter(|(_, [_, songs, _])| *songs < 0);
        rarer.extend(lost.map(|(id, _)| id));
        change.store(store, &genre)?;
    }
    store.drop_unused_spellings(&rarer)
}

/// Takes each changed artist's songs, and whether the artist has a name.
fn add_up(artists: Receiver<(bool, Vec<Summary>)>) -> Result<BTreeMap<String, GenreChange>> {
    let (mut genres, mut usages) = (BTreeMap::<String, GenreChange>::new(), Vec::new());
    for (is_named, mut songs) in artists {
        for song in songs.iter_mut().filter(|song| song.genres.is_empty()) {
            song.genres.push(String::new());
        }
        let changed = songs
            .iter()
            .filter(|song| song.standing != Standing::Unchanged);
        for genre in changed
            .flat_map(|song| &song.genres)
            .collect::<BTreeSet<_>>()
        {
            let songs: Vec<&Summary> = songs
                .iter()
                .filter(|song| song.genres.contains(genre))
                .collect();
            let change = genres.entry(genre.clone()).or_default();
            change.add_spellings(&songs, is_named, &mut usages);
            change.add_tallies(&songs)?;
        }
    }
    Ok(genres)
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
        let bytes = songs.iter().map(|song| song.spellings.len()).sum::<usize>();
        // Written without a branch, as whether a word is new cannot be foreseen.
        let (mut used, mut distinct) = (vec![0; bytes / 2], 0);
        for song in songs {
            for (id, count) in unpack(&song.spellings) {
                if usages.len() <= id as usize {
                    usages.resize(id as usize + 1, Usage::default());
                }
                let usage = &mut usages[id as usize];
                used[distinct] = id;
                distinct += usize::from(!(usage.before | usage.after));
                usage.tokens += sign(song.standing) * count as i32;
                usage.songs += sign(song.standing);
                usage.before |= song.standing != Standing::After;
                usage.after |= song.standing != Standing::Before;
            }
        }
        for &id in &used[..distinct] {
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
