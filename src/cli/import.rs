//! `kashi import`.

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};

use super::{AnalysisFlags, Context};
use crate::corpus::Refresh;
use crate::pipeline::import::import;
use crate::progress::{say, warn};
use crate::source::files;
use crate::store::Store;
use crate::table::{Table, Value};

/// Read and analyse files of lyrics; importing a path again takes in what changed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kashi import lyrics/ --genre hip-hop
  kashi import songs.csv more.jsonl.gz")]
pub struct Command {
    /// Files, or folders such as ARTIST/SONG.txt
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    settings: files::Settings,
    #[command(flatten)]
    analysis: AnalysisFlags,
    /// Remove songs imported from these paths before that they no longer hold
    #[arg(long)]
    prune: bool,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        let full_path = |path: &PathBuf| {
            path.canonicalize()
                .with_context(|| format!("cannot read {}; check the path", path.display()))
        };
        let sources = self
            .paths
            .iter()
            .map(full_path)
            .collect::<Result<Vec<_>>>()?;
        let analyser = self.analysis.analyser()?;
        let store = Store::create(&context.db)?;
        let mut table = Table::new(&["path", "songs", "kept", "excluded", "lines", "words"]);
        for (path, source) in self.paths.iter().zip(sources) {
            let (name, source) = (path.display().to_string(), source.to_string_lossy());
            let refresh = Refresh {
                source: &source,
                from_recipe: false,
                prune: self.prune,
            };
            match import(&store, &analyser, &refresh, path, &self.settings)? {
                Some(changes) => {
                    say(format_args!("{name}: {changes}"));
                    let read =
                        changes.added + changes.changed + changes.unchanged + changes.removed;
                    ensure!(read > 0, "no song could be read from {name}");
                }
                None => say(format_args!("{name}: unchanged")),
            }
            let sql = "select ?, songs, kept, songs - kept, lines, words, without_stanzas, without_lines, without_genre
                       from sources where source = ?";
            for mut row in store.query(sql, [&name, &*source])?.rows {
                let lacking = row.split_off(table.columns.len());
                warn_of_gaps(&name, &row[2], &lacking);
                table.push(row);
            }
        }
        context.print(&table)
    }
}

fn warn_of_gaps(name: &str, kept: &Value, lacking: &[Value]) {
    let consequences = [
        "stanza breaks, which a stanza HMM needs",
        "line breaks, so counts and models of lines will mislead",
        "genre, so genre tables leave them out; pass --genre",
    ];
    for (songs, consequence) in lacking.iter().zip(consequences) {
        if songs.as_f64().map(|songs| songs * 2.0) > kept.as_f64() {
            warn(format_args!(
                "{name}: {} of {} songs have no {consequence}",
                songs.readable(),
                kept.readable()
            ));
        }
    }
}
