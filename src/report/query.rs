//! Runs the queries of `sql/report/`.

use anyhow::{Context, Result};
use rusqlite::Params;

use super::document::Exhibit;
use crate::store::{Store, schema};
use crate::table::{Table, Value};

/// A query's result. Its opening comment gives the title, then the note.
pub fn exhibit(store: &Store, name: &str, parameters: impl Params) -> Result<Exhibit> {
    let (_, sql) = schema::files("report")
        .into_iter()
        .find(|file| file.0 == name)
        .expect("the query is in sql/report");
    let table = store
        .query(sql, parameters)
        .with_context(|| format!("cannot read the report's {name}"))?;
    let mut comment = sql.lines().map_while(|line| line.strip_prefix("-- "));
    let title = comment.next().unwrap_or_default();
    let note = comment.collect::<Vec<_>>().join(" ");
    Ok(Exhibit::new(&name.replace('_', "-"), title, &note, table))
}

pub fn table(store: &Store, name: &str, parameters: impl Params) -> Result<Table> {
    Ok(exhibit(store, name, parameters)?.table)
}

/// A row whose cells are found by their column's name.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    columns: &'a [String],
    cells: &'a [Value],
}

pub fn rows(table: &Table) -> Vec<Row<'_>> {
    let columns = &table.columns;
    let rows = table.rows.iter();
    rows.map(|cells| Row { columns, cells }).collect()
}

/// The runs of rows that agree in these columns.
pub fn runs<'a>(table: &'a Table, columns: &[&str]) -> Vec<Vec<Row<'a>>> {
    let agree = |a: &Row, b: &Row| columns.iter().all(|name| a.value(name) == b.value(name));
    rows(table).chunk_by(agree).map(<[Row]>::to_vec).collect()
}

impl<'a> Row<'a> {
    pub fn value(&self, column: &str) -> &'a Value {
        let index = self.columns.iter().position(|name| name == column);
        &self.cells[index.expect("the query has the column")]
    }

    /// Empty for NULL.
    pub fn text(&self, column: &str) -> &'a str {
        self.value(column).as_str().unwrap_or_default()
    }

    pub fn number(&self, column: &str) -> Option<f64> {
        self.value(column).as_f64()
    }

    /// Zero for NULL.
    pub fn count(&self, column: &str) -> i64 {
        match self.value(column) {
            Value::Integer(count) => *count,
            _ => 0,
        }
    }
}
