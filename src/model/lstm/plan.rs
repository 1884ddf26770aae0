//! The settings in force: the user's, and for the rest the preset's for a corpus of this size.

use std::fmt;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::events::Events;
use super::product::Precision;
use super::settings::{Preset, Settings, SoftmaxKind};
use super::weights::Shape;

/// Training keeps six copies of the weights, so these take 6 GB.
const MAX_WEIGHTS: usize = 250_000_000;
/// Training keeps a number for each token of a window and each candidate.
const MAX_LOGITS: usize = 1_000_000_000;
/// The share of the schedule over which Adam's rate rises.
const WARM_UP: f64 = 0.02;

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    /// AdamW, its rate rising and then falling in a line to zero.
    Adam,
    /// Plain gradient descent, its rate divided by 4 after each epoch without a gain.
    Descent,
}

pub struct Plan {
    pub shape: Shape,
    pub precision: Precision,
    /// `None` for the full softmax.
    pub samples: Option<usize>,
    pub batch: usize,
    pub window: usize,
    pub epochs: usize,
    pub seconds: Option<f64>,
    pub patience: usize,
    pub method: Method,
    pub learning_rate: f32,
    pub clip: f32,
    pub weight_decay: f32,
    pub variational: bool,
    pub dropout: f32,
    pub embedding_dropout: f32,
    pub weight_drop: f32,
    pub checkpoint_interval: Duration,
}

impl Plan {
    /// For a vocabulary of so many words, and a training text of so many tokens.
    pub fn new(settings: &Settings, words: usize, tokens: usize) -> Result<Self> {
        settings.check()?;
        ensure!(
            [Precision::Auto, settings.precision.in_force()].contains(&settings.precision),
            "this processor lacks the instructions for that precision: set it to auto or f32"
        );
        let preset = match settings.preset {
            Preset::Merity => MERITY
                .iter()
                .rfind(|(from, _)| tokens >= *from)
                .map_or(&MERITY[0].1, |(_, size)| size),
            Preset::Kucharski => &KUCHARSKI,
        };
        let merity = settings.preset == Preset::Merity;
        let sampled = match settings.softmax {
            Some(kind) => kind == SoftmaxKind::Sampled,
            None => merity || settings.samples.is_some(),
        };
        let real = |asked: Option<f64>, preset: f32| asked.map_or(preset, |value| value as f32);
        let plan = Self {
            shape: Shape {
                events: Events {
                    words,
                    unit: settings.unit,
                },
                layers: settings
                    .layers
                    .clone()
                    .unwrap_or_else(|| preset.layers.to_vec()),
            },
            precision: settings.precision,
            samples: Some(settings.samples.unwrap_or(preset.samples))
                .filter(|&samples| sampled && samples <= words),
            batch: settings.batch.unwrap_or(preset.batch),
            window: settings.window.unwrap_or(preset.window),
            epochs: settings.epochs.unwrap_or(if merity {
                epochs_for(tokens).min(preset.most_epochs)
            } else {
                preset.most_epochs
            }),
            seconds: settings.minutes.map(|minutes| minutes * 60.0),
            patience: settings.patience.unwrap_or(5),
            method: if merity {
                Method::Adam
            } else {
                Method::Descent
            },
            learning_rate: real(settings.learning_rate, preset.learning_rate),
            clip: real(settings.clip, 0.25),
            weight_decay: real(settings.weight_decay, preset.weight_decay),
            variational: merity,
            dropout: real(settings.dropout, preset.dropout),
            embedding_dropout: real(settings.embedding_dropout, preset.embedding_dropout),
            weight_drop: real(settings.weight_drop, preset.weight_drop),
            checkpoint_interval: Duration::from_secs(settings.checkpoint_seconds.unwrap_or(30)),
        };
        let weights = plan.shape.weight_count();
        ensure!(
            weights <= MAX_WEIGHTS,
            "the network would have {weights} weights, and {MAX_WEIGHTS} is the most: ask for narrower layers or a smaller vocabulary"
        );
        let logits = plan.batch * plan.window * plan.samples.unwrap_or(words);
        ensure!(
            logits <= MAX_LOGITS,
            "a step would score {logits} words, and {MAX_LOGITS} is the most: lower batch or window, or sample the softmax"
        );
        Ok(plan)
    }

    /// The learning rate at this share of the schedule, after so many checks without a gain.
    pub fn rate(&self, share: f64, plateaus: usize) -> f32 {
        let factor = match self.method {
            Method::Adam => (share / WARM_UP)
                .min((1.0 - share) / (1.0 - WARM_UP))
                .max(0.0),
            Method::Descent => 0.25f64.powi(plateaus as i32),
        };
        self.learning_rate * factor as f32
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let layers: Vec<String> = self.shape.layers.iter().map(usize::to_string).collect();
        let softmax = self.samples.map_or("softmax full".into(), |samples| {
            format!("samples {samples}")
        });
        write!(
            f,
            "layers {}, {softmax}, precision {}, epochs {}, batch {}, window {}, learning-rate {}, \
             dropout {}, embedding-dropout {}, weight-drop {}, weight-decay {}, clip {}",
            layers.join(","),
            format!("{:?}", self.precision.in_force()).to_lowercase(),
            self.epochs,
            self.batch,
            self.window,
            self.learning_rate,
            self.dropout,
            self.embedding_dropout,
            self.weight_drop,
            self.weight_decay,
            self.clip,
        )
    }
}

/// A larger corpus needs fewer passes.
fn epochs_for(tokens: usize) -> usize {
    (20.0 * (500_000.0 / tokens as f64).powf(0.6))
        .round()
        .max(1.0) as usize
}

struct Defaults {
    layers: &'static [usize],
    most_epochs: usize,
    samples: usize,
    batch: usize,
    window: usize,
    learning_rate: f32,
    weight_decay: f32,
    dropout: f32,
    embedding_dropout: f32,
    weight_drop: f32,
}

const KUCHARSKI: Defaults = Defaults {
    layers: &[200, 200],
    most_epochs: 40,
    samples: 1024,
    batch: 20,
    window: 35,
    learning_rate: 20.0,
    weight_decay: 0.0,
    dropout: 0.2,
    embedding_dropout: 0.0,
    weight_drop: 0.0,
};

const MEDIUM: Defaults = Defaults {
    layers: &[256],
    most_epochs: 8,
    samples: 1024,
    batch: 32,
    window: 32,
    learning_rate: 0.008,
    weight_decay: 0.1,
    dropout: 0.3,
    embedding_dropout: 0.05,
    weight_drop: 0.3,
};

/// By the least number of training tokens.
const MERITY: [(usize, Defaults); 5] = [
    (
        0,
        Defaults {
            layers: &[64],
            most_epochs: 20,
            batch: 16,
            window: 16,
            ..MEDIUM
        },
    ),
    (
        30_000,
        Defaults {
            layers: &[128],
            most_epochs: 14,
            window: 16,
            ..MEDIUM
        },
    ),
    (150_000, MEDIUM),
    (
        1_500_000,
        Defaults {
            learning_rate: 0.005,
            weight_decay: 0.05,
            dropout: 0.15,
            weight_drop: 0.15,
            embedding_dropout: 0.02,
            ..MEDIUM
        },
    ),
    (
        5_000_000,
        Defaults {
            layers: &[384],
            samples: 1536,
            batch: 64,
            learning_rate: 0.004,
            weight_decay: 0.03,
            dropout: 0.05,
            weight_drop: 0.0,
            embedding_dropout: 0.0,
            ..MEDIUM
        },
    ),
];
