//! Writes songs so that reading them again loses nothing.

mod folder;
mod parquet;

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use super::kind::{Kind, Name};
use crate::source::RawSong;
use crate::table::spreadsheet_text;
pub(super) use folder::{INDEX_NAME, read_index};

/// Gives each song in turn to a function.
pub type Songs<'a> = &'a mut dyn FnMut(&mut dyn FnMut(RawSong) -> Result<()>) -> Result<()>;

/// How songs are laid out in one stream.
#[derive(Clone, Copy)]
pub enum Layout {
    /// Rows, with this separator.
    Delimited(u8),
    JsonLines,
    JsonArray,
}

const COLUMNS: [&str; 10] = [
    "key", "artist", "title", "year", "genres", "language", "url", "licence", "excluded", "lyrics",
];

/// A song's cells, in the order of [`COLUMNS`].
fn cells(song: RawSong) -> [Value; COLUMNS.len()] {
    [
        song.key.into(),
        song.artist.into(),
        song.title.into(),
        song.year.into(),
        song.genres.into(),
        json!(song.language),
        song.url.into(),
        song.licence.into(),
        song.excluded.into(),
        song.text.into(),
    ]
}

fn object(song: RawSong) -> Value {
    COLUMNS.into_iter().zip(cells(song)).collect()
}

/// Writes a file of the kind that its extension names, or without one a folder of texts.
/// It appears only when it is whole.
pub fn to_path(path: &Path, replace: bool, songs: Songs) -> Result<()> {
    let full_name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let name = Name::new(&full_name);
    let extension = full_name[name.stem.len()..].trim_end_matches(".gz");
    let layout = match (name.kind, extension) {
        _ if path.is_dir()
            || path.extension().is_none()
            || path.to_string_lossy().ends_with('/') =>
        {
            return folder::write(path, songs);
        }
        (Some(Kind::Csv), ".csv") => Some(Layout::Delimited(b',')),
        (Some(Kind::Csv), _) => Some(Layout::Delimited(b'\t')),
        (Some(Kind::Json), ".json") => Some(Layout::JsonArray),
        (Some(Kind::Json), _) => Some(Layout::JsonLines),
        (Some(Kind::Parquet), _) if !name.gzipped => None,
        _ => bail!(
            "end the name in .csv, .tsv, .jsonl, .json or .parquet, or in / for a folder of texts"
        ),
    };
    ensure!(
        replace || !path.exists(),
        "it exists; choose another name, or replace it with --force"
    );
    // Made as any file is, since a temporary one would stay private to its owner.
    let mut draft = tempfile::Builder::new()
        .prefix(".kashi")
        .make_in(parent_folder(path)?, |path| std::fs::File::create_new(path))?;
    match layout {
        None => parquet::write(draft.as_file_mut(), songs)?,
        Some(layout) if name.gzipped => {
            let mut packed = GzEncoder::new(draft.as_file_mut(), flate2::Compression::default());
            to_stream(&mut packed, layout, songs)?;
            packed.finish()?;
        }
        Some(layout) => to_stream(draft.as_file_mut(), layout, songs)?,
    }
    draft.persist(path)?;
    Ok(())
}

fn parent_folder(path: &Path) -> Result<std::path::PathBuf> {
    let parent = std::path::absolute(path)?
        .parent()
        .context("it has no name")?
        .to_owned();
    std::fs::create_dir_all(&parent)?;
    Ok(parent)
}

/// Writes songs as text to a stream.
pub fn to_stream(out: &mut dyn Write, layout: Layout, songs: Songs) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    match layout {
        Layout::Delimited(separator) => {
            // Without this mark Excel reads UTF-8 in the system's own encoding.
            out.write_all("\u{feff}".as_bytes())?;
            let mut rows = csv::WriterBuilder::new()
                .delimiter(separator)
                .from_writer(&mut out);
            rows.write_record(COLUMNS)?;
            songs(&mut |song| {
                rows.write_record(cells(song).map(spreadsheet_cell))
                    .map_err(|error| match error.into_kind() {
                        csv::ErrorKind::Io(error) => error.into(),
                        other => anyhow::anyhow!("{other:?}"),
                    })
            })?;
            rows.flush()?;
        }
        Layout::JsonLines => songs(&mut |song| {
            serde_json::to_writer(&mut out, &object(song))?;
            Ok(out.write_all(b"\n")?)
        })?,
        Layout::JsonArray => {
            out.write_all(b"[")?;
            let mut before = "\n";
            songs(&mut |song| {
                out.write_all(std::mem::replace(&mut before, ",\n").as_bytes())?;
                Ok(serde_json::to_writer(&mut out, &object(song))?)
            })?;
            out.write_all(b"\n]\n")?;
        }
    }
    Ok(out.flush()?)
}

fn spreadsheet_cell(cell: Value) -> String {
    let text = match cell {
        Value::Null => String::new(),
        Value::String(text) => text,
        Value::Array(ref genres) => {
            let names: Vec<&str> = genres.iter().filter_map(Value::as_str).collect();
            let joined = names.join("; ");
            // As JSON where the plain form would not read back the same.
            if super::cells::genres(&joined, true) == names {
                joined
            } else {
                cell.to_string()
            }
        }
        other => other.to_string(),
    };
    match spreadsheet_text(&text) {
        std::borrow::Cow::Owned(guarded) => guarded,
        std::borrow::Cow::Borrowed(_) => text,
    }
}
