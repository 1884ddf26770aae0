//! Which column of a table holds what, and how a row becomes a song.

use std::borrow::Cow;

use anyhow::{Context, Result, bail};
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64;

use super::Settings;
use super::cells;
use crate::source::RawSong;
use crate::text::clean::with_unix_newlines;

/// What a column can hold.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Field {
    Lyrics,
    TimedLyrics,
    Artist,
    Title,
    Genre,
    Genres,
    Year,
    Id,
    Key,
    Url,
    Licence,
    Instrumental,
    Analysis,
    Language,
    Excluded,
}

/// Each field's usual headers, folded, best first.
#[rustfmt::skip]
const HEADERS: [(Field, &[&str]); 15] = [
    (Field::Lyrics, &["lyrics", "lyric", "plainlyrics", "songlyrics", "lyricstext", "歌詞", "text", "songtext", "本文"]),
    (Field::TimedLyrics, &["syncedlyrics", "lrc"]),
    (Field::Artist, &["artist", "artistname", "trackartist", "artists", "primaryartist", "singer", "performer", "band", "アーティスト", "アーティスト名", "歌手", "歌手名", "author", "alink"]),
    (Field::Title, &["title", "songtitle", "songname", "trackname", "tracktitle", "song", "sname", "曲名", "タイトル", "楽曲名", "題名", "track", "name"]),
    (Field::Genre, &["genre", "playlistgenre", "ジャンル", "tag"]),
    (Field::Genres, &["genres"]),
    (Field::Year, &["year", "releaseyear", "releasedate", "trackalbumreleasedate", "released", "発売年", "発売日", "リリース日", "年", "date"]),
    (Field::Id, &["id", "songid", "trackid"]),
    (Field::Key, &["key"]),
    (Field::Url, &["url", "link", "slink"]),
    (Field::Licence, &["licence", "license"]),
    (Field::Instrumental, &["instrumental"]),
    (Field::Analysis, &["analysis"]),
    (Field::Language, &["language"]),
    (Field::Excluded, &["excluded"]),
];

/// A header without its case, width, spaces and punctuation.
pub(super) fn folded(header: &str) -> String {
    let letters = header.nfkc().filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}

/// The place of a field among folded headers, by its usual names.
pub(super) fn usual_place(field: Field, headers: &[String]) -> Option<usize> {
    let mut names = HEADERS[field as usize].1.iter();
    names.find_map(|name| headers.iter().position(|header| header == name))
}

/// The place of each field in a row.
pub(super) struct Columns {
    places: [Option<usize>; HEADERS.len()],
    /// Whether `kashi export` wrote the table, so that every cell is meant as it stands.
    pub exported: bool,
}

impl Columns {
    pub fn new(headers: &[impl AsRef<str>], settings: &Settings) -> Result<Self> {
        let names: Vec<_> = headers.iter().map(|name| folded(name.as_ref())).collect();
        let listed = || {
            let shown = headers
                .iter()
                .take(30)
                .map(|name| cells::excerpt(name.as_ref()));
            shown.collect::<Vec<_>>().join(", ")
        };
        let has = |name: &str| names.iter().any(|header| header == name);
        let exported = ["key", "genres", "language", "excluded"]
            .into_iter()
            .all(has);
        let mut places = HEADERS.map(|(field, _)| usual_place(field, &names));
        if !exported {
            places[Field::Language as usize] = None;
            places[Field::Excluded as usize] = None;
        }
        // Beside audio features, `key` is the musical key.
        if ["tempo", "bpm", "mode", "danceability"]
            .into_iter()
            .any(has)
        {
            places[Field::Key as usize] = None;
        }
        let mapped = [
            (Field::Lyrics, &settings.lyrics_column),
            (Field::Artist, &settings.artist_column),
            (Field::Title, &settings.title_column),
            (Field::Genre, &settings.genre_column),
            (Field::Year, &settings.year_column),
            (Field::Key, &settings.id_column),
            (Field::Language, &settings.language_column),
        ];
        let mut chosen = Vec::new();
        for (field, name) in mapped {
            let Some(name) = name else { continue };
            let exact = headers.iter().position(|header| header.as_ref() == name);
            let place = exact.or_else(|| names.iter().position(|header| *header == folded(name)));
            let place = place.with_context(|| format!("no column `{name}` among {}", listed()))?;
            places = places.map(|usual| usual.filter(|&usual| usual != place));
            chosen.push((field, place));
        }
        for (field, place) in chosen {
            places[field as usize] = Some(place);
        }
        let columns = Self { places, exported };
        if !columns.has(Field::Lyrics) && !columns.has(Field::TimedLyrics) {
            bail!(
                "no column of lyrics among {}; name it with --lyrics-column",
                listed()
            );
        }
        if let Some(place) = columns.place(Field::Lyrics)
            && headers
                .iter()
                .filter(|name| name.as_ref() == headers[place].as_ref())
                .count()
                > 1
        {
            bail!(
                "two columns are named `{}`; rename one",
                headers[place].as_ref()
            );
        }
        Ok(columns)
    }

