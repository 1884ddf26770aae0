//! What happens to every song that a reader finds, and what the user is told afterwards.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use anyhow::{Result, bail};
use encoding_rs::Encoding;
use rustc_hash::FxHashSet;

use super::limits::{self, MAX_SONG_BYTES};
use super::{KINDS, Settings, artists, cells};
use crate::progress::warn;
use crate::source::{Found, RawSong};

/// Something that the user should hear once, however often it happens.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Note {
    UnknownKind,
    DeepFolders,
    Guessed(&'static str),
    Undecodable,
}

impl Note {
    fn message(&self) -> String {
        match self {
            Self::UnknownKind => "files passed over for their extension (--kind reads them)".into(),
            Self::DeepFolders => "songs several folders deep, whose nearest folder was taken for the artist (--folders says otherwise)".into(),
            Self::Guessed(name) => format!("files read as {name} (--encoding says otherwise)"),
            Self::Undecodable => "songs with characters that could not be decoded (check --encoding)".into(),
        }
    }
}

pub(super) struct Sink<'a> {
    pub settings: &'a Settings,
    found: &'a mut dyn FnMut(Found) -> Result<()>,
    wanted_artists: Option<FxHashSet<String>>,
    seen: u64,
    passed: u64,
    first_fault: Option<String>,
    failed: bool,
    /// How often each happened, and where first.
    notes: BTreeMap<Note, (u64, String)>,
}

impl<'a> Sink<'a> {
    pub fn new(
        settings: &'a Settings,
        found: &'a mut dyn FnMut(Found) -> Result<()>,
    ) -> Result<Self> {
        let names = settings
            .artists
            .as_deref()
            .map(artists::read_names)
            .transpose()?;
        Ok(Self {
            settings,
            found,
            wanted_artists: names
                .map(|names| names.iter().map(|name| artists::identity(name)).collect()),
            seen: 0,
            passed: 0,
            first_fault: None,
            failed: false,
            notes: BTreeMap::new(),
        })
    }

    pub fn songs_seen(&self) -> u64 {
        self.seen
    }

    /// Whether the receiver failed, so that an error is not a file's fault.
    pub fn has_failed(&self) -> bool {
        self.failed
    }

    pub fn song(&mut self, mut song: RawSong, place: impl Display) -> Result<()> {
        song.artist = song.artist.or_else(|| self.settings.artist.clone());
        if let Some(wanted) = &self.wanted_artists
            && !song
                .artist
                .as_ref()
                .is_some_and(|name| wanted.contains(&artists::identity(name)))
        {
            self.seen += 1;
            return Ok(());
        }
        if let Err(error) = limits::check("the song", song.text.len(), MAX_SONG_BYTES) {
            return self.fault(format!("{place}: {error}"));
        }
        if let Some(genre) = &self.settings.genre {
            song.genres = cells::tidy(genre).into_iter().collect();
        }
        if !song.text.is_ascii() && song.text.contains('\u{fffd}') {
            self.note(Note::Undecodable, place);
        }
        self.seen += 1;
        self.passed += 1;
        self.send(Found::Song(Box::new(song)))
    }

    pub fn fault(&mut self, message: String) -> Result<()> {
        self.first_fault.get_or_insert_with(|| message.clone());
        self.send(Found::Fault(message))
    }

    fn send(&mut self, found: Found) -> Result<()> {
        (self.found)(found).inspect_err(|_| self.failed = true)
    }

    pub fn note(&mut self, note: Note, place: impl Display) {
        self.notes
            .entry(note)
            .or_insert_with(|| (0, place.to_string()))
            .0 += 1;
    }

    /// Records a guess at an encoding, unless it is one that cannot be mistaken.
    pub fn decoded_as(&mut self, encoding: &'static Encoding, path: &Path) {
        if self.settings.encoding.is_none() && encoding.output_encoding() != encoding_rs::UTF_8 {
            self.note(Note::Guessed(encoding.name()), path.display());
        }
    }

    pub fn finish(self, root: &Path) -> Result<()> {
        for (note, (count, first)) in &self.notes {
            warn(format_args!("{}: {count}, first {first}", note.message()));
        }
        let root = root.display();
        match (self.passed, self.first_fault, &self.settings.artists) {
            (1.., ..) => Ok(()),
            (_, _, Some(list)) if self.seen > 0 => {
                bail!(
                    "no song in {root} is by an artist in {}; check the names' spelling",
                    list.display()
                )
            }
            (_, Some(fault), _) => bail!("no song could be read from {root}: {fault}"),
            _ => bail!(
                "there are no songs in {root}; name a file with songs, or a folder of {KINDS} files"
            ),
        }
    }
}
