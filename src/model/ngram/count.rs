//! Counts the n-grams of every order in one sort of the text's positions.
//!
//! Each position gives a key: the words after it, packed. Positions are bucketed by their own
//! word and each bucket is sorted, which lists the trie depth first. Only some first words are
//! taken at a time, so the keys in memory stay within a budget whatever the corpus's size.

use std::ops::Range;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::links::{ABSENT, Node};
use super::memory::Budget;
use crate::model::vocabulary::{LINE_END, LINE_START};
use crate::model::{Song, WordId};
use crate::progress::Progress;

/// One order's n-grams, sorted by parent (the n-gram less its last word), then by word.
#[derive(Clone, Default)]
pub struct Counts {
    /// By parent: where its children start. One more entry closes the last.
    pub starts: Vec<Node>,
    pub words: Vec<WordId>,
    pub counts: Vec<u32>,
}

/// The training text.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub songs: &'a [Song],
    /// From `Vocabulary::encode`.
    pub ids: &'a [WordId],
    pub vocabulary_size: usize,
}

/// The counts of each order from 1. Every word has a unigram; that of `LINE_START` is zero.
pub fn count(text: Text, order: usize, budget: &Budget) -> Result<Vec<Counts>> {
    let events: usize = text.songs.iter().map(Song::events).sum();
    ensure!(
        events < ABSENT as usize,
        "an n-gram model holds at most {ABSENT} words and lines: train on a view of fewer songs"
    );
    let mut counts = vec![0; text.vocabulary_size];
    for song in text.songs {
        counts[LINE_END as usize] += song.lines().len() as u32;
        for token in song.tokens() {
            counts[text.ids[token.word()] as usize] += 1;
        }
    }
    // How often each word is followed by another: every line has a start, and nothing follows an end.
    let mut followed = counts.clone();
    followed.swap(LINE_END as usize, LINE_START as usize);
    let mut levels = vec![Counts {
        starts: vec![0, counts.len() as Node],
        words: (0..counts.len() as WordId).collect(),
        counts,
    }];
    let packing = Packing {
        bits: text.vocabulary_size.ilog2() as usize + 1,
        words: order - 1,
    };
    levels.extend(match packing.bits * packing.words {
        0 => Vec::new(),
        1..=64 => count_longer::<u64>(text, packing, &followed, budget)?,
        65..=128 => count_longer::<u128>(text, packing, &followed, budget)?,
        _ => anyhow::bail!("too many words for order {order}: lower --order or --vocab"),
    });
    Ok(levels)
}

/// A key holds `words` fields of `bits` bits, the first word highest. A field is the word's id
/// plus one, or zero beyond the line's end.
#[derive(Clone, Copy)]
struct Packing {
    bits: usize,
    words: usize,
}

trait Key: Copy + Default + Ord + Send + Into<u128> + TryFrom<u128> {}
impl Key for u64 {}
impl Key for u128 {}

fn count_longer<K: Key>(
    text: Text,
    packing: Packing,
    followed: &[u32],
    budget: &Budget,
) -> Result<Vec<Counts>> {
    let keys_of = |first: &Range<usize>| followed[first.clone()].iter().sum::<u32>() as usize;
    let total = keys_of(&(0..followed.len()));
    // A key, and the n-grams that it may add to its share's counts.
    let key_bytes = size_of::<K>() + 8 * packing.words;
    let at_once = budget.keys_at_once(total, key_bytes);
    let threads = rayon::current_num_threads().min(total.div_ceil(1 << 16));
    let shares = total.div_ceil(at_once) * threads;
    let shares = share_out(followed, total.div_ceil(shares));

    // Pages that are never written cost nothing, while growing a vector would copy it.
    let roomy = || Vec::with_capacity(budget.most_values(total + followed.len()));
    let mut levels: Vec<Counts> = (0..packing.words)
        .map(|_| Counts {
            starts: roomy(),
            words: roomy(),
            counts: roomy(),
        })
        .collect();
    let progress = Progress::new("counting n-grams", Some(total as u64));
    for wave in shares.chunks(threads) {
        let keys: usize = wave.iter().map(keys_of).sum();
        let values = |level: &Counts| level.starts.len() + 2 * level.words.len();
        budget.check(keys * key_bytes + 4 * levels.iter().map(values).sum::<usize>())?;
        let pieces: Vec<Vec<Counts>> = wave
            .par_iter()
            .map(|first| {
                let mut keys = gather::<K>(text, packing, first.start, &followed[first.clone()]);
                tally(&mut keys, packing, &followed[first.clone()])
            })
            .collect();
        for piece in pieces {
            for (level, piece) in levels.iter_mut().zip(piece) {
                let before = level.words.len() as Node;
                level
                    .starts
                    .extend(piece.starts.iter().map(|start| before + start));
                level.words.extend(piece.words);
                level.counts.extend(piece.counts);
            }
        }
        progress.advance(keys as u64);
    }
    for level in &mut levels {
        level.starts.push(level.words.len() as Node);
    }
    Ok(levels)
}

