//! LRCLIB: lyrics by artist and title, for the titles that MusicBrainz knows.

use std::collections::HashSet;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::service::Service;
use super::target::{Kind, Reading, Target};
use super::walk::Walk;
use super::{artists, musicbrainz};
use crate::source::RawSong;
use crate::source::files::identity;
use crate::store::scrape::Subject;

/// Each name costs a request for every song that LRCLIB lacks.
const NAMES_TRIED: usize = 3;

pub async fn walk(walk: &Walk<'_>) -> Result<()> {
    artists::each(walk, async |entry| {
        let Some(artist) = musicbrainz::identify(walk, entry).await? else {
            return Ok(());
        };
        let mut seen = HashSet::new();
        let names = [&artist.name, &entry.name].into_iter();
        let names: Vec<_> = (names.chain(&artist.main_aliases))
            .filter(|name| seen.insert(identity(name)))
            .take(NAMES_TRIED)
            .collect();
        for (spelling, title) in musicbrainz::titles(walk, entry, &artist.id).await? {
            let url = |name: &&String| {
                let (name, title) = (as_typed(name), as_typed(&title.text));
                let query = [("artist_name", &*name), ("track_name", &*title)];
                walk.settings.lrclib.endpoint("/api", "/get", &query)
            };
            let subject = Subject {
                key: format!("{}/{spelling}", artist.id),
                listed_under: Some(entry.name.clone()),
                artist: Some(artist.name.clone()),
                title: Some(title.text.clone()),
                year: title.year,
            };
            walk.song(Target {
                fallbacks: names[1..].iter().map(url).collect(),
                ..Target::about(Kind::Song, Service::Lrclib, url(&names[0]), subject)
            })
            .await?;
        }
        Ok(())
    })
    .await
}

/// MusicBrainz prefers typographic punctuation, where uploaders' tags have ASCII.
fn as_typed(text: &str) -> String {
    text.replace(['‘', '’'], "'")
        .replace(['“', '”'], "\"")
        .replace(['‐', '‑', '–'], "-")
        .replace('…', "...")
}

pub fn read(body: &str) -> Result<Reading<RawSong>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Track {
        instrumental: bool,
        plain_lyrics: Option<String>,
        synced_lyrics: Option<String>,
    }
    let track: Track = serde_json::from_str(body).context("the reply is not a track")?;
    let mut texts = [track.plain_lyrics, track.synced_lyrics]
        .into_iter()
        .flatten();
    Ok(match texts.find(|text| !text.trim().is_empty()) {
        _ if track.instrumental => Reading::Instrumental(RawSong::default()),
        None => Reading::Absent("the track has no text"),
        Some(text) => Reading::Found(RawSong {
            text,
            ..RawSong::default()
        }),
    })
}
