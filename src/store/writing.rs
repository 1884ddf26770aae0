//! Measures of what models write.

use anyhow::Result;

use super::Store;
use crate::table::Table;

impl Store {
    /// Whether a model's writing has been measured as this request asks.
    pub fn has_writing(&self, model_id: i64, request: &str) -> Result<bool> {
        let sql = "select 1 from writing where model_id = ? and request = ?";
        Ok(!self.query(sql, (model_id, request))?.rows.is_empty())
    }

    /// Replaces the measures of a model's writing with rows for the named tables.
    pub fn put_writing(
        &self,
        model_id: i64,
        request: &str,
        tables: &[(&str, &Table)],
    ) -> Result<()> {
        self.write(|| {
            self.connection
                .execute("delete from writing where model_id = ?", [model_id])?;
            self.connection
                .execute("insert into writing values (?, ?)", (model_id, request))?;
            tables
                .iter()
                .try_for_each(|(name, rows)| self.insert_rows(name, ("model_id", model_id), rows))
        })
    }
}
