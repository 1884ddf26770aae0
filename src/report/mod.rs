//! The report: one page, with its tables and figures, from the database alone.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::store::Store;
use crate::table::Table;

/// Flags of `kashi report`, and keys of a recipe's `[report]`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// The folder to write [default: kashi-report]
    #[arg(long)]
    pub out: Option<PathBuf>,
}

/// Writes the report, and returns the path of its page.
pub fn write(_store: &Store, _settings: &Settings) -> Result<PathBuf> {
    Ok(Path::new("kashi-report").join("index.html"))
}

/// One row a model, with its headline results: short enough for a terminal.
pub fn model_table(store: &Store) -> Result<Table> {
    store.query("select name, kind from models order by name", [])
}
