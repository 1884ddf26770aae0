//! Finds a parent's child for a word: by a short scan, or through a hash table without keys.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::model::WordId;
use crate::model::archive::Array;

/// An n-gram's place in its level. A unigram's is its word's id.
pub type Node = u32;
pub const ABSENT: Node = Node::MAX;

/// A node counted from the start of its section, or [`EMPTY`].
pub type Slot = u16;
const EMPTY: Slot = Slot::MAX;

/// The numbers of children that a parent finds by hashing. Fewer lie in a cache line or two;
/// more would not fit in a slot.
const HASHED: Range<usize> = 9..EMPTY as usize - SECTION;
/// Look-ups made together: few enough for what they fetch to stay in the cache.
pub const BATCH: usize = 512;

/// A section of the index is for the parents whose first child is among so many nodes.
pub const SECTION: usize = 1 << 13;

/// One field of some records: the low bits of the four bytes that each starts with.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub bytes: &'a [u8],
    pub stride: usize,
    pub mask: u32,
}

impl<'a> Column<'a> {
    pub fn of(values: &'a [u32]) -> Self {
        Self {
            bytes: bytemuck::cast_slice(values),
            stride: size_of::<u32>(),
            mask: u32::MAX,
        }
    }

    #[inline(always)]
    pub fn at(self, node: Node) -> u32 {
        // A product of two 32-bit numbers, so that one check of bounds is enough.
        let at = node as usize * (self.stride as u8 as usize);
        u32::from_le_bytes(bytemuck::pod_read_unaligned(&self.bytes[at..at + 4])) & self.mask
    }

