//! The stage that takes files in.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::corpus::{self, Changes, Refresh};
use crate::source::{Found, files};
use crate::store::Store;
use crate::text::{self, Analyser, Profile};

/// The flags of every command that analyses text afresh, and the keys of a recipe's `[analysis]`.
#[derive(Clone, Debug, Default, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Analysis {
    /// How much cleaning the text gets
    #[arg(long, value_enum, default_value_t)]
    pub profile: Profile,
    /// A file of spellings with the readings that they must get
    #[arg(long, value_name = "FILE")]
    pub overrides: Option<PathBuf>,
    /// A compiled lindera dictionary, such as UniDic, to use in place of IPADIC
    #[arg(long, value_name = "DIR")]
    pub dictionary: Option<PathBuf>,
}

impl Analysis {
    /// Reads the overrides. Relative paths start at `folder`.
    pub fn settings(&self, folder: &Path) -> Result<text::Settings> {
        let read = |path: &PathBuf| {
            let path = folder.join(path);
            text::parse_overrides(&files::read_text(&path)?)
                .with_context(|| path.display().to_string())
        };
        Ok(text::Settings {
            profile: self.profile,
            overrides: self
                .overrides
                .as_ref()
                .map(read)
                .transpose()?
                .unwrap_or_default(),
            dictionary: self
                .dictionary
                .as_ref()
                .map(|path| std::path::absolute(folder.join(path)))
                .transpose()?,
        })
    }

    pub fn analyser(&self) -> Result<Analyser> {
        Analyser::new(self.settings(Path::new(""))?)
    }
}

/// Takes in a file or folder, unless neither it nor the analyser has changed since it was last read.
pub fn import(
    store: &Store,
    analyser: &Analyser,
    refresh: &Refresh,
    path: &Path,
    settings: &files::Settings,
) -> Result<Option<Changes>> {
    let signature = files::signature(path, settings)?;
    if_stale(store, analyser, refresh, signature, |found| {
        files::read(path, settings, found)
    })
}

pub(super) fn if_stale(
    store: &Store,
    analyser: &Analyser,
    refresh: &Refresh,
    signature: u64,
    read: impl FnOnce(&mut dyn FnMut(Found) -> Result<()>) -> Result<()>,
) -> Result<Option<Changes>> {
    let signature = xxh3_64(bytemuck::bytes_of(&[signature, analyser.fingerprint()])) as i64;
    let sources = store.sources()?;
    if sources
        .iter()
        .any(|source| source.name == refresh.source && source.signature == Some(signature))
    {
        return Ok(None);
    }
    let changes = corpus::ingest(store, analyser, refresh, read)?;
    // Left unsigned, a source that does not match its files is read, and reported, again.
    if changes.faults == 0 && changes.missing == 0 {
        store.sign_source(refresh.source, signature)?;
    }
    Ok(Some(changes))
}
