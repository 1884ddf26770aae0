//! What a user may ask of training. Whatever is left out comes from the preset.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::events::Unit;
use super::product::Precision;

const MAX_LAYERS: usize = 8;
const MAX_WIDTH: usize = 4096;
const MAX_WINDOW_TOKENS: usize = 65_536;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    /// After Merity et al., with AdamW; sized to the corpus
    #[default]
    Merity,
    /// Kucharski et al.'s: two layers of 200, plain dropout, SGD, the full softmax
    Kucharski,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum SoftmaxKind {
    /// The common words and a new sample of the rest at each step
    Sampled,
    /// Every word
    Full,
}

/// Flags of `kashi train lstm`, and keys of a recipe's `[[model]]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[group(id = "lstm")]
pub struct Settings {
    /// Where the settings that are left out come from
    #[arg(long, value_enum, default_value_t)]
    pub preset: Preset,
    /// The text over which the state is carried
    #[arg(long, value_enum, default_value_t)]
    pub unit: Unit,
    /// The width of each layer, such as 512,256; the last is also the embedding's
    #[arg(long, value_name = "WIDTHS", value_delimiter = ',')]
    pub layers: Option<Vec<usize>>,
    /// Passes over the training songs, at most
    #[arg(long, value_name = "N")]
    pub epochs: Option<usize>,
    /// A time budget, into which the schedule is fitted; a seed then no longer fixes the result
    #[arg(long, value_name = "M")]
    pub minutes: Option<f64>,
    /// Stop after so many checks of the dev songs without a gain
    #[arg(long, value_name = "N")]
    pub patience: Option<usize>,
    /// The softmax of training; scoring always uses the full one
    #[arg(long, value_enum)]
    pub softmax: Option<SoftmaxKind>,
    /// Words in the sampled softmax
    #[arg(long, value_name = "N")]
    pub samples: Option<usize>,
    /// The type of the numbers in matrix products
    #[arg(long, value_enum, default_value_t)]
    pub precision: Precision,
    /// Streams of text read side by side
    #[arg(long, value_name = "N")]
    pub batch: Option<usize>,
    /// Tokens through which gradients flow back
    #[arg(long, value_name = "N")]
    pub window: Option<usize>,
    /// The highest learning rate of the schedule
    #[arg(long, value_name = "RATE")]
    pub learning_rate: Option<f64>,
    /// The share of each layer's inputs, and of the last one's outputs, that is dropped
    #[arg(long, value_name = "SHARE")]
    pub dropout: Option<f64>,
    /// The share of words whose input vectors are dropped
    #[arg(long, value_name = "SHARE")]
    pub embedding_dropout: Option<f64>,
    /// The share of recurrent weights that is dropped
    #[arg(long, value_name = "SHARE")]
    pub weight_drop: Option<f64>,
    /// How fast weights shrink, for each unit of learning rate
    #[arg(long, value_name = "RATE")]
    pub weight_decay: Option<f64>,
    /// The longest gradient
    #[arg(long, value_name = "NORM")]
    pub clip: Option<f64>,
    /// Seconds between checkpoints, from which the same command resumes [default: 30]
    #[arg(long, value_name = "S")]
    pub checkpoint_seconds: Option<u64>,
}

impl Settings {
    /// Refuses values out of range.
    pub fn check(&self) -> Result<()> {
        if let Some(layers) = &self.layers {
            ensure!(
                (1..=MAX_LAYERS).contains(&layers.len())
                    && layers.iter().all(|width| (1..=MAX_WIDTH).contains(width)),
                "layers is {layers:?}: give 1 to {MAX_LAYERS} widths, each from 1 to {MAX_WIDTH}"
            );
        }
        for (name, value, range) in [
            ("epochs", self.epochs, 1..=100_000),
            ("patience", self.patience, 1..=100_000),
            ("samples", self.samples, 64..=1_000_000),
            ("batch", self.batch, 1..=1024),
            ("window", self.window, 1..=1024),
        ] {
            if let Some(value) = value {
                let (least, most) = (range.start(), range.end());
                ensure!(
                    range.contains(&value),
                    "{name} is {value}: give a number from {least} to {most}"
                );
            }
        }
        let tokens = self.batch.unwrap_or(1) * self.window.unwrap_or(1);
        ensure!(
            tokens <= MAX_WINDOW_TOKENS,
            "batch times window is {tokens} tokens: lower one, to {MAX_WINDOW_TOKENS} tokens at most"
        );
        for (name, value) in [
            ("minutes", self.minutes),
            ("learning-rate", self.learning_rate),
            ("clip", self.clip),
        ] {
            if let Some(value) = value {
                ensure!(
                    value > 0.0 && value.is_finite(),
                    "{name} is {value}: give a number above 0"
                );
            }
        }
        for (name, value, most) in [
            ("dropout", self.dropout, 0.95),
            ("embedding-dropout", self.embedding_dropout, 0.95),
            ("weight-drop", self.weight_drop, 0.95),
            ("weight-decay", self.weight_decay, 10.0),
        ] {
            if let Some(value) = value {
                ensure!(
                    (0.0..=most).contains(&value),
                    "{name} is {value}: give a number from 0 to {most}"
                );
            }
        }
        ensure!(
            self.samples.is_none() || self.softmax != Some(SoftmaxKind::Full),
            "samples has no meaning with the full softmax: leave one of them out"
        );
        Ok(())
    }
}
