//! The kinds of file, and how to tell them by name.

use serde::{Deserialize, Serialize};

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// One song, or an Aozora Bunko book of songs
    Text,
    /// One song with timestamps
    Lrc,
    /// A saved page
    Html,
    /// Rows parted by commas, tabs, semicolons or bars
    Csv,
    /// An array of objects, or JSON lines
    Json,
    /// An Excel or OpenDocument workbook
    Xlsx,
    Parquet,
    /// LRCLIB's SQLite dump
    Lrclib,
}

/// A file's name, taken apart.
pub(super) struct Name<'a> {
    pub stem: &'a str,
    pub kind: Option<Kind>,
    pub gzipped: bool,
}

impl<'a> Name<'a> {
    pub fn new(name: &'a str) -> Self {
        let unpacked = name.strip_suffix(".gz").or(name.strip_suffix(".GZ"));
        let name = unpacked.unwrap_or(name);
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let kind = match extension.to_ascii_lowercase().as_str() {
            "txt" | "text" => Some(Kind::Text),
            "lrc" => Some(Kind::Lrc),
            "html" | "htm" | "xhtml" => Some(Kind::Html),
            "csv" | "tsv" | "tab" => Some(Kind::Csv),
            "json" | "jsonl" | "ndjson" => Some(Kind::Json),
            "xlsx" | "xlsm" | "xlsb" | "xls" | "ods" => Some(Kind::Xlsx),
            "parquet" => Some(Kind::Parquet),
            "sqlite3" => Some(Kind::Lrclib),
            _ => None,
        };
        Self {
            stem: if kind.is_some() { stem } else { name },
            kind,
            gzipped: unpacked.is_some(),
        }
    }
}
