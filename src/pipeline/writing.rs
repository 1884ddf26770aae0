//! Measures what stored models write, for the report.

use anyhow::Result;
use serde::Deserialize;

use crate::store::Store;

/// Keys of a recipe's `[[writing]]`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {}

/// Writes with the named models and stores measures of the output, unless they are current.
pub fn measure(_store: &Store, _names: &[String], _settings: &Settings) -> Result<()> {
    Ok(())
}
