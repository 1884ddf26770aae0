//! Writes and removes songs, with their lines, and reads their raw texts back.

use std::ops::Range;

use anyhow::Result;
use rusqlite::params;

use super::{Selection, Split, Store, json_column};
use crate::source::RawSong;
use crate::text::Language;

/// A song as it is stored: see `sql/migrations` for the meaning of each field.
pub struct SongRows {
    pub raw: RawSong,
    pub text_hash: i64,
    pub input_hash: i64,
    /// With corrections applied.
    pub artist: Option<String>,
    pub genres: Vec<String>,
    pub may_be_copy: bool,
    /// Those of a family of one, as most are, until families are settled.
    pub family: (i64, Split),
    pub derived: Derived,
}

/// All that follows from a song's text.
pub struct Derived {
    pub language: String,
    pub excluded: Option<String>,
    pub content_hash: i64,
    pub analysis_hash: i64,
    pub counts: Counts,
    pub stanzas: Vec<StanzaRow>,
    pub lines: Vec<LineRow>,
    /// Holds every line's text and JSON arrays, to spare four allocations a line.
    pub strings: String,
    pub tallies: String,
    pub spellings: Vec<u8>,
    pub prints: Vec<u8>,
}

pub struct Counts {
    pub words: u32,
    pub unique_lines: u32,
    pub unique_words: u32,
    pub chorus_lines: u32,
    pub rhymed_lines: u32,
    pub rhymed_vowels: u32,
    pub unread_lines: u32,
    pub moving_ttr: Option<f64>,
}

pub struct StanzaRow {
    pub label: Option<String>,
    pub lines: u32,
    pub repeated: bool,
    pub chorus: bool,
}

#[derive(Default)]
pub struct LineRow {
    pub stanza_no: Option<u32>,
    pub moras: Option<u32>,
    pub repeated: bool,
    pub chorus: bool,
    pub word_bits: i64,
    /// Where in `Derived::strings` its words, phrase ends and bunsetsu joins are.
    pub arrays: [Range<usize>; 3],
    pub script: std::borrow::Cow<'static, str>,
    pub text: Range<usize>,
}

