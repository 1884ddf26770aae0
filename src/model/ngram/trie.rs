//! The stored n-grams: a forward trie, one level an order.
//!
//! Scoring waits on memory more than on anything else, so all that is known of an n-gram lies
//! side by side: its word, its probability and, below the top order, its backoff weight and where
//! its children start.

use std::ops::Range;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::index::{Index, SECTION};
use super::links::{Column, Links, Node};
use crate::model::WordId;
use crate::model::archive::{Archive, Array, Writer};
use crate::model::scratch::Scratch;

/// A probability is an `f32`, so its logarithm is zero, −∞, or negative with one of 31 exponents.
/// Those lose nothing in so many bits, which leave room for the word beside them.
const LN_PROB_BITS: u32 = 28;
const LN_ZERO: u32 = (1 << LN_PROB_BITS) - 1;
/// Taken from the exponent, which then counts from 1 at 2⁻²⁴.
const EXPONENT_SHIFT: u32 = 102;
/// Below the top order, ln backoff and the first child follow the head.
const BRANCH_BYTES: usize = 8;
/// Nodes that are packed side by side.
const NODES_AT_ONCE: usize = 1 << 17;

/// The n-grams of one order, sorted by parent (the n-gram less its last word), then by word.
#[derive(Clone)]
pub struct Level {
    /// A record for each n-gram, and one more that closes the last.
    nodes: Array<u8>,
    layout: Layout,
    index: Index,
}

/// A record starts with a head: the word in its lowest bits, and ln P in its highest.
#[derive(Clone, Copy)]
struct Layout {
    word_mask: u32,
    head: usize,
    record: usize,
}

impl Layout {
    fn new(vocabulary_size: usize, top: bool) -> Self {
        let word_bits = vocabulary_size.next_power_of_two().ilog2();
        let head = (word_bits + LN_PROB_BITS).div_ceil(8) as usize;
        Self {
            word_mask: (1 << word_bits) - 1,
            head,
            record: if top { head } else { head + BRANCH_BYTES },
        }
    }

    fn head(self, word: WordId, prob: f32) -> u64 {
        let bits = prob.ln().min(0.0).abs().to_bits();
        let code = bits.saturating_sub(EXPONENT_SHIFT << 23).min(LN_ZERO);
        u64::from(word) | u64::from(code) << (8 * self.head as u32 - LN_PROB_BITS)
    }
}

/// What the next order adds to a level, by node. One more start closes the last.
#[derive(Clone, Copy)]
pub struct Branches<'a> {
    pub starts: &'a Array<Node>,
    pub backoffs: &'a Array<f32>,
}

impl Level {
    pub fn pack(
        vocabulary_size: usize,
        words: &Array<WordId>,
        probs: &Array<f32>,
        branches: Option<Branches>,
        index: Index,
        scratch: &Scratch,
    ) -> Result<Self> {
        let layout = Layout::new(vocabulary_size, branches.is_none());
        let (count, mut piece) = (words.len() + 1, Vec::new());
        let mut nodes = scratch.spool(count * layout.record);
        for first in (0..count).step_by(NODES_AT_ONCE) {
            piece.resize(NODES_AT_ONCE.min(count - first) * layout.record, 0);
            let tasks = piece.par_chunks_mut(SECTION * layout.record).enumerate();
            tasks.for_each(|(task, records)| {
                let (words, probs) = (&**words, &**probs);
                let branches = branches.map(|it| (&**it.backoffs, &**it.starts));
                for (at, node) in (0..records.len() / layout.record).zip(first + task * SECTION..) {
                    let word = *words.get(node).unwrap_or(&0);
                    let mut record = layout.head(word, *probs.get(node).unwrap_or(&1.0)).into();
                    if let Some((backoffs, starts)) = branches {
                        let ln_backoff = backoffs.get(node).map_or(0.0, |weight| weight.ln());
                        let branch =
                            u64::from(ln_backoff.to_bits()) | u64::from(starts[node]) << 32;
                        record |= u128::from(branch) << (8 * layout.head);
                    }
                    // A copy of fixed size is much quicker; the next record overwrites the excess.
                    let (rest, record) = (
                        &mut records[at * layout.record..],
                        u128::to_le_bytes(record),
                    );
                    match rest.first_chunk_mut() {
                        Some(room) => *room = record,
                        None => rest[..layout.record].copy_from_slice(&record[..layout.record]),
                    }
                }
            });
            nodes.extend(&piece);
            words.release();
            probs.release();
            if let Some(branches) = branches {
                branches.starts.release();
                branches.backoffs.release();
            }
        }
        Ok(Self {
            nodes: nodes.finish()?,
            layout,
            index,
        })
    }

