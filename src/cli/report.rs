//! `kashi report`.

use anyhow::Result;

use super::{Context, print_lines};
use crate::report;

/// Write one page about the corpus and its models, with Markdown, CSV, LaTeX and SVG files
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kashi report
  kashi report --db paper.db --out paper --title 'Enka and J-pop'
  kashi report --generated-lyrics")]
pub struct Command {
    #[command(flatten)]
    settings: report::Settings,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        let page = report::write(&context.open()?, &self.settings)?;
        print_lines([page.display()])
    }
}
