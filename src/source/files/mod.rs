//! Reads songs from the files that people have.

mod aozora;
mod artists;
mod cells;
mod columns;
mod decode;
mod delimited;
mod document;
pub mod export;
mod grid;
pub mod html;
mod json;
mod kind;
mod limits;
mod lrclib;
mod page;
mod parquet;
mod records;
mod settings;
mod sink;
mod walk;
mod workbook;

use std::hash::Hash;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use xxhash_rust::xxh3::Xxh3;

use super::Found;
pub use artists::{identity, read_names};
pub use cells::tidy;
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
    let mut sink = Sink::new(path, settings, found)?;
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
    if entry.in_folder && is_companion(entry, sink.settings) {
        return Ok(());
    }
    sink.use_directory(artists::directory_of(&entry.path, sink.settings))?;
    match entry.kind(sink.settings) {
        Some(Kind::Xlsx) => workbook::read(entry, sink),
        Some(Kind::Parquet) => parquet::read(entry, sink),
        Some(Kind::Lrclib) => lrclib::read(entry, sink),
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

/// Whether a file in a folder tells about the songs, and holds none.
fn is_companion(entry: &Entry, settings: &Settings) -> bool {
    let name = entry.path.file_name();
    let is_this = |list: &PathBuf| {
        list.file_name() == name && list.canonicalize().ok() == entry.path.canonicalize().ok()
    };
    name.is_some_and(|name| name == export::INDEX_NAME || name == artists::DIRECTORY_NAME)
        || [&settings.artists, &settings.artist_genres]
            .into_iter()
            .flatten()
            .any(is_this)
}

/// Changes whenever [`read`] could give other songs, without reading them.
pub fn signature(path: &Path, settings: &Settings) -> Result<u64> {
    let mut hasher = Xxh3::new();
    (env!("CARGO_PKG_VERSION"), serde_json::to_string(settings)?).hash(&mut hasher);
    let index = Some(path.join(export::INDEX_NAME)).filter(|index| index.is_file());
    for list in [
        settings.artists.clone(),
        artists::directory_of(path, settings),
        index,
    ]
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
