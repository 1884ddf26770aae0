//! Builds tables row by row.

use super::catalogue::Estimate;
use crate::table::{Table, Value};

/// A row that names its columns as it grows.
#[derive(Default)]
pub struct Record(Vec<(String, Value)>);

impl Record {
    pub fn with(mut self, column: &str, value: impl Into<Value>) -> Self {
        self.0.push((column.into(), value.into()));
        self
    }

    /// Adds a result, and the ends of its interval.
    pub fn with_estimate(self, column: &str, estimate: Option<&Estimate>) -> Self {
        let (low, high) = estimate.and_then(|known| known.interval).unzip();
        self.with(column, estimate.map(|known| known.value))
            .with(&format!("{column}_low"), low)
            .with(&format!("{column}_high"), high)
    }
}

/// The records must all have the same columns.
impl FromIterator<Record> for Table {
    fn from_iter<I: IntoIterator<Item = Record>>(records: I) -> Self {
        let mut table = Self::default();
        for Record(cells) in records {
            let (columns, row): (_, Vec<Value>) = cells.into_iter().unzip();
            table.columns = columns;
            table.push(row);
        }
        table
    }
}
