//! Finds a parent's child for a word: by a short search, or through the index.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::index::{HASHED, Index, Probe, Tables};
use crate::model::WordId;

/// An n-gram's place in its level. A unigram's is its word's id.
pub type Node = u32;
pub const ABSENT: Node = Node::MAX;

/// Look-ups made together: few enough for what they fetch to stay in the cache.
pub const BATCH: usize = 512;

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
pub(super) fn prefetch<T>(values: &[T], index: usize) {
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

/// The way from the n-grams of one order to those of the next.
#[derive(Clone, Copy)]
pub struct Links<'a> {
    /// By parent: where its children start. One more entry closes the last.
    pub starts: Column<'a>,
    words: Column<'a>,
    tables: Tables<'a>,
}

impl<'a> Links<'a> {
    #[inline]
    pub fn new(starts: Column<'a>, words: Column<'a>, index: &'a Index) -> Self {
        Self {
            starts,
            words,
            tables: index.tables(),
        }
    }

    /// The parent's child for this word, or [`ABSENT`].
    #[inline]
    pub fn find(&self, parent: Node, word: WordId) -> Node {
        let nodes = self.children(parent);
        if !HASHED.contains(&nodes.len()) {
            let (node, stored) = self.search(nodes, word);
            return select_unpredictable(stored, node, ABSENT);
        }
        self.find_from(self.tables.start(parent, nodes.clone(), word), nodes, word)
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
    /// Each loop fetches what a later one reads, so the look-ups wait for memory together. A loop
    /// that only prefetches keeps the most fetches under way.
    #[inline(always)]
    pub fn answer(self, batch: Batch, mut found: impl FnMut(u32, Node, bool)) {
        let (Batch { hashed, searched }, tables) = (batch, self.tables);
        for lookup in &mut *hashed {
            lookup.probe = tables.start(lookup.node, lookup.start..lookup.end, lookup.word);
        }
        for lookup in &*hashed {
            tables.prefetch(lookup.probe);
        }
        for lookup in searched {
            self.words.prefetch(lookup.start);
            self.words.prefetch(lookup.end);
        }
        let mut likely = 0;
        for at in 0..hashed.len() {
            let mut lookup = hashed[at];
            lookup.node = tables.advance(&mut lookup.probe, lookup.start..lookup.end);
            hashed[likely] = lookup;
            likely += usize::from(lookup.node != ABSENT);
        }
        for lookup in &hashed[..likely] {
            self.words.prefetch(lookup.node);
            // The next node, which closes this one's children, may lie in the next cache line.
            self.words.prefetch(lookup.node + 2);
        }
        for lookup in searched {
            let (node, stored) = self.search(lookup.start..lookup.end, lookup.word);
            found(lookup.place, node, stored);
        }
        for lookup in &hashed[..likely] {
            let mut node = lookup.node;
            if self.words.at(node) != lookup.word {
                std::hint::cold_path();
                node = self.find_from(
                    lookup.probe.skipped(),
                    lookup.start..lookup.end,
                    lookup.word,
                );
                if node == ABSENT {
                    continue;
                }
            }
            found(lookup.place, node, true);
        }
    }

    #[inline(always)]
    fn find_from(&self, mut probe: Probe, nodes: Range<Node>, word: WordId) -> Node {
        loop {
            let node = self.tables.advance(&mut probe, nodes.clone());
            if node == ABSENT || self.words.at(node) == word {
                return node;
            }
            probe = probe.skipped();
        }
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
    probe: Probe,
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
            probe: Probe::default(),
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

#[cfg(test)]
#[test]
fn parents_of_every_size_find_their_own_children_alone() {
    use super::index::{SECTION, Section};

    // Each side of both bounds of the hashed sizes, twice over so that tables are shared.
    let sizes = [0, 1, 4, 5, 300, 65_534, 65_535, 70_000].repeat(2);
    let (mut starts, mut words) = (vec![0], Vec::new());
    for &size in &sizes {
        words.extend((0..size).map(|place| 2 * place));
        starts.push(words.len() as Node);
    }
    let first_parent = |section| starts.partition_point(|&at| (at as usize) < section * SECTION);
    let (mut sections, mut slots) = (Vec::new(), Vec::new());
    for section in 0..=words.len() / SECTION {
        let [first, end] = [section, section + 1].map(|it| first_parent(it).min(sizes.len()));
        let section = Section::new(first as Node, &starts[first..=end], &words);
        sections.push([slots.len() as u64, section.homes as u64]);
        slots.extend(section.slots);
    }
    let (sections, slots) = (sections.into(), slots.into());
    let index = Index { sections, slots };
    words.push(0);
    let links = Links::new(Column::of(&starts), Column::of(&words), &index);
    for (parent, size) in (0..).zip(sizes) {
        for asked in Vec::from_iter(0..2 * size + 3).chunks(BATCH) {
            let mut found = vec![0; asked.len()];
            links.find_many(&vec![parent; asked.len()], asked, &mut found);
            for (&word, found) in asked.iter().zip(found) {
                let stored = word % 2 == 0 && word < 2 * size;
                let node = if stored {
                    starts[parent as usize] + word / 2
                } else {
                    ABSENT
                };
                assert_eq!([found, links.find(parent, word)], [node; 2]);
            }
        }
    }
}
