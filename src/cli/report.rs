//! `kashi report`.

use anyhow::Result;

use super::Context;

/// report
#[derive(clap::Args)]
pub struct Command {}

impl Command {
    pub fn run(self, _context: &Context) -> Result<()> {
        todo!()
    }
}
