//! Where songs come from. Files and sites all yield the same [`RawSong`].

pub mod files;
pub mod web;

use crate::text::Language;

/// A song as its source gives it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RawSong {
    /// Names the song within its source. It survives edits to the text and holds no machine path.
    pub key: String,
    pub artist: Option<String>,
    pub title: Option<String>,
    pub year: Option<i32>,
    pub genres: Vec<String>,
    /// Set only where the source is to be believed over detection.
    pub language: Option<Language>,
    pub url: Option<String>,
    pub licence: Option<String>,
    pub text: String,
    /// A reason for exclusion that only the source knows, such as `instrumental`.
    pub excluded: Option<String>,
    /// The analysis, if another `kashi` has made it already.
    pub analysis: Option<String>,
}

/// What a reader finds next.
#[derive(Debug)]
pub enum Found {
    Song(Box<RawSong>),
    /// A row or file that could not be read; the message names its file and line.
    Fault(String),
}
