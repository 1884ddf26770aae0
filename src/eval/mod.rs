//! Perplexity, fill-in-the-blank and next-line tasks, written once for any model.

mod cloze;
mod measure;
mod next_line;
mod overlap;
mod perplexity;
pub mod rank;

use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::model::{Model, Song};
use crate::store::Split;
use crate::text::Lexicon;
pub use measure::{Measure, Resampled};

/// Changes whenever the same model and songs would get other results.
pub const METHOD: u32 = 1;

/// What a model is asked to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Task {
    /// Predict each word and each line's end
    #[default]
    Perplexity,
    /// Tell a song's hidden line from a distractor
    Cloze,
    /// Find a song's next line among 300
    NextLine,
}

impl Task {
    pub fn name(self) -> &'static str {
        match self {
            Self::Perplexity => "perplexity",
            Self::Cloze => "cloze",
            Self::NextLine => "next-line",
        }
    }

    /// The metric to quote if only one is.
    pub fn headline(self) -> &'static str {
        match self {
            Self::Perplexity => "perplexity",
            Self::Cloze => "accuracy",
            Self::NextLine => "top1",
        }
    }

    /// Why some songs may give the task nothing to measure.
    pub fn needs(self) -> &'static str {
        match self {
            Self::Perplexity => "a song",
            Self::Cloze => "lines of equal length in two unrelated songs",
            Self::NextLine => "two unrelated songs, one with six different lines",
        }
    }
}

/// Flags of `kashi eval`, and keys of a recipe's `[[eval]]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[group(id = "evaluation")]
pub struct Settings {
    /// What to measure
    #[arg(long, value_enum, default_value_t)]
    pub task: Task,
    /// The songs to measure on: dev while choosing, test once chosen; never train
    #[arg(long, value_enum, default_value_t = Settings::default().split)]
    pub split: Split,
    /// How many lines to hide [default: 4000 for cloze, 1000 for next-line]
    #[arg(long, value_name = "N")]
    pub items: Option<NonZeroUsize>,
    /// Fixes the hidden lines and their distractors
    #[arg(long, default_value_t = Settings::default().seed)]
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            task: Task::default(),
            split: Split::Test,
            items: None,
            seed: 1,
        }
    }
}

impl Settings {
    pub fn check(&self) -> Result<()> {
        ensure!(
            self.split != Split::Train,
            "a model is never scored on the songs that it trained on; use the split dev or test"
        );
        Ok(())
    }

    fn items(&self) -> usize {
        let usual = if self.task == Task::NextLine {
            1000
        } else {
            4000
        };
        self.items.map_or(usual, NonZeroUsize::get)
    }

    /// The settings that bear on the results, besides task and split, as JSON.
    pub fn json(&self) -> String {
        match self.task {
            Task::Perplexity => serde_json::json!({}),
            _ => serde_json::json!({"items": self.items(), "seed": self.seed}),
        }
        .to_string()
    }

    /// Whether the items and distractors are the default ones.
    pub fn is_standard(&self) -> bool {
        let standard = Self {
            task: self.task,
            ..Self::default()
        };
        self.json() == standard.json()
    }
}

/// Measures a model on held-out songs. Empty if they are too few for the task.
pub fn run(
    model: &dyn Model,
    lexicon: &Lexicon,
    songs: &[Song],
    settings: &Settings,
) -> Vec<Measure> {
    let mut sheet = measure::Sheet::new(songs);
    match settings.task {
        Task::Perplexity => perplexity::run(model, lexicon, &mut sheet),
        Task::Cloze => cloze::run(model, lexicon, settings, &mut sheet),
        Task::NextLine => next_line::run(model, lexicon, settings, &mut sheet),
    }
    let measures = sheet.measures();
    let headline = settings.task.headline();
    match measures.iter().any(|measure| measure.metric == headline) {
        true => measures,
        false => Vec::new(),
    }
}
