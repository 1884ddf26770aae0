//! What scraping remembers: replies and outcomes, artist lists and matches, and each operator's pace.

use std::io::{Read, Write};

use anyhow::Result;
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use rusqlite::{OptionalExtension, Row, params};

use super::Store;
use crate::table::Table;

/// What is known of a thing before it is asked for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Subject {
    /// A song's key, else the address.
    pub key: String,
    /// The artist or index page whose listing led here.
    pub listed_under: Option<String>,
    pub artist: Option<String>,
    pub title: Option<String>,
    pub year: Option<i32>,
}

/// A reply that is kept.
#[derive(Clone, Debug)]
pub struct Reply {
    pub at: f64,
    /// Where it came from, after redirects.
    pub url: String,
    /// The version that the source's listing gave at the time.
    pub version: Option<i64>,
    /// `None` says that there is no such thing.
    pub body: Option<String>,
}

/// Something that was asked for.
pub struct Fetch {
    pub subject: Subject,
    pub outcome: String,
    pub reply: Option<Reply>,
    /// Whether the reply was ever understood.
    pub understood: bool,
}

/// When an operator may next be asked, and how often it was asked on one day.
#[derive(Default)]
pub struct Usage {
    pub next_at: f64,
    pub day: i64,
    pub requests: u32,
}

/// An entry of an artist list.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub name: String,
    /// The wiki page that it links to.
    pub page: Option<String>,
}

pub struct ArtistList {
    pub name: String,
    pub revision: Option<i64>,
    pub entries: Vec<Entry>,
}

/// Who a listed artist is in a catalogue; see the view `artist_matches`.
pub struct Match<'a> {
    pub outcome: &'a str,
    pub matched_by: Option<&'a str>,
    pub id: Option<&'a str>,
    pub name: Option<&'a str>,
    pub candidates: String,
}

const FETCH: &str = "select key, listed_under, artist, title, year, outcome, understood,
    answered_at, answered_from, version, body from fetch";

fn fetch_from(row: &Row) -> Result<Fetch> {
    let reply = row.get::<_, Option<f64>>("answered_at")?.map(|at| {
        let body = row.get_ref("body")?.as_blob_or_null()?;
        anyhow::Ok(Reply {
            at,
            url: row.get("answered_from")?,
            version: row.get("version")?,
            body: body.map(inflate).transpose()?,
        })
    });
    Ok(Fetch {
        subject: Subject {
            key: row.get("key")?,
            listed_under: row.get("listed_under")?,
            artist: row.get("artist")?,
            title: row.get("title")?,
            year: row.get("year")?,
        },
        outcome: row.get("outcome")?,
        reply: reply.transpose()?,
        understood: row.get("understood")?,
    })
}

fn deflate(text: &str) -> Result<Vec<u8>> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes())?;
    Ok(encoder.finish()?)
}

fn inflate(bytes: &[u8]) -> Result<String> {
    let mut text = String::new();
    DeflateDecoder::new(bytes).read_to_string(&mut text)?;
    Ok(text)
}

impl Store {
    pub fn fetch(&self, source: &str, key: &str) -> Result<Option<Fetch>> {
        let sql = format!("{FETCH} where source = ? and key = ?");
        let mut statement = self.connection.prepare_cached(&sql)?;
        let mut rows = statement.query([source, key])?;
        rows.next()?.map(fetch_from).transpose()
    }

    /// The keys of the listed songs that have a kept reply, in order.
    pub fn fetched_songs(&self, source: &str) -> Result<Vec<String>> {
        let sql = "select key from fetch
                   where source = ? and kind = 'song' and unlisted_at is null and body is not null
                   order by key";
        self.collect(sql, [source], |row| row.get(0))
    }

    /// Notes that something was asked for, leaving its kept reply as it is.
    pub fn save_attempt(
        &self,
        source: &str,
        key: &str,
        kind: &str,
        url: &str,
        at: f64,
    ) -> Result<()> {
        self.execute(
            "insert into fetch (source, key, kind, url, asked_at, outcome)
             values (?1, ?2, ?3, ?4, ?5, 'failed')
             on conflict do update set kind = ?3, url = ?4, asked_at = ?5, unlisted_at = null",
            params![source, key, kind, url, at],
        )
    }

    pub fn save_reply(&self, source: &str, key: &str, reply: &Reply) -> Result<()> {
        let body = reply.body.as_deref().map(deflate).transpose()?;
        self.execute(
            "update fetch set answered_at = ?3, answered_from = ?4, version = ?5, body = ?6
             where source = ?1 and key = ?2",
            params![source, key, reply.at, reply.url, reply.version, body],
        )
    }

    pub fn save_outcome(
        &self,
        source: &str,
        key: &str,
        outcome: &str,
        detail: Option<&str>,
    ) -> Result<()> {
        self.execute(
            "update fetch
             set outcome = ?3, detail = ?4, understood = understood or ?3 not in ('failed', 'refused')
             where source = ?1 and key = ?2",
            params![source, key, outcome, detail],
        )
    }

    pub fn save_subject(&self, source: &str, subject: &Subject) -> Result<()> {
        let Subject {
            key,
            listed_under,
            artist,
            title,
            year,
        } = subject;
        self.execute(
            "update fetch set listed_under = ?3, artist = ?4, title = ?5, year = ?6
             where source = ?1 and key = ?2",
            params![source, key, listed_under, artist, title, year],
        )
    }

