//! Artist lists and lyrics from sites, fetched politely.

use std::path::Path;

use serde::Deserialize;

/// A recipe's `[scrape]` table, with its `[[scrape.source]]` entries.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {}

impl Settings {
    /// Makes the paths among the settings relative to a recipe's folder.
    pub fn relative_to(&mut self, _folder: &Path) {}

    /// The names under which the scraped songs are stored, one a source.
    pub fn source_names(&self) -> Vec<String> {
        Vec::new()
    }
}
