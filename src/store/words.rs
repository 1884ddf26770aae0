//! The words that lines refer to.

use anyhow::Result;
use rusqlite::params;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use super::{Store, spellings};
use crate::text::{self, Language, ReadingSource, Word};

/// A word with its place in the database.
pub struct StoredWord {
    pub id: u32,
    pub spelling_id: u32,
    pub language: Language,
    pub word: Word,
}

/// A spelling's bit in `line.word_bits`, as the `tokens` view computes it.
pub fn line_bit(surface: &str) -> u8 {
    let first = surface.chars().next().unwrap_or_default();
    ((first as usize * 11 + surface.chars().count()) % 47) as u8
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
             from word",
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

    /// One row a statement: see [`Store::insert_many`].
    pub(crate) fn add_words(&self, words: &[StoredWord]) -> Result<()> {
        let sql = "insert into word values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let mut insert = self.connection.prepare_cached(sql)?;
        for stored in words {
            let StoredWord { language, word, .. } = stored;
            insert.execute(params![
                stored.id,
                stored.spelling_id,
                spellings::code(stored.spelling_id),
                language.code(),
                word.surface,
                text::is_stop_word(language, &word.surface),
                word.reading,
                word.reading_source.name(),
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

    /// Forgets the words of those of the spellings that no genre's sums hold any longer.
    pub(crate) fn drop_unused_spellings(&self, candidates: &[u32]) -> Result<()> {
        self.execute(
            "with unused as (
                select value as spelling_id from json_each(?)
                where not exists (
                    select 1 from genre_spelling
                    where genre in (select genre from genre_tally) and spelling_id = value
                )
            )
            delete from word
            where surface in (select surface from word where word_id in unused)
                and spelling_id in unused",
            [serde_json::to_string(candidates)?],
        )
    }
}
