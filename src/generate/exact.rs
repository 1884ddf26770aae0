//! Exact sampling from a backoff model under a plan, by rejection.
//!
//! A line is drawn word by word from the model itself, and dropped at the first word that the plan
//! refuses, so the lines that survive have exactly the constrained distribution. That takes some
//! thousands of cheap draws, where the backward mass of a long n-gram would visit every history.

use std::rc::Rc;

use rand::RngExt;
use rustc_hash::FxHashMap;

use super::Random;
use super::judge::Judge;
use super::particles::pick;
use super::plan::Plan;
use super::slot::Written;
use crate::model::vocabulary::LINE_END;
use crate::model::{Backoff, WordId};

/// Words drawn for one line before its plan counts as too rare for rejection.
const MOST_DRAWS: usize = 400_000;
/// Redraws after backing off. They run out only where next to no mass is left to back off to.
const MOST_REDRAWS: usize = 1000;
/// The words kept in tables between lines.
const MOST_KEPT: usize = 4_000_000;

/// The words seen after one history, in id order, with their running total of probability.
#[derive(Default)]
struct Table {
    words: Vec<WordId>,
    totals: Vec<f32>,
}

/// The tables of the histories met so far, for one model.
#[derive(Default)]
pub struct Tables {
    by_history: FxHashMap<Box<[WordId]>, Rc<Table>>,
    kept: usize,
}

impl Tables {
    fn get(&mut self, model: &dyn Backoff, history: &[WordId]) -> Rc<Table> {
        if let Some(table) = self.by_history.get(history) {
            return table.clone();
        }
        let (mut table, mut total) = (Table::default(), 0.0);
        model.successors(history, &mut |word, prob| {
            total += f64::from(prob);
            table.words.push(word);
            table.totals.push(total as f32);
        });
        if self.kept > MOST_KEPT {
            *self = Self::default();
        }
        // A table's own upkeep is worth about sixteen words.
        self.kept += table.words.len() + 16;
        let table = Rc::new(table);
        self.by_history.insert(history.into(), table.clone());
        table
    }

    fn draw(
        &mut self,
        model: &dyn Backoff,
        history: &[WordId],
        random: &mut Random,
    ) -> Option<WordId> {
        let (table, share) = (self.get(model, history), random.random::<f32>());
        if let Some(&word) = table
            .words
            .get(table.totals.partition_point(|&total| total <= share))
        {
            return Some(word);
        }
        let shorter = history.get(1..)?;
        for _ in 0..MOST_REDRAWS {
            let word = self.draw(model, shorter, random)?;
            if table.words.binary_search(&word).is_err() {
                return Some(word);
            }
        }
        None
    }
}

/// A line from a mixture of models, or `None` if the plan is too rarely met by chance.
/// Start words must already be reflected in `weights`.
pub fn sample(
    models: &[&dyn Backoff],
    tables: &mut [Tables],
    weights: &[f64],
    plan: &Plan,
    judge: &mut Judge,
    random: &mut Random,
) -> Option<Written> {
    let (mut words, first) = plan.opening();
    let (opening, mut draws) = (words.len(), 0);
    let classes = plan.joins().map(|joins| joins.classes());
    while draws < MOST_DRAWS {
        let state = pick(weights, random)?;
        let (model, mut at) = (models[state], first);
        words.truncate(opening);
        loop {
            draws += 1;
            let (history, last) = (
                &words[words.len().saturating_sub(model.order() - 1)..],
                words[words.len() - 1],
            );
            let Some(word) = tables[state].draw(model, history, random) else {
                break;
            };
            if word == LINE_END {
                if random.random::<f32>() < plan.end(last, at) {
                    // Reading a line afresh costs about as much as this many draws.
                    draws += 50;
                    if let Some(line) = judge.accept(plan, &words[1..]) {
                        return Some(Written {
                            exact: true,
                            ..line
                        });
                    }
                }
                break;
            }
            let Some(end) = plan.step(word, at) else {
                break;
            };
            if classes.is_some_and(|classes| {
                random.random::<f32>() >= plan.join(last, classes[word as usize], at)
            }) {
                break;
            }
            words.push(word);
            at = end;
        }
    }
    None
}
