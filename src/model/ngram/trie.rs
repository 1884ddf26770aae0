//! The stored n-grams: a forward trie in flat arrays, one level an order.

use std::ops::Range;

use anyhow::{Result, ensure};

use crate::model::WordId;
use crate::model::archive::{Archive, Array, Writer};

/// An n-gram's place in its level. A unigram's is its word's id.
pub type Node = u32;
pub const ABSENT: Node = Node::MAX;

/// A parent with more children than this finds them by hashing; the others by searching.
const MOST_SEARCHED: usize = 8;
/// Look-ups in flight: enough to hide the memory's latency, few enough to stay in the cache.
pub const BATCH: usize = 512;

/// The n-grams of one order, sorted by parent (the n-gram less its last word), then by word.
#[derive(Clone)]
pub struct Level {
    /// By parent: where its children start. One more entry closes the last.
    pub starts: Array<Node>,
    /// By parent: the weight of the words that are not its children.
    pub ln_backoffs: Array<f32>,
    pub words: Array<WordId>,
    pub ln_probs: Array<f32>,
    /// See [`index`].
    pub slots: Array<Node>,
}

impl Level {
    pub fn links(&self) -> Links<'_> {
        Links {
            starts: &self.starts,
            words: &self.words,
            slots: &self.slots,
        }
    }

    pub fn save<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        file.array("starts", &self.starts);
        file.array("ln_backoffs", &self.ln_backoffs);
        file.array("words", &self.words);
        file.array("ln_probs", &self.ln_probs);
        file.array("slots", &self.slots);
        Ok(())
    }

    pub fn load(file: &Archive, parents: usize) -> Result<Self> {
        let level = Self {
            starts: file.array("starts")?,
            ln_backoffs: file.array("ln_backoffs")?,
            words: file.array("words")?,
            ln_probs: file.array("ln_probs")?,
            slots: file.array("slots")?,
        };
        let whole = level.starts.len() == parents + 1
            && level.ln_backoffs.len() == parents
            && level.starts[parents] as usize == level.words.len()
            && level.ln_probs.len() == level.words.len()
            && !level.slots.is_empty();
        ensure!(whole, "the model's n-grams are damaged: train it again");
        Ok(level)
    }
}

/// The part of a level that finds a parent's child.
#[derive(Clone, Copy)]
pub struct Links<'a> {
    pub starts: &'a [Node],
    pub words: &'a [WordId],
    pub slots: &'a [Node],
}

pub fn children(starts: &[Node], parent: Node) -> Range<usize> {
    starts[parent as usize] as usize..starts[parent as usize + 1] as usize
}

/// A half-full, linearly probed table of the children of parents that have many.
///
/// A slot holds only the child's node: that it lies among the parent's children and has the
/// word proves the match, so no key is stored and no collision can give a wrong answer.
pub fn index(starts: &[Node], words: &[WordId]) -> Vec<Node> {
    let crowded = || {
        (0..starts.len() as Node - 1)
            .map(|parent| (parent, children(starts, parent)))
            .filter(|(_, nodes)| nodes.len() > MOST_SEARCHED)
    };
    let size = 2 * crowded().map(|(_, nodes)| nodes.len()).sum::<usize>() + 1;
    let mut slots = vec![ABSENT; size];
    let mut waiting = Vec::with_capacity(BATCH);
    let place = |slots: &mut [Node], waiting: &mut Vec<(usize, Node)>| {
        for (mut slot, node) in waiting.drain(..) {
            while slots[slot] != ABSENT {
                slot = following(slot, size);
            }
            slots[slot] = node;
        }
    };
    for (parent, nodes) in crowded() {
        for node in nodes {
            let slot = home(parent, words[node], size);
            prefetch(&slots, slot);
            waiting.push((slot, node as Node));
            if waiting.len() == BATCH {
                place(&mut slots, &mut waiting);
            }
        }
    }
    place(&mut slots, &mut waiting);
    slots
}

fn home(parent: Node, word: WordId, slots: usize) -> usize {
    let key = (u64::from(parent) << 32 | u64::from(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let hash = (key ^ key >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93);
    ((u128::from(hash) * slots as u128) >> 64) as usize
}

fn following(slot: usize, slots: usize) -> usize {
    if slot + 1 == slots { 0 } else { slot + 1 }
}

/// Starts loading a value that is needed soon. The index may be out of range.
#[inline(always)]
pub fn prefetch<T>(values: &[T], index: usize) {
    let _address = values.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and every x86-64 processor has it.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}

impl Links<'_> {
    /// The parent's child for this word, or [`ABSENT`].
    pub fn find(&self, parent: Node, word: WordId) -> Node {
        let nodes = children(self.starts, parent);
        if nodes.len() <= MOST_SEARCHED {
            return self.search(nodes, word);
        }
        let mut slot = home(parent, word, self.slots.len());
        loop {
            slot = self.probe(slot, &nodes);
            let node = self.slots[slot];
            if node == ABSENT || self.words[node as usize] == word {
                return node;
            }
            slot = following(slot, self.slots.len());
        }
    }

    /// [`Self::find`] for up to [`BATCH`] pairs, in stages that each fetch what the next reads.
    pub fn find_batch(&self, parents: &[Node], words: &[WordId], found: &mut [Node]) {
        let (mut few, mut many) = ([0u16; BATCH], [0u16; BATCH]);
        let (mut few_len, mut many_len) = (0, 0);
        for (at, &parent) in parents.iter().enumerate() {
            let crowded = children(self.starts, parent).len() > MOST_SEARCHED;
            (few[few_len], many[many_len]) = (at as u16, at as u16);
            few_len += usize::from(!crowded);
            many_len += usize::from(crowded);
        }
        let few = || few[..few_len].iter().map(|&at| usize::from(at));
        let many = || many[..many_len].iter().map(|&at| usize::from(at));

        let mut homes = [0; BATCH];
        for at in many() {
            homes[at] = home(parents[at], words[at], self.slots.len());
            prefetch(self.slots, homes[at]);
        }
        for at in few() {
            prefetch(self.words, self.starts[parents[at] as usize] as usize);
        }
        for at in many() {
            found[at] = self.slots[self.probe(homes[at], &children(self.starts, parents[at]))];
            prefetch(self.words, found[at] as usize);
        }
        for at in few() {
            found[at] = self.search(children(self.starts, parents[at]), words[at]);
        }
        for at in many() {
            if found[at] != ABSENT && self.words[found[at] as usize] != words[at] {
                found[at] = self.find(parents[at], words[at]);
            }
        }
    }

    #[inline]
    fn search(&self, nodes: Range<usize>, word: WordId) -> Node {
        let found = self.words[nodes.clone()].binary_search(&word);
        found.map_or(ABSENT, |offset| (nodes.start + offset) as Node)
    }

    /// The first slot from this one on that is empty or holds one of these nodes.
    #[inline]
    fn probe(&self, mut slot: usize, nodes: &Range<usize>) -> usize {
        while self.slots[slot] != ABSENT && !nodes.contains(&(self.slots[slot] as usize)) {
            slot = following(slot, self.slots.len());
        }
        slot
    }
}
