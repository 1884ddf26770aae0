//! `ARTIST/TITLE.txt`, with an index of all that the paths cannot hold.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value};
use unicode_normalization::UnicodeNormalization;

use super::super::records::Records;
use super::super::{Settings, read_lines};
use super::{Songs, object, parent_folder};
use crate::source::RawSong;

/// JSON lines: each song without its lyrics, and its `file`.
pub const INDEX_NAME: &str = "kashi-songs.index";

pub(super) fn write(path: &Path, songs: Songs) -> Result<()> {
    let is_free = !path.exists()
        || path
            .read_dir()
            .is_ok_and(|mut entries| entries.next().is_none());
    ensure!(
        is_free,
        "it exists and is not an empty folder; choose another name"
    );
    let draft = tempfile::Builder::new()
        .prefix(".kashi")
        .tempdir_in(parent_folder(path)?)?;
    let mut index = BufWriter::new(File::create(draft.path().join(INDEX_NAME))?);
    // In lower case, for the file systems that ignore it: each name, and how often it was wanted.
    let (mut taken, mut wanted) = (FxHashSet::default(), FxHashMap::default());
    let mut last_folder = String::new();
    songs(&mut |mut song| {
        let folder = safe_name(song.artist.as_deref().unwrap_or("Unknown artist"));
        let stem = format!(
            "{folder}/{}",
            safe_name(song.title.as_deref().unwrap_or("Untitled"))
        );
        let number = wanted.entry(stem.to_lowercase()).or_insert(0);
        let file = loop {
            *number += 1;
            let file = if *number == 1 {
                format!("{stem}.txt")
            } else {
                format!("{stem} ({number}).txt")
            };
            if taken.insert(file.to_lowercase()) {
                break file;
            }
        };
        if folder != last_folder {
            fs::create_dir_all(draft.path().join(&folder))?;
            last_folder = folder;
        }
        fs::write(draft.path().join(&file), std::mem::take(&mut song.text))?;
        let mut row = object(song);
        row["file"] = file.into();
        row["lyrics"] = Value::Null;
        Ok(writeln!(index, "{row}")?)
    })?;
    index.flush()?;
    fs::rename(draft.path(), std::path::absolute(path)?)?;
    Ok(())
}

/// A name that Linux, macOS and Windows all accept, and that import does not take for junk.
fn safe_name(name: &str) -> String {
    const LONGEST_BYTES: usize = 150;
    let name: String = name
        .nfc()
        .map(|c| {
            if c.is_control() || r#"/\:*?"<>|"#.contains(c) {
                '_'
            } else {
                c
            }
        })
        .collect();
    let name = name[..name.floor_char_boundary(LONGEST_BYTES)].trim_matches(['.', ' ']);
    let stem = name
        .split('.')
        .next()
        .unwrap_or_default()
        .to_ascii_uppercase();
    let is_device = matches!(
        stem.trim_end_matches(|c: char| c.is_ascii_digit()),
        "CON" | "PRN" | "AUX" | "NUL" | "COM" | "LPT"
    );
    let is_special = is_device
        || name.is_empty()
        || name == INDEX_NAME
        || super::super::walk::is_junk_name(name);
    if is_special {
        format!("_{name}_")
    } else {
        name.to_owned()
    }
}

/// What an exported folder says of each of its files; nothing for any other path.
pub fn read_index(folder: &Path) -> Result<FxHashMap<String, RawSong>> {
    let path = folder.join(INDEX_NAME);
    if !path.is_file() {
        return Ok(FxHashMap::default());
    }
    let mut records = Records::default();
    let mut entry = |line: &str| {
        let mut row: Map<String, Value> = serde_json::from_str(line)?;
        let file = serde_json::from_value(row.remove("file").unwrap_or_default())?;
        anyhow::Ok((
            file,
            records
                .song(row.into_iter().collect(), &Settings::default())?
                .0,
        ))
    };
    let lines = read_lines(File::open(&path)?)?
        .zip(1..)
        .filter(|(line, _)| !line.as_ref().is_ok_and(|line| line.trim().is_empty()));
    lines
        .map(|(line, number)| {
            entry(&line?).with_context(|| {
                format!(
                    "{}, line {number}, is damaged; mend or delete the file",
                    path.display()
                )
            })
        })
        .collect()
}
