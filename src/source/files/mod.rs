//! Reads songs from the files that people have.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Found;

/// How to read files: flags of `kashi import`, and keys of a recipe's `[[source]]`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[group(id = "files")]
pub struct Settings {
    /// The genre of every song, in place of the files' own
    #[arg(long)]
    pub genre: Option<String>,
}

impl Settings {
    /// Makes the paths among the settings relative to a recipe's folder.
    pub fn relative_to(&mut self, _folder: &Path) {}
}

/// Streams the songs of a file or folder to `found`, in a stable order.
pub fn read(
    _path: &Path,
    _settings: &Settings,
    _found: &mut dyn FnMut(Found) -> Result<()>,
) -> Result<()> {
    todo!()
}

/// Changes whenever [`read`] could give other songs, without reading them.
pub fn signature(_path: &Path, _settings: &Settings) -> Result<u64> {
    todo!()
}

/// The whole of a small text file, in whatever encoding it was saved.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(std::fs::read_to_string(path)?)
}

/// The lines of a stream such as standard input, in whatever encoding it was saved.
pub fn read_lines(input: impl std::io::Read) -> Result<impl Iterator<Item = Result<String>>> {
    Ok(std::io::BufRead::lines(std::io::BufReader::new(input)).map(|line| Ok(line?)))
}

/// The names in a plain list of artists, one a line.
pub fn read_names(_path: &Path) -> Result<Vec<String>> {
    todo!()
}
