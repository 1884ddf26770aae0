//! Turns counts into probabilities and backoff weights, from the lowest order up.
//!
//! An order is read through once, a section at a time. Only the order below is read at random,
//! so only that takes up memory.

use std::ops::Range;

use anyhow::Result;
use rayon::prelude::*;

use super::count::Counts;
use super::discount::{Discounts, Smoothing};
use super::index::{Index, SECTION, Section};
use super::links::{BATCH, Column, Links, Node, children};
use super::memory::Budget;
use super::trie::{Branches, Level};
use crate::model::WordId;
use crate::model::archive::Array;
use crate::model::scratch::{Scratch, return_freed_memory};
use crate::model::vocabulary::LINE_START;

/// Katz's weight divides by the lower order's unseen mass. Below this, that is mostly rounding.
const LEAST_UNSEEN: f64 = 1e-3;
/// Sections that are estimated side by side.
const SECTIONS_AT_ONCE: usize = 32;

/// An order whose probabilities are known.
struct Order {
    starts: Array<Node>,
    words: Array<WordId>,
    probs: Array<f32>,
    /// Each n-gram less its first word, in the order below. Empty for unigrams and at the top.
    suffixes: Array<Node>,
    index: Index,
}

/// The model's levels, and the orders whose discounts could not be estimated.
pub fn estimate(
    counts: Vec<Counts>,
    smoothing: Smoothing,
    scratch: &Scratch,
    budget: Budget,
) -> Result<(Vec<Level>, Vec<usize>)> {
    let (top, words) = (counts.len(), counts[0].words.len());
    budget.check(
        counts[..top - 1]
            .iter()
            .map(lookup_bytes)
            .max()
            .unwrap_or(0),
    )?;
    let (mut levels, mut fallbacks, mut lower) = (Vec::new(), Vec::new(), None::<Order>);
    let level = |order: Order, branches: Option<Branches>| {
        Level::pack(
            words,
            &order.words,
            &order.probs,
            branches,
            order.index,
            scratch,
        )
    };
    for (number, counts) in (1..).zip(counts) {
        let (discounts, failed) = Discounts::estimate(smoothing, &counts.spectrum);
        fallbacks.extend(failed.then_some(number));
        let step = Step {
            counts,
            smoothing,
            discounts,
            is_top: number == top,
        };
        let Some(parents) = lower.take() else {
            lower = Some(step.unigrams());
            continue;
        };
        let (order, backoffs) = step.run(&parents, scratch)?;
        let branches = Branches {
            starts: &order.starts,
            backoffs: &backoffs,
        };
        levels.push(level(parents, Some(branches))?);
        lower = Some(order);
        return_freed_memory();
    }
    levels.extend(lower.map(|order| level(order, None)).transpose()?);
    Ok((levels, fallbacks))
}

/// What an order takes while it is looked up: starts, words, probabilities and the index.
fn lookup_bytes(counts: &Counts) -> usize {
    let mut slots = 0;
    counts
        .starts
        .read_through(|starts| slots += Section::homes(starts, counts.words.len()));
    4 * counts.starts.len() + 8 * counts.words.len() + 2 * slots
}

/// The estimation of one order.
struct Step {
    counts: Counts,
    smoothing: Smoothing,
    discounts: Discounts,
    is_top: bool,
}

/// What a section adds to its order.
struct Estimated {
    probs: Vec<f32>,
    suffixes: Vec<Node>,
    /// Of its parents.
    backoffs: Vec<f32>,
    index: Section,
}

impl Step {
    /// Below unigrams lies the uniform distribution, in which `LINE_START` has no share.
    fn unigrams(self) -> Order {
        let words = self.counts.words.len();
        let mut probs = vec![1.0 / (words - 1) as f32; words];
        self.smooth(&self.counts.counts, 0, &mut probs);
        probs[LINE_START as usize] = 0.0;
        Order {
            starts: self.counts.starts,
            words: self.counts.words,
            probs: probs.into(),
            suffixes: Vec::new().into(),
            // A unigram's node is its word.
            index: Index::default(),
        }
    }

