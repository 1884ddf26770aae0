//! VocaDB: the original lyrics of original songs, by artist or by tag.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::artists::{self, Candidate};
use super::http::Answer;
use super::paging::{Page, Pages, with_parameter};
use super::service::Service;
use super::target::{Kind, Reading, Target};
use super::walk::Walk;
use super::year_of;
use crate::source::RawSong;
use crate::source::files::tidy;
use crate::store::scrape::{Reply, Subject};

const PAGE_SIZE: usize = 100;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Found<T> {
    items: Vec<T>,
    #[serde(default)]
    total_count: usize,
}

#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Song {
    id: u64,
    name: String,
    artist_string: Option<String>,
    publish_date: Option<String>,
    song_type: Option<String>,
    /// Rises with each edit.
    version: Option<i64>,
    lyrics: Option<Vec<Lyrics>>,
}

#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Lyrics {
    translation_type: String,
    value: Option<String>,
}

pub async fn walk(walk: &Walk<'_>) -> Result<()> {
    artists::each(walk, async |entry| {
        let search = async || {
            let query = [
                ("query", entry.name.as_str()),
                ("nameMatchMode", "Exact"),
                ("fields", "Names"),
                ("maxResults", "100"),
            ];
            let url = walk.settings.vocadb.endpoint("/api", "/artists", &query);
            let target = Target::new(Kind::Artist, Service::VocaDb, url, Some(&entry.name));
            let hits = walk.obtain(&target, candidates).await?;
            Ok(hits.map(|(hits, _)| hits))
        };
        let linked = async || Ok(Some(Vec::new()));
        if let Some(artist) = artists::identify(walk, entry, search, linked).await? {
            songs(walk, ("artistId[]", &artist.id), Some(&entry.name)).await?;
        }
        Ok(())
    })
    .await?;
    for tag in &walk.source.tags {
        if !songs(walk, ("tagName[]", tag), None).await? {
            walk.keep_songs(None);
            walk.unread_list(&format!("the tag {tag}"));
        }
    }
    Ok(())
}

fn candidates(reply: &Reply) -> Result<Vec<Candidate>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Artist {
        id: u64,
        name: String,
        artist_type: Option<String>,
        names: Option<Vec<Name>>,
    }
    #[derive(Deserialize)]
    struct Name {
        value: String,
    }
    let body = reply.body.as_deref().context("there is no such search")?;
    let found: Found<Artist> = serde_json::from_str(body).context("the reply lists no artists")?;
    let candidate = |artist: Artist| Candidate {
        id: artist.id.to_string(),
        name: artist.name,
        note: artist.artist_type,
        aliases: (artist.names.into_iter().flatten().map(|name| name.value)).collect(),
        main_aliases: Vec::new(),
    };
    Ok(found.items.into_iter().map(candidate).collect())
}

/// Lists songs without their lyrics, and asks for a page again with them only if it has news.
/// Says whether any song was listed.
async fn songs(walk: &Walk<'_>, filter: (&str, &str), under: Option<&str>) -> Result<bool> {
    let endpoint = |path: &str, query: &[_]| walk.settings.vocadb.endpoint("/api", path, query);
    let query = [
        filter,
        ("songTypes", "Original"),
        ("getTotalCount", "true"),
        ("maxResults", "100"),
        ("start", "0"),
    ];
    let url = endpoint("/songs", &query);
    let mut pages = Pages::new(
        walk,
        Target::new(Kind::Titles, Service::VocaDb, url, under),
        &page,
    );
    let mut any = false;
    while let Some((url, songs)) = pages.next().await? {
        let mut due = Vec::new();
        for song in songs {
            any = true;
            let url = endpoint(&format!("/songs/{}", song.id), &[("fields", "Lyrics")]);
            let target = Target {
                version: song.version,
                ..Target::about(Kind::Song, Service::VocaDb, url, subject(&song, under))
            };
            match walk.due_song(&target)? {
                Some(known) if walk.begin_song() => due.push((target, known)),
                Some(known) => walk.record_song(&target, known, Answer::Unasked)?,
                None => {}
            }
        }
        if due.is_empty() {
            continue;
        }
        let url = with_parameter(&url, "fields", "Lyrics");
        let answer = (walk.ask(&Target::new(Kind::Song, Service::VocaDb, url, under))).await?;
        let found = match &answer {
            Answer::Reply(Reply {
                body: Some(body), ..
            }) => serde_json::from_str(body).ok(),
            _ => None,
        };
        let found: Option<Found<Value>> = found;
        for (index, (target, mut known)) in due.into_iter().enumerate() {
            // One failed request is one failure, however many songs it was for.
            known.failed_before |= index > 0;
            let id = target.subject.key.parse::<u64>()?;
            let mut items = found.iter().flat_map(|found| &found.items);
            let answer = match (&answer, items.find(|item| item["id"] == id)) {
                (Answer::Reply(reply), Some(item)) => Answer::Reply(Reply {
                    at: reply.at,
                    url: target.url.to_string(),
                    version: None,
                    body: Some(item.to_string()),
                }),
                // It has moved to another page since it was listed.
                (Answer::Reply(_), None) if found.is_some() => walk.ask(&target).await?,
                (Answer::Reply(_), None) => Answer::Failed("the reply lists no songs".into()),
                (other, _) => other.clone(),
            };
            walk.record_song(&target, known, answer)?;
        }
    }
    Ok(any)
}

fn page(url: &Url, body: &str) -> Result<Page<Song>> {
    let found: Found<Song> = serde_json::from_str(body).context("the reply lists no songs")?;
    let start = url.query_pairs().find(|(name, _)| name == "start");
    let start: usize = start.map_or(Ok(0), |(_, start)| start.parse())?;
    let end = start.saturating_add(found.items.len());
    let goes_on = match found.total_count {
        0 => found.items.len() >= PAGE_SIZE,
        total => end < total,
    };
    Ok(Page {
        next: goes_on.then(|| with_parameter(url, "start", &end.to_string())),
        items: found.items,
    })
}

fn subject(song: &Song, under: Option<&str>) -> Subject {
    // The voices that sing it follow "feat.".
    let makers = (song.artist_string.as_deref()).and_then(|all| all.split(" feat. ").next());
    Subject {
        key: song.id.to_string(),
        listed_under: under.map(Into::into),
        artist: makers.and_then(tidy),
        title: tidy(&song.name),
        year: song.publish_date.as_deref().and_then(year_of),
    }
}

pub fn read(url: &Url, body: &str) -> Result<Reading<RawSong>> {
    let song: Song = serde_json::from_str(body).context("the reply is not a song")?;
    let mut originals = (song.lyrics.into_iter().flatten())
        .filter(|lyrics| lyrics.translation_type == "Original")
        .filter_map(|lyrics| lyrics.value);
    Ok(match originals.find(|text| !text.trim().is_empty()) {
        _ if song.song_type.is_some_and(|kind| kind != "Original") => {
            Reading::Absent("it is not an original song")
        }
        None => Reading::Absent("it has no original lyrics"),
        Some(text) => Reading::Found(RawSong {
            url: Some(url.join(&format!("../../S/{}", song.id))?.into()),
            text,
            ..RawSong::default()
        }),
    })
}
