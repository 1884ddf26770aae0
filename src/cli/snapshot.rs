//! `kashi snapshot`.

use std::path::PathBuf;

use anyhow::Result;

use super::Context;
use crate::progress::say;

/// Freeze the corpus, its models and its results in a copy, from which a report can be made again
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kashi snapshot paper.db
  kashi report --db paper.db --out paper")]
pub struct Command {
    /// The new database; its models go in a folder beside it
    file: PathBuf,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        context.open()?.snapshot(&self.file)?;
        say(format_args!("wrote {}", self.file.display()));
        Ok(())
    }
}
