//! Reads songs from the files that people have.

mod artists;
mod cells;
mod columns;
mod decode;
mod delimited;
mod document;
pub mod html;
mod json;
mod kind;
mod limits;
mod settings;
mod sink;
mod walk;

use std::hash::Hash;
use std::path::Path;

use anyhow::{Context, Result, bail};
use xxhash_rust::xxh3::Xxh3;

use super::Found;
pub use artists::read_names;
pub use decode::{decode, read_lines, read_text};
pub use kind::Kind;
pub use limits::MAX_SONG_BYTES;
pub use settings::Settings;
use sink::Sink;
use walk::Entry;

const KINDS: &str = "txt, lrc, html, csv, tsv, json, jsonl, xlsx, parquet or sqlite3";

/// Streams the songs of a file or folder to `found`, in a stable order.
pub fn read(
    path: &Path,
    settings: &Settings,
    found: &mut dyn FnMut(Found) -> Result<()>,
) -> Result<()> {
    let mut sink = Sink::new(settings, found)?;
    let mut buffer = Vec::with_capacity(1 << 16);
    for entry in walk::files(path)? {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                sink.fault(error.to_string())?;
                continue;
            }
        };
        let songs_before = sink.songs_seen();
        match read_file(&entry, &mut buffer, &mut sink) {
            Ok(()) => {}
            Err(error) if sink.has_failed() => return Err(error),
            Err(error) if entry.in_folder || sink.songs_seen() > songs_before => {
                sink.fault(format!("{}: {error:#}", entry.path.display()))?;
            }
            Err(error) => return Err(error.context(format!("cannot read {}", path.display()))),
        }
    }
    sink.finish(path)
}

fn read_file(entry: &Entry, buffer: &mut Vec<u8>, sink: &mut Sink) -> Result<()> {
    match entry.kind(sink.settings) {
        Some(Kind::Csv) => delimited::read(entry, sink),
        Some(Kind::Json) => json::read(entry, sink),
        Some(kind) => document::read(entry, kind, buffer, sink),
        None if entry.in_folder => {
            sink.note(sink::Note::UnknownKind, entry.path.display());
            Ok(())
        }
        None => bail!(
            "its name does not end in {KINDS}; unpack it if it is an archive, or say what it is with --kind"
        ),
    }
}

/// Changes whenever [`read`] could give other songs, without reading them.
pub fn signature(path: &Path, settings: &Settings) -> Result<u64> {
    let mut hasher = Xxh3::new();
    (env!("CARGO_PKG_VERSION"), serde_json::to_string(settings)?).hash(&mut hasher);
    for list in [&settings.artists, &settings.artist_genres]
        .into_iter()
        .flatten()
    {
        let metadata = list
            .metadata()
            .with_context(|| format!("cannot read {}", list.display()))?;
        stamp(&metadata, &mut hasher);
    }
    for entry in walk::files(path)? {
        match entry {
            Ok(entry) if entry.in_folder && entry.kind(settings).is_none() => {}
            Ok(entry) => {
                entry.relative.hash(&mut hasher);
                entry
                    .path
                    .metadata()
                    .iter()
                    .for_each(|metadata| stamp(metadata, &mut hasher));
            }
            Err(error) => error.to_string().hash(&mut hasher),
        }
    }
    Ok(hasher.digest())
}

fn stamp(metadata: &std::fs::Metadata, hasher: &mut Xxh3) {
    (metadata.len(), metadata.modified().ok()).hash(hasher);
    // A copy that keeps its time of modification, or a new permission, shows only here.
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        (metadata.ctime(), metadata.ctime_nsec()).hash(hasher);
    }
    // Nothing tells what a pipe will bring.
    if !metadata.is_file() {
        std::time::SystemTime::now().hash(hasher);
    }
}
