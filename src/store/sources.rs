//! Where the stored songs came from.

use anyhow::Result;
use rusqlite::params;
use rustc_hash::FxHashMap;

use super::{Store, json_column};
use crate::text;

/// A file, folder or site that songs were read from.
#[derive(Clone, Debug)]
pub struct Source {
    pub id: i64,
    pub name: String,
    pub from_recipe: bool,
    pub analysis: text::Settings,
    /// Stands for the files and settings last read in full.
    pub signature: Option<i64>,
}

/// What a refresh needs to know of a stored song.
#[derive(Clone, Copy)]
pub struct KnownSong {
    pub id: i64,
    pub input_hash: i64,
}

impl Store {
    pub fn sources(&self) -> Result<Vec<Source>> {
        self.collect(
            "select source_id, name, from_recipe, analysis, signature from source order by name",
            [],
            |row| {
                Ok(Source {
                    id: row.get(0)?,
                    name: row.get(1)?,
                    from_recipe: row.get(2)?,
                    analysis: json_column(row, 3)?,
                    signature: row.get(4)?,
                })
            },
        )
    }

    /// Records that a source is being read, so that it is stale until it is signed again.
    pub(crate) fn start_source(
        &self,
        name: &str,
        from_recipe: bool,
        analysis: &text::Settings,
    ) -> Result<i64> {
        Ok(self.connection.query_row(
            "insert into source (name, from_recipe, analysis) values (?1, ?2, ?3)
             on conflict do update set from_recipe = ?2, analysis = ?3, signature = null
             returning source_id",
            params![name, from_recipe, serde_json::to_string(analysis)?],
            |row| row.get(0),
        )?)
    }

    pub(crate) fn sign_source(&self, name: &str, signature: i64) -> Result<()> {
        self.connection.execute(
            "update source set signature = ? where name = ?",
            params![signature, name],
        )?;
        Ok(())
    }

    /// Makes every source stale.
    pub(crate) fn unsign_sources(&self) -> Result<()> {
        Ok(self
            .connection
            .execute_batch("update source set signature = null")?)
    }

    pub(crate) fn drop_source_if_empty(&self, id: i64) -> Result<()> {
        let sql = "delete from source where source_id = ?1 and not exists (select 1 from song where source_id = ?1)";
        self.connection.execute(sql, [id])?;
        Ok(())
    }

    /// A source's songs, by key.
    pub(crate) fn known_songs(&self, source_id: i64) -> Result<FxHashMap<String, KnownSong>> {
        self.collect(
            "select key, song_id, input_hash from song where source_id = ?",
            [source_id],
            |row| {
                Ok((
                    row.get(0)?,
                    KnownSong {
                        id: row.get(1)?,
                        input_hash: row.get(2)?,
                    },
                ))
            },
        )
    }
}
