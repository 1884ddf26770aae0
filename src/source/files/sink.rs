//! What happens to every song that a reader finds, and what the user is told afterwards.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use encoding_rs::Encoding;
use rustc_hash::FxHashMap;

use super::limits::{self, MAX_SONG_BYTES};
use super::{KINDS, Settings, artists, cells, export};
use crate::progress::warn;
use crate::source::{Found, RawSong};
use crate::text::clean::with_unix_newlines;

/// Something that the user should hear once, however often it happens.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Note {
    UnknownKind,
    DeepFolders,
    UnlistedArtist,
    MissingArtist,
    Guessed,
    Undecodable,
}

impl Note {
    fn message(&self, count: u64, first: &str) -> String {
        let (what, advice) = match self {
            Self::UnknownKind => (
                "files passed over for their extension",
                "--kind says what they are",
            ),
            Self::DeepFolders => (
                "songs whose nearest folder of several was taken for the artist",
                "--folders says what each level is",
            ),
            Self::UnlistedArtist => (
                "songs whose artist is not in the table of genres",
                "they keep their own genre",
            ),
            Self::MissingArtist => (
                "listed artists without a song",
                "names must match but for case, accents and punctuation",
            ),
            Self::Guessed => (
                "files whose encoding was guessed",
                "--encoding overrides the guess",
            ),
            Self::Undecodable => (
                "songs with characters that could not be decoded",
                "check --encoding",
            ),
        };
        format!("{what}: {count}, such as {first}; {advice}")
    }
}

pub(super) struct Sink<'a> {
    pub settings: &'a Settings,
    found: &'a mut dyn FnMut(Found) -> Result<()>,
    /// What an exported folder says of its files.
    pub index: FxHashMap<String, RawSong>,
    /// By identity: the name as listed, until a song of theirs is found.
    wanted_artists: Option<FxHashMap<String, Option<String>>>,
    directory: Option<(PathBuf, artists::Directory)>,
    seen: u64,
    passed: u64,
    first_fault: Option<String>,
    failed: bool,
    /// How often each happened, and where first.
    notes: BTreeMap<Note, (u64, String)>,
}

impl<'a> Sink<'a> {
    pub fn new(
        root: &Path,
        settings: &'a Settings,
        found: &'a mut dyn FnMut(Found) -> Result<()>,
    ) -> Result<Self> {
        let names = settings
            .artists
            .as_deref()
            .map(artists::read_names)
            .transpose()?;
        let directory = settings
            .artist_genres
            .clone()
            .map(|path| anyhow::Ok((path.clone(), artists::read_directory(&path)?)));
        Ok(Self {
            settings,
            index: export::read_index(root)?,
            directory: directory.transpose()?,
            found,
            wanted_artists: names.map(|names| {
                names
                    .into_iter()
                    .map(|name| (artists::identity(&name), Some(name)))
                    .collect()
            }),
            seen: 0,
            passed: 0,
            first_fault: None,
            failed: false,
            notes: BTreeMap::new(),
        })
    }

    /// Takes artists' genres from this table from now on.
    pub fn use_directory(&mut self, path: Option<PathBuf>) -> Result<()> {
        match path {
            None => self.directory = None,
            Some(path)
                if self
                    .directory
                    .as_ref()
                    .is_some_and(|(loaded, _)| *loaded == path) => {}
            Some(path) => self.directory = Some((path.clone(), artists::read_directory(&path)?)),
        }
        Ok(())
    }

    /// The identities of the only artists wanted, if the user listed some.
    pub fn wanted_artists(&self) -> Option<impl Iterator<Item = &str>> {
        Some(self.wanted_artists.as_ref()?.keys().map(String::as_str))
    }

    /// Records that there were songs by artists who are not wanted.
    pub fn passed_over(&mut self) {
        self.seen += 1;
    }

    pub fn songs_seen(&self) -> u64 {
        self.seen
    }

    /// Whether the receiver failed, so that an error is not a file's fault.
    pub fn has_failed(&self) -> bool {
        self.failed
    }

    pub fn song(&mut self, song: RawSong, place: impl Display) -> Result<()> {
        self.row(song, false, place)
    }

    /// Takes a song which, if `kashi export` wrote it, has been judged before.
    pub fn row(&mut self, mut song: RawSong, exported: bool, place: impl Display) -> Result<()> {
        song.artist = song.artist.or_else(|| self.settings.artist.clone());
        if let (Some((_, directory)), Some(artist)) = (&self.directory, &mut song.artist) {
            match directory.get(&artists::identity(artist)) {
                Some((name, genres)) => {
                    artist.clone_from(name);
                    if !genres.is_empty() {
                        song.genres.clone_from(genres);
                    }
                }
                None => self.note(Note::UnlistedArtist, artist),
            }
        }
        if let Some(wanted) = &mut self.wanted_artists {
            let Some(missing) = song
                .artist
                .as_ref()
                .and_then(|name| wanted.get_mut(&artists::identity(name)))
            else {
                self.passed_over();
                return Ok(());
            };
            *missing = None;
        }
        if let Err(error) = limits::check("the song", song.text.len(), MAX_SONG_BYTES) {
            return self.fault(format!("{place}: {error}"));
        }
        if let Err(error) = super::decode::ensure_text(song.text.as_bytes()) {
            return self.fault(format!("{place}: {error}"));
        }
        song.text = with_unix_newlines(song.text.into()).into_owned();
        if !exported {
            song.excluded = song
                .excluded
                .take()
                .or_else(|| reason_in_names(&song).map(Into::into));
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
            self.note(
                Note::Guessed,
                format_args!("{} ({})", path.display(), encoding.name()),
            );
        }
    }

    pub fn finish(mut self, root: &Path) -> Result<()> {
        let listed = self.wanted_artists.take().unwrap_or_default();
        let mut missing: Vec<String> = listed.into_values().flatten().collect();
        missing.sort_unstable();
        missing
            .iter()
            .for_each(|name| self.note(Note::MissingArtist, name));
        for (note, (count, first)) in &self.notes {
            warn(note.message(*count, first));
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

/// Genius files translations under accounts of its own, and albums' track lists as songs.
fn reason_in_names(song: &RawSong) -> Option<&'static str> {
    let artist = song.artist.as_deref().unwrap_or_default();
    let title = song.title.as_deref().unwrap_or_default().to_lowercase();
    let is_translator = ["Transl", "Tradu", "Roman", "bersetz", "翻訳"]
        .iter()
        .any(|word| artist.contains(word));
    if artist.starts_with("Genius ") && is_translator
        || title.ends_with(" translation)")
        || title.ends_with("(romanized)")
    {
        Some("translation")
    } else if title.contains("tracklist") || title.contains("(track list") {
        Some("track list")
    } else {
        None
    }
}
