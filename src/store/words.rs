//! The words that lines refer to.

use anyhow::Result;
use rusqlite::params;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use super::Store;
use crate::text::{self, Language, ReadingSource, Word};

/// A word with its place in the database.
pub struct StoredWord {
    pub id: u32,
    pub spelling_id: u32,
    pub language: Language,
    pub word: Word,
}

/// The name under which a source of readings is stored.
pub fn reading_source_name(source: ReadingSource) -> String {
    let name = serde_json::to_value(source).unwrap_or_default();
    name.as_str().unwrap_or_default().to_owned()
}

impl FromSql for ReadingSource {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        Self::deserialize(StrDeserializer::<Error>::new(value.as_str()?))
            .map_err(FromSqlError::other)
    }
}

impl Store {
    /// Calls `each` with every word whose id is wanted.
    pub(crate) fn each_word(
        &self,
        wanted: impl Fn(u32) -> bool,
        mut each: impl FnMut(StoredWord),
    ) -> Result<()> {
        let mut select = self.connection.prepare(
            "select word_id, spelling_id, language, surface, reading, reading_source, pos,
                coalesce(lemma, surface), moras, vowels, binds_left, binds_right
             from word cross join spelling using (spelling_id)",
        )?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let id = row.get(0)?;
            if wanted(id) {
                let word = Word {
                    surface: row.get(3)?,
                    reading: row.get(4)?,
                    reading_source: row.get(5)?,
                    pos: row.get(6)?,
                    lemma: row.get(7)?,
                    moras: row.get(8)?,
                    vowels: row.get(9)?,
                    binds_left: row.get(10)?,
                    binds_right: row.get(11)?,
                };
                let language = row.get::<_, String>(2)?.into();
                each(StoredWord {
                    id,
                    spelling_id: row.get(1)?,
                    language,
                    word,
                });
            }
        }
        Ok(())
    }

    /// Adds words, and those of their spellings that are new.
    pub(crate) fn add_words(&self, words: &[StoredWord]) -> Result<()> {
        let mut add_spelling = self
            .connection
            .prepare_cached("insert or ignore into spelling values (?, ?, ?, ?)")?;
        let mut add_word = self
            .connection
            .prepare_cached("insert into word values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
        for StoredWord {
            id,
            spelling_id,
            language,
            word,
        } in words
        {
            let stop_word = text::is_stop_word(language, &word.surface);
            add_spelling.execute(params![
                spelling_id,
                language.code(),
                word.surface,
                stop_word
            ])?;
            add_word.execute(params![
                id,
                spelling_id,
                word.reading,
                reading_source_name(word.reading_source),
                word.pos,
                (word.lemma != word.surface).then_some(&word.lemma),
                word.moras,
                word.vowels,
                word.binds_left,
                word.binds_right,
            ])?;
        }
        Ok(())
    }

    /// Forgets those of the spellings that no song holds any longer, with their words.
    pub(crate) fn drop_unused_spellings(&self, candidates: &[u32]) -> Result<()> {
        if candidates.is_empty() {
            return Ok(());
        }
        let unused = "spelling_id in (
            select value from json_each(?)
            where not exists (
                select 1 from posting
                where block in posting_block and spelling_id = value
            )
        )";
        let candidates = serde_json::to_string(candidates)?;
        for table in ["word", "spelling"] {
            self.connection.execute(
                &format!("delete from {table} where {unused}"),
                [&candidates],
            )?;
        }
        Ok(())
    }
}
