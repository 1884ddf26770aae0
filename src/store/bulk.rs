//! Inserts of many rows, which share the cost of running a statement and of finding their place.

use anyhow::Result;
use rusqlite::{Statement, ToSql};

use super::Store;

const ROWS_A_STATEMENT: usize = 32;

/// Takes the values of rows, column by column.
pub(super) struct Binder<'a, 'connection> {
    statement: &'a mut Statement<'connection>,
    bound: usize,
}

impl Binder<'_, '_> {
    #[inline]
    pub fn value(&mut self, value: impl ToSql) -> rusqlite::Result<()> {
        self.bound += 1;
        self.statement.raw_bind_parameter(self.bound, value)
    }
}

impl Store {
    /// `bind` gives each row's values; `on_conflict` is that clause, or nothing.
    ///
    /// Only for tables without rowids: a statement that sets several makes SQLite copy every page
    /// that it changes to a temporary journal.
    pub(super) fn insert_many<T>(
        &self,
        table: &str,
        columns: usize,
        on_conflict: &str,
        rows: &[T],
        bind: impl Fn(&T, &mut Binder) -> rusqlite::Result<()>,
    ) -> Result<()> {
        let (most, rest) = rows.split_at(rows.len() - rows.len() % ROWS_A_STATEMENT);
        for (rows, together) in [(most, ROWS_A_STATEMENT), (rest, 1)] {
            let values = vec![format!("(?{})", ", ?".repeat(columns - 1)); together].join(", ");
            // `or fail` spares each statement a journal: an error ends the transaction anyway.
            let sql = format!("insert or fail into {table} values {values} {on_conflict}");
            let statement = &mut *self.connection.prepare_cached(&sql)?;
            for group in rows.chunks(together) {
                let mut binder = Binder {
                    statement,
                    bound: 0,
                };
                group.iter().try_for_each(|row| bind(row, &mut binder))?;
                statement.raw_execute()?;
            }
        }
        Ok(())
    }
}
