//! Rows with named columns, and the formats in which commands print them.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

/// One cell.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value {
    Null,
    Integer(i64),
    Real(f64),
    Text(String),
}

macro_rules! value_from {
    ($variant:ident($inner:ty): $($source:ty),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value as $inner)
            }
        }
    )*};
}
value_from!(Integer(i64): bool, u8, i32, u32, i64, u64, usize);
value_from!(Real(f64): f32, f64);

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl Value {
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Integer(number) => Some(number as f64),
            Self::Real(number) => Some(number),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The cell as a person reads it: on one line, with few decimals.
    pub fn readable(&self) -> String {
        match self {
            Self::Null => String::new(),
            Self::Integer(number) => number.to_string(),
            Self::Real(number) if *number != 0.0 && number.abs() < 1e-4 => format!("{number:.2e}"),
            Self::Real(number) if *number != 0.0 && number.abs() < 1.0 => format!("{number:.4}"),
            Self::Real(number) => format!("{number:.2}"),
            Self::Text(text) => printable(text).replace('\n', " / "),
        }
    }

    fn csv_field(&self) -> Cow<'_, str> {
        match self {
            Self::Null => "".into(),
            Self::Integer(number) => number.to_string().into(),
            Self::Real(number) => number.to_string().into(),
            Self::Text(text) => spreadsheet_text(text),
        }
    }
}

/// Text without the control characters that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// Text that a spreadsheet will not run as a formula: such text gets an apostrophe before it.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    match text.trim_start_matches('\'').starts_with(FORMULA_STARTS) {
        true => format!("'{text}").into(),
        false => text.into(),
    }
}

/// Undoes [`spreadsheet_text`].
pub fn from_spreadsheet_text(text: &str) -> &str {
    text.strip_prefix('\'')
        .filter(|rest| spreadsheet_text(rest) == text)
        .unwrap_or(text)
}

/// How a command prints a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// Aligned columns
    #[default]
    Table,
    Csv,
    /// An array of objects
    Json,
}

/// Rows with named columns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
}

impl Table {
    pub fn new(columns: &[&str]) -> Self {
        let columns = columns.iter().map(|&name| name.to_owned()).collect();
        Self {
            columns,
            rows: Vec::new(),
        }
    }

    pub fn push(&mut self, row: impl Into<Vec<Value>>) {
        self.rows.push(row.into());
    }

    /// Turns rows into columns; the first column supplies their names.
    pub fn transposed(&self) -> Self {
        let mut lines = self.columns.iter().enumerate().map(|(index, name)| {
            let cells = self.rows.iter().map(|row| row[index].clone());
            [name.as_str().into()]
                .into_iter()
                .chain(cells)
                .collect::<Vec<Value>>()
        });
        let columns = lines
            .next()
            .unwrap_or_default()
            .iter()
            .map(Value::readable)
            .collect();
        Self {
            columns,
            rows: lines.collect(),
        }
    }

    pub fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        let mut printer = Printer::new(self.columns.clone(), format, out)?;
        self.rows.iter().try_for_each(|row| printer.row(row))?;
        printer.finish()
    }
}

/// Prints rows as they come, so that a result may be larger than memory.
pub struct Printer<'a> {
    columns: Vec<String>,
    format: Format,
    out: &'a mut dyn Write,
    rows: usize,
    csv: csv::Writer<Vec<u8>>,
    /// Aligned rows wait here, each cell with whether it is a number, until widths are known.
    held: Vec<Vec<(String, bool)>>,
    widths: Vec<usize>,
}

impl<'a> Printer<'a> {
    /// So many rows are aligned, or sent on, together.
    const PAGE: usize = 10_000;
    /// One longer cell overflows its column, and does not widen every row.
    const WIDEST: usize = 80;

    pub fn new(columns: Vec<String>, format: Format, out: &'a mut dyn Write) -> io::Result<Self> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        match format {
            Format::Csv => csv.write_record(
                columns
                    .iter()
                    .map(|name| spreadsheet_text(name).into_owned()),
            )?,
            Format::Json => out.write_all(b"[")?,
            Format::Table => {}
        }
        let columns = distinct_names(columns);
        Ok(Self {
            columns,
            format,
            out,
            rows: 0,
            csv,
            held: Vec::new(),
            widths: Vec::new(),
        })
    }

    pub fn row(&mut self, row: &[Value]) -> io::Result<()> {
        match self.format {
            Format::Table => self.held.push(
                row.iter()
                    .map(|cell| (cell.readable(), cell.as_f64().is_some()))
                    .collect(),
            ),
            Format::Csv => {
                row.iter()
                    .try_for_each(|cell| self.csv.write_field(cell.csv_field().as_bytes()))?;
                self.csv.write_record(None::<&[u8]>)?;
            }
            Format::Json => {
                self.out
                    .write_all(if self.rows == 0 { b"\n" } else { b",\n" })?;
                let mut json = serde_json::Serializer::new(&mut self.out);
                serde::Serializer::collect_map(&mut json, self.columns.iter().zip(row))?;
            }
        }
        self.rows += 1;
        if self.rows.is_multiple_of(Self::PAGE) {
            self.flush()
        } else {
            Ok(())
        }
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        if self.format == Format::Json {
            self.out
                .write_all(if self.rows == 0 { b"]\n" } else { b"\n]\n" })?;
        }
        self.out.flush()
    }

    fn flush(&mut self) -> io::Result<()> {
        match self.format {
            Format::Table => self.write_aligned(),
            Format::Csv => {
                let page = std::mem::replace(&mut self.csv, csv::Writer::from_writer(Vec::new()));
                self.out
                    .write_all(&page.into_inner().map_err(|error| error.into_error())?)
            }
            Format::Json => Ok(()),
        }
    }

    fn write_aligned(&mut self) -> io::Result<()> {
        let mut rows = std::mem::take(&mut self.held);
        if self.widths.is_empty() {
            let (mut names, mut rules) = (Vec::new(), Vec::new());
            for (index, name) in self.columns.iter().enumerate() {
                let cells = rows.iter().map(|row| &row[index]);
                let numeric = cells.clone().any(|cell| cell.1);
                let width = cells
                    .map(|cell| cell.0.width().min(Self::WIDEST))
                    .fold(name.width(), usize::max);
                self.widths.push(width);
                names.push((printable(name), numeric));
                rules.push(("-".repeat(width), false));
            }
            rows.splice(..0, [names, rules]);
        }
        for row in rows {
            let mut line = String::new();
            for ((text, numeric), width) in row.iter().zip(&self.widths) {
                let padding = " ".repeat(width.saturating_sub(text.width()));
                line.extend(
                    if *numeric {
                        [&padding, text]
                    } else {
                        [text, &padding]
                    }
                    .map(String::as_str),
                );
                line.push_str("  ");
            }
            writeln!(self.out, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

/// A JSON object keeps only one of two equal keys, so a repeated name gets a number.
fn distinct_names(mut names: Vec<String>) -> Vec<String> {
    for index in (1..names.len()).rev() {
        let earlier = names[..index]
            .iter()
            .filter(|name| **name == names[index])
            .count();
        if earlier > 0 {
            names[index] = format!("{}:{earlier}", names[index]);
        }
    }
    names
}
