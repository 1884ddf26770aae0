//! Evaluations: their results, the scores of each song, and paired comparisons.

use anyhow::Result;
use rusqlite::{OptionalExtension, params};

use super::Store;

/// What makes two evaluations the same one.
pub struct EvaluationKey<'a> {
    pub model_id: i64,
    pub task: &'a str,
    pub split: &'a str,
    pub settings: &'a str,
    pub standard: bool,
    pub data_digest: i64,
    pub method: u32,
}

/// What one song adds to a metric.
#[derive(Clone, Copy, Debug)]
pub struct SongScore {
    pub song_id: i64,
    pub family_id: i64,
    pub total: f64,
    pub items: u32,
}

/// A metric's value with its 95% interval.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub value: f64,
    pub interval: Option<(f64, f64)>,
    pub items: u64,
}

/// One model's value minus another's, with its 95% interval.
#[derive(Clone, Copy, Debug)]
pub struct Difference {
    pub value: f64,
    pub interval: Option<(f64, f64)>,
    pub p_value: Option<f64>,
}

/// A stored metric.
pub struct StoredResult {
    pub id: i64,
    pub metric: String,
    pub estimate: Estimate,
}

impl Store {
    /// The results of this very evaluation; none if it is missing or out of date.
    pub fn results(&self, key: &EvaluationKey) -> Result<Vec<StoredResult>> {
        let mut select = self.connection.prepare_cached(
            "select result_id, metric, value, low, high, items
             from result join evaluation using (evaluation_id)
             where (model_id, task, split, settings, data_digest, method) = (?, ?, ?, ?, ?, ?)
             order by result_id",
        )?;
        let key = params![
            key.model_id,
            key.task,
            key.split,
            key.settings,
            key.data_digest,
            key.method
        ];
        let rows = select.query_map(key, |row| {
            Ok(StoredResult {
                id: row.get(0)?,
                metric: row.get(1)?,
                estimate: Estimate {
                    value: row.get::<_, Option<f64>>(2)?.unwrap_or(f64::NAN),
                    interval: row.get::<_, Option<f64>>(3)?.zip(row.get(4)?),
                    items: row.get::<_, i64>(5)? as u64,
                },
            })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Stores an evaluation, and forgets those of the model that were made on other data.
    pub fn save_results(
        &self,
        key: &EvaluationKey,
        results: &[(&str, Estimate, &[SongScore])],
    ) -> Result<()> {
        self.write(|| {
            let values = params![
                key.model_id,
                key.task,
                key.split,
                key.settings,
                key.data_digest,
                key.method,
                key.standard
            ];
            self.connection.execute(
                "delete from evaluation where model_id = ?1
                 and ((task, split, settings) = (?2, ?3, ?4) or (data_digest, method) != (?5, ?6))",
                &values[..6],
            )?;
            self.connection.execute(
                "insert into evaluation
                 (model_id, task, split, settings, data_digest, method, standard, evaluated_at)
                 values (?, ?, ?, ?, ?, ?, ?, strftime('%Y-%m-%dT%H:%M:%SZ'))",
                values,
            )?;
            let evaluation = self.connection.last_insert_rowid();
            let mut insert_result = self
                .connection
                .prepare("insert into result values (null, ?, ?, ?, ?, ?, ?)")?;
            let mut insert_score = self
                .connection
                .prepare("insert into song_score values (?, ?, ?, ?, ?, ?)")?;
            for (metric, estimate, songs) in results {
                let (low, high) = estimate.interval.unzip();
                let items = estimate.items as i64;
                let result =
                    insert_result.insert((evaluation, metric, estimate.value, low, high, items))?;
                for (position, song) in (0u32..).zip(*songs) {
                    insert_score.execute((
                        result,
                        position,
                        song.song_id,
                        song.family_id,
                        song.total,
                        song.items,
                    ))?;
                }
            }
            Ok(())
        })
    }

    pub fn song_scores(&self, result_id: i64) -> Result<Vec<SongScore>> {
        let mut select = self.connection.prepare_cached(
            "select song_id, family_id, total, items from song_score
             where result_id = ? order by position",
        )?;
        let rows = select.query_map([result_id], |row| {
            Ok(SongScore {
                song_id: row.get(0)?,
                family_id: row.get(1)?,
                total: row.get::<_, Option<f64>>(2)?.unwrap_or(f64::NAN),
                items: row.get(3)?,
            })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Whether two results have been set against each other, even if to no avail.
    pub fn is_compared(&self, result_id: i64, baseline_id: i64) -> Result<bool> {
        let found = self
            .connection
            .prepare_cached("select 1 from comparison where (result_id, baseline_id) = (?, ?)")?
            .query_row([result_id, baseline_id], |_| Ok(()));
        Ok(found.optional()?.is_some())
    }

    pub fn save_comparison(
        &self,
        result_id: i64,
        baseline_id: i64,
        difference: Option<Difference>,
    ) -> Result<()> {
        let (low, high) = difference.and_then(|by| by.interval).unzip();
        let (value, p_value) = (
            difference.map(|by| by.value),
            difference.and_then(|by| by.p_value),
        );
        self.connection
            .prepare_cached("replace into comparison values (?, ?, ?, ?, ?, ?)")?
            .execute((result_id, baseline_id, value, low, high, p_value))?;
        Ok(())
    }

    /// Each model's comparisons with the first, in the columns of the `comparisons` view.
    pub fn comparisons(
        &self,
        names: &[String],
        [task, split, settings]: [&str; 3],
    ) -> Result<crate::table::Table> {
        self.query(
            "select model, baseline, task, split, metric, comparisons.value, baseline_value,
                 difference, low, high, p_value
             from comparisons join json_each(?1) as named on named.value = model
             where (baseline, task, split, settings) = (?1 ->> 0, ?2, ?3, ?4)
             order by named.key, metric",
            (serde_json::to_string(names)?, task, split, settings),
        )
    }
}