    /// How much a row looks like a header.
    pub fn score(row: &[String], settings: &Settings) -> usize {
        const LONGEST_HEADER: usize = 200;
        if row.iter().any(|cell| cell.len() > LONGEST_HEADER) {
            return 0;
        }
        let names: Vec<_> = row.iter().map(|name| folded(name)).collect();
        let usual = HEADERS
            .iter()
            .filter(|(field, _)| usual_place(*field, &names).is_some())
            .count();
        usual + usize::from(Self::new(row, settings).is_ok())
    }

    pub fn place(&self, field: Field) -> Option<usize> {
        self.places[field as usize]
    }

    pub fn has(&self, field: Field) -> bool {
        self.places[field as usize].is_some()
    }

    pub fn uses(&self, place: usize) -> bool {
        self.places.contains(&Some(place))
    }

    /// The fields that the table has, with their places.
    pub fn fields(&self) -> impl Iterator<Item = (Field, usize)> {
        HEADERS
            .iter()
            .zip(self.places)
            .filter_map(|((field, _), place)| Some((*field, place?)))
    }

    /// The song of a row. `scope` goes before an id, which means something only in its own file.
    pub fn song<'a>(&self, scope: &str, cell: impl Fn(usize) -> Cow<'a, str>) -> RawSong {
        let raw = |field: Field| {
            self.places[field as usize]
                .map(&cell)
                .filter(|text| !text.is_empty())
        };
        let name = |field| match self.exported {
            true => raw(field).map(Cow::into_owned),
            false => cells::name(&raw(field)?),
        };
        let lyrics = raw(Field::Lyrics).filter(|text| self.exported || !cells::is_missing(text));
        let text = lyrics
            .or_else(|| raw(Field::TimedLyrics))
            .unwrap_or_default()
            .into_owned();
        let artist = name(Field::Artist).map(|artist| match self.exported {
            true => artist,
            false => cells::first_of_list(artist),
        });
        let title = name(Field::Title);
        let key = name(Field::Key)
            .or_else(|| Some(format!("{scope}{}", name(Field::Id)?)))
            .unwrap_or_else(|| match (&artist, &title) {
                (Some(artist), Some(title)) => format!("{artist}/{title}"),
                (None, Some(title)) => title.clone(),
                _ => format!(
                    "{:016x}",
                    xxh3_64(with_unix_newlines(text.as_str().into()).as_bytes())
                ),
            });
        let genres = match (raw(Field::Genre), raw(Field::Genres)) {
            (Some(genre), _) => cells::genres(&genre, false),
            (None, Some(genres)) => cells::genres(&genres, true),
            (None, None) => Vec::new(),
        };
        let instrumental = raw(Field::Instrumental).is_some_and(|flag| cells::is_true(&flag));
        RawSong {
            key,
            artist,
            title,
            year: raw(Field::Year).and_then(|year| match self.exported {
                true => year.parse().ok(),
                false => cells::year(&year),
            }),
            genres,
            language: name(Field::Language).map(|code| cells::language(&code)),
            url: name(Field::Url),
            licence: name(Field::Licence),
            text,
            excluded: name(Field::Excluded).or(instrumental.then(|| "instrumental".into())),
            analysis: raw(Field::Analysis).map(Cow::into_owned),
        }
    }
}
