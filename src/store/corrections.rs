//! What the maintainer removed or corrected, kept so that it survives every refresh.

use anyhow::{Result, bail};
use rusqlite::params;

use super::Store;
use crate::source::RawSong;
use crate::text::Language;

/// The songs that a correction is for: those that match every field given.
#[derive(Clone, Debug, Default)]
pub struct Target {
    pub source: Option<String>,
    pub key: Option<String>,
    pub artist: Option<String>,
}

/// A removal, or new values for some songs.
#[derive(Clone, Debug, Default)]
pub struct Correction {
    pub target: Target,
    pub removed: bool,
    pub artist: Option<String>,
    pub genre: Option<String>,
    pub language: Option<String>,
}

/// The fields of a song that can be corrected.
#[derive(Debug, Default)]
pub struct Corrected {
    pub artist: Option<String>,
    pub genres: Vec<String>,
    pub language: Option<Language>,
}

/// Every correction, oldest first.
pub struct Corrections(Vec<Correction>);

impl Corrections {
    /// The song's fields after correction; `None` if it was removed.
    pub fn apply(&self, source: &str, song: &RawSong) -> Option<Corrected> {
        let mut fields = Corrected {
            artist: song.artist.clone(),
            genres: song.genres.clone(),
            language: song.language.clone(),
        };
        for correction in &self.0 {
            let Target {
                source: of_source,
                key,
                artist,
            } = &correction.target;
            let matches = of_source.as_deref().is_none_or(|name| name == source)
                && key.as_ref().is_none_or(|key| *key == song.key)
                && (artist.is_none() || *artist == fields.artist);
            if matches && correction.removed {
                return None;
            } else if matches {
                fields.artist = correction.artist.clone().or(fields.artist);
                fields.genres = correction
                    .genre
                    .clone()
                    .map_or(fields.genres, |genre| vec![genre]);
                fields.language = correction
                    .language
                    .clone()
                    .map(Language::from)
                    .or(fields.language);
            }
        }
        Some(fields)
    }

    pub fn is_removed(&self, source: &str, key: &str, artist: Option<&str>) -> bool {
        let song = RawSong {
            key: key.into(),
            artist: artist.map(String::from),
            ..RawSong::default()
        };
        self.apply(source, &song).is_none()
    }
}

impl Store {
    pub fn corrections(&self) -> Result<Corrections> {
        let sql = "select source, key, artist, removed, new_artist, new_genre, new_language
                   from correction order by correction_id";
        let read = |row: &rusqlite::Row| {
            let (source, key, artist, removed, new_artist, genre, language) = row.try_into()?;
            Ok(Correction {
                target: Target {
                    source,
                    key,
                    artist,
                },
                removed,
                artist: new_artist,
                genre,
                language,
            })
        };
        Ok(Corrections(self.collect(sql, [], read)?))
    }

    /// Records a correction, and returns its number.
    pub(crate) fn add_correction(&self, correction: &Correction) -> Result<i64> {
        let Correction {
            target,
            removed,
            artist,
            genre,
            language,
        } = correction;
        let row = params![
            target.source,
            target.key,
            target.artist,
            removed,
            artist,
            genre,
            language
        ];
        self.execute(
            "insert into correction values (null, ?, ?, ?, ?, ?, ?, ?)",
            row,
        )?;
        Ok(self.connection.last_insert_rowid())
    }

    pub(crate) fn drop_correction(&self, id: i64) -> Result<()> {
        if self
            .connection
            .execute("delete from correction where correction_id = ?", [id])?
            == 0
        {
            bail!(
                "there is no correction {id}; list them with `kashi sql \"select * from corrections\"`"
            );
        }
        Ok(())
    }

    /// The target that stands for one song.
    pub fn song_target(&self, id: i64) -> Result<Target> {
        let sql = "select name, key from song join source using (source_id) where song_id = ?";
        let found: Vec<_> = self.collect(sql, [id], |row| row.try_into())?;
        let Some((source, key)) = found.into_iter().next() else {
            bail!("there is no song {id}; the `songs` view has each song's song_id");
        };
        Ok(Target {
            source,
            key,
            artist: None,
        })
    }

    /// The ids and keys of a source's stored songs that a target matches.
    pub(crate) fn targeted_songs(
        &self,
        source_id: i64,
        target: &Target,
    ) -> Result<Vec<(i64, String)>> {
        self.collect(
            "select song_id, key from song join source using (source_id)
             where source_id = ?1 and (?2 is null or name = ?2) and (?3 is null or key = ?3)
                and (?4 is null or artist = ?4)
             order by song_id",
            params![source_id, target.source, target.key, target.artist],
            |row| row.try_into(),
        )
    }
}
