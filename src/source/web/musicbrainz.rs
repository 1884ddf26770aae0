//! MusicBrainz: who an artist is, and the titles that they recorded.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::artists::{self, Candidate};
use super::paging::{Page, Pages, with_parameter};
use super::service::Service;
use super::target::{Kind, Target};
use super::walk::Walk;
use super::{wiki, year_of};
use crate::source::files::{identity, tidy};
use crate::store::scrape::{Entry, Reply};

/// A suffix that marks another issue of the same words. Remixes are not among them.
static SAME_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    let mark = r"(\d{4} )?(digital(ly)? )?re-?master(ed)?( \d{4})?( version)?|live( (at|in|from|on) [^()\[\]]+| version|,? \d{4}[^()\[\]]*)?|(album|single|lp|radio|mono|stereo|original|explicit|clean|main|acoustic|demo) (version|ver\.?|edit|mix)|mono|stereo|explicit|clean|dirty|main|edit|radio|acoustic|demo|a ?capp?ella|bonus track|(feat\.?|ft\.|featuring) [^()\[\]]+";
    let suffix = format!(r"(?i)(\s*[(\[（]({mark})[)\]）]|\s+[-–]\s+({mark}))$");
    Regex::new(&suffix).expect("it is valid")
});
/// A title that has no words to ask for. MusicBrainz brackets such as `[silence]` and `[untitled]`.
static NO_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    let mark = r"instrumental|inst\.?|(original )?karaoke|off[ -]vocal|(オリジナル・?)?カラオケ";
    let title = format!(
        r"(?i)^\[[^\]]*\]$|([(\[（~〜]|\s[-–])\s*({mark})( version| ver\.?)?\s*[)\]）~〜-]?$"
    );
    Regex::new(&title).expect("it is valid")
});

fn endpoint(walk: &Walk, path: &str, query: &[(&str, &str)]) -> Url {
    let query = [query, &[("fmt", "json")]].concat();
    walk.settings.musicbrainz.endpoint("/ws/2", path, &query)
}

pub async fn identify(walk: &Walk<'_>, entry: &Entry) -> Result<Option<Candidate>> {
    let target = |url| Target::new(Kind::Artist, Service::MusicBrainz, url, Some(&entry.name));
    let search = async || {
        // Within quotes, Lucene gives a meaning to these two characters alone.
        let name = entry.name.replace('\\', "\\\\").replace('"', "\\\"");
        let query = format!("artist:\"{name}\" OR alias:\"{name}\"");
        let url = endpoint(walk, "/artist", &[("query", &query), ("limit", "100")]);
        let hits = walk.obtain(&target(url), candidates).await?;
        Ok(hits.map(|(hits, _)| hits))
    };
    let linked = async || {
        let item = match wiki::item(walk, artists::wiki_of(walk), entry).await? {
            Some(Some(item)) => format!("https://www.wikidata.org/wiki/{item}"),
            Some(None) => return Ok(Some(Vec::new())),
            None => return Ok(None),
        };
        let url = endpoint(walk, "/url", &[("resource", &item), ("inc", "artist-rels")]);
        let ids = walk.obtain(&target(url), related_artists).await?;
        Ok(ids.map(|(ids, _)| ids))
    };
    artists::identify(walk, entry, search, linked).await
}

fn candidates(reply: &Reply) -> Result<Vec<Candidate>> {
    #[derive(Deserialize)]
    struct Search {
        artists: Vec<Artist>,
    }
    #[derive(Deserialize)]
    struct Artist {
        id: String,
        name: String,
        disambiguation: Option<String>,
        aliases: Option<Vec<Alias>>,
    }
    #[derive(Deserialize)]
    struct Alias {
        name: String,
        locale: Option<String>,
        primary: Option<bool>,
        r#type: Option<String>,
    }
    let body = reply.body.as_deref().context("there is no such search")?;
    let search: Search = serde_json::from_str(body).context("the reply lists no artists")?;
    let candidate = |artist: Artist| {
        let aliases = artist.aliases.iter().flatten();
        // Hints are misspellings, and other people's names.
        let aliases = aliases.filter(|alias| alias.r#type.as_deref() != Some("Search hint"));
        let main = aliases.clone().filter(|alias| {
            alias.primary == Some(true) && matches!(alias.locale.as_deref(), Some("en" | "ja"))
        });
        Candidate {
            main_aliases: main.map(|alias| alias.name.clone()).collect(),
            aliases: aliases.map(|alias| alias.name.clone()).collect(),
            id: artist.id,
            name: artist.name,
            note: artist.disambiguation.filter(|note| !note.is_empty()),
        }
    };
    Ok(search.artists.into_iter().map(candidate).collect())
}

fn related_artists(reply: &Reply) -> Result<Vec<String>> {
    let reply: Value = serde_json::from_str(reply.body.as_deref().unwrap_or("{}"))?;
    let relations = reply["relations"].as_array().into_iter().flatten();
    let ids = relations.filter_map(|relation| relation["artist"]["id"].as_str());
    Ok(ids.map(Into::into).collect())
}

#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Recording {
    id: String,
    title: String,
    first_release_date: Option<String>,
    video: Option<bool>,
    #[serde(default)]
    artist_credit: Vec<Credit>,
}

#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
struct Credit {
    artist: Credited,
}

#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
struct Credited {
    id: String,
}

pub struct Title {
    pub text: String,
    /// Of its first release.
    pub year: Option<i32>,
}

/// The songs that an artist leads, each once, by what their titles' spellings share.
pub async fn titles(walk: &Walk<'_>, entry: &Entry, id: &str) -> Result<BTreeMap<String, Title>> {
    let query = [("artist", id), ("inc", "artist-credits"), ("limit", "100")];
    let url = endpoint(walk, "/recording", &query);
    let first = Target::new(Kind::Titles, Service::MusicBrainz, url, Some(&entry.name));
    let mut titles = BTreeMap::new();
    for recording in Pages::new(walk, first, &recordings).all().await? {
        let is_guest = (recording.artist_credit.first()).is_some_and(|lead| lead.artist.id != id);
        let Some(mut text) = tidy(&recording.title) else {
            continue;
        };
        while let Some(suffix) = SAME_WORDS.find(&text).filter(|suffix| suffix.start() > 0) {
            text.truncate(suffix.start());
        }
        if is_guest || recording.video == Some(true) || NO_WORDS.is_match(&text) {
            continue;
        }
        let year = recording.first_release_date.as_deref().and_then(year_of);
        let title = titles
            .entry(identity(&text))
            .or_insert(Title { text, year });
        title.year = title.year.into_iter().chain(year).min();
    }
    Ok(titles)
}

fn recordings(url: &Url, body: &str) -> Result<Page<Recording>> {
    #[derive(Deserialize)]
    struct Browse {
        recordings: Vec<Recording>,
        #[serde(rename = "recording-count", alias = "count")]
        count: usize,
        #[serde(rename = "recording-offset", alias = "offset")]
        offset: usize,
    }
    let page: Browse = serde_json::from_str(body).context("the reply lists no recordings")?;
    let end = page.offset.saturating_add(page.recordings.len());
    Ok(Page {
        next: (end < page.count).then(|| with_parameter(url, "offset", &end.to_string())),
        items: page.recordings,
    })
}
