//! Lists of artists, which choose songs or give them genres.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;

use super::columns::{Field, folded, usual_place};

use super::walk::Entry;
use super::{Kind, Settings, cells, delimited, read_text};
use crate::table::from_spreadsheet_text;

/// The names in a plain list of artists, one a line, where `# ` begins a comment; or in the
/// `artist` column of a CSV file.
pub fn read_names(path: &Path) -> Result<Vec<String>> {
    let text = read_text(path)?;
    let is_table = Entry::file(path).name().kind == Some(Kind::Csv);
    let mut names = match table(&text, |names| artist_place(names).filter(|_| is_table)) {
        Some((place, rows)) => {
            let name =
                |row: &csv::StringRecord| cells::tidy(from_spreadsheet_text(row.get(place)?));
            rows.iter().filter_map(name).collect::<Vec<_>>()
        }
        None => text
            .lines()
            .filter_map(cells::tidy)
            .filter(|name| name != "#" && !name.starts_with("# "))
            .collect(),
    };
    let mut seen = FxHashSet::default();
    names.retain(|name| seen.insert(name.clone()));
    ensure!(
        !names.is_empty(),
        "{} names no artist; write one name a line",
        path.display()
    );
    Ok(names)
}

/// What two spellings of a name share: `Beyoncé Knowles` and `beyonce-knowles`.
pub fn identity(name: &str) -> String {
    let letters = name
        .nfkd()
        .filter(|c| c.is_alphanumeric() || matches!(c, '\u{3099}' | '\u{309a}'));
    let folded: String = letters.flat_map(char::to_lowercase).collect();
    if folded.is_empty() {
        name.to_owned()
    } else {
        folded
    }
}

/// Each artist's name and genres, by the identity of their name and of their link.
pub(super) type Directory = FxHashMap<String, (String, Vec<String>)>;

/// The table of artists that goes with a table of songs: the user's, or the one that the dataset
/// "Song lyrics from 79 genres" keeps beside its lyrics.
pub(super) fn directory_of(songs: &Path, settings: &Settings) -> Option<PathBuf> {
    let is_that_dataset = songs
        .file_name()
        .is_some_and(|name| name == "lyrics-data.csv");
    let beside = is_that_dataset.then(|| songs.with_file_name(DIRECTORY_NAME));
    settings
        .artist_genres
        .clone()
        .or(beside.filter(|path| path.exists()))
}

pub(super) const DIRECTORY_NAME: &str = "artists-data.csv";

fn artist_place(names: &[String]) -> Option<usize> {
    usual_place(Field::Artist, names).or_else(|| names.iter().position(|name| name == "name"))
}

/// What `places` makes of the first row that it takes for a header, and the rows below that.
fn table<T>(
    text: &str,
    places: impl Fn(&[String]) -> Option<T>,
) -> Option<(T, Vec<csv::StringRecord>)> {
    let ((separator, end), places) =
        delimited::header_candidates(text.as_bytes()).find_map(|(end, row)| {
            Some((
                end,
                places(&row.iter().map(|name| folded(name)).collect::<Vec<_>>())?,
            ))
        })?;
    // Valid UTF-8 in memory, with rows of any length, cannot fail to parse.
    Some((
        places,
        delimited::parser(&text.as_bytes()[end..], separator)
            .into_records()
            .flatten()
            .collect(),
    ))
}

pub(super) fn read_directory(path: &Path) -> Result<Directory> {
    let places = |names: &[String]| {
        let genres = usual_place(Field::Genre, names).or(usual_place(Field::Genres, names))?;
        Some((
            artist_place(names)?,
            genres,
            usual_place(Field::Url, names),
            names[genres] == "genres",
        ))
    };
    let Some(((artist, genres, link, is_plural), rows)) = table(&read_text(path)?, places) else {
        bail!(
            "{} needs a header with the columns artist and genre",
            path.display()
        );
    };
    let mut directory = Directory::default();
    for row in rows {
        let Some(name) = row.get(artist).and_then(cells::name) else {
            continue;
        };
        let genres = cells::genres(row.get(genres).unwrap_or_default(), is_plural);
        let link = link.and_then(|place| cells::name(row.get(place)?));
        for alias in link.iter().chain([&name]) {
            let known = &mut directory
                .entry(identity(alias))
                .or_insert_with(|| (name.clone(), Vec::new()))
                .1;
            for genre in &genres {
                if !known.contains(genre) {
                    known.push(genre.clone());
                }
            }
        }
    }
    Ok(directory)
}
