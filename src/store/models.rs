//! The records of trained models.

use std::time::Duration;

use anyhow::{Result, anyhow};
use rusqlite::params;
use rustc_hash::FxHashSet;

use super::{PATIENCE, Selection, Store, choices, json_column};
use crate::table::Table;
use crate::text;

/// A model may have taken an hour, so storing it outwaits any refresh.
const PATIENCE_WITH_A_MODEL: Duration = Duration::from_secs(30 * 60);
const SCAN_CACHE_KIB: i64 = 8 << 10;

/// What the database knows of a model.
#[derive(Clone, Debug)]
pub struct ModelRecord {
    pub id: i64,
    pub name: String,
    pub kind: String,
    /// Its songs, with the language filled in.
    pub selection: Selection,
    /// What was asked for, as JSON.
    pub request: String,
    pub analysis: text::Settings,
    pub data_digest: i64,
    pub vocabulary_digest: i64,
    pub file: String,
}

/// What else is stored with a new model.
pub struct TrainingRecord {
    pub notes: Vec<String>,
    pub vocabulary_size: usize,
    pub song_ids: Vec<i64>,
    pub words: usize,
    pub seed: u64,
    pub seconds: f64,
    pub details: Vec<(&'static str, Table)>,
}

impl Store {
    /// [`Self::read`] for work that reads most pages once, which a large cache would only hoard.
    pub(crate) fn scan<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let connection = &self.connection;
        let usual: i64 = connection.pragma_query_value(None, "cache_size", |row| row.get(0))?;
        connection.pragma_update(None, "cache_size", -SCAN_CACHE_KIB)?;
        let value = self.read(work);
        connection.pragma_update(None, "cache_size", usual)?;
        value
    }

    /// Every model, by name.
    pub fn models(&self) -> Result<Vec<ModelRecord>> {
        self.collect(
            "select model_id, name, kind, genre, view, language, request, analysis,
                data_digest, vocabulary_digest, file
             from model order by name",
            [],
            |row| {
                Ok(ModelRecord {
                    id: row.get(0)?,
                    name: row.get(1)?,
                    kind: row.get(2)?,
                    selection: Selection {
                        genre: row.get(3)?,
                        view: row.get(4)?,
                        language: row.get(5)?,
                    },
                    request: row.get(6)?,
                    analysis: json_column(row, 7)?,
                    data_digest: row.get(8)?,
                    vocabulary_digest: row.get(9)?,
                    file: row.get(10)?,
                })
            },
        )
    }

    /// One model; the error for an unknown name lists the known ones.
    pub fn model(&self, name: &str) -> Result<ModelRecord> {
        let models = self.models()?;
        let names: Vec<String> = models.iter().map(|model| model.name.clone()).collect();
        let unknown = || {
            anyhow!(
                "there is no model {name:?}; {}",
                choices("models", &names, "train one with `kashi train`")
            )
        };
        models
            .into_iter()
            .find(|model| model.name == name)
            .ok_or_else(unknown)
    }

    /// Stores a model in place of any other of its name.
    pub(crate) fn put_model(&self, model: &ModelRecord, training: &TrainingRecord) -> Result<()> {
        self.connection.busy_timeout(PATIENCE_WITH_A_MODEL)?;
        let stored = self.write(|| {
            self.drop_model(&model.name)?;
            self.execute(
                "insert into model values (
                    null, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, strftime('%Y-%m-%dT%H:%M:%SZ'), ?, ?
                )",
                params![
                    model.name,
                    model.kind,
                    model.selection.genre,
                    model.selection.view,
                    model.selection.language,
                    model.request,
                    serde_json::to_string(&model.analysis)?,
                    serde_json::to_string(&training.notes)?,
                    model.data_digest,
                    model.vocabulary_digest,
                    training.vocabulary_size as i64,
                    training.song_ids.len() as i64,
                    training.words as i64,
                    training.seed as i64,
                    env!("CARGO_PKG_VERSION"),
                    training.seconds,
                    model.file,
                ],
            )?;
            let id = self.connection.last_insert_rowid();
            self.execute(
                "insert into model_song
                 select ?, song_id, content_hash from song where song_id in (select value from json_each(?))",
                params![id, serde_json::to_string(&training.song_ids)?],
            )?;
            training.details.iter().try_for_each(|(name, table)| self.insert_rows(name, ("model_id", id), table))
        });
        self.connection.busy_timeout(PATIENCE)?;
        stored
    }

    /// Forgets a model, with its results.
    pub(crate) fn drop_model(&self, name: &str) -> Result<()> {
        self.execute("delete from model where name = ?", [name])
    }

    /// The families that now hold a song that the model trained on, edited or imported again.
    pub(crate) fn families_seen_by(&self, model: &ModelRecord) -> Result<FxHashSet<i64>> {
        self.collect(
            "select family_id from model_song cross join song using (song_id) where model_id = ?1
             union all
             select family_id from model_song cross join song using (content_hash) where model_id = ?1",
            [model.id],
            |row| row.get(0),
        )
    }
}
