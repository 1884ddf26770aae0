//! `kashi fill`.

use anyhow::Result;

use super::Context;

/// fill
#[derive(clap::Args)]
pub struct Command {}

impl Command {
    pub fn run(self, _context: &Context) -> Result<()> {
        todo!()
    }
}