    /// The number of n-grams.
    pub fn size(&self) -> usize {
        self.nodes.len() / self.layout.record - 1
    }

    #[inline]
    pub fn nodes(&self) -> Nodes<'_> {
        Nodes {
            bytes: &self.nodes,
            layout: self.layout,
        }
    }

    /// The way to this level from the one below.
    #[inline]
    pub fn links<'a>(&'a self, parents: &'a Self) -> Links<'a> {
        let starts = parents.nodes().first_children();
        Links::new(starts, self.nodes().words(), &self.index)
    }

    pub fn save<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        file.large_array("nodes", &self.nodes);
        file.large_array("tagged_slots", &self.index.slots);
        file.array("sections", &self.index.sections);
        Ok(())
    }

    /// `size` is the number of n-grams that the level below expects.
    pub fn load(file: &Archive, vocabulary_size: usize, size: usize, top: bool) -> Result<Self> {
        let level = Self {
            nodes: file.array("nodes")?,
            layout: Layout::new(vocabulary_size, top),
            index: Index {
                sections: file.array("sections")?,
                slots: file.array("tagged_slots")?,
            },
        };
        let whole = level.nodes.len() == (size + 1) * level.layout.record;
        ensure!(whole, "the model's n-grams are damaged: train it again");
        Ok(level)
    }
}

/// A level's n-grams, to be read.
#[derive(Clone, Copy)]
pub struct Nodes<'a> {
    bytes: &'a [u8],
    layout: Layout,
}

impl<'a> Nodes<'a> {
    /// The four bytes from this place in each record.
    #[inline(always)]
    fn column(self, offset: usize) -> Column<'a> {
        Column {
            bytes: &self.bytes[offset..],
            stride: self.layout.record,
            mask: u32::MAX,
        }
    }

    #[inline(always)]
    fn words(self) -> Column<'a> {
        Column {
            mask: self.layout.word_mask,
            ..self.column(0)
        }
    }

    #[inline(always)]
    fn first_children(self) -> Column<'a> {
        self.column(self.layout.head + 4)
    }

    #[inline]
    pub fn word(self, node: Node) -> WordId {
        self.words().at(node)
    }

    #[inline(always)]
    pub fn ln_prob(self, node: Node) -> f32 {
        let code = self.column(self.layout.head - 4).at(node) >> (32 - LN_PROB_BITS);
        let bits = match code {
            0 => 0,
            LN_ZERO => f32::NEG_INFINITY.to_bits(),
            _ => code + (1 << 31 | EXPONENT_SHIFT << 23),
        };
        f32::from_bits(bits)
    }

    #[inline(always)]
    pub fn prefetch(self, node: Node) {
        self.words().prefetch(node);
    }

    /// The weight of the words that are not its children. Not for the top level.
    #[inline(always)]
    pub fn ln_backoff(self, node: Node) -> f32 {
        f32::from_bits(self.branch(node) as u32)
    }

    /// Not for the top level.
    #[inline(always)]
    pub fn children(self, node: Node) -> Range<Node> {
        self.first_child(node)..self.first_child(node + 1)
    }

    #[inline(always)]
    pub fn first_child(self, node: Node) -> Node {
        (self.branch(node) >> 32) as Node
    }

    /// Both fields in one read, so that those who want both check one bound.
    #[inline(always)]
    fn branch(self, node: Node) -> u64 {
        let at = node as usize * (self.layout.record as u8 as usize);
        let bytes = &self.bytes[self.layout.head..][at..at + BRANCH_BYTES];
        u64::from_le_bytes(bytemuck::pod_read_unaligned(bytes))
    }
}
