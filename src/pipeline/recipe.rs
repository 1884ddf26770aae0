//! The TOML file that describes a corpus, its models and its report.

use std::path::Path;

use anyhow::Result;

use crate::source::web;
use crate::text;

pub struct Recipe {
    pub analysis: text::Settings,
    pub scrape: Option<web::Settings>,
}

impl Recipe {
    /// Reads a recipe. `${name}` in any string stands for a value of `[settings]`, which `set` replaces.
    pub fn read(_path: &Path, _set: &[(String, String)]) -> Result<Self> {
        todo!()
    }
}