    /// The order, and its parents' backoff weights.
    fn run(self, lower: &Order, scratch: &Scratch) -> Result<(Order, Array<f32>)> {
        let Counts { starts, words, .. } = &self.counts;
        let (size, parents) = (words.len(), &starts[..starts.len() - 1]);
        let (mut probs, mut backoffs) = (scratch.spool(size), scratch.spool(parents.len()));
        let mut suffixes = scratch.spool(if self.is_top { 0 } else { size });
        let (mut slots, mut sections) = (scratch.spool(3 * size), Vec::new());
        let first_parent =
            |section: usize| parents.partition_point(|&start| (start as usize) < section * SECTION);
        let count = size / SECTION + 1;
        for first in (0..count).step_by(SECTIONS_AT_ONCE) {
            let estimated: Vec<Estimated> = (first..count.min(first + SECTIONS_AT_ONCE))
                .into_par_iter()
                .map(|section| {
                    self.section(first_parent(section)..first_parent(section + 1), lower)
                })
                .collect();
            for section in estimated {
                probs.extend(&section.probs);
                backoffs.extend(&section.backoffs);
                if !self.is_top {
                    suffixes.extend(&section.suffixes);
                }
                sections.push([slots.size() as u64, section.index.homes as u64]);
                slots.extend(&section.index.slots);
            }
            let Counts { counts, pruned, .. } = &self.counts;
            for read in [starts, words, counts, pruned, &lower.suffixes] {
                read.release();
            }
        }
        lower.starts.release();
        lower.index.slots.release();
        let order = Order {
            starts: self.counts.starts,
            words: self.counts.words,
            probs: probs.finish()?,
            suffixes: suffixes.finish()?,
            index: Index {
                sections: sections.into(),
                slots: slots.finish()?,
            },
        };
        Ok((order, backoffs.finish()?))
    }

    fn section(&self, parents: Range<usize>, lower: &Order) -> Estimated {
        let starts = &self.counts.starts[parents.start..=parents.end];
        let first = starts[0] as usize;
        let words = &self.counts.words[first..starts[parents.len()] as usize];
        let suffixes = match lower.suffixes.get(parents.clone()) {
            Some(shortened) if !lower.suffixes.is_empty() => {
                lower.find_children(shortened, starts, words)
            }
            _ => words.to_vec(),
        };
        let (below, counts, pruned) = (&*lower.probs, &*self.counts.counts, &*self.counts.pruned);
        let mut probs: Vec<f32> = suffixes.iter().map(|&node| below[node as usize]).collect();
        let backoff = |(at, parent): (Node, usize)| match children(starts, at) {
            nodes if nodes.is_empty() => 1.0,
            nodes => {
                let probs = &mut probs[nodes.start - first..nodes.end - first];
                self.smooth(&counts[nodes], *pruned.get(parent).unwrap_or(&0), probs)
            }
        };
        Estimated {
            backoffs: (0..).zip(parents.clone()).map(backoff).collect(),
            index: Section::new(parents.start as Node, starts, &self.counts.words),
            probs,
            suffixes,
        }
    }

    /// Takes the words seen after one history: their counts, and their probabilities after the
    /// shorter history. Replaces those by their own, and returns the history's backoff weight.
    fn smooth(&self, counts: &[u32], pruned: u32, probs: &mut [f32]) -> f32 {
        let (mut total, mut kept, mut unseen) = (f64::from(pruned), 0.0, 1.0);
        for (&count, &below) in counts.iter().zip(&*probs) {
            total += f64::from(count);
            kept += self.discounts.kept(count);
            unseen -= f64::from(below);
        }
        let katz = self.smoothing == Smoothing::GoodTuring;
        if katz && total - kept < 1e-6 {
            // No count was discounted. As in SRILM, one more event makes room for the unseen.
            total += 1.0;
        }
        let left = 1.0 - kept / total;
        let (added, backoff) = match katz && unseen > LEAST_UNSEEN {
            true => (0.0, left / unseen),
            false => (left, left),
        };
        for (prob, &count) in probs.iter_mut().zip(counts) {
            *prob = (self.discounts.kept(count) / total + added * f64::from(*prob)) as f32;
        }
        backoff as f32
    }
}

impl Order {
    /// The nodes of `words`, whose runs between `starts` are children of these `parents` in turn.
    fn find_children(&self, parents: &[Node], starts: &[Node], words: &[WordId]) -> Vec<Node> {
        let links = Links::new(
            Column::of(&self.starts),
            Column::of(&self.words),
            &self.index,
        );
        let mut of_words = Vec::with_capacity(words.len());
        for (&parent, end) in parents.iter().zip(&starts[1..]) {
            of_words.resize((end - starts[0]) as usize, parent);
        }
        let mut found = vec![0; words.len()];
        let batches = of_words.chunks(BATCH).zip(words.chunks(BATCH));
        for ((parents, words), found) in batches.zip(found.chunks_mut(BATCH)) {
            parents.iter().for_each(|&at| links.starts.prefetch(at));
            links.find_many(parents, words, found);
        }
        found
    }
}
