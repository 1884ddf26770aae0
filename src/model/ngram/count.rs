//! Counts the n-grams of every order in one sort of the text's positions.
//!
//! Each position gives a key: the words after it, packed. Positions are bucketed by their own
//! word and each bucket is sorted, which lists the trie depth first. Only some first words are
//! taken at a time, so the keys in memory stay within a budget whatever the corpus's size.

use std::ops::{BitOr, Range, Shl, Shr};

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

use super::discount::{Smoothing, Spectrum};
use super::links::{ABSENT, Node};
use super::memory::Budget;
use super::{Settings, song_events};
use crate::model::archive::Array;
use crate::model::scratch::{Spool, return_freed_memory};
use crate::model::vocabulary::{LINE_END, LINE_START};
use crate::model::{Text, WordId};
use crate::progress::Progress;

/// One order's n-grams less the pruned ones, sorted by parent (the n-gram less its last word),
/// then by word.
///
/// Below the top order, Kneser-Ney counts the distinct words before an n-gram. One that opens a
/// line has none, and keeps its own count.
pub struct Counts {
    /// By parent: where its children start. One more entry closes the last.
    pub starts: Array<Node>,
    pub words: Array<WordId>,
    pub counts: Array<u32>,
    /// By parent: the total count of its pruned children. Empty if the order is not pruned.
    pub pruned: Array<u32>,
    /// Of pruned n-grams too.
    pub spectrum: Spectrum,
}

/// The counts of each order from 1. Every word has a unigram; that of `LINE_START` is zero.
pub fn count(text: Text, settings: &Settings, budget: Budget) -> Result<Vec<Counts>> {
    let (mut counts, mut events) = (vec![0u32; text.vocabulary.size()], 0);
    text.songs.each(&mut |song| {
        events += song.events();
        if events < ABSENT as usize {
            counts[LINE_END as usize] += song.lines().len() as u32;
            for token in song.tokens() {
                counts[text.ids[token.word()] as usize] += 1;
            }
        }
    });
    ensure!(
        events < ABSENT as usize,
        "an n-gram model holds at most {ABSENT} words and lines: train on a view of fewer songs"
    );
    // How often each word is followed by another: every line has a start, and nothing follows an end.
    let mut followed = counts.clone();
    followed.swap(LINE_END as usize, LINE_START as usize);

    let packing = Packing::new(settings, counts.len());
    let mut tallies: Vec<Tally> = (2..=settings.order.into())
        .map(|order| Tally::new(text, settings, packing, order, events))
        .collect();
    match packing.key_bits() {
        0 => {}
        1..=32 => count_longer::<u32>(text, packing, &followed, &mut tallies, budget)?,
        33..=64 => count_longer::<u64>(text, packing, &followed, &mut tallies, budget)?,
        65..=128 => count_longer::<u128>(text, packing, &followed, &mut tallies, budget)?,
        _ => bail!(
            "too many words for order {}: lower --order or --vocab",
            settings.order
        ),
    }
    return_freed_memory();
    if let (Some(bigrams), Smoothing::KneserNey) = (tallies.first_mut(), settings.smoothing) {
        counts = std::mem::take(&mut bigrams.preceded);
    }
    let unigrams = Counts {
        starts: vec![0, counts.len() as Node].into(),
        words: Vec::from_iter(0..counts.len() as WordId).into(),
        spectrum: counts.iter().copied().collect(),
        counts: counts.into(),
        pruned: Vec::new().into(),
    };
    let longer = tallies.into_iter().map(Tally::finish);
    [Ok(unigrams)].into_iter().chain(longer).collect()
}

/// A key holds a field of `bits` bits for each of the `after` words after its position, the first
/// highest: the word's id plus one, or zero beyond the line's end. Lowest comes the word before
/// the position, if `before` is not zero bits.
#[derive(Clone, Copy)]
pub struct Packing {
    bits: usize,
    after: usize,
    before: usize,
}

impl Packing {
    pub fn new(settings: &Settings, words: usize) -> Self {
        let (bits, after) = (words.bit_width() as usize, usize::from(settings.order) - 1);
        let looks_back = settings.smoothing == Smoothing::KneserNey && after > 1;
        let before = bits * usize::from(looks_back);
        Self {
            bits,
            after,
            before,
        }
    }

    pub fn key_bits(self) -> usize {
        self.bits * self.after + self.before
    }

