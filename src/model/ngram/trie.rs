//! The stored n-grams: a forward trie, one level an order.
//!
//! Scoring waits on memory more than on anything else, so all that is known of an n-gram lies
//! side by side: its word, its probability and, below the top order, its backoff weight and where
//! its children start.

use std::ops::Range;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::links::{Column, Links, Node, Slot};
use crate::model::WordId;
use crate::model::archive::{Archive, Array, Writer};

/// The n-grams of one order, sorted by parent (the n-gram less its last word), then by word.
#[derive(Clone)]
pub struct Level {
    /// [`LEAF`] or [`BRANCH`] fields for each n-gram, and for one more that closes the last.
    nodes: Array<u32>,
    fields: usize,
    slots: Array<Slot>,
}

/// The fields of a node: word and ln P; then ln backoff and first child.
const LEAF: usize = 2;
const BRANCH: usize = 4;

/// What the next order adds to a level, by node. One more start closes the last.
pub struct Branches {
    pub starts: Vec<Node>,
    pub backoffs: Vec<f32>,
}

impl Level {
    pub fn new(
        words: &[WordId],
        probs: &[f32],
        branches: Option<Branches>,
        slots: Vec<Slot>,
    ) -> Self {
        let fields = if branches.is_some() { BRANCH } else { LEAF };
        let mut nodes = vec![0; (words.len() + 1) * fields];
        let each_node = nodes.par_chunks_exact_mut(fields).with_min_len(1 << 14);
        each_node.enumerate().for_each(|(node, fields)| {
            let ln = |values: &[f32]| values.get(node).map_or(0, |value| value.ln().to_bits());
            (fields[0], fields[1]) = (*words.get(node).unwrap_or(&0), ln(probs));
            if let Some(branches) = &branches {
                (fields[2], fields[3]) = (ln(&branches.backoffs), branches.starts[node]);
            }
        });
        Self {
            nodes: nodes.into(),
            fields,
            slots: slots.into(),
        }
    }

    /// The number of n-grams.
    pub fn size(&self) -> usize {
        self.nodes.len() / self.fields - 1
    }

    pub fn nodes(&self) -> Nodes<'_> {
        Nodes {
            values: &self.nodes,
            fields: self.fields,
        }
    }

    /// The way to this level from the one below.
    #[inline]
    pub fn links<'a>(&'a self, parents: &'a Self) -> Links<'a> {
        Links {
            starts: Column::new(&parents.nodes[3..], BRANCH),
            words: Column::new(&self.nodes, self.fields),
            slots: &self.slots,
        }
    }

    pub fn save<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        file.array("nodes", &self.nodes);
        file.array("slots", &self.slots);
        Ok(())
    }

    /// `size` is the number of n-grams that the level below expects.
    pub fn load(file: &Archive, size: usize, top: bool) -> Result<Self> {
        let level = Self {
            nodes: file.array("nodes")?,
            fields: if top { LEAF } else { BRANCH },
            slots: file.array("slots")?,
        };
        let whole = level.nodes.len() == (size + 1) * level.fields;
        ensure!(whole, "the model's n-grams are damaged: train it again");
        Ok(level)
    }
}

/// A level's n-grams, to be read.
#[derive(Clone, Copy)]
pub struct Nodes<'a> {
    values: &'a [u32],
    fields: usize,
}

impl Nodes<'_> {
    #[inline]
    pub fn word(self, node: Node) -> WordId {
        self.values[node as usize * self.fields]
    }

    #[inline]
    pub fn ln_prob(self, node: Node) -> f32 {
        f32::from_bits(self.values[node as usize * self.fields + 1])
    }

    /// The weight of the words that are not its children. Not for the top level.
    #[inline]
    pub fn ln_backoff(self, node: Node) -> f32 {
        f32::from_bits(self.values[node as usize * BRANCH + 2])
    }

    /// Not for the top level.
    #[inline]
    pub fn children(self, node: Node) -> Range<Node> {
        self.first_child(node)..self.first_child(node + 1)
    }

    #[inline]
    pub fn first_child(self, node: Node) -> Node {
        self.values[node as usize * BRANCH + 3]
    }
}
