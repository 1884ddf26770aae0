//! Hash tables without keys, for the children of parents that have many.
//!
//! A slot only points among the parent's children. The word found there proves the match, so no
//! key is stored and no collision can give a wrong answer.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::links::{ABSENT, Node, prefetch};
use crate::model::WordId;
use crate::model::archive::Array;

/// A child's place among its siblings plus its [`Probe::tag`], or [`EMPTY`].
pub type Slot = u16;
const EMPTY: Slot = Slot::MAX;

/// The numbers of children that a parent finds by hashing. Fewer lie in a cache line or two;
/// more would not fit in a slot.
pub const HASHED: Range<usize> = 5..EMPTY as usize;

/// A section of the index is for the parents whose first child is among so many nodes.
pub const SECTION: usize = 1 << 13;

/// An order with so many n-grams outgrows the cache, so that every further probe may wait for
/// memory. Its tables are a third full, not half.
const LARGE_ORDER: usize = 1 << 20;

/// Linearly probed tables, one for each section of an order.
#[derive(Clone, Default)]
pub struct Index {
    /// For each section, its first slot and the number that a probe may start from.
    pub sections: Array<[u64; 2]>,
    pub slots: Array<Slot>,
}

impl Index {
    #[inline]
    pub fn tables(&self) -> Tables<'_> {
        Tables {
            sections: &self.sections,
            slots: &self.slots,
        }
    }
}

/// One table of an [`Index`]: small enough to be made in the cache, and apart from the others.
pub struct Section {
    pub homes: usize,
    /// Probes run on beyond the homes, up to a last slot that is empty.
    pub slots: Vec<Slot>,
}

impl Section {
    /// The homes that the parents between these starts need, in an order of so many n-grams.
    pub fn homes(starts: &[Node], ngrams: usize) -> usize {
        let sizes = starts.windows(2).map(|pair| (pair[1] - pair[0]) as usize);
        let hashed: usize = sizes.filter(|size| HASHED.contains(size)).sum();
        hashed * if ngrams < LARGE_ORDER { 2 } else { 3 }
    }

    /// `starts` are those of the parents from `first`; `words` are the whole order's.
    pub fn new(first: Node, starts: &[Node], words: &[WordId]) -> Self {
        let homes = Self::homes(starts, words.len());
        let (mut slots, mut end) = (vec![EMPTY; homes + homes / 2 + 1], homes);
        for (parent, bounds) in (first..).zip(starts.windows(2)) {
            let children = &words[bounds[0] as usize..bounds[1] as usize];
            if HASHED.contains(&children.len()) {
                for (place, &word) in (0..).zip(children) {
                    let Probe { mut slot, tag } =
                        Probe::new(parent, word, children.len() as Node, homes);
                    while slots[slot] != EMPTY {
                        slot += 1;
                    }
                    slots[slot] = (tag + place) as Slot;
                    end = end.max(slot + 1);
                }
            }
        }
        slots.truncate(end + 1);
        Self { homes, slots }
    }
}

/// Where a search for a parent's child stands. Packed, so that a look-up takes half a cache line.
#[derive(Clone, Copy, Default)]
#[repr(Rust, packed(4))]
pub struct Probe {
    slot: usize,
    /// More bits of the hash. Less this, another word's slot seldom points among the children,
    /// which spares a wait for the node that would disprove it.
    tag: u32,
}

impl Probe {
    #[inline(always)]
    fn new(parent: Node, word: WordId, children: Node, homes: usize) -> Self {
        let key = (u64::from(parent) << 32 | u64::from(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let hash = (key ^ key >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93);
        Self {
            slot: (((hash >> 32) * homes as u64) >> 32) as usize,
            tag: ((hash as u32 >> 16) * (Node::from(EMPTY) - children)) >> 16,
        }
    }

    /// Goes past a slot that was another word's.
    #[inline(always)]
    pub fn skipped(mut self) -> Self {
        self.slot += 1;
        self
    }
}

/// An [`Index`], to be read. `nodes` are always a parent's children, of a number in [`HASHED`].
#[derive(Clone, Copy)]
pub struct Tables<'a> {
    sections: &'a [[u64; 2]],
    slots: &'a [Slot],
}

impl Tables<'_> {
    #[inline(always)]
    pub fn start(self, parent: Node, nodes: Range<Node>, word: WordId) -> Probe {
        let [first, homes] = self.sections[nodes.start as usize / SECTION];
        let mut probe = Probe::new(parent, word, nodes.end - nodes.start, homes as usize);
        probe.slot += first as usize;
        probe
    }

    #[inline(always)]
    pub fn prefetch(self, probe: Probe) {
        prefetch(self.slots, probe.slot);
    }

    /// Moves on to the first slot that may hold one of these nodes, and returns that node; or to
    /// an empty slot, and returns [`ABSENT`].
    #[inline(always)]
    pub fn advance(self, probe: &mut Probe, nodes: Range<Node>) -> Node {
        loop {
            let value = self.slots[probe.slot];
            let place = Node::from(value).wrapping_sub(probe.tag);
            if select_unpredictable(value == EMPTY, 0, place) < nodes.end - nodes.start {
                let node = nodes.start.wrapping_add(place);
                return select_unpredictable(value == EMPTY, ABSENT, node);
            }
            probe.slot += 1;
        }
    }
}
