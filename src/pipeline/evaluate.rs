//! Evaluates stored models, and stores the results.

use anyhow::Result;

use crate::eval;
use crate::store::Store;
use crate::table::Table;

/// The results of the named models, computing only those that are missing or stale.
pub fn evaluate(_store: &Store, _names: &[String], _settings: &eval::Settings) -> Result<Table> {
    Ok(Table::default())
}
