//! `kashi prepare`.

use std::io::Write;

use anyhow::{Context as _, Result};
use serde::Deserialize;

use super::{AnalysisFlags, stdout};
use crate::corpus::portable_analysis;
use crate::source::files;
use crate::text::Language;

/// Analyse whole songs without a database, as one part of a job on many machines
///
/// Reads a JSON object a line, with `lyrics` and perhaps `language`, and prints a line for each.
/// Put that in the song's `analysis` column, and `kashi import` will not analyse the song again.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kashi export songs | kashi prepare
  spark-submit spark/analyse.py songs.parquet analysed/")]
pub struct Command {
    #[command(flatten)]
    analysis: AnalysisFlags,
}

#[derive(Deserialize)]
struct Song {
    lyrics: Option<String>,
    language: Option<Language>,
}

impl Command {
    pub fn run(self) -> Result<()> {
        let analyser = self.analysis.analyser()?;
        let (mut worker, mut out) = (analyser.worker(), stdout());
        for (line, number) in files::read_lines(std::io::stdin())?.zip(1..) {
            let song: Song = serde_json::from_str(&line?)
                .with_context(|| format!("line {number} is not a JSON object with `lyrics`"))?;
            let text = song.lyrics.unwrap_or_default();
            writeln!(
                out,
                "{}",
                portable_analysis(&analyser, &mut worker, &text, song.language.as_ref())?
            )?;
        }
        Ok(out.flush()?)
    }
}
