//! `kashi fill`.

use std::path::PathBuf;

use anyhow::{Context as _, Result};

use super::generate::{Seed, report_copies, table};
use super::{Context, print_lines};
use crate::generate::fill::fill;
use crate::generate::{self, Options};
use crate::pipeline::models::Loaded;
use crate::source::files;
use crate::table::{Format, Table};

const EXAMPLES: &str =
    "In the draft, a line of ___ is written, ___ 7,5 is written to that meter, and ___ 8/6/8/6
becomes a line for each pattern. Empty lines and labels such as [Chorus] part stanzas.

Examples:
  kashi fill jpop draft.txt
  kashi fill rap draft.txt --rhyme AABB --seed 1
  kashi fill hymns draft.txt --alternatives 5";

/// Write the missing lines of a draft, to fit what comes before and after
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Command {
    /// The model's name
    model: String,
    /// The draft's file, or - for standard input
    draft: PathBuf,
    /// Print the best N lines for each blank, ranked, in place of the draft
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=100))]
    alternatives: Option<u8>,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    seed: Seed,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        // On a thread of the pool, sharing a model's step among the cores costs least.
        rayon::scope(|_| self.write(context))
    }

    fn write(self, context: &Context) -> Result<()> {
        let loaded = Loaded::open(&context.open()?, &self.model)?;
        let lyricist = loaded.lyricist();
        let (name, text) = match self.draft.as_os_str() == "-" {
            true => (
                "standard input".into(),
                files::read_lines(std::io::stdin().lock())?
                    .collect::<Result<Vec<_>>>()?
                    .join("\n"),
            ),
            false => (
                self.draft.display().to_string(),
                files::read_text(&self.draft)?,
            ),
        };
        let (wanted, mut random) = (
            self.alternatives.map_or(0, usize::from),
            generate::random(self.seed.choose(), 0),
        );
        let filled = fill(lyricist, &self.options, &text, wanted, &mut random)
            .with_context(|| format!("cannot fill {name}"))?;
        let (lexicon, songs) = (filled.composer.lexicon(), [filled.slots]);
        let copies = report_copies(lyricist, lexicon, &songs);
        if wanted > 0 {
            let mut ranking = Table::new(&["line", "rank", "score", "text"]);
            for (number, line) in (1u32..).zip(songs[0].iter().flat_map(|slot| &slot.line)) {
                for (rank, (score, text)) in (1u32..).zip(line.alternatives.iter().take(wanted)) {
                    ranking.push([
                        number.into(),
                        rank.into(),
                        (*score).into(),
                        text.as_str().into(),
                    ]);
                }
            }
            context.print(&ranking)
        } else if context.format == Format::Table {
            print_lines(filled.rows)
        } else {
            context.print(&table(lyricist, lexicon, &songs, &copies))
        }
    }
}
