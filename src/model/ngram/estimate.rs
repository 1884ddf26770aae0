//! Turns counts into probabilities and backoff weights, in place, from the lowest order up.

use anyhow::Result;
use rayon::prelude::*;

use super::count::Counts;
use super::discount::{Discounts, Smoothing};
use super::links::{self, BATCH, Column, Links, Node, Slot, children};
use super::memory::Budget;
use super::trie::{Branches, Level};
use crate::model::vocabulary::LINE_START;

/// Katz's weight divides by the lower order's unseen mass. Below this, that is mostly rounding.
const LEAST_UNSEEN: f64 = 1e-3;
const PARENTS_A_TASK: usize = 512;

/// One order while it is estimated.
struct Order {
    starts: Vec<Node>,
    words: Vec<u32>,
    /// Counts at first, then the bits of probabilities.
    values: Vec<u32>,
    /// Each n-gram less its first word, in the order below. Empty for unigrams.
    suffixes: Vec<Node>,
    /// Empty when none is.
    pruned: Vec<bool>,
    backoffs: Vec<f32>,
    /// Empty until it is needed.
    slots: Vec<Slot>,
}

/// The model's levels, and the orders whose discounts could not be estimated.
/// An n-gram seen no more than its order's `thresholds` entry is left out.
pub fn estimate(
    counts: Vec<Counts>,
    smoothing: Smoothing,
    thresholds: &[u32],
    budget: &Budget,
) -> Result<(Vec<Level>, Vec<usize>)> {
    // An n-gram's word, value, mark and slots, with its suffix or its finished node. Below the
    // top it is also a parent, and its node is twice the size.
    let sizes = counts.iter().rev().map(|level| level.words.len());
    let bytes = sizes
        .enumerate()
        .map(|(below_top, size)| size * if below_top == 0 { 20 } else { 29 });
    budget.check(bytes.sum())?;

    let mut orders: Vec<Order> = counts.into_iter().zip(thresholds).map(Order::new).collect();
    if let [_, middle @ .., _] = &mut orders[..] {
        middle.par_iter_mut().for_each(Order::index);
    }
    for n in 1..orders.len() {
        orders[n].suffixes = suffixes(&orders[n], &orders[n - 1]);
    }
    if smoothing == Smoothing::KneserNey {
        count_continuations(&mut orders);
    }
    let mut fallbacks = Vec::new();
    for n in 0..orders.len() {
        let (lower, order) = orders.split_at_mut(n);
        let (discounts, failed) = Discounts::estimate(smoothing, &order[0].values);
        fallbacks.extend(failed.then_some(n + 1));
        order[0].smooth(lower.last(), smoothing, &discounts);
        order[0].suffixes = Vec::new();
    }
    orders[0].values[LINE_START as usize] = 0f32.to_bits();
    for n in (1..orders.len()).rev() {
        let (lower, order) = orders.split_at_mut(n);
        order[0].drop_pruned(&lower[n - 1].pruned);
    }
    // A unigram's node is its word, so the first level needs no index.
    orders[1..].par_iter_mut().for_each(Order::index);
    let (mut levels, mut branches) = (Vec::new(), None);
    for order in orders.into_iter().rev() {
        let probs = bytemuck::cast_slice(&order.values);
        levels.insert(0, Level::new(&order.words, probs, branches, order.slots));
        branches = Some(Branches {
            starts: order.starts,
            backoffs: order.backoffs,
        });
    }
    Ok((levels, fallbacks))
}

fn suffixes(order: &Order, lower: &Order) -> Vec<Node> {
    if lower.suffixes.is_empty() {
        return order.words.clone();
    }
    let links = Links {
        starts: Column::new(&lower.starts, 1),
        words: Column::new(&lower.words, 1),
        slots: &lower.slots,
    };
    let mut found = vec![0; order.words.len()];
    let batches = found
        .par_chunks_mut(BATCH)
        .zip(order.words.par_chunks(BATCH));
    batches.enumerate().for_each(|(batch, (found, words))| {
        let first = (batch * BATCH) as Node;
        let mut parent = order.starts.partition_point(|&start| start <= first) - 1;
        let mut parents = [0; BATCH];
        for (node, shortened) in (first..).zip(&mut parents[..words.len()]) {
            while order.starts[parent + 1] <= node {
                parent += 1;
            }
            *shortened = lower.suffixes[parent];
            links.starts.prefetch(*shortened);
        }
        links.find_batch(&parents[..words.len()], words, found);
    });
    found
}

/// Below the top order, Kneser-Ney counts the distinct words before an n-gram. One that opens
/// a line has none, and keeps its own count.
fn count_continuations(orders: &mut [Order]) {
    let mut opening = LINE_START as usize..LINE_START as usize + 1;
    let mut jobs = Vec::new();
    let mut orders = orders.iter_mut();
    let mut lower = orders.next().map(|order| &mut order.values);
    for order in orders {
        let counts = lower.replace(&mut order.values);
        jobs.extend(counts.map(|counts| (counts, opening.clone(), &order.suffixes)));
        opening = order.starts[opening.start] as usize..order.starts[opening.end] as usize;
    }
    jobs.into_par_iter()
        .for_each(|(counts, opening, suffixes)| {
            counts[..opening.start].fill(0);
            counts[opening.end..].fill(0);
            for &suffix in suffixes {
                counts[suffix as usize] += 1;
            }
        });
}

