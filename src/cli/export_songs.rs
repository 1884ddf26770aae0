//! `kashi export_songs`.

use anyhow::Result;

use super::Context;

/// export_songs
#[derive(clap::Args)]
pub struct Command {}

impl Command {
    pub fn run(self, _context: &Context) -> Result<()> {
        todo!()
    }
}
