//! The report: one page, with its tables and figures, from the database alone.
//!
//! Each `section` turns queries into the blocks of a `document`, which `format` prints and
//! `folder` stores.

mod catalogue;
mod document;
mod figure;
mod folder;
mod format;
mod published;
mod query;
mod record;
mod safe;
mod section;

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::store::Store;
use crate::table::Table;
use catalogue::Catalogue;

const PAGE: &str = "index.html";

/// Flags of `kashi report`, and keys of a recipe's `[report]`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[group(id = "report")]
pub struct Settings {
    /// The folder to write [default: kashi-report]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The heading [default: from the recipe's name]
    #[arg(long)]
    pub title: Option<String>,
    /// Show lyrics that the models wrote, which may echo their training songs
    #[arg(long)]
    pub generated_lyrics: bool,
}

impl Settings {
    fn folder(&self) -> PathBuf {
        self.out.clone().unwrap_or_else(|| "kashi-report".into())
    }

    /// Where the page goes.
    pub fn page(&self) -> PathBuf {
        self.folder().join(PAGE)
    }
}

/// Writes the report, and returns the path of its page.
pub fn write(store: &Store, settings: &Settings) -> Result<PathBuf> {
    let document = store.read(|| section::document(store, settings))?;
    folder::replace(&settings.folder(), &format::files(&document)?)?;
    Ok(settings.page())
}

/// One row a model, with its headline results: short enough for a terminal.
pub fn model_table(store: &Store) -> Result<Table> {
    let catalogue = store.read(|| Catalogue::read(store))?;
    Ok(format::without_intervals(&section::headlines(&catalogue)))
}
