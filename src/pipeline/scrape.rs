//! The scraping stage: fetch what is new, failed or stale, then store the songs.

use anyhow::Result;

use crate::source::web;
use crate::store::Store;
use crate::text::Analyser;

/// Brings every scraped source up to date.
pub fn refresh(_store: &Store, _analyser: &Analyser, _settings: &web::Settings) -> Result<()> {
    todo!()
}