impl Store {
    /// Stores a song, in place of the one with this id if any.
    pub(crate) fn put_song(&self, source_id: i64, id: Option<i64>, song: &SongRows) -> Result<i64> {
        let SongRows { raw, derived, .. } = song;
        let counts = &derived.counts;
        if let Some(id) = id {
            self.remove_analysis(id)?;
        }
        self.execute(
            "insert into song values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                id,
                source_id,
                raw.key,
                song.artist,
                raw.title,
                raw.year,
                derived.language,
                song.family.0,
                song.family.1.name(),
                derived.excluded,
                song.input_hash,
                derived.content_hash,
                derived.analysis_hash,
                song.may_be_copy,
                serde_json::to_string(&song.genres)?,
                (!derived.stanzas.is_empty()).then_some(derived.stanzas.len() as i64),
                derived.lines.len() as i64,
                counts.words,
                counts.unique_lines,
                counts.unique_words,
                counts.chorus_lines,
                counts.rhymed_lines,
                counts.rhymed_vowels,
                counts.unread_lines,
                counts.moving_ttr,
            ],
        )?;
        let id = self.connection.last_insert_rowid();
        self.mark_arrived(id, derived.content_hash)?;
        self.execute(
            "replace into raw_song values (
                ?1,
                coalesce(
                    (select stored_at from raw_song where song_id = ?1 and text_hash = ?2),
                    strftime('%Y-%m-%dT%H:%M:%SZ')
                ),
                ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9
            )",
            params![
                id,
                song.text_hash,
                raw.artist,
                serde_json::to_string(&raw.genres)?,
                raw.language.as_ref().map(Language::code),
                raw.url,
                raw.licence,
                raw.excluded,
                raw.text,
            ],
        )?;
        self.add_genres(id, &song.genres)?;
        self.execute(
            "insert into song_summary values (?, ?, ?)",
            params![id, derived.tallies, derived.spellings],
        )?;
        self.execute(
            "insert into song_print values (?, ?)",
            params![id, derived.prints],
        )?;
        for (stanza, number) in derived.stanzas.iter().zip(1..) {
            let row = params![
                id,
                number,
                stanza.label,
                stanza.lines,
                stanza.repeated,
                stanza.chorus
            ];
            self.execute("insert into stanza values (?, ?, ?, ?, ?, ?)", row)?;
        }
        Ok(id)
    }

    /// Stores the lines of songs that have just been put.
    pub(crate) fn add_lines(&self, songs: &[(i64, &Derived)]) -> Result<()> {
        let mut lines = Vec::new();
        for &(id, song) in songs {
            let numbered = song.lines.iter().zip(1..);
            lines.extend(numbered.map(|(line, line_no)| (id, line_no, line, &song.strings)));
        }
        self.insert_many(
            "line",
            12,
            "",
            &lines,
            |&(id, line_no, line, strings), bind| {
                bind.value(id)?;
                bind.value(line_no)?;
                bind.value(line.stanza_no)?;
                bind.value(line.moras)?;
                bind.value(line.repeated)?;
                bind.value(line.chorus)?;
                bind.value(line.word_bits)?;
                for range in &line.arrays {
                    bind.value((!range.is_empty()).then(|| &strings[range.clone()]))?;
                }
                bind.value((line.script != "latin").then_some(&*line.script))?;
                bind.value(&strings[line.text.clone()])
            },
        )
    }

    pub(super) fn add_genres(&self, id: i64, genres: &[String]) -> Result<()> {
        let add = |genre| {
            self.execute(
                "insert or ignore into song_genre values (?, ?)",
                params![id, genre],
            )
        };
        genres.iter().try_for_each(add)
    }

    pub(crate) fn remove_song(&self, id: i64) -> Result<()> {
        self.remove_analysis(id)?;
        self.execute("delete from raw_song where song_id = ?", [id])
    }

    fn remove_analysis(&self, id: i64) -> Result<()> {
        self.mark_changing(id)?;
        for table in [
            "line",
            "stanza",
            "song_genre",
            "song_summary",
            "song_print",
            "song",
        ] {
            self.execute(&format!("delete from {table} where song_id = ?"), [id])?;
        }
        Ok(())
    }

    /// A song as its source gave it.
    pub(crate) fn raw_song(&self, id: i64) -> Result<RawSong> {
        let mut select = self.connection.prepare_cached(
            "select key, raw.artist, title, year, raw.genres, raw.language, url, licence, text, raw.excluded
             from song join raw_song raw using (song_id) where song_id = ?",
        )?;
        Ok(select.query_row([id], |row| {
            Ok(RawSong {
                key: row.get(0)?,
                artist: row.get(1)?,
                title: row.get(2)?,
                year: row.get(3)?,
                genres: json_column(row, 4)?,
                language: row.get::<_, Option<String>>(5)?.map(Language::from),
                url: row.get(6)?,
                licence: row.get(7)?,
                text: row.get(8)?,
                excluded: row.get(9)?,
                analysis: None,
            })
        })?)
    }

    /// Streams songs, excluded ones too, with their corrections applied.
    pub fn raw_songs(
        &self,
        selection: &Selection,
        each: &mut dyn FnMut(RawSong) -> Result<()>,
    ) -> Result<()> {
        self.read(|| {
            let corrections = self.corrections()?;
            let sql = format!(
                "select song_id, name from song join source using (source_id) where {} order by song_id",
                self.filter(selection)?
            );
            let songs: Vec<(i64, String)> = self.collect(&sql, selection.parameters(), |row| row.try_into())?;
            songs.iter().try_for_each(|(id, source)| {
                let mut song = self.raw_song(*id)?;
                let fields = corrections.apply(source, &song).unwrap_or_default();
                (song.artist, song.genres, song.language) = (fields.artist, fields.genres, fields.language);
                each(song)
            })
        })
    }
}
