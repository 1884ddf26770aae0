//! Runs the SQL that users type.

use std::io::Write;

use anyhow::{Result, ensure};
use rusqlite::Batch;
use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};

use super::{Store, cells, quoted, schema};
use crate::table::{Format, Printer};

impl Store {
    /// Runs each statement and prints its rows. Unless `may_write`, nothing can be changed.
    pub fn run_sql(
        mut self,
        sql: &str,
        may_write: bool,
        format: Format,
        out: &mut dyn Write,
    ) -> Result<()> {
        // SQLite calls ATTACH read-only, yet it can create a file.
        self.connection
            .authorizer(Some(move |context: AuthContext| match context.action {
                AuthAction::Attach { .. } if !may_write => Authorization::Deny,
                _ => Authorization::Allow,
            }))?;
        let mut statements = Batch::new(&self.connection, sql);
        while let Some(mut statement) = statements.next()? {
            ensure!(
                may_write || statement.readonly(),
                "this statement would change the database; pass --write if you mean it"
            );
            let columns: Vec<String> = statement.column_names().map(String::from).collect();
            let mut rows = statement.query([])?;
            // The first row comes before the header, so that a failed query prints nothing.
            let mut next = rows.next()?.map(cells).transpose()?;
            if !columns.is_empty() {
                let mut printer = Printer::new(columns, format, out)?;
                while let Some(row) = next {
                    printer.row(&row)?;
                    next = rows.next()?.map(cells).transpose()?;
                }
                printer.finish()?;
            }
        }
        Ok(())
    }

    /// Saves a query as a view of the user's own, in place of any that has the name.
    pub fn save_view(&self, name: &str, query: &str) -> Result<()> {
        let taken = schema::files("views")
            .iter()
            .any(|(own, _)| own.eq_ignore_ascii_case(name));
        ensure!(
            !taken,
            "{name:?} is one of kashi's own views; choose another name"
        );
        let name = quoted(name);
        self.write(|| {
            self.connection
                .execute(&format!("drop view if exists {name}"), [])?;
            self.connection
                .execute(&format!("create view {name} as {query}"), [])?;
            // SQLite checks a view's names only when it is used.
            self.connection.prepare(&format!("select * from {name}"))?;
            Ok(())
        })
    }
}