    /// `events` starts with the position's own word.
    #[inline]
    fn key<K: Key>(self, before: WordId, events: &[WordId]) -> K {
        let (mut key, mut open) = (K::default(), true);
        for &word in &events[1..=self.after] {
            key = key << self.bits | K::from((word + 1) * u32::from(open));
            open &= word != LINE_END;
        }
        key << self.before | K::from(before * u32::from(self.before > 0))
    }

    #[inline]
    fn field<K: Key>(self, key: K, shift: usize) -> u32 {
        (key >> shift).into() as u32 & ((1 << self.bits) - 1)
    }
}

trait Key:
    Copy
    + Default
    + Ord
    + Send
    + Sync
    + From<u32>
    + Into<u128>
    + BitOr<Output = Self>
    + Shl<usize, Output = Self>
    + Shr<usize, Output = Self>
{
}
impl Key for u32 {}
impl Key for u64 {}
impl Key for u128 {}

fn count_longer<K: Key>(
    text: Text,
    packing: Packing,
    followed: &[u32],
    tallies: &mut [Tally],
    budget: Budget,
) -> Result<()> {
    let keys_of = |first: &Range<usize>| followed[first.clone()].iter().sum::<u32>() as usize;
    let total = keys_of(&(0..followed.len()));
    let commonest = followed.iter().max().map_or(0, |&keys| keys as usize);
    let at_once = budget.keys_at_once(total, commonest, size_of::<K>())?;
    let waves = share_out(
        followed,
        0..followed.len(),
        total.div_ceil(at_once),
        at_once,
    );
    let mut keys = vec![K::default(); waves.iter().map(keys_of).max().unwrap_or(0)];
    let progress = Progress::new("counting n-grams", Some(total as u64));
    for wave in waves {
        let size = keys_of(&wave);
        let threads = rayon::current_num_threads().min(size.div_ceil(1 << 16));
        let mut rest = &mut keys[..];
        let shares = share_out(followed, wave.clone(), threads.max(1), size);
        let shares: Vec<_> = (shares.into_iter())
            .map(|first| (rest.split_off_mut(..keys_of(&first)), first))
            .collect();
        shares.into_par_iter().for_each(|(keys, first)| {
            let keys = keys.expect("a wave's keys fit");
            gather(text, packing, first.start, &followed[first], keys);
        });
        tallies.par_iter_mut().for_each(|tally| {
            let mut rest = &keys[..];
            for first in wave.clone() {
                let bucket;
                (bucket, rest) = rest.split_at(followed[first] as usize);
                tally.add_bucket(first as WordId, bucket);
            }
        });
        progress.advance(size as u64);
    }
    Ok(())
}

/// Cuts some first words into about `shares` even runs, none with over `most` keys.
fn share_out(
    followed: &[u32],
    words: Range<usize>,
    shares: usize,
    most: usize,
) -> Vec<Range<usize>> {
    let even = (followed[words.clone()].iter().sum::<u32>() as usize).div_ceil(shares);
    let (mut runs, mut start, mut keys) = (Vec::new(), words.start, 0);
    for word in words.clone() {
        let more = followed[word] as usize;
        if more > 0 && (keys >= even || keys + more > most) {
            runs.push(start..word);
            (start, keys) = (word, 0);
        }
        keys += more;
    }
    runs.push(start..words.end);
    runs
}

/// Fills `keys` with the sorted buckets of the word `first` and the next, which have these sizes.
fn gather<K: Key>(text: Text, packing: Packing, first: usize, sizes: &[u32], keys: &mut [K]) {
    let mut total = 0;
    let mut next: Vec<u32> = sizes
        .iter()
        .map(|size| {
            total += size;
            total - size
        })
        .collect();
    let bucket = |event: WordId| (event.max(LINE_START) as usize).wrapping_sub(first);
    let (mut events, mut positions) = (Vec::new(), Vec::new());
    text.songs.each(&mut |song| {
        // Each line's end stands for the next one's start. The padding is for keys to run into.
        events.clear();
        events.extend([LINE_END; 2]);
        events.extend(song_events(text.ids, song));
        let last = events.len() - 1;
        events.extend(std::iter::repeat_n(LINE_END, packing.after));
        positions.resize(last, 0);
        let mut kept = 0;
        for (at, &event) in (1..).zip(&events[1..last]) {
            // Written always and kept sometimes, since a branch here is hard to predict.
            positions[kept] = at;
            kept += usize::from(bucket(event) < sizes.len());
        }
        for &at in &positions[..kept] {
            let next = &mut next[bucket(events[at])];
            keys[*next as usize] = packing.key(events[at - 1], &events[at..]);
            *next += 1;
        }
    });
    let mut rest = keys;
    let buckets: Vec<_> = (sizes.iter())
        .filter_map(|&size| rest.split_off_mut(..size as usize))
        .filter(|bucket| bucket.len() > 1)
        .collect();
    buckets.into_par_iter().for_each(<[K]>::sort_unstable);
}

