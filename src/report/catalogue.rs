//! The stored models with their results, grouped by the songs that they are for.

use std::collections::BTreeMap;

use anyhow::Result;

use super::query::{self, Row};
use crate::store::{Selection, Store};
use crate::table::Value;

/// The metrics that are shares, by how their names start. The report gives them in percent.
const SHARES: [&str; 5] = ["accuracy", "top", "unknown_", "coverage", "pattern_"];
/// The lines that the next-line task ranks, where there are enough.
const CANDIDATES: f64 = 300.0;

pub struct Catalogue {
    pub groups: Vec<Group>,
}

/// Models of the same songs, analysed and split alike.
pub struct Group {
    pub songs: String,
    pub language: String,
    /// The genre of all its songs, if they are known to have one.
    pub genre: Option<String>,
    pub models: Vec<Model>,
}

pub struct Model {
    pub id: i64,
    pub name: String,
    pub kind: String,
    /// What it was asked to be.
    pub settings: serde_json::Map<String, serde_json::Value>,
    /// What has a state, in an HMM.
    pub unit: Option<String>,
    /// A letter, shared by models whose probabilities can be compared, and the size.
    pub vocabulary: String,
    pub train_songs: i64,
    pub train_words: i64,
    pub training_notes: Option<String>,
    /// Whether its songs have changed since training.
    pub stale: bool,
    /// By split, then metric.
    results: BTreeMap<(String, String), Estimate>,
}

#[derive(Clone)]
pub struct Estimate {
    pub value: f64,
    pub interval: Option<(f64, f64)>,
    pub items: i64,
    /// Whether the items and the seed were the default ones.
    pub standard: bool,
}

/// What turns a metric's stored value into the reported one.
pub fn scale(metric: &str) -> f64 {
    match SHARES.iter().any(|start| metric.starts_with(start)) {
        true => 100.0,
        false => 1.0,
    }
}

impl Catalogue {
    pub fn read(store: &Store) -> Result<Self> {
        let models = query::table(store, "models", [])?;
        let results = query::table(store, "results", [])?;
        let results = query::runs(&results, &["model"]);
        let mut vocabularies = Vec::new();
        let mut groups = Vec::new();
        for rows in query::runs(&models, &["data_digest"]) {
            let read = |row: &Row| {
                let own = results
                    .iter()
                    .find(|run| run[0].text("model") == row.text("name"));
                let letter = letter(&mut vocabularies, row.count("vocabulary_digest"));
                Model::read(store, row, &letter, own.map_or(&[], Vec::as_slice))
            };
            let models = rows.iter().map(read).collect::<Result<Vec<_>>>()?;
            let first = rows[0];
            let names = [first.text("genre"), first.text("view")];
            let names: Vec<&str> = names.into_iter().filter(|name| !name.is_empty()).collect();
            let songs = match names.is_empty() {
                true => "all".into(),
                false => names.join(", "),
            };
            groups.push(Group {
                songs: format!("{songs} ({})", first.text("language")),
                language: first.text("language").into(),
                genre: first.value("only_genre").as_str().map(Into::into),
                models,
            });
        }
        Ok(Self { groups })
    }

    pub fn models(&self) -> impl Iterator<Item = (&Group, &Model)> {
        let groups = self.groups.iter();
        groups.flat_map(|group| group.models.iter().map(move |model| (group, model)))
    }
}

/// A, B, C and so on, in the order in which digests are first met.
fn letter(met: &mut Vec<i64>, digest: i64) -> String {
    let index = met.iter().position(|&known| known == digest);
    let index = index.unwrap_or_else(|| {
        met.push(digest);
        met.len() - 1
    });
    char::from(b'A' + (index % 26) as u8)
        .to_string()
        .repeat(1 + index / 26)
}

impl Group {
    /// Test if any model has the metric there, else dev.
    pub fn split(&self, metric: &str) -> &'static str {
        let tested = |model: &Model| model.result("test", metric).is_some();
        match self.models.iter().any(tested) {
            true => "test",
            false => "dev",
        }
    }
}

impl Model {
    fn read(store: &Store, row: &Row, letter: &str, results: &[Row]) -> Result<Self> {
        let optional = |column| row.value(column).as_str().map(String::from);
        let selection = Selection {
            genre: optional("genre"),
            view: optional("view"),
            language: optional("language"),
        };
        let estimate = |row: &Row| {
            let scale = scale(row.text("metric"));
            let scaled = |column| row.number(column).map(|value| scale * value);
            let estimate = Estimate {
                value: scaled("value")?,
                interval: scaled("low").zip(scaled("high")),
                items: row.count("items"),
                standard: row.count("standard") == 1,
            };
            let key = (row.text("split").into(), row.text("metric").into());
            Some((key, estimate))
        };
        Ok(Self {
            id: row.count("model_id"),
            name: row.text("name").into(),
            kind: row.text("kind").into(),
            settings: serde_json::from_str(row.text("settings"))?,
            unit: optional("unit"),
            vocabulary: format!(
                "{letter}: {}",
                super::format::count(row.count("vocabulary_size"))
            ),
            train_songs: row.count("train_songs"),
            train_words: row.count("train_words"),
            training_notes: optional("notes"),
            // A genre or view that is gone is an error to the digest, and staleness here.
            stale: store.data_digest(&selection).ok() != Some(row.count("data_digest")),
            results: results.iter().filter_map(estimate).collect(),
        })
    }

    pub fn result(&self, split: &str, metric: &str) -> Option<&Estimate> {
        self.results.get(&(split.into(), metric.into()))
    }

    /// The split on which to quote these metrics: test if any is there, else dev.
    pub fn split(&self, metrics: &[&str]) -> Option<&'static str> {
        let has_any = |split: &&str| {
            metrics
                .iter()
                .any(|name| self.result(split, name).is_some())
        };
        ["test", "dev"].into_iter().find(has_any)
    }

    pub fn is_tested(&self) -> bool {
        self.results.keys().any(|(split, _)| split == "test")
    }

    pub fn number(&self, setting: &str) -> Option<i64> {
        self.settings.get(setting)?.as_i64()
    }

    pub fn is_set(&self, setting: &str, value: &str) -> bool {
        self.settings.get(setting).is_some_and(|set| set == value)
    }

    /// Whether its probability of a word depends on earlier lines.
    pub fn sees_earlier_lines(&self) -> bool {
        match self.kind.as_str() {
            "ngram" => false,
            "lstm" => !self.is_set("unit", "line"),
            _ => true,
        }
    }

    /// Why these results cannot simply be set beside other models'.
    pub fn caveats(&self, results: &[(&str, &str)]) -> Value {
        let is_unusual = |key: &(&str, &str)| {
            self.result(key.0, key.1)
                .is_some_and(|found| !found.standard)
        };
        let is_easy = |&(split, metric): &(&str, &str)| {
            let candidates = self.result(split, "candidates");
            metric == "top1" && candidates.is_some_and(|mean| mean.value.round() < CANDIDATES)
        };
        let caveats = [
            self.stale.then_some("stale"),
            results
                .iter()
                .any(is_unusual)
                .then_some("other items or seed"),
            results
                .iter()
                .any(is_easy)
                .then_some("under 300 candidates"),
        ];
        let caveats = caveats.into_iter().flatten().collect::<Vec<_>>().join("; ");
        Some(caveats).filter(|text| !text.is_empty()).into()
    }
}
