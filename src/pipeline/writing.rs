//! Measures what stored models write, for the report.

use std::num::NonZeroU16;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::models::Loaded;
use crate::corpus::Dataset;
use crate::generate::measures::{Measures, Study};
use crate::model::Training;
use crate::progress::say;
use crate::store::{Split, Store};
use crate::table::Table;

const SAMPLE_LINES: usize = 8;

/// Keys of a recipe's `[[writing]]`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// Songs from each writer.
    pub songs: NonZeroU16,
    /// Lines in each.
    pub lines: NonZeroU16,
    /// The words that open the songs, in turn; if none, some are chosen from the training songs.
    pub starts: Vec<String>,
    pub seed: u32,
}

impl Default for Settings {
    fn default() -> Self {
        let count = |count| NonZeroU16::new(count).expect("it is not zero");
        Self {
            songs: count(60),
            lines: count(12),
            starts: Vec::new(),
            seed: 1,
        }
    }
}

/// Writes with the named models and stores measures of the output, unless they are current.
pub fn measure(store: &Store, names: &[String], settings: &Settings) -> Result<()> {
    let mut corpora = Vec::new();
    for name in names {
        let record = store.model(name)?;
        // Kucharski et al.'s generators depend on the songs alone, so each corpus needs them once.
        let baselines = !corpora.contains(&record.selection);
        corpora.push(record.selection.clone());
        let digest = store.data_digest(&record.selection)?;
        let request =
            serde_json::to_string(&(settings, baselines, digest, env!("CARGO_PKG_VERSION")))?;
        if !store.has_writing(record.id, &request)? {
            say(format_args!("Measuring what {name} writes"));
            let measured = measure_one(store, name, settings, baselines);
            let (measures, sample) =
                measured.with_context(|| format!("cannot measure what {name} writes"))?;
            let tables = [
                ("writing_measure", &measures.songs),
                ("writing_topic", &measures.topics),
                ("writing_sample", &sample),
            ];
            store.put_writing(record.id, &request, &tables)?;
        }
    }
    Ok(())
}

fn measure_one(
    store: &Store,
    name: &str,
    settings: &Settings,
    baselines: bool,
) -> Result<(Measures, Table)> {
    let loaded = Loaded::open(store, name)?;
    let (lyricist, seed) = (loaded.lyricist(), u64::from(settings.seed));
    let mut dataset = Dataset::load(store, &loaded.record.selection, &[Split::Train, Split::Dev])?;
    dataset.drop_seen_by(store, &loaded.record)?;
    let training = Training {
        lexicon: &dataset.lexicon,
        train: &dataset.train,
        dev: &dataset.dev,
        vocabulary: lyricist.vocabulary(),
        seed,
        checkpoint: None,
    };
    let size = (settings.songs.get().into(), settings.lines.into());
    let measures = Study::new(lyricist, training, size, &settings.starts)?.run(baselines)?;
    let mut sample = Table::new(&["seed", "line_no", "text"]);
    for (number, line) in (1u32..).zip(lyricist.sample(SAMPLE_LINES, seed)?) {
        sample.push([seed.into(), number.into(), line.into()]);
    }
    Ok((measures, sample))
}
