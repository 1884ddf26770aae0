//! A recipe's `[scrape]` table.

use std::collections::{BTreeMap, HashSet};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Deserialize, Deserializer, de::Error};
use url::Url;

use super::service::same_host;
use super::values::{Address, Contact, Css, Id, Pace, amount, one_or_more, positive};
use crate::text::Language;

/// A recipe's `[scrape]` table, with its `[[scrape.source]]` entries.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    contact: Option<Contact>,
    pub wikipedia: Address,
    pub wikisource: Address,
    pub musicbrainz: Address,
    pub lrclib: Address,
    pub vocadb: Address,
    pub pace: Pace,
    pub daily_cap: Option<NonZeroU32>,
    /// Seconds for a whole reply.
    #[serde(deserialize_with = "positive")]
    pub timeout: f64,
    /// Pages of any one listing.
    pub max_pages: NonZeroU32,
    /// Days until a list of artists or titles is stale.
    #[serde(deserialize_with = "amount")]
    pub list_days: f64,
    /// Days until lyrics are stale.
    #[serde(deserialize_with = "amount")]
    pub lyrics_days: f64,
    /// Days until an absent song is asked for again, and an artist looked up again.
    #[serde(deserialize_with = "amount")]
    pub absent_days: f64,
    #[serde(rename = "source", deserialize_with = "distinct")]
    pub sources: Vec<Source>,
}

impl Default for Settings {
    fn default() -> Self {
        let address = |text: &str| Address(text.parse().expect("the address is valid"));
        Self {
            contact: None,
            wikipedia: address("https://en.wikipedia.org"),
            wikisource: address("https://en.wikisource.org"),
            musicbrainz: address("https://musicbrainz.org"),
            lrclib: address("https://lrclib.net"),
            vocadb: address("https://vocadb.net"),
            pace: Pace(None),
            daily_cap: None,
            timeout: 30.0,
            max_pages: const { NonZeroU32::new(200).unwrap() },
            list_days: 14.0,
            lyrics_days: 365.0,
            absent_days: 90.0,
            sources: Vec::new(),
        }
    }
}

impl Settings {
    /// Makes the paths among the settings relative to a recipe's folder.
    pub fn relative_to(&mut self, folder: &Path) {
        let sources = self.sources.iter_mut();
        for path in sources.filter_map(|source| source.artists_file.as_mut()) {
            *path = folder.join(&path);
        }
    }

    /// How operators can reach whoever runs the job. Without it nothing is asked.
    pub fn contact(&self) -> anyhow::Result<&str> {
        let contact = self.contact.as_ref().context(
            "operators must be able to reach whoever runs a scrape: set `contact` in the recipe's [scrape] to your own e-mail address or web page",
        )?;
        Ok(&contact.0)
    }

    /// The names under which the scraped songs are stored, one a source.
    pub fn source_names(&self) -> Vec<String> {
        let sources = self.sources.iter();
        sources.map(|source| source.name.clone()).collect()
    }
}

/// Where a source's lyrics come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    /// For the titles that MusicBrainz knows.
    #[default]
    Lrclib,
    VocaDb,
    Wikisource,
    Site,
}

/// One `[[scrape.source]]`.
#[derive(Clone, Debug, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields, rename_all = "kebab-case")]
pub struct Source {
    pub name: String,
    pub genre: Option<String>,
    pub language: Option<Language>,
    #[serde(default)]
    pub lyrics: Provider,
    /// The wiki of this source's lists, in place of the recipe's.
    pub wiki: Option<Address>,
    #[serde(default)]
    pub lists: Vec<String>,
    /// The header of the column that holds the names, in a list's tables.
    pub column: Option<String>,
    #[serde(default)]
    pub categories: Vec<String>,
    /// Levels of subcategories to enter.
    #[serde(default)]
    pub depth: u8,
    #[serde(default)]
    pub artists: Vec<String>,
    pub artists_file: Option<PathBuf>,
    /// Catalogue ids by listed name or page, which settle doubts.
    #[serde(default)]
    pub ids: BTreeMap<String, Id>,
    /// VocaDB's tags.
    #[serde(default)]
    pub tags: Vec<String>,
    /// Wikisource's song pages.
    #[serde(default)]
    pub pages: Vec<String>,
    pub site: Option<Site>,
}