impl Order {
    fn new((level, &threshold): (Counts, &u32)) -> Self {
        let pruned = match threshold {
            0 => Vec::new(),
            _ => level
                .counts
                .iter()
                .map(|&count| count <= threshold)
                .collect(),
        };
        Self {
            starts: level.starts,
            words: level.words,
            values: level.counts,
            suffixes: Vec::new(),
            pruned,
            backoffs: Vec::new(),
            slots: Vec::new(),
        }
    }

    fn index(&mut self) {
        if self.slots.is_empty() {
            self.slots = links::index(&self.starts, &self.words);
        }
    }

    /// Replaces counts by probabilities. Below unigrams lies the uniform distribution.
    fn smooth(&mut self, lower: Option<&Self>, smoothing: Smoothing, discounts: &Discounts) {
        // `LINE_START` is never predicted. A higher order may be empty, and does not use this.
        let uniform = 1.0 / self.words.len().saturating_sub(1) as f32;
        self.backoffs = vec![1.0; self.starts.len() - 1];
        let mut rest = &mut self.values[..];
        let mut tasks = Vec::new();
        for (task, backoffs) in self.backoffs.chunks_mut(PARENTS_A_TASK).enumerate() {
            let starts = &self.starts[task * PARENTS_A_TASK..][..=backoffs.len()];
            let values;
            (values, rest) = rest.split_at_mut((starts[backoffs.len()] - starts[0]) as usize);
            tasks.push((starts, backoffs, values));
        }
        let tasks = tasks.into_par_iter();
        tasks.for_each_init(Vec::new, |below, (starts, backoffs, values)| {
            let first = starts[0] as usize;
            below.clear();
            match lower {
                None => below.resize(values.len(), uniform),
                Some(lower) => below.extend(
                    self.suffixes[first..][..values.len()]
                        .iter()
                        .map(|&suffix| f32::from_bits(lower.values[suffix as usize])),
                ),
            }
            for (parent, backoff) in (0..).zip(backoffs) {
                let nodes = children(starts, parent);
                if !nodes.is_empty() {
                    let own = nodes.start - first..nodes.end - first;
                    let successors = Successors {
                        values: &mut values[own.clone()],
                        below: &below[own],
                        pruned: self.pruned.get(nodes).unwrap_or_default(),
                    };
                    *backoff = successors.smooth(smoothing, discounts);
                }
            }
        });
    }

    /// Removes this order's pruned n-grams, and the places of its pruned parents.
    fn drop_pruned(&mut self, parents: &[bool]) {
        if self.pruned.is_empty() {
            return;
        }
        let mut kept = 0;
        for parent in 0..self.backoffs.len() {
            let nodes = children(&self.starts, parent as Node);
            self.starts[parent] = kept;
            kept += self.pruned[nodes].iter().filter(|&&pruned| !pruned).count() as Node;
        }
        self.starts[self.backoffs.len()] = kept;
        remove_marked(&mut self.starts, parents);
        remove_marked(&mut self.backoffs, parents);
        remove_marked(&mut self.words, &self.pruned);
        remove_marked(&mut self.values, &self.pruned);
        self.slots = Vec::new();
    }
}

fn remove_marked<T>(values: &mut Vec<T>, marks: &[bool]) {
    let mut marks = marks.iter();
    values.retain(|_| marks.next() != Some(&true));
}

/// The words seen after one history.
struct Successors<'a> {
    values: &'a mut [u32],
    /// Their probabilities after the shorter history.
    below: &'a [f32],
    pruned: &'a [bool],
}

impl Successors<'_> {
    /// Replaces their counts by probabilities, and returns the history's backoff weight.
    fn smooth(self, smoothing: Smoothing, discounts: &Discounts) -> f32 {
        let (mut total, mut kept, mut unseen) = (0.0, 0.0, 1.0);
        for (at, (&count, &below)) in self.values.iter().zip(self.below).enumerate() {
            total += f64::from(count);
            if self.pruned.get(at) != Some(&true) {
                kept += discounts.kept(count);
                unseen -= f64::from(below);
            }
        }
        let katz = smoothing == Smoothing::GoodTuring;
        if katz && total - kept < 1e-6 {
            // No count was discounted. As in SRILM, one more event makes room for the unseen.
            total += 1.0;
        }
        let left = 1.0 - kept / total;
        let (added, backoff) = match katz && unseen > LEAST_UNSEEN {
            true => (0.0, left / unseen),
            false => (left, left),
        };
        for (value, &below) in self.values.iter_mut().zip(self.below) {
            let prob = discounts.kept(*value) / total + added * f64::from(below);
            *value = (prob as f32).to_bits();
        }
        backoff as f32
    }
}
