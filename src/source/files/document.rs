//! Files that are read whole: texts, LRC, pages and books.

use anyhow::Result;

use super::decode::{decode, ensure_text};
use super::limits::{self, MAX_DOCUMENT_BYTES};
use super::sink::{Note, Sink};
use super::walk::Entry;
use super::{Kind, cells};
use crate::source::RawSong;

pub(super) fn read(entry: &Entry, kind: Kind, buffer: &mut Vec<u8>, sink: &mut Sink) -> Result<()> {
    limits::read_all(entry.open()?, MAX_DOCUMENT_BYTES, buffer)?;
    let (text, encoding) = decode(buffer, sink.settings.declared_encoding());
    ensure_text(text.as_bytes())?;
    sink.decoded_as(encoding, &entry.path);
    let mut song = named_by_path(entry, sink);
    anyhow::ensure!(
        matches!(kind, Kind::Text | Kind::Lrc),
        "this kind of file cannot be read"
    );
    song.text = text.into_owned();
    sink.song(song, entry.path.display())
}

/// All that a file's path says of its song.
fn named_by_path(entry: &Entry, sink: &mut Sink) -> RawSong {
    let folders = entry.folders();
    let level = |name| sink.settings.folders.as_ref()?.pick(name, folders);
    let genres = level("genre").and_then(cells::tidy).into_iter().collect();
    let year = level("year").and_then(cells::year);
    let folder = match sink.settings.folders {
        Some(_) => level("artist"),
        None => folders.rsplit('/').next(),
    };
    if sink.settings.folders.is_none() && folders.contains('/') {
        sink.note(Note::DeepFolders, entry.path.display());
    }
    let (mut artist, mut title) = (folder.and_then(cells::tidy), entry.name().stem);
    if let Some((before, after)) = title.split_once(" - ") {
        let named = cells::tidy(before);
        let is_track_number = before.len() <= 2 && before.bytes().all(|byte| byte.is_ascii_digit());
        if is_track_number {
            title = after;
        } else if named == artist || (artist.is_none() && sink.settings.artist.is_none()) {
            (artist, title) = (named, after);
        }
    }
    RawSong {
        key: entry.relative.clone(),
        artist,
        title: cells::tidy(title),
        year,
        genres,
        ..RawSong::default()
    }
}
