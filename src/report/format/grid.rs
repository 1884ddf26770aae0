//! A table as a person reads it: with headings, rounded numbers and intervals in their cells.

use indicatif::HumanCount;

use crate::report::document::{Exhibit, Layout};
use crate::report::safe;
use crate::table::{Table, Value};

/// Text longer than this may be wrapped.
const LONG_TEXT: usize = 36;
const MISSING: &str = "–";

pub struct Grid {
    /// The first row holds the headings.
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Default)]
pub struct Cell {
    pub text: String,
    pub interval: Option<String>,
    /// Whether its column holds numbers.
    pub numeric: bool,
}

impl Cell {
    /// With the interval on the same line.
    pub fn inline(&self) -> String {
        match &self.interval {
            Some(interval) => format!("{} ({interval})", self.text),
            None => self.text.clone(),
        }
    }

    pub fn is_long(&self) -> bool {
        !self.numeric && self.text.chars().count() > LONG_TEXT
    }
}

impl Grid {
    /// Columns that hold nothing are left out.
    pub fn of(exhibit: &Exhibit) -> Self {
        let table = &exhibit.table;
        let is_used = |&index: &usize| table.rows.iter().any(|row| row[index] != Value::Null);
        let columns = main_columns(table).filter(is_used);
        let mut columns: Vec<Vec<Cell>> = columns.map(|index| column(table, index)).collect();
        if exhibit.layout == Layout::Columns {
            for cells in &mut columns {
                for (index, cell) in cells.iter_mut().enumerate() {
                    cell.numeric = index > 0;
                }
            }
            return Self { rows: columns };
        }
        let row = |index: usize| columns.iter().map(|cells| cells[index].clone()).collect();
        Self {
            rows: (0..=table.rows.len()).map(row).collect(),
        }
    }
}

/// The columns that are not the end of an interval.
fn main_columns(table: &Table) -> impl Iterator<Item = usize> {
    let is_end = |name: &str| name.ends_with("_low") || name.ends_with("_high");
    (0..table.columns.len()).filter(move |&index| !is_end(&table.columns[index]))
}

pub fn without_intervals(table: &Table) -> Table {
    fn pick<T: Clone>(table: &Table, row: &[T]) -> Vec<T> {
        main_columns(table)
            .map(|index| row[index].clone())
            .collect()
    }
    Table {
        columns: pick(table, &table.columns),
        rows: table.rows.iter().map(|row| pick(table, row)).collect(),
    }
}

/// One column's heading and cells.
fn column(table: &Table, index: usize) -> Vec<Cell> {
    let name = &table.columns[index];
    let has_interval = table.columns.get(index + 1) == Some(&format!("{name}_low"));
    let numeric = table.rows.iter().any(|row| row[index].as_f64().is_some());
    let is_percentage = name.ends_with("_pct");
    let unit = if is_percentage { "%" } else { "" };
    let decimals = if name == "p_value" { 3 } else { 2 };
    let cell = |row: &Vec<Value>| {
        let text = match &row[index] {
            Value::Null if numeric => MISSING.into(),
            Value::Null => String::new(),
            Value::Integer(number) => count(*number),
            Value::Real(number) => real(*number, decimals) + unit,
            Value::Text(text) => safe::text(text),
        };
        let end = |offset: usize| {
            let value = row[index + offset].as_f64().filter(|end| end.is_finite())?;
            Some(real(value, decimals - usize::from(is_percentage)))
        };
        let ends = has_interval.then(|| end(1).zip(end(2))).flatten();
        let interval = ends.filter(|(low, high)| low != high);
        Cell {
            text,
            interval: interval.map(|(low, high)| format!("{low} to {high}")),
            numeric,
        }
    };
    let top = Cell {
        text: heading(name),
        interval: None,
        numeric,
    };
    [top]
        .into_iter()
        .chain(table.rows.iter().map(cell))
        .collect()
}

/// A column's name in words.
pub fn heading(name: &str) -> String {
    let words = name.trim_end_matches("_pct").replace('_', " ");
    let words = words.replace("ttr", "type-token ratio");
    words[..1].to_uppercase() + &words[1..]
}

/// With commas between thousands.
pub fn count(number: i64) -> String {
    let sign = if number < 0 { "-" } else { "" };
    format!("{sign}{}", HumanCount(number.unsigned_abs()))
}

fn real(number: f64, decimals: usize) -> String {
    format!("{number:.decimals$}").replace("inf", "infinite")
}