/// Runs of first words that each have about `size` keys.
fn share_out(followed: &[u32], size: usize) -> Vec<Range<usize>> {
    let (mut shares, mut start, mut keys) = (Vec::new(), 0, 0);
    for (word, &count) in followed.iter().enumerate() {
        keys += count as usize;
        if keys >= size || word + 1 == followed.len() {
            shares.push(start..word + 1);
            (start, keys) = (word + 1, 0);
        }
    }
    shares
}

/// The keys of the positions whose word is `first` or one of the next, word after word.
fn gather<K: Key>(text: Text, packing: Packing, first: usize, sizes: &[u32]) -> Vec<K> {
    let mut total = 0;
    let mut next: Vec<u32> = sizes
        .iter()
        .map(|size| {
            total += size;
            total - size
        })
        .collect();
    let mut keys = vec![K::default(); total as usize];
    let top = packing.bits * (packing.words - 1);
    let mut found: Vec<(u32, K)> = Vec::new();
    for song in text.songs {
        found.resize(song.events() + 1, (0, K::default()));
        let mut kept = 0;
        for line in song.lines() {
            let mut key = u128::from(LINE_END + 1) << top;
            let words = line.tokens.iter().rev().map(|token| text.ids[token.word()]);
            words.chain([LINE_START]).for_each(|word| {
                let bucket = word.wrapping_sub(first as WordId);
                // Written always and kept sometimes, since a branch here is hard to predict.
                found[kept] = (bucket, K::try_from(key).unwrap_or_default());
                kept += usize::from((bucket as usize) < sizes.len());
                key = key >> packing.bits | u128::from(word + 1) << top;
            });
        }
        for &(bucket, key) in &found[..kept] {
            keys[next[bucket as usize] as usize] = key;
            next[bucket as usize] += 1;
        }
    }
    keys
}

/// Sorts each first word's keys, and lists their n-grams from order 2. `starts` stay unclosed.
fn tally<K: Key>(mut keys: &mut [K], packing: Packing, sizes: &[u32]) -> Vec<Counts> {
    let mut levels = vec![Counts::default(); packing.words];
    let mask = (1 << packing.bits) - 1;
    for &size in sizes {
        let bucket;
        (bucket, keys) = keys.split_at_mut(size as usize);
        bucket.sort_unstable();
        let start = levels[0].words.len() as Node;
        levels[0].starts.push(start);
        let mut previous = 0;
        for run in bucket.chunk_by(|a, b| a == b) {
            let key: u128 = run[0].into();
            for depth in 0..packing.words {
                let shift = packing.bits * (packing.words - 1 - depth);
                let Some(word) = ((key >> shift) as WordId & mask).checked_sub(1) else {
                    break;
                };
                let level = &mut levels[depth];
                match level.counts.last_mut() {
                    Some(count) if (key ^ previous) >> shift == 0 => *count += run.len() as u32,
                    _ => {
                        level.words.push(word);
                        level.counts.push(run.len() as u32);
                        if let Some(longer) = levels.get_mut(depth + 1) {
                            longer.starts.push(longer.words.len() as Node);
                        }
                    }
                }
            }
            previous = key;
        }
    }
    levels
}
