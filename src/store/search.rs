//! Finds the lines that hold a word.

use anyhow::Result;

use super::{Selection, Store, cells, json_column};
use crate::table::Value;
use crate::text::{Language, Word};

/// A line that holds a word looked for.
pub struct Hit {
    /// Artist, title, song id and line number.
    pub place: Vec<Value>,
    pub language: Language,
    /// With their surfaces and lemmas alone.
    pub words: Vec<Word>,
}

impl Store {
    pub(crate) fn has_spelling(&self, surface: &str) -> Result<bool> {
        Ok(self
            .connection
            .prepare("select 1 from word where surface = ?")?
            .exists([surface])?)
    }

    /// Calls `each`, while it asks for more, with the lines that may hold all the forms.
    pub(crate) fn each_line_with(
        &self,
        selection: &Selection,
        forms: &[String],
        by_lemma: bool,
        mut each: impl FnMut(Hit) -> bool,
    ) -> Result<()> {
        let sql = format!(
            "with sought as materialized (
                select form.key as form, word_id, spelling_code
                from json_each(?3) form cross join word on surface = form.value or lemma = form.value and ?4
            )
            select artist, title, song_id, line_no, language, (
                select json_group_array(json_array(surface, coalesce(lemma, surface)))
                from json_each(line.words) cross join word on word_id = value
            )
            from song cross join song_summary using (song_id) cross join line using (song_id)
            where excluded is null and {}
                and (select count(distinct form) from sought where instr(spellings, spelling_code)) = ?5
                and (select count(distinct form) from sought where instr(line.words, word_id)) = ?5
            order by song.song_id, line_no",
            self.filter(selection)?
        );
        let [genre, language] = selection.parameters();
        let mut select = self.connection.prepare(&sql)?;
        let mut rows = select.query((
            genre,
            language,
            serde_json::to_string(forms)?,
            by_lemma,
            forms.len() as i64,
        ))?;
        while let Some(row) = rows.next()? {
            let mut place = cells(row)?;
            place.truncate(4);
            let words: Vec<(String, String)> = json_column(row, 5)?;
            let words = words.into_iter().map(|(surface, lemma)| Word {
                surface,
                lemma,
                ..Word::default()
            });
            if !each(Hit {
                place,
                language: row.get::<_, String>(4)?.into(),
                words: words.collect(),
            }) {
                break;
            }
        }
        Ok(())
    }
}
