//! Copies, families of songs that share passages, and the splits that follow from them.
//!
//! Families are found afresh from every song's prints, so that a refresh equals a rebuild.

use std::cmp::Reverse;

use anyhow::{Result, ensure};
use rayon::slice::ParallelSliceMut;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::chain;
use crate::store::{Relative, Split, Store};

/// A line of so many words is unlikely to be shared by chance.
const LONG_LINE: usize = 5;
/// Runs of so many words find the same text with other line breaks.
const RUN: usize = 8;
/// One run in so many is kept: the same ones in every song, as in MinHash.
const RUN_SAMPLING: u64 = 16;
const PRINT_BYTES: usize = 5;
/// A print and its song's rank share 64 bits.
const RANK_BITS: u32 = 24;
/// A print in more songs is a stock phrase, or a much-covered song: it links neighbours only.
const STOCK: usize = 12;
/// So many shared prints make two songs kin.
const KIN: usize = 3;
/// Chains of guest verses and quotations would join much of a genre, so they stop at a hundredth
/// of the songs, within these bounds. Versions of one song always stay together.
const FAMILY_LIMITS: (usize, usize) = (20, 250);

/// The prints of a song, given its words' hashes and each line's length and hash.
pub fn prints(words: &[u64], lines: impl Iterator<Item = (usize, u64)>) -> Vec<u8> {
    let mut hashes: Vec<u64> = lines
        .filter(|line| line.0 >= LONG_LINE)
        .map(|line| line.1)
        .collect();
    // A run is chosen by its first two words, which spares hashing the others.
    let chosen = words
        .windows(RUN)
        .filter(|run| chain(chain(0, run[0]), run[1]).is_multiple_of(RUN_SAMPLING));
    hashes.extend(chosen.map(|run| run.iter().copied().fold(1, chain)));
    hashes.iter_mut().for_each(|hash| *hash >>= RANK_BITS);
    hashes.sort_unstable();
    hashes.dedup();
    hashes
        .iter()
        .flat_map(|hash| hash.to_le_bytes().into_iter().take(PRINT_BYTES))
        .collect()
}

/// Of songs with the same words, keeps the one with the shortest key, in all their genres.
pub fn settle_copies(store: &Store) -> Result<()> {
    for twins in store
        .twins()?
        .chunk_by(|one, next| one.content_hash == next.content_hash)
    {
        if twins.len() > 1 || !twins[0].arrived {
            let genres: Vec<String> = twins.iter().flat_map(|twin| twin.genres.clone()).collect();
            store.set_standing(twins[0].id, None, &genres)?;
            twins[1..]
                .iter()
                .try_for_each(|twin| store.set_standing(twin.id, Some("copy"), &twin.genres))?;
        }
    }
    Ok(())
}

/// Finds the families on another thread while this one does `meanwhile`, and stores them.
pub fn settle_families(store: &Store, meanwhile: impl FnOnce() -> Result<()>) -> Result<()> {
    let mut songs = store.relatives()?;
    ensure!(
        songs.len() < 1 << RANK_BITS,
        "a database holds fewer than {} songs; use several",
        1 << RANK_BITS
    );
    songs.par_sort_unstable_by(|one, other| {
        (&one.key, one.content_hash).cmp(&(&other.key, other.content_hash))
    });

    let mut families = Families::new(songs.len());
    let (mut by_content, mut ranks) = (FxHashMap::default(), FxHashMap::default());
    for (rank, song) in songs.iter().enumerate().filter(|(_, song)| song.has_words) {
        let first = *by_content.entry(song.content_hash).or_insert(rank);
        if first == rank {
            ranks.insert(song.id, rank);
        }
        families.join(first, rank, usize::MAX);
    }
    let prints = Prints::read(store, &ranks, songs.len())?;

    let mut moved = Vec::new();
    rayon::in_place_scope(|scope| {
        scope.spawn(|_| moved = moves(&songs, families, prints.links()));
        meanwhile()
    })?;
    moved
        .into_iter()
        .try_for_each(|(id, (family_id, split))| store.set_family(id, family_id, split))
}

