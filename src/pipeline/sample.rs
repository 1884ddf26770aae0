//! The model-written sample corpus, built into the binary.

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use xxhash_rust::xxh3::xxh3_64;

use super::import::if_stale;
use super::recipe::FileSource;
use crate::corpus::{Changes, Refresh};
use crate::source::{Found, RawSong};
use crate::store::Store;
use crate::text::Analyser;

static SAMPLE: Dir = include_dir!("$CARGO_MANIFEST_DIR/corpora/sample");

pub const RECIPE: &str = include_str!("../../corpora/sample/recipe.toml");
/// The name that no other recipe may have.
pub const NAME: &str = "sample";

/// Takes in one of the sample's `ARTIST/SONG.txt` folders.
pub fn import(
    store: &Store,
    analyser: &Analyser,
    refresh: &Refresh,
    source: &FileSource,
) -> Result<Option<Changes>> {
    let folder = SAMPLE
        .get_dir(&source.path)
        .context("the sample lacks a folder")?;
    let song = |file: &include_dir::File| {
        let (artist, name) = (
            file.path().parent()?.file_name()?.to_str()?,
            file.path().file_name()?.to_str()?,
        );
        Some(RawSong {
            key: format!("{artist}/{name}"),
            artist: Some(artist.into()),
            title: Some(name.strip_suffix(".txt")?.into()),
            genres: source.settings.genre.iter().cloned().collect(),
            text: file.contents_utf8()?.into(),
            ..RawSong::default()
        })
    };
    let songs: Vec<RawSong> = folder
        .dirs()
        .flat_map(Dir::files)
        .filter_map(song)
        .collect();
    let signature = xxh3_64(format!("{songs:?}").as_bytes());
    if_stale(store, analyser, refresh, signature, |found| {
        songs
            .into_iter()
            .try_for_each(|song| found(Found::Song(song.into())))
    })
}
