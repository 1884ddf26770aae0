//! `kashi scrape`.

use anyhow::Result;

use super::Context;

/// scrape
#[derive(clap::Args)]
pub struct Command {}

impl Command {
    pub fn run(self, _context: &Context) -> Result<()> {
        todo!()
    }
}