impl<'de> Deserialize<'de> for Source {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Checked inside a visit, where the recipe's reader still knows which table it is in.
        struct Visitor;
        impl<'de> serde::de::Visitor<'de> for Visitor {
            type Value = Source;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("a [[scrape.source]] table")
            }

            fn visit_map<A: serde::de::MapAccess<'de>>(self, map: A) -> Result<Source, A::Error> {
                let source =
                    Source::deserialize(serde::de::value::MapAccessDeserializer::new(map))?;
                source.check().map_err(A::Error::custom)?;
                Ok(source)
            }
        }
        deserializer.deserialize_map(Visitor)
    }
}

impl Source {
    fn check(&self) -> Result<(), String> {
        if self.name.trim().is_empty() {
            return Err("a scraped source needs a `name`".into());
        }
        let (lyrics, needs_one, also_takes): (_, &[&str], &[&str]) = match self.lyrics {
            Provider::Lrclib => (
                "lrclib",
                &["lists", "categories", "artists", "artists-file"],
                &["ids", "wiki", "column"],
            ),
            Provider::VocaDb => (
                "vocadb",
                &["tags", "lists", "categories", "artists", "artists-file"],
                &["ids", "wiki", "column"],
            ),
            Provider::Wikisource => (
                "wikisource",
                &["pages", "lists", "categories"],
                &["wiki", "column"],
            ),
            Provider::Site => ("site", &["site"], &[]),
        };
        let keys = [
            ("wiki", self.wiki.is_some()),
            ("lists", !self.lists.is_empty()),
            ("column", self.column.is_some()),
            ("categories", !self.categories.is_empty()),
            ("artists", !self.artists.is_empty()),
            ("artists-file", self.artists_file.is_some()),
            ("ids", !self.ids.is_empty()),
            ("tags", !self.tags.is_empty()),
            ("pages", !self.pages.is_empty()),
            ("site", self.site.is_some()),
        ];
        let mut given = keys.iter().filter(|(_, given)| *given).map(|(key, _)| key);
        let is_foreign = |key: &&&str| !needs_one.contains(key) && !also_takes.contains(key);
        if let Some(key) = given.clone().find(is_foreign) {
            return Err(format!("`{key}` means nothing with lyrics = \"{lyrics}\""));
        }
        match given.any(|key| needs_one.contains(key)) {
            true => Ok(()),
            false => Err(format!(
                "a source with lyrics = \"{lyrics}\" needs `{}`",
                needs_one.join("` or `")
            )),
        }
    }
}

/// An HTML site, described by selectors.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Site {
    /// The pages to start from.
    #[serde(deserialize_with = "one_or_more")]
    pub index: Vec<Address>,
    /// Other hosts that links may lead to.
    #[serde(default)]
    pub hosts: Vec<Address>,
    /// Links from the index to pages that list songs, where the index lists artists.
    pub artist_link: Option<Css>,
    pub next: Option<Css>,
    pub song_link: Css,
    pub title: Option<Css>,
    pub artist: Option<Css>,
    pub text: Css,
    /// Elements that hold a word with its reading, where they are not `<ruby>`.
    pub ruby: Option<Css>,
    /// The readings within them.
    pub reading: Option<Css>,
    /// Elements to leave out.
    pub skip: Option<Css>,
    pub instrumental: Option<Css>,
    pub absent: Option<Css>,
}

impl Site {
    /// Whether an address is on one of the site's hosts.
    pub(super) fn has(&self, url: &Url) -> bool {
        (self.index.iter().chain(&self.hosts)).any(|address| same_host(url, &address.0))
    }
}

fn distinct<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Source>, D::Error> {
    let sources = Vec::<Source>::deserialize(deserializer)?;
    let mut names = HashSet::new();
    match sources.iter().find(|source| !names.insert(&source.name)) {
        Some(Source { name, .. }) => Err(D::Error::custom(format!(
            "two scraped sources have the `name` {name:?}"
        ))),
        None => Ok(sources),
    }
}
