//! Tracks the songs that a transaction changes, and settles what depends on other songs:
//! copies and families. `sums` settles the statistics.

use anyhow::Result;
use rusqlite::params;

use super::{Store, json_column};

/// A song that has the same words as a changed one.
pub struct Twin {
    pub id: i64,
    pub content_hash: i64,
    pub genres: Vec<String>,
    /// Stored in this transaction, so still kept and with its own genres alone.
    pub arrived: bool,
}

/// A song's place among the families.
pub struct Relative {
    pub id: i64,
    pub key: String,
    pub content_hash: i64,
    pub has_words: bool,
    pub family_id: i64,
}

impl Store {
    pub(crate) fn start_changes(&self) -> Result<()> {
        Ok(self.connection.execute_batch(
            "create temp table if not exists changed (song_id integer primary key);
             create temp table if not exists changed_content (content_hash integer primary key);
             -- What the changed songs had added to the sums.
             create temp table if not exists retracted (artist, genres, tallies, spellings);
             create index if not exists temp.retracted_by_artist on retracted (artist);
             delete from changed;
             delete from changed_content;
             delete from retracted;",
        )?)
    }

    /// To be called before a stored song is altered.
    pub(super) fn mark_changing(&self, id: i64) -> Result<()> {
        self.execute(
            "insert into retracted
             select artist, (select json_group_array(genre) from song_genre where song_id = ?1),
                tallies, spellings
             from song join song_summary using (song_id)
             where song_id = ?1 and excluded is null and song_id not in changed",
            [id],
        )?;
        self.execute(
            "insert or ignore into changed_content select content_hash from song where song_id = ?",
            [id],
        )?;
        self.execute("insert or ignore into changed values (?)", [id])
    }

    pub(super) fn mark_arrived(&self, id: i64, content_hash: i64) -> Result<()> {
        self.execute("insert or ignore into changed values (?)", [id])?;
        self.execute(
            "insert or ignore into changed_content values (?)",
            [content_hash],
        )
    }

    /// Songs that may be copies of a changed one, together by content, the one to keep first.
    pub(crate) fn twins(&self) -> Result<Vec<Twin>> {
        self.collect(
            "select song_id, content_hash, genres, song_id in changed
             from changed_content cross join song using (content_hash) join source using (source_id)
             where may_be_copy
             order by content_hash, length(key), key, name",
            [],
            |row| {
                Ok(Twin {
                    id: row.get(0)?,
                    content_hash: row.get(1)?,
                    genres: json_column(row, 2)?,
                    arrived: row.get(3)?,
                })
            },
        )
    }

    pub(crate) fn set_standing(
        &self,
        id: i64,
        excluded: Option<&str>,
        genres: &[String],
    ) -> Result<()> {
        self.mark_changing(id)?;
        self.execute(
            "update song set excluded = ? where song_id = ?",
            params![excluded, id],
        )?;
        self.execute("delete from song_genre where song_id = ?", [id])?;
        self.add_genres(id, genres)
    }

    pub(crate) fn relatives(&self) -> Result<Vec<Relative>> {
        self.collect(
            "select song_id, key, content_hash, words > 0, family_id from song",
            [],
            |row| {
                let (id, key, content_hash, has_words, family_id) = row.try_into()?;
                Ok(Relative {
                    id,
                    key,
                    content_hash,
                    has_words,
                    family_id,
                })
            },
        )
    }

    pub(crate) fn each_print(&self, mut each: impl FnMut(i64, &[u8])) -> Result<()> {
        let mut select = self
            .connection
            .prepare("select song_id, hashes from song_print")?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            each(row.get(0)?, row.get_ref(1)?.as_blob()?);
        }
        Ok(())
    }

    pub(crate) fn set_family(&self, id: i64, family_id: i64, split: super::Split) -> Result<()> {
        self.execute(
            "update song set family_id = ?, split = ? where song_id = ?",
            params![family_id, split.name(), id],
        )
    }
}
