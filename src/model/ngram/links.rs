//! Finds a parent's child for a word: by a short scan, or through a hash table without keys.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::model::WordId;

/// An n-gram's place in its level. A unigram's is its word's id.
pub type Node = u32;
pub const ABSENT: Node = Node::MAX;

/// A node modulo [`EMPTY`], or that.
pub type Slot = u16;
const EMPTY: Slot = Slot::MAX;

/// The numbers of children that a parent finds by hashing. Fewer lie in a cache line or two;
/// of more, two could have one slot value.
const HASHED: Range<usize> = 9..EMPTY as usize;
/// Look-ups made together: few enough for what they fetch to stay in the cache.
pub const BATCH: usize = 512;
/// Look-ups between a fetch and its use: enough to hide the memory's latency.
const AHEAD: usize = 24;

/// Every so many values of a slice.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    values: &'a [u32],
    stride: usize,
}

impl<'a> Column<'a> {
    #[inline]
    pub fn new(values: &'a [u32], stride: usize) -> Self {
        Self { values, stride }
    }

    #[inline]
    fn at(self, node: Node) -> u32 {
        self.values[node as usize * self.stride]
    }

    #[inline]
    pub fn prefetch(self, node: Node) {
        prefetch(self.values, (node as usize).wrapping_mul(self.stride));
    }
}

/// Starts loading a value that is needed soon. The index may be out of range.
#[inline(always)]
fn prefetch<T>(values: &[T], index: usize) {
    let _address = values.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and every x86-64 processor has it.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}

/// The entries from `starts[parent]` to the next start.
#[inline]
pub fn children(starts: &[Node], parent: Node) -> Range<usize> {
    starts[parent as usize] as usize..starts[parent as usize + 1] as usize
}

/// A half-full, linearly probed table of the children of parents that have many.
///
/// A slot only points among the parent's children. The word found there proves the match, so no
/// key is stored and no collision can give a wrong answer.
pub fn index(starts: &[Node], words: &[WordId]) -> Vec<Slot> {
    let hashed = || {
        (0..starts.len() as Node - 1)
            .map(|parent| (parent, children(starts, parent)))
            .filter(|(_, nodes)| HASHED.contains(&nodes.len()))
    };
    let size = 2 * hashed().map(|(_, nodes)| nodes.len()).sum::<usize>();
    let mut slots = vec![EMPTY; size];
    let mut waiting = Vec::with_capacity(BATCH);
    let place = |slots: &mut [Slot], waiting: &mut Vec<(usize, usize)>| {
        for (mut slot, node) in waiting.drain(..) {
            while slots[slot] != EMPTY {
                slot = following(slot, size);
            }
            slots[slot] = (node % usize::from(EMPTY)) as Slot;
        }
    };
    for (parent, nodes) in hashed() {
        for node in nodes {
            let slot = home(parent, words[node], size);
            prefetch(&slots, slot);
            waiting.push((slot, node));
            if waiting.len() == BATCH {
                place(&mut slots, &mut waiting);
            }
        }
    }
    place(&mut slots, &mut waiting);
    slots
}

#[inline]
fn home(parent: Node, word: WordId, slots: usize) -> usize {
    let key = (u64::from(parent) << 32 | u64::from(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let hash = (key ^ key >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93);
    ((u128::from(hash) * slots as u128) >> 64) as usize
}

#[inline]
fn following(slot: usize, slots: usize) -> usize {
    if slot + 1 == slots { 0 } else { slot + 1 }
}

/// The way from the n-grams of one order to those of the next.
#[derive(Clone, Copy)]
pub struct Links<'a> {
    /// By parent: where its children start. One more entry closes the last.
    pub starts: Column<'a>,
    pub words: Column<'a>,
    /// From [`index`].
    pub slots: &'a [Slot],
}

impl Links<'_> {
    /// The parent's child for this word, or [`ABSENT`].
    #[inline]
    pub fn find(&self, parent: Node, word: WordId) -> Node {
        let nodes = self.children(parent);
        if !HASHED.contains(&nodes.len()) {
            return self.search(nodes, word);
        }
        let mut slot = home(parent, word, self.slots.len());
        loop {
            let node = self.probe(&mut slot, &nodes);
            if node == ABSENT || self.words.at(node) == word {
                return node;
            }
            slot = following(slot, self.slots.len());
        }
    }

    /// [`Self::find`] for up to [`BATCH`] pairs. Each stage fetches what the next one reads
    /// [`AHEAD`] pairs later.
    pub fn find_batch(&self, parents: &[Node], words: &[WordId], found: &mut [Node]) {
        let (mut searched, mut hashed) = ([0u16; BATCH], [0u16; BATCH]);
        let (mut searches, mut hashes) = (0, 0);
        for (at, &parent) in parents.iter().enumerate() {
            let nodes = self.children(parent);
            let hashing = HASHED.contains(&nodes.len());
            (searched[searches], hashed[hashes]) = (at as u16, at as u16);
            searches += usize::from(!hashing);
            hashes += usize::from(hashing);
            self.words
                .prefetch(select_unpredictable(hashing, 0, nodes.start));
        }
        let pair = |step: usize, behind: usize| {
            Some(usize::from(
                *hashed[..hashes].get(step.wrapping_sub(behind))?,
            ))
        };
        let mut homes = [0; BATCH];
        for step in 0..hashes + 2 * AHEAD {
            if let Some(at) = pair(step, 0) {
                homes[at] = home(parents[at], words[at], self.slots.len());
                prefetch(self.slots, homes[at]);
            }
            if let Some(at) = pair(step, AHEAD) {
                found[at] = self.probe(&mut homes[at], &self.children(parents[at]));
                let node = select_unpredictable(found[at] == ABSENT, 0, found[at]);
                self.words.prefetch(node);
                // The next node, which closes this one's children, may lie in the next cache line.
                self.words.prefetch(node + 2);
            }
            if let Some(at) = pair(step, 2 * AHEAD) {
                let stored = found[at] != ABSENT;
                if stored & (self.words.at(select_unpredictable(stored, found[at], 0)) != words[at])
                {
                    found[at] = self.find(parents[at], words[at]);
                }
            }
        }
        for at in searched[..searches].iter().map(|&at| usize::from(at)) {
            found[at] = self.search(self.children(parents[at]), words[at]);
        }
    }

    #[inline]
    fn children(&self, parent: Node) -> Range<Node> {
        self.starts.at(parent)..self.starts.at(parent + 1)
    }

    #[inline]
    fn search(&self, nodes: Range<Node>, word: WordId) -> Node {
        let (mut node, mut size) = (nodes.start, nodes.end - nodes.start);
        while size > 1 {
            let middle = node + size / 2;
            node = select_unpredictable(self.words.at(middle) <= word, middle, node);
            size -= size / 2;
        }
        select_unpredictable(size == 1 && self.words.at(node) == word, node, ABSENT)
    }

    /// Moves on to the first slot that may hold one of these nodes, and returns that node; or to
    /// an empty slot.
    #[inline]
    fn probe(&self, slot: &mut usize, nodes: &Range<Node>) -> Node {
        let modulus = Node::from(EMPTY);
        let shift = modulus - nodes.start % modulus;
        loop {
            let value = self.slots[*slot];
            let offset = (Node::from(value) + shift) % modulus;
            if select_unpredictable(value == EMPTY, 0, offset) < nodes.end - nodes.start {
                return select_unpredictable(
                    value == EMPTY,
                    ABSENT,
                    nodes.start.wrapping_add(offset),
                );
            }
            *slot = following(*slot, self.slots.len());
        }
    }
}
