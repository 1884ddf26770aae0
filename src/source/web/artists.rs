//! Gathers a source's artists, and decides who each is in a catalogue without guessing.

use std::collections::HashSet;

use anyhow::Result;
use futures_util::{TryStreamExt, stream};
use serde::Serialize;

use super::values::Address;
use super::walk::Walk;
use super::wiki;
use crate::source::files::{self, identity};
use crate::store::scrape::{ArtistList, Entry, Match};

/// Enough for one artist's titles to be listed while another's lyrics are fetched.
const ARTISTS_AT_ONCE: usize = 3;
const CANDIDATES_SHOWN: usize = 10;

/// An artist in a catalogue.
#[derive(Clone, Serialize)]
pub struct Candidate {
    pub id: String,
    pub name: String,
    pub note: Option<String>,
    #[serde(skip)]
    pub aliases: Vec<String>,
    /// The aliases under which their songs are likely to be filed.
    #[serde(skip)]
    pub main_aliases: Vec<String>,
}

pub fn wiki_of<'w>(walk: &'w Walk) -> &'w Address {
    (walk.source.wiki.as_ref()).unwrap_or(&walk.settings.wikipedia)
}

/// Each artist once. Tables link a name only the first time, so the plain name is no other artist.
fn distinct<'a>(all: impl Iterator<Item = &'a Entry> + Clone) -> Vec<Entry> {
    let linked = all.clone().filter(|entry| entry.page.is_some());
    let linked: HashSet<_> = linked.map(|entry| &entry.name).collect();
    let mut seen = HashSet::new();
    all.filter(|entry| entry.page.is_some() || !linked.contains(&entry.name))
        .filter(|entry| seen.insert(*entry))
        .cloned()
        .collect()
}

/// Reads and stores the source's lists, and visits each artist that they name.
pub async fn each(walk: &Walk<'_>, visit: impl AsyncFn(&Entry) -> Result<()>) -> Result<()> {
    let source = walk.source;
    let plain = |name: &str, names: Vec<String>| ArtistList {
        name: name.into(),
        revision: None,
        entries: (names.into_iter().map(|name| Entry { name, page: None })).collect(),
    };
    let named = source.artists.iter().filter_map(|name| files::tidy(name));
    let mut lists = vec![plain("recipe", named.collect())];
    if let Some(path) = &source.artists_file {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        lists.push(plain(&name, files::read_names(path)?));
    }
    lists.extend(wiki::lists(walk, wiki_of(walk)).await?);
    for list in &mut lists {
        list.entries = distinct(list.entries.iter());
    }
    walk.save(|store, name| store.save_lists(name, source.genre.as_deref(), &lists))?;

    let mut entries = distinct(lists.iter().flat_map(|list| &list.entries));
    entries.retain(|entry| !walk.is_removed("", Some(&entry.name)));
    let (visit, count) = (&visit, entries.len());
    stream::iter((1..).zip(&entries).map(Ok))
        .try_for_each_concurrent(ARTISTS_AT_ONCE, |(number, entry): (usize, _)| {
            let detail = format!("{}: artist {number} of {count}", source.name);
            walk.http.progress.detail(detail);
            visit(entry)
        })
        .await
}

/// Who a listed artist is. `search` gives the catalogue's hits for the name, if it answered;
/// `linked` gives the ids that the catalogue ties to the artist's article.
pub async fn identify(
    walk: &Walk<'_>,
    entry: &Entry,
    search: impl AsyncFnOnce() -> Result<Option<Vec<Candidate>>>,
    linked: impl AsyncFnOnce() -> Result<Option<Vec<String>>>,
) -> Result<Option<Candidate>> {
    let mut names = entry.page.iter().chain([&entry.name]);
    let given = names.find_map(|name| walk.source.ids.get(name));
    let (mut hits, mut namesakes) = (Vec::new(), Vec::new());
    let chosen = if let Some(id) = given {
        let artist = Candidate {
            id: id.0.clone(),
            name: entry.name.clone(),
            note: None,
            aliases: Vec::new(),
            main_aliases: Vec::new(),
        };
        Some((artist, "recipe"))
    } else {
        let Some(found) = search().await? else {
            return Ok(None);
        };
        let wanted = identity(&entry.name);
        let is_wanted = |name: &String| identity(name) == wanted;
        (namesakes, hits) = (found.into_iter())
            .partition(|hit| is_wanted(&hit.name) || hit.aliases.iter().any(is_wanted));
        let only = |test: &dyn Fn(&Candidate) -> bool, how| {
            let mut passed = namesakes.iter().filter(|hit| test(hit));
            let first = passed.next().filter(|_| passed.next().is_none());
            first.map(|artist| (artist.clone(), how))
        };
        let by_name = only(&|hit| is_wanted(&hit.name), "name");
        match namesakes.len() {
            0 | 1 => by_name.or_else(|| only(&|_| true, "alias")),
            _ => match linked().await? {
                Some(ids) if ids.is_empty() => by_name,
                Some(ids) => only(&|hit| ids.contains(&hit.id), "wikidata"),
                None => None,
            },
        }
    };

    let (outcome, candidates) = match (&chosen, namesakes.is_empty()) {
        (Some(_), _) => ("matched", &namesakes),
        (None, false) => ("doubtful", &namesakes),
        (None, true) => ("absent", &hits),
    };
    let found = Match {
        outcome,
        matched_by: chosen.as_ref().map(|(_, how)| *how),
        id: chosen.as_ref().map(|(artist, _)| artist.id.as_str()),
        name: chosen.as_ref().map(|(artist, _)| artist.name.as_str()),
        candidates: serde_json::to_string(&candidates[..candidates.len().min(CANDIDATES_SHOWN)])?,
    };
    walk.save(|store, source| store.save_match(source, entry, &found))?;
    if chosen.is_none() {
        // A new namesake is no reason to lose the songs that were found before.
        walk.keep_songs(Some(&entry.name));
    }
    let artist = chosen.map(|(artist, _)| artist);
    Ok(artist.filter(|artist| !walk.is_removed("", Some(&artist.name))))
}