/// One order's [`Counts`] in the making.
struct Tally<'a> {
    packing: Packing,
    order: usize,
    /// The greatest counts that are left out, of its parents and of its own n-grams.
    thresholds: [usize; 2],
    starts: Spool<'a, Node>,
    words: Spool<'a, WordId>,
    counts: Spool<'a, u32>,
    pruned: Spool<'a, u32>,
    spectrum: Spectrum,
    /// By word: the number of the last n-gram that it stood before. Empty if counts are plain.
    stood_before: Vec<u32>,
    seen: u32,
    /// By word: the distinct words before it. Empty above order 2.
    preceded: Vec<u32>,
}

impl<'a> Tally<'a> {
    fn new(
        text: Text<'a>,
        settings: &Settings,
        packing: Packing,
        order: usize,
        events: usize,
    ) -> Self {
        let by_word = |wanted: bool| vec![0; text.vocabulary.size() * usize::from(wanted)];
        let thresholds = [order - 1, order].map(|order| settings.threshold(order) as usize);
        let parents = 1 + text.vocabulary.size().max(events * usize::from(order > 2));
        Self {
            packing,
            order,
            thresholds,
            starts: text.scratch.spool(parents),
            words: text.scratch.spool(events),
            counts: text.scratch.spool(events),
            pruned: text.scratch.spool(parents * usize::from(thresholds[1] > 0)),
            spectrum: Spectrum::default(),
            stood_before: by_word(packing.before > 0 && order <= packing.after),
            seen: 0,
            preceded: by_word(order == 2),
        }
    }

    /// Where the field of this order's last word starts.
    fn shift(&self) -> usize {
        self.packing.key_bits() - self.packing.bits * (self.order - 1)
    }

    /// Adds the n-grams of one first word, from its sorted keys.
    fn add_bucket<K: Key>(&mut self, first: WordId, keys: &[K]) {
        let plain = self.stood_before.is_empty() || first == LINE_START;
        if self.order == 2 {
            return self.add_children(keys, plain, true);
        }
        let shift = self.shift() + self.packing.bits;
        for parent in keys.chunk_by(|&a, &b| a >> shift == b >> shift) {
            if self.packing.field(parent[0], shift) != 0 {
                self.add_children(parent, plain, parent.len() > self.thresholds[0]);
            }
        }
    }

    #[inline(always)]
    fn add_children<K: Key>(&mut self, keys: &[K], plain: bool, parent_is_kept: bool) {
        let (start, shift, mut pruned) = (self.words.size() as Node, self.shift(), 0);
        for run in keys.chunk_by(|&a, &b| a >> shift == b >> shift) {
            let Some(word) = self.packing.field(run[0], shift).checked_sub(1) else {
                break;
            };
            let count = match plain || run.len() == 1 {
                true => run.len() as u32,
                false => self.distinct_before(run),
            };
            self.spectrum.add(count);
            if let Some(preceded) = self.preceded.get_mut(word as usize) {
                *preceded += 1;
            }
            if run.len() > self.thresholds[1] {
                self.words.push(word);
                self.counts.push(count);
            } else {
                pruned += count;
            }
        }
        if parent_is_kept {
            self.starts.push(start);
            if self.thresholds[1] > 0 {
                self.pruned.push(pruned);
            }
        }
    }

    fn distinct_before<K: Key>(&mut self, keys: &[K]) -> u32 {
        self.seen += 1;
        let is_new = |&key: &K| {
            let last = &mut self.stood_before[self.packing.field(key, 0) as usize];
            u32::from(std::mem::replace(last, self.seen) != self.seen)
        };
        keys.iter().map(is_new).sum()
    }

    fn finish(mut self) -> Result<Counts> {
        self.starts.push(self.words.size() as Node);
        Ok(Counts {
            starts: self.starts.finish()?,
            words: self.words.finish()?,
            counts: self.counts.finish()?,
            pruned: self.pruned.finish()?,
            spectrum: self.spectrum,
        })
    }
}