    #[inline(always)]
    pub fn prefetch(self, node: Node) {
        prefetch(self.bytes, (node as usize).wrapping_mul(self.stride));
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

/// Half-full, linearly probed tables of the children of parents that have many.
///
/// A slot only points among the parent's children. The word found there proves the match, so no
/// key is stored and no collision can give a wrong answer.
#[derive(Clone, Default)]
pub struct Index {
    /// For each section, its first slot and the number that a probe may start from.
    pub sections: Array<[u64; 2]>,
    pub slots: Array<Slot>,
}

impl Index {
    #[inline]
    pub fn links<'a>(&'a self, starts: Column<'a>, words: Column<'a>) -> Links<'a> {
        Links {
            starts,
            words,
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
    /// The homes that the parents between these starts need.
    pub fn homes(starts: &[Node]) -> usize {
        let sizes = starts.windows(2).map(|pair| (pair[1] - pair[0]) as usize);
        2 * sizes.filter(|size| HASHED.contains(size)).sum::<usize>()
    }

    /// `starts` are those of the parents from `first`; `words` are the whole order's.
    pub fn new(first: Node, starts: &[Node], words: &[WordId]) -> Self {
        let homes = Self::homes(starts);
        let (mut slots, mut end) = (vec![EMPTY; homes + homes / 2 + 1], homes);
        for (parent, bounds) in (first..).zip(starts.windows(2)) {
            let nodes = bounds[0] as usize..bounds[1] as usize;
            if HASHED.contains(&nodes.len()) {
                for node in nodes {
                    let mut slot = home(parent, words[node], homes);
                    while slots[slot] != EMPTY {
                        slot += 1;
                    }
                    slots[slot] = (node - starts[0] as usize / SECTION * SECTION) as Slot;
                    end = end.max(slot + 1);
                }
            }
        }
        slots.truncate(end + 1);
        Self { homes, slots }
    }
}

#[inline]
fn home(parent: Node, word: WordId, homes: usize) -> usize {
    let key = (u64::from(parent) << 32 | u64::from(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let hash = (key ^ key >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93);
    (((hash >> 32) * homes as u64) >> 32) as usize
}

/// The way from the n-grams of one order to those of the next.
#[derive(Clone, Copy)]
pub struct Links<'a> {
    /// By parent: where its children start. One more entry closes the last.
    pub starts: Column<'a>,
    words: Column<'a>,
    sections: &'a [[u64; 2]],
    slots: &'a [Slot],
}

impl Links<'_> {
    /// The parent's child for this word, or [`ABSENT`].
    #[inline]
    pub fn find(&self, parent: Node, word: WordId) -> Node {
        let nodes = self.children(parent);
        if !HASHED.contains(&nodes.len()) {
            let (node, stored) = self.search(nodes, word);
            return select_unpredictable(stored, node, ABSENT);
        }
        self.find_from(self.home(parent, nodes.start, word), nodes, word)
    }

    /// [`Self::find`] for up to [`BATCH`] pairs.
    pub fn find_many(&self, parents: &[Node], words: &[WordId], found: &mut [Node]) {
        found.fill(ABSENT);
        let lookups = (0..)
            .zip(parents.iter().zip(words))
            .map(|(place, (&parent, &word))| {
                (
                    Lookup::new(place, parent, self.children(parent), word),
                    true,
                )
            });
        self.answer(
            Batch::sort(&mut [Lookup::default(); BATCH], lookups),
            |place, node, stored| {
                found[place as usize] = select_unpredictable(stored, node, ABSENT);
            },
        );
    }

    /// Calls `found(place, node, stored)` in any order. A miss is either left out, or comes with
    /// `stored` false and some other node of this level: that spares a branch which is a toss-up.
    ///
    /// Each loop fetches what a later one reads, so the look-ups wait for memory together.
    #[inline(always)]
    pub fn answer(self, batch: Batch, mut found: impl FnMut(u32, Node, bool)) {
        let Batch { hashed, searched } = batch;
        for lookup in &mut *hashed {
            lookup.slot = self.home(lookup.node, lookup.start, lookup.word);
            prefetch(self.slots, lookup.slot);
        }
        let mut likely = 0;
        for at in 0..hashed.len() {
            let mut lookup = hashed[at];
            lookup.node = self.probe(&mut lookup.slot, &(lookup.start..lookup.end));
            let node = select_unpredictable(lookup.node == ABSENT, 0, lookup.node);
            self.words.prefetch(node);
            // The next node, which closes this one's children, may lie in the next cache line.
            self.words.prefetch(node + 2);
            hashed[likely] = lookup;
            likely += usize::from(lookup.node != ABSENT);
        }
        for lookup in searched {
            self.words.prefetch(lookup.start);
            self.words.prefetch(lookup.end);
        }
        for lookup in &hashed[..likely] {
            let mut node = lookup.node;
            if self.words.at(node) != lookup.word {
                std::hint::cold_path();
                node = self.find_from(lookup.slot + 1, lookup.start..lookup.end, lookup.word);
                if node == ABSENT {
                    continue;
                }
            }
            found(lookup.place, node, true);
        }
        for lookup in searched {
            let (node, stored) = self.search(lookup.start..lookup.end, lookup.word);
            found(lookup.place, node, stored);
        }
    }

    #[inline(always)]
    fn find_from(&self, mut slot: usize, nodes: Range<Node>, word: WordId) -> Node {
        loop {
            let node = self.probe(&mut slot, &nodes);
            if node == ABSENT || self.words.at(node) == word {
                return node;
            }
            slot += 1;
        }
    }

    #[inline(always)]
    fn home(&self, parent: Node, first_child: Node, word: WordId) -> usize {
        let [first, homes] = self.sections[first_child as usize / SECTION];
        first as usize + home(parent, word, homes as usize)
    }

    #[inline(always)]
    fn children(&self, parent: Node) -> Range<Node> {
        self.starts.at(parent)..self.starts.at(parent + 1)
    }

    /// The node where the word would be, and whether it is.
    #[inline(always)]
    fn search(&self, nodes: Range<Node>, word: WordId) -> (Node, bool) {
        let (mut node, mut size) = (nodes.start, nodes.end - nodes.start);
        while size > 1 {
            let middle = node + size / 2;
            node = select_unpredictable(self.words.at(middle) <= word, middle, node);
            size -= size / 2;
        }
        (node, (size == 1) & (self.words.at(node) == word))
    }

    /// Moves on to the first slot that may hold one of these nodes, and returns that node; or to
    /// an empty slot.
    #[inline(always)]
    fn probe(&self, slot: &mut usize, nodes: &Range<Node>) -> Node {
        let first = nodes.start % SECTION as Node;
        loop {
            let value = self.slots[*slot];
            let offset = Node::from(value).wrapping_sub(first);
            if select_unpredictable(value == EMPTY, 0, offset) < nodes.end - nodes.start {
                let node = nodes.start.wrapping_add(offset);
                return select_unpredictable(value == EMPTY, ABSENT, node);
            }
            *slot += 1;
        }
    }
}

/// Asks for a parent's child. The answer is given under `place`.
#[derive(Clone, Copy, Default)]
pub struct Lookup {
    place: u32,
    word: WordId,
    /// The children that it looks among.
    start: Node,
    end: Node,
    /// The parent, and then the child that the slot points to.
    node: Node,
    slot: usize,
}

impl Lookup {
    #[inline(always)]
    pub fn new(place: u32, parent: Node, children: Range<Node>, word: WordId) -> Self {
        let Range { start, end } = children;
        Self {
            place,
            word,
            start,
            end,
            node: parent,
            slot: 0,
        }
    }
}

/// Look-ups that are made together.
pub struct Batch<'a> {
    hashed: &'a mut [Lookup],
    searched: &'a [Lookup],
}

impl<'a> Batch<'a> {
    /// Takes up to [`BATCH`] look-ups, each with whether it is wanted: a filter would branch.
    #[inline(always)]
    pub fn sort(
        room: &'a mut [Lookup; BATCH],
        lookups: impl Iterator<Item = (Lookup, bool)>,
    ) -> Self {
        let (mut hashes, mut searches) = (0, 0);
        for (lookup, wanted) in lookups {
            let hashing = HASHED.contains(&(lookup.end.wrapping_sub(lookup.start) as usize));
            room[select_unpredictable(hashing, hashes, !searches) % BATCH] = lookup;
            hashes += usize::from(wanted & hashing);
            searches += usize::from(wanted & !hashing);
        }
        let (hashed, searched) = room.split_at_mut(BATCH - searches);
        Self {
            hashed: &mut hashed[..hashes],
            searched,
        }
    }
}
