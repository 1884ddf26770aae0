//! `kashi export songs`.

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};

use super::{Context, stdout};
use crate::progress::{Progress, say};
use crate::source::RawSong;
use crate::source::files::export::{self, Layout};
use crate::store::{Selection, is_database};
use crate::table::Format;

/// Write songs as they were collected, in a form that `kashi import` reads back without loss
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kashi export songs --out songs.parquet
  kashi export songs --genre gospel --out gospel.csv
  kashi export songs --out texts/                # texts/ARTIST/TITLE.txt
  kashi export songs --language ja | head -1     # JSON lines

Lyrics are usually under copyright: take care where an export goes.")]
pub struct Command {
    /// A .csv, .tsv, .jsonl or .json file (each may end in .gz), a .parquet file, or a new folder
    /// [default: standard output, as JSON lines or as --format says]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    selection: Selection,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        let store = context.open()?;
        let (progress, mut count) = (Progress::new("exporting", None), 0);
        let mut songs = |each: &mut dyn FnMut(RawSong) -> Result<()>| {
            store.raw_songs(&self.selection, &mut |song| {
                count += 1;
                progress.advance(1);
                each(song)
            })?;
            ensure!(
                count > 0,
                "there are no songs to export; `kashi status` shows what is stored"
            );
            Ok(())
        };
        let Some(path) = self.out.filter(|path| path.as_os_str() != "-") else {
            let layout = match context.format {
                Format::Table => Layout::JsonLines,
                Format::Csv => Layout::Delimited(b','),
                Format::Json => Layout::JsonArray,
            };
            return export::to_stream(&mut stdout(), layout, &mut songs);
        };
        ensure!(
            !is_database(&path),
            "{} is a database; name another file with --out",
            path.display()
        );
        export::to_path(&path, self.force, &mut songs)
            .with_context(|| format!("cannot write {}", path.display()))?;
        say(format_args!("exported {count} songs to {}", path.display()));
        Ok(())
    }
}
