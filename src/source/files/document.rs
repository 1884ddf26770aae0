//! Files that are read whole: texts, LRC, pages and books.

use std::borrow::Cow;

use anyhow::Result;

use super::columns::Columns;
use super::decode::{decode, ensure_text};
use super::limits::{self, MAX_DOCUMENT_BYTES};
use super::sink::{Note, Sink};
use super::walk::Entry;
use super::{Kind, aozora, cells, delimited, page};
use crate::source::RawSong;
use crate::text::clean::with_unix_newlines;

pub(super) fn read(entry: &Entry, kind: Kind, buffer: &mut Vec<u8>, sink: &mut Sink) -> Result<()> {
    limits::read_all(entry.open()?, MAX_DOCUMENT_BYTES, buffer)?;
    let (text, encoding) = decode(buffer, sink.settings.declared_encoding());
    ensure_text(text.as_bytes())?;
    let (text, place) = (with_unix_newlines(text), entry.path.display());
    if let Some(exported) = sink.index.remove(&entry.relative) {
        return sink.row(
            RawSong {
                text: text.into_owned(),
                ..exported
            },
            true,
            place,
        );
    }
    if kind == Kind::Text && is_table(&text, sink) {
        return delimited::read(entry, sink);
    }
    sink.decoded_as(encoding, &entry.path);
    let named = named_by_path(entry, sink);
    match kind {
        Kind::Html => sink.song(
            page::song(&text, sink.settings.selector.as_deref(), named)?,
            place,
        ),
        Kind::Text if aozora::is_book(&text) => aozora::songs(&text, &named)
            .into_iter()
            .try_for_each(|song| sink.song(song, &place)),
        _ => sink.song(with_lrc_names(text, named), place),
    }
}

/// Spreadsheets give the extension `.txt` to rows parted by tabs.
fn is_table(text: &str, sink: &Sink) -> bool {
    let mut rows = text.lines().take(5).filter(|line| line.contains('\t'));
    rows.any(|line| {
        let header: Vec<&str> = line.split('\t').collect();
        Columns::new(&header, sink.settings).is_ok_and(|columns| columns.fields().count() > 1)
    })
}

/// A song under the names that its `[ar:…]` and `[ti:…]` lines give it, if it has them.
fn with_lrc_names(text: Cow<str>, named: RawSong) -> RawSong {
    let header = |name: &str| {
        let mut lines = text
            .trim_start()
            .lines()
            .take_while(|line| line.starts_with('[') || line.trim().is_empty());
        lines.find_map(|line| cells::tidy(line.trim_end().strip_circumfix(name, ']')?))
    };
    RawSong {
        artist: header("[ar:").or(named.artist),
        title: header("[ti:").or(named.title),
        text: text.into_owned(),
        ..named
    }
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