/// The songs that the links put in another family than their stored one, by id.
fn moves(songs: &[Relative], mut families: Families, links: Vec<Link>) -> Vec<(i64, (i64, Split))> {
    let limit = (songs.len() / 100).clamp(FAMILY_LIMITS.0, FAMILY_LIMITS.1);
    for link in links {
        let limit = if link.same_song { usize::MAX } else { limit };
        families.join(link.songs.0, link.songs.1, limit);
    }
    let mut moved: Vec<_> = (0..songs.len())
        .map(|rank| (&songs[rank], family(&songs[families.head(rank)].key)))
        .filter(|(song, (family_id, _))| song.family_id != *family_id)
        .map(|(song, family)| (song.id, family))
        .collect();
    moved.sort_unstable_by_key(|&(id, _)| id);
    moved
}

/// A family's id and split, from its smallest key. The id is short enough for JSON and spreadsheets.
pub fn family(key: &str) -> (i64, Split) {
    let id = (xxh3_64(key.as_bytes()) >> 16) as i64 + 1;
    let split = match id % 10 {
        0 => Split::Test,
        1 => Split::Dev,
        _ => Split::Train,
    };
    (id, split)
}

struct Link {
    songs: (usize, usize),
    shared: usize,
    /// They share more than half of the longer one's prints.
    same_song: bool,
}

/// The prints of all songs.
struct Prints {
    /// Each with its song's rank in the low bits.
    prints: Vec<u64>,
    /// By rank: how many the song has.
    sizes: Vec<usize>,
}

impl Prints {
    fn read(store: &Store, ranks: &FxHashMap<i64, usize>, songs: usize) -> Result<Self> {
        let (mut prints, mut sizes) = (Vec::new(), vec![0; songs]);
        store.each_print(|id, bytes| {
            if let Some(&rank) = ranks.get(&id) {
                let (hashes, _) = bytes.as_chunks::<PRINT_BYTES>();
                sizes[rank] = hashes.len();
                prints.extend(hashes.iter().map(|&[a, b, c, d, e]| {
                    u64::from_le_bytes([0, 0, 0, a, b, c, d, e]) | rank as u64
                }));
            }
        })?;
        Ok(Self { prints, sizes })
    }

    /// The pairs of songs that are kin, by rank, closest first.
    fn links(self) -> Vec<Link> {
        let Self { mut prints, sizes } = self;
        prints.par_sort_unstable();

        let rank = |print: u64| print as u32 % (1 << RANK_BITS);
        let mut pairs = Vec::new();
        for holders in prints.chunk_by(|one, next| one >> RANK_BITS == next >> RANK_BITS) {
            let reach = if holders.len() > STOCK { 1 } else { STOCK };
            for (index, &one) in holders.iter().enumerate() {
                pairs.extend(
                    holders[index + 1..]
                        .iter()
                        .take(reach)
                        .map(|&other| (rank(one), rank(other))),
                );
            }
        }
        drop(prints);
        pairs.par_sort_unstable();

        let link = |pairs: &[(u32, u32)]| {
            let (songs, shared) = ((pairs[0].0 as usize, pairs[0].1 as usize), pairs.len());
            let same_song = shared * 2 > sizes[songs.0].max(sizes[songs.1]);
            (same_song || shared >= KIN).then_some(Link {
                songs,
                shared,
                same_song,
            })
        };
        let mut links: Vec<Link> = pairs.chunk_by(PartialEq::eq).filter_map(link).collect();
        links.sort_by_key(|link| Reverse((link.same_song, link.shared)));
        links
    }
}

/// Disjoint sets of ranks, each headed by its smallest.
struct Families {
    parents: Vec<usize>,
    sizes: Vec<usize>,
}

impl Families {
    fn new(songs: usize) -> Self {
        Self {
            parents: (0..songs).collect(),
            sizes: vec![1; songs],
        }
    }

    fn head(&mut self, mut rank: usize) -> usize {
        while self.parents[rank] != rank {
            self.parents[rank] = self.parents[self.parents[rank]];
            rank = self.parents[rank];
        }
        rank
    }

    fn join(&mut self, one: usize, other: usize, limit: usize) {
        let (one, other) = (self.head(one), self.head(other));
        let size = self.sizes[one] + self.sizes[other];
        if one != other && size <= limit {
            self.parents[one.max(other)] = one.min(other);
            self.sizes[one.min(other)] = size;
        }
    }
}
