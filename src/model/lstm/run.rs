//! Everything that changes during training, and so goes into a checkpoint.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::optimizer::Optimizer;
use super::plan::Plan;
use crate::model::archive::{Archive, Writer};
use crate::table::{Table, Value};

/// A point of the learning curve.
#[derive(Serialize, Deserialize)]
pub struct Check {
    pub step: usize,
    pub epoch: f64,
    pub tokens: usize,
    pub seconds: f64,
    pub learning_rate: f32,
    pub train_loss: f64,
    pub dev_perplexity: Option<f64>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    pub steps: usize,
    pub seconds: f64,
    /// Of the steps since the last check.
    pub loss_sum: f64,
    pub checks: Vec<Check>,
    /// The check whose weights are kept.
    pub best: Option<usize>,
    /// Checks that brought no gain.
    pub plateaus: usize,
}

impl History {
    pub fn learning_curve(&self) -> Table {
        let mut table = Table::new(&[
            "step",
            "epoch",
            "tokens",
            "seconds",
            "learning_rate",
            "train_loss",
            "dev_perplexity",
            "kept",
        ]);
        for (index, check) in self.checks.iter().enumerate() {
            table.push([
                Value::Integer(check.step as i64),
                Value::Real(check.epoch),
                Value::Integer(check.tokens as i64),
                Value::Real(check.seconds),
                Value::Real(check.learning_rate.into()),
                Value::Real(check.train_loss),
                check.dev_perplexity.map_or(Value::Null, Value::Real),
                Value::Integer((self.best == Some(index)).into()),
            ]);
        }
        table
    }
}

pub struct Run {
    pub weights: Vec<f32>,
    /// Empty before the first check.
    pub best_weights: Vec<f32>,
    /// For each layer, [B, 2H]: what each stream carries into its next window.
    pub states: Vec<f32>,
    pub optimizer: Optimizer,
    pub history: History,
}

impl Run {
    pub fn new(plan: &Plan, weights: Vec<f32>) -> Self {
        Self {
            weights,
            best_weights: Vec::new(),
            states: vec![0.0; plan.batch * plan.shape.state_size()],
            optimizer: Optimizer::new(plan),
            history: History::default(),
        }
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let mut file = Writer::default();
        file.array("weights", &self.weights);
        file.array("best_weights", &self.best_weights);
        file.array("states", &self.states);
        file.array("means", &self.optimizer.means);
        file.array("squares", &self.optimizer.squares);
        file.array("ln_decays", &self.optimizer.ln_decays);
        file.json("history", &self.history)?;
        file.write(path)
    }

    pub fn load(path: &Path, plan: &Plan) -> Result<Self> {
        let file = Archive::open(path)?;
        let floats = |name| file.array::<f32>(name).map(|values| values.to_vec());
        let run = Self {
            weights: floats("weights")?,
            best_weights: floats("best_weights")?,
            states: floats("states")?,
            optimizer: Optimizer {
                means: floats("means")?,
                squares: floats("squares")?,
                ln_decays: file.array("ln_decays")?.to_vec(),
            },
            history: file.json("history")?,
        };
        ensure!(
            run.weights.len() == plan.shape.weight_count()
                && run.states.len() == plan.batch * plan.shape.state_size(),
            "{} is of another network",
            path.display()
        );
        Ok(run)
    }
}
