//! N-gram models, and the mora conditioning that they share with the content models.

mod arpa;
mod count;
mod discount;
mod estimate;
mod index;
pub(super) mod links;
mod memory;
pub mod meter;
mod score;
mod splits;
pub(super) mod trie;

use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::archive::{Archive, Writer};
use super::scratch::Scratch;
use super::{Text, Trained, Training, Vocabulary};
pub use discount::Smoothing;
pub use memory::{Budget, Extent, Memory};
pub(super) use score::distinct_candidates;
pub use score::{line_events, song_events};
pub use splits::Splits;
use trie::Level;

pub const HIGHEST_ORDER: u8 = 6;
/// SRILM leaves out the n-grams of three words or more that it has seen once.
const GOOD_TURING_PRUNING: [u32; 3] = [0, 0, 1];

/// Flags of `kashi train ngram`, and keys of a recipe's `[[model]]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[group(id = "ngram")]
pub struct Settings {
    /// Words in an n-gram, from 1 to 6
    #[arg(long, value_name = "K", default_value_t = Self::default().order)]
    pub order: u8,
    /// How unseen n-grams get their probability
    #[arg(long, value_enum, default_value_t)]
    pub smoothing: Smoothing,
    /// Leave out n-grams seen at most so often: a count for each order from 1, the last holding
    /// for the rest [default: 0, or 0,0,1 with good-turing]
    #[arg(long, value_name = "COUNTS", value_delimiter = ',')]
    pub prune: Vec<u32>,
    /// The most memory to use, such as 200M or 2G; the rest goes to temporary files [default: no limit]
    #[arg(long, value_name = "SIZE")]
    #[serde(skip_serializing)]
    pub memory: Option<Memory>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            order: 3,
            smoothing: Smoothing::default(),
            prune: Vec::new(),
            memory: None,
        }
    }
}

impl Settings {
    /// Refuses settings that no corpus could be trained with.
    pub fn check(&self) -> Result<()> {
        let Self { order, prune, .. } = self;
        ensure!(
            (1..=HIGHEST_ORDER).contains(order),
            "order is {order}, but must be from 1 to {HIGHEST_ORDER}"
        );
        ensure!(
            prune.len() <= usize::from(*order),
            "prune has {} counts, but order is {order}: give at most one for each order",
            prune.len()
        );
        ensure!(
            prune.first().is_none_or(|&count| count == 0) && prune.is_sorted(),
            "prune must start with 0 and never fall, as 0,0,1 does; vocab limits single words"
        );
        Ok(())
    }

    /// The greatest count that is left out of an order.
    fn threshold(&self, order: usize) -> u32 {
        let given = match (&self.prune[..], self.smoothing) {
            ([], Smoothing::GoodTuring) => &GOOD_TURING_PRUNING,
            ([], _) => &[0][..],
            (given, _) => given,
        };
        given[order.min(given.len()) - 1]
    }
}

/// A backoff model of lines. Its history starts afresh with each line.
#[derive(Clone)]
pub struct Ngram {
    vocabulary: Vocabulary,
    /// From unigrams up.
    pub(super) levels: Vec<Level>,
    splits: Splits,
}

impl Ngram {
    /// Trains on songs that are in memory, with no limit on it.
    pub fn train(training: Training, settings: &Settings) -> Result<Trained<Self>> {
        let folder = training.checkpoint.and_then(Path::parent);
        let text = Text {
            lexicon: training.lexicon,
            songs: &training.train,
            vocabulary: training.vocabulary,
            ids: &training.vocabulary.encode(training.lexicon),
            scratch: &Scratch::new(folder.unwrap_or(&std::env::temp_dir())),
        };
        Self::train_within(text, settings, Budget::default())
    }

    pub fn train_within(text: Text, settings: &Settings, budget: Budget) -> Result<Trained<Self>> {
        settings.check()?;
        let ((splits, unmeasured), estimated) = budget.join(
            || Splits::count(text.lexicon, text.songs),
            || {
                let counts = count::count(text, settings, budget)?;
                estimate::estimate(counts, settings.smoothing, text.scratch, budget)
            },
        );
        let (levels, fallbacks) = estimated?;

        let mut notes = Vec::new();
        if !fallbacks.is_empty() {
            let orders: Vec<String> = fallbacks.iter().map(usize::to_string).collect();
            notes.push(format!(
                "the songs are too few or too repetitive to estimate the discounts of order {}: \
                 fixed ones are used",
                orders.join(", ")
            ));
        }
        if unmeasured > 0 {
            notes.push(format!(
                "lines with a word of unknown length, left out of the model of word lengths: {unmeasured}"
            ));
        }
        let model = Self {
            vocabulary: text.vocabulary.clone(),
            levels,
            splits,
        };
        Ok(Trained {
            model,
            details: Vec::new(),
            notes,
        })
    }

    /// Saves all but the vocabulary.
    pub fn save<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        file.json("order", &self.levels.len())?;
        for (order, level) in (1..).zip(&self.levels) {
            file.part(&format!("{order}-grams"), |file| level.save(file))?;
        }
        file.part("splits", |file| self.splits.save(file))
    }

    pub fn load(file: &Archive, vocabulary: Vocabulary) -> Result<Self> {
        let top: u8 = file.json("order")?;
        ensure!(
            (1..=HIGHEST_ORDER).contains(&top),
            "the model's order is damaged: train it again"
        );
        let mut levels = Vec::<Level>::new();
        for order in 1..=top {
            let children = |below: &Level| below.nodes().first_child(below.size() as u32) as usize;
            let size = levels.last().map_or(vocabulary.size(), children);
            levels.push(Level::load(
                &file.part(&format!("{order}-grams")),
                vocabulary.size(),
                size,
                order == top,
            )?);
        }
        Ok(Self {
            vocabulary,
            levels,
            splits: Splits::load(&file.part("splits"))?,
        })
    }

    pub fn write_arpa(&self, out: &mut dyn std::io::Write) -> Result<()> {
        Ok(arpa::write(self, out)?)
    }
}
