//! Evaluates stored models, and stores the results.

use anyhow::{Context, Result};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::models::Loaded;
use crate::corpus::Dataset;
use crate::eval::{self, Measure, Resampled, Settings, Task};
use crate::progress::{say, warn};
use crate::store::results::{EvaluationKey, StoredResult};
use crate::store::{ModelRecord, Selection, Store};
use crate::table::{Table, Value};

const COLUMNS: [&str; 9] = [
    "model", "task", "split", "metric", "value", "low", "high", "items", "note",
];

/// A model with its results.
struct Evaluated {
    record: ModelRecord,
    /// Of its songs as they are now.
    data_digest: i64,
    results: Vec<StoredResult>,
}

/// The results of the named models, computing only those that are missing or stale.
/// A model with too few songs for the task gets a warning, and no rows.
pub fn evaluate(store: &Store, names: &[String], settings: &Settings) -> Result<Table> {
    settings.check()?;
    let mut records: Vec<ModelRecord> = Vec::new();
    for name in names {
        if records.iter().all(|record| record.name != *name) {
            records.push(store.model(name)?);
        }
    }
    let mut shelf = None;
    let mut models = Vec::new();
    for record in records {
        let data_digest = store.data_digest(&record.selection)?;
        let results = results(store, &record, data_digest, settings, &mut shelf)
            .with_context(|| format!("cannot evaluate {}", record.name))?;
        if !results.is_empty() {
            models.push(Evaluated {
                record,
                data_digest,
                results,
            });
        }
    }
    compare(store, &models)?;
    Ok(table(&models, settings))
}

/// One model's results. `shelf` keeps the last dataset, which the next model may share.
fn results(
    store: &Store,
    record: &ModelRecord,
    data_digest: i64,
    settings: &Settings,
    shelf: &mut Option<(Selection, Dataset)>,
) -> Result<Vec<StoredResult>> {
    let (name, task, split) = (&record.name, settings.task.name(), settings.split.name());
    let key = EvaluationKey {
        model_id: record.id,
        task,
        split,
        settings: &settings.json(),
        standard: settings.is_standard(),
        data_digest,
        method: eval::METHOD,
    };
    let stale = data_digest != record.data_digest;
    if stale {
        warn(format_args!(
            "{name} is stale: its songs have changed since it was trained. It is scored only on families that it has not seen; train it again to bring it up to date"
        ));
    }
    let stored = store.results(&key)?;
    if !stored.is_empty() {
        return Ok(stored);
    }

    let mut dataset = match shelf.take() {
        Some((selection, dataset)) if selection == record.selection => dataset,
        _ => Dataset::load(store, &record.selection, &[settings.split])?,
    };
    let dropped = dataset.drop_seen_by(store, record)?;
    if dropped > 0 {
        say(format_args!(
            "{name}: left out {dropped} {split} songs whose families it trained on"
        ));
    }
    let songs = dataset.split(settings.split);
    let measures = match songs {
        [] => Vec::new(),
        _ => {
            say(format_args!(
                "{name}: {task} on {} {split} songs",
                songs.len()
            ));
            let loaded = Loaded::open(store, name)?;
            eval::run(loaded.model.as_model(), &dataset.lexicon, songs, settings)
        }
    };
    if measures.is_empty() {
        warn(format_args!(
            "{name} has {} {split} songs, and {task} needs {} there. About a tenth of the songs go to each of dev and test: import more, or try the other split",
            songs.len(),
            settings.task.needs(),
        ));
    }
    let results: Vec<_> = measures
        .par_iter()
        .map(|measure| {
            (
                &*measure.metric,
                measure.resample().estimate(),
                &*measure.songs,
            )
        })
        .collect();
    store.save_results(&key, &results)?;
    *shelf = (dropped == 0).then(|| (record.selection.clone(), dataset));
    store.results(&key)
}

/// Stores the paired comparisons that are missing, for every two models of the same songs.
fn compare(store: &Store, models: &[Evaluated]) -> Result<()> {
    let mut missing = Vec::new();
    for (own, other) in models
        .iter()
        .flat_map(|own| models.iter().map(move |other| (own, other)))
    {
        if own.record.id == other.record.id || own.data_digest != other.data_digest {
            continue;
        }
        let same_words = own.record.vocabulary_digest == other.record.vocabulary_digest;
        for result in &own.results {
            if let Some(baseline) = other
                .results
                .iter()
                .find(|other| other.metric == result.metric)
                && (same_words || !Measure::depends_on_vocabulary(&result.metric))
                && !store.is_compared(result.id, baseline.id)?
            {
                missing.push([result, baseline]);
            }
        }
    }
    if missing.is_empty() {
        return Ok(());
    }
    let mut resampled = FxHashMap::<i64, Resampled>::default();
    for result in missing.iter().flatten() {
        if let std::collections::hash_map::Entry::Vacant(entry) = resampled.entry(result.id) {
            let (metric, songs) = (result.metric.clone(), store.song_scores(result.id)?);
            entry.insert(Measure { metric, songs }.resample());
        }
    }
    store.write(|| {
        missing.iter().try_for_each(|[own, baseline]| {
            let difference = resampled[&own.id].minus(&resampled[&baseline.id]);
            store.save_comparison(own.id, baseline.id, difference)
        })
    })
}

/// The rows to print, each marked with whatever forbids taking it at face value.
fn table(models: &[Evaluated], settings: &Settings) -> Table {
    let differ = |digest: fn(&Evaluated) -> i64| {
        models
            .iter()
            .any(|model| digest(model) != digest(&models[0]))
    };
    let other_songs = differ(|model| model.data_digest);
    let other_words =
        settings.task == Task::Perplexity && differ(|model| model.record.vocabulary_digest);
    let mut table = Table::new(&COLUMNS);
    for model in models {
        let group = |digest: fn(&Evaluated) -> i64| {
            let first = models.iter().find(|other| digest(other) == digest(model));
            &first.unwrap_or(model).record.name
        };
        for StoredResult {
            metric, estimate, ..
        } in &model.results
        {
            let by_words = other_words && Measure::depends_on_vocabulary(metric);
            let notes = [
                (model.data_digest != model.record.data_digest).then(|| "stale".into()),
                other_songs.then(|| format!("songs of {}", group(|model| model.data_digest))),
                by_words.then(|| {
                    let owner = group(|model| model.record.vocabulary_digest);
                    format!("vocabulary of {owner}: not comparable with others")
                }),
                estimate
                    .value
                    .is_infinite()
                    .then(|| "infinite: the model gives some words no probability".into()),
            ];
            let note = notes
                .into_iter()
                .flatten()
                .collect::<Vec<String>>()
                .join("; ");
            let (low, high) = estimate.interval.unzip();
            table.push([
                Value::from(&*model.record.name),
                settings.task.name().into(),
                settings.split.name().into(),
                metric.as_str().into(),
                estimate.value.into(),
                low.into(),
                high.into(),
                estimate.items.into(),
                (!note.is_empty()).then_some(note).into(),
            ]);
        }
    }
    table
}
