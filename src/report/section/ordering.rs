//! Whether models come in the order in which a paper has them.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::report::catalogue::{Estimate, Model, scale};
use crate::report::query::{self, Row};
use crate::store::Store;

/// Paired differences with their p values, by model, baseline, split and metric.
pub struct Comparisons(BTreeMap<[String; 4], (Estimate, Option<f64>)>);

impl Comparisons {
    pub fn read(store: &Store) -> Result<Self> {
        let table = query::table(store, "comparisons", [])?;
        let entry = |row: &Row| {
            let key = ["model", "baseline", "split", "metric"].map(|name| row.text(name).into());
            let scaled = |column| Some(scale(row.text("metric")) * row.number(column)?);
            let difference = Estimate {
                value: scaled("difference")?,
                interval: scaled("low").zip(scaled("high")),
                items: 0,
                standard: true,
            };
            Some((key, (difference, row.number("p_value"))))
        };
        Ok(Self(query::rows(&table).iter().filter_map(entry).collect()))
    }

    pub fn get(
        &self,
        model: &Model,
        baseline: &Model,
        split: &str,
        metric: &str,
    ) -> Option<&(Estimate, Option<f64>)> {
        let key = [&model.name, &baseline.name, split, metric].map(String::from);
        self.0.get(&key)
    }
}

/// Something scored both here and in a paper.
pub struct Entrant<T> {
    pub name: &'static str,
    pub here: f64,
    pub published: f64,
    pub ours: T,
}

/// A sentence for each pair that is in the other order here. `remark` may add one about the pair.
pub fn reversals<T>(
    entrants: &[Entrant<T>],
    remark: impl Fn(&T, &T) -> Option<String>,
) -> Vec<String> {
    let mut sentences = Vec::new();
    for a in entrants {
        for b in entrants
            .iter()
            .filter(|b| a.here >= b.here && a.published < b.published)
        {
            let place = if a.here > b.here {
                "above"
            } else {
                "level with"
            };
            let sentence = format!(
                "Here the {} is {place} the {} ({:.2} against {:.2}), and in the paper below \
                 ({:.2} against {:.2}).",
                a.name, b.name, a.here, b.here, a.published, b.published
            );
            let parts = [Some(sentence), remark(&a.ours, &b.ours)];
            sentences.push(parts.into_iter().flatten().collect::<Vec<_>>().join(" "));
        }
    }
    sentences
}
