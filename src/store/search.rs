//! Finds the lines that hold a word, through the postings.

use anyhow::Result;

use super::{Selection, Store, cells, json_column};
use crate::table::Value;

/// A line that holds a word looked for.
pub struct Hit {
    /// Artist, title, song id and line number.
    pub place: Vec<Value>,
    /// Each token's surface and lemma.
    pub words: Vec<(String, String)>,
}

impl Store {
    pub(crate) fn has_spelling(&self, surface: &str) -> Result<bool> {
        Ok(self
            .connection
            .prepare("select 1 from spelling where surface = ?")?
            .exists([surface])?)
    }

    /// Calls `each`, while it asks for more, with the lines that hold the rarest of the forms.
    pub(crate) fn each_line_with(
        &self,
        selection: &Selection,
        forms: &[String],
        by_lemma: bool,
        mut each: impl FnMut(Hit) -> bool,
    ) -> Result<()> {
        let sql = format!(
            "with spelt as materialized (
                select form.value as form, spelling_id
                from json_each(?3) form join spelling on surface = form.value
                union
                select form.value, spelling_id from json_each(?3) form join word on ?4 and lemma = form.value
            ),
            found as materialized (
                select form, spelling_id, songs from spelt cross join posting using (spelling_id)
                where block in (select block from posting_block)
            ),
            rarest as materialized (
                select * from found
                where form = (select form from found group by form order by sum(length(songs)) limit 1)
            ),
            sought as materialized (
                select word_id from word where spelling_id in (select spelling_id from rarest)
            )
            select artist, title, song_id, line_no, (
                select json_group_array(json_array(surface, coalesce(lemma, surface)))
                from json_each(line.words) cross join word on word_id = value cross join spelling using (spelling_id)
            )
            from song cross join line using (song_id)
            where song.song_id in (select value from rarest, json_each(songs)) and {}
                and exists (select 1 from json_each(line.words) where value in sought)
            order by song.song_id, line_no",
            self.filter(selection)?
        );
        let [genre, language] = selection.parameters();
        let mut select = self.connection.prepare(&sql)?;
        let mut rows = select.query((genre, language, serde_json::to_string(forms)?, by_lemma))?;
        while let Some(row) = rows.next()? {
            let mut place = cells(row)?;
            place.pop();
            if !each(Hit {
                place,
                words: json_column(row, 4)?,
            }) {
                break;
            }
        }
        Ok(())
    }
}