    /// Marks each fetch as listed or not, where `is_listed` can tell from its key and from what it
    /// was listed under. An unlisted reply is kept for a while, so that a list that was vandalised
    /// or left out by mistake costs no requests when it comes back.
    pub fn relist_fetches(
        &self,
        source: &str,
        is_listed: impl Fn(&str, Option<&str>) -> Option<bool>,
    ) -> Result<()> {
        let sql = "select key, listed_under, unlisted_at is null from fetch
                   where source = ? and kind != 'robots'";
        let all: Vec<(String, Option<String>, bool)> =
            self.collect(sql, [source], |row| row.try_into())?;
        for (key, under, was_listed) in all {
            if is_listed(&key, under.as_deref()) == Some(!was_listed) {
                let sql = "update fetch set unlisted_at = iif(?, unixepoch(), null)
                           where source = ? and key = ?";
                self.execute(sql, params![was_listed, source, key])?;
            }
        }
        let sql =
            "delete from fetch where source = ? and unlisted_at < unixepoch('now', '-30 days')";
        self.execute(sql, [source])
    }

    /// Deletes the cached lyrics of one song, or all that scraping remembers of a source.
    pub fn forget_scraped(&self, source: &str, key: Option<&str>) -> Result<()> {
        self.write(|| {
            self.unsettle(source)?;
            match key {
                // The row stays, as it alone may know whose song a page holds.
                Some(key) => self.execute(
                    "update fetch
                     set outcome = 'removed', detail = null, answered_at = null, understood = 0, body = null
                     where source = ? and key = ?",
                    [source, key],
                ),
                None => ["fetch", "listed_artist", "artist_match"]
                    .iter()
                    .try_for_each(|table| {
                        self.execute(&format!("delete from {table} where source = ?"), [source])
                    }),
            }
        })
    }

    /// Replaces a source's artist lists, and drops the matches of artists who have left them.
    pub fn save_lists(
        &self,
        source: &str,
        genre: Option<&str>,
        lists: &[ArtistList],
    ) -> Result<()> {
        self.write(|| {
            self.execute("delete from listed_artist where source = ?", [source])?;
            for list in lists {
                for (position, Entry { name, page }) in (1_i64..).zip(&list.entries) {
                    self.execute(
                        "replace into listed_artist values (?, ?, ?, ?, ?, ?, ?)",
                        params![
                            source,
                            list.name,
                            position,
                            genre,
                            list.revision,
                            name,
                            page
                        ],
                    )?;
                }
            }
            self.execute(
                "delete from artist_match where source = ?1 and (artist, page) not in
                 (select artist, coalesce(page, '') from listed_artist where source = ?1)",
                [source],
            )
        })
    }

    pub fn save_match(&self, source: &str, entry: &Entry, found: &Match) -> Result<()> {
        self.execute(
            "insert into artist_match values (?1, ?2, coalesce(?3, ''), ?4, ?5, ?6, ?7, ?8, unixepoch())
             on conflict do update
             set outcome = ?4, matched_by = ?5, id = ?6, name = ?7, candidates = ?8, matched_at = unixepoch()
             where (outcome, matched_by, id, name, candidates) is not (?4, ?5, ?6, ?7, ?8)",
            params![
                source,
                entry.name,
                entry.page,
                found.outcome,
                found.matched_by,
                found.id,
                found.name,
                found.candidates
            ],
        )
    }

    pub fn doubtful_artists(&self, source: &str) -> Result<u32> {
        let sql = "select count(*) from artist_match where source = ? and outcome = 'doubtful'";
        Ok(self.connection.query_row(sql, [source], |row| row.get(0))?)
    }

    pub fn usage(&self, operator: &str) -> Result<Usage> {
        let sql = "select next_at, day, requests from operator where name = ?";
        let mut statement = self.connection.prepare_cached(sql)?;
        let row = statement.query_row([operator], |row| row.try_into());
        let (next_at, day, requests) = row.optional()?.unwrap_or_default();
        Ok(Usage {
            next_at,
            day,
            requests,
        })
    }

    pub fn save_usage(&self, operator: &str, usage: &Usage) -> Result<()> {
        self.execute(
            "replace into operator values (?, ?, ?, ?)",
            params![operator, usage.next_at, usage.day, usage.requests],
        )
    }

    /// Whether a source lacked nothing under this signature, and nothing has grown stale since.
    pub fn is_settled(&self, source: &str, signature: i64, now: f64) -> Result<bool> {
        let mut statement = self.connection.prepare(
            "select 1 from settled_source join source on source.name = source
             where source = ? and signature = ? and stale_at > ?",
        )?;
        Ok(statement.exists(params![source, signature, now])?)
    }

    pub fn settle(&self, source: &str, signature: i64, stale_at: f64) -> Result<()> {
        self.write(|| {
            self.sign_source(source, signature)?;
            let sql = "replace into settled_source values (?, ?)";
            self.execute(sql, params![source, stale_at])
        })
    }

    pub fn unsettle(&self, source: &str) -> Result<()> {
        self.execute("delete from settled_source where source = ?", [source])
    }

    /// How many artists and songs of each of these sources had each outcome.
    pub fn scrape_summary(&self, sources: &[String]) -> Result<Table> {
        self.query(
            "select
                 named.value as source,
                 (select count(*) from artist_match
                  where source = named.value and outcome = 'matched') as artists,
                 (select count(*) from artist_match
                  where source = named.value and outcome = 'doubtful') as doubtful_artists,
                 (select count(*) from artist_match
                  where source = named.value and outcome = 'absent') as absent_artists,
                 count(*) filter (where kind = 'song' and outcome = 'found') as found,
                 count(*) filter (where kind = 'song' and outcome = 'absent') as absent,
                 count(*) filter (where outcome = 'instrumental') as instrumental,
                 count(*) filter (where outcome = 'refused') as refused,
                 count(*) filter (where outcome = 'failed') as failed
             from json_each(?) as named
             left join fetches on source = named.value
             group by named.key
             order by named.key",
            [serde_json::to_string(sources)?],
        )
    }
}
