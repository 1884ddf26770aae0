//! What a user can say about how to read files.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::kind::Kind;

/// How to read files: flags of `kashi import`, and keys of a recipe's `[[source]]`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[group(id = "files")]
pub struct Settings {
    /// The genre of every song, in place of the files' own
    #[arg(long)]
    pub genre: Option<String>,
    /// The artist of songs that name none
    #[arg(long, value_name = "NAME")]
    pub artist: Option<String>,
    /// Read only the songs of the artists in this list, one name a line
    #[arg(long, value_name = "FILE")]
    pub artists: Option<PathBuf>,
    /// A table with the columns artist and genre, which gives songs their artist's genres
    #[arg(long, value_name = "FILE")]
    pub artist_genres: Option<PathBuf>,
    /// What the folders above a song name, from the top, such as genre/artist or artist/album
    /// [default: the nearest is the artist]
    #[arg(long, value_name = "LEVELS", value_parser = parsed::<Folders>)]
    pub folders: Option<Folders>,
    /// What the files are, where their extension does not say
    #[arg(long, value_enum)]
    pub kind: Option<Kind>,
    /// The files' encoding, such as shift_jis or utf-16le [default: detected]
    #[arg(long, value_name = "NAME", value_parser = parsed::<EncodingName>)]
    pub encoding: Option<EncodingName>,
    /// The one sheet of a workbook to read [default: all that have lyrics]
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// The CSS selector of the lyrics in saved pages of a site that is not recognised
    #[arg(long, value_name = "CSS")]
    pub selector: Option<String>,
    /// The column that holds the lyrics
    #[arg(long, value_name = "NAME")]
    pub lyrics_column: Option<String>,
    /// The column that holds the artist
    #[arg(long, value_name = "NAME")]
    pub artist_column: Option<String>,
    /// The column that holds the title
    #[arg(long, value_name = "NAME")]
    pub title_column: Option<String>,
    /// The column that holds the genre
    #[arg(long, value_name = "NAME")]
    pub genre_column: Option<String>,
    /// The column that holds the year or a date
    #[arg(long, value_name = "NAME")]
    pub year_column: Option<String>,
    /// The column that identifies a song from one import to the next
    #[arg(long, value_name = "NAME")]
    pub id_column: Option<String>,
    /// A column of language codes to believe over detection
    #[arg(long, value_name = "NAME")]
    pub language_column: Option<String>,
}

impl Settings {
    /// Makes the paths among the settings relative to a recipe's folder.
    pub fn relative_to(&mut self, folder: &Path) {
        for path in [&mut self.artists, &mut self.artist_genres]
            .into_iter()
            .flatten()
        {
            *path = folder.join(&path);
        }
    }

    pub(super) fn declared_encoding(&self) -> Option<&'static encoding_rs::Encoding> {
        self.encoding.map(|name| name.0)
    }
}

/// Lets clap check a value as serde does.
fn parsed<T: TryFrom<String, Error = String>>(text: &str) -> Result<T, String> {
    text.to_owned().try_into()
}

/// An encoding, known by any of its labels.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct EncodingName(&'static encoding_rs::Encoding);

impl TryFrom<String> for EncodingName {
    type Error = String;

    fn try_from(label: String) -> Result<Self, String> {
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())
            .map(Self)
            .ok_or_else(|| {
                format!("unknown encoding `{label}`; try utf-8, shift_jis, euc-jp, utf-16le or windows-1252")
            })
    }
}

impl From<EncodingName> for String {
    fn from(name: EncodingName) -> Self {
        name.0.name().into()
    }
}

/// What each level of folders names.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Folders(String);

impl Folders {
    /// The folder at the level of this name, among the folders of a relative path.
    pub(super) fn pick<'a>(&self, level: &str, folders: &'a str) -> Option<&'a str> {
        let mut levels = self.0.split('/').zip(folders.split('/'));
        Some(levels.find(|(name, _)| *name == level)?.1)
    }
}

impl TryFrom<String> for Folders {
    type Error = String;

    fn try_from(levels: String) -> Result<Self, String> {
        let known = |level| matches!(level, "artist" | "genre" | "year" | "album" | "other");
        match levels.split('/').all(known) {
            true => Ok(Self(levels)),
            false => Err("expected artist, genre, year, album or other, parted by slashes".into()),
        }
    }
}

impl From<Folders> for String {
    fn from(folders: Folders) -> Self {
        folders.0
    }
}
