//! Artist lists and lyrics from sites, fetched politely.
//!
//! [`fetch`] fills the store's cache of replies, and [`songs`] reads songs from that cache alone.

mod artists;
mod http;
mod list_page;
mod lrclib;
mod musicbrainz;
mod paging;
mod robots;
mod service;
mod settings;
mod site;
mod target;
mod values;
mod verdict;
mod vocadb;
mod walk;
mod wiki;
mod wikisource;

use anyhow::{Result, ensure};
use futures_util::future::join_all;

use super::files::MAX_SONG_BYTES;
use super::{Found, RawSong};
use crate::store::Store;
use crate::store::scrape::{Fetch, Reply};
use http::Http;
pub use http::{Stop, now};
pub use list_page::entries as list_entries;
pub use service::{Operator, Service};
use settings::Provider;
pub use settings::{Settings, Source};
use target::Reading;
pub use walk::Report;
use walk::Walk;

/// The flags of `kashi scrape`.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[group(id = "scrape")]
pub struct Options {
    /// Ask for at most this many songs of each source; 0 fetches the artist lists alone
    #[arg(long, value_name = "SONGS")]
    pub limit: Option<usize>,
    /// Say what would be asked for, without a request or a change
    #[arg(long)]
    pub dry_run: bool,
}

/// Asks for what these sources lack, side by side, and reports on each.
pub fn fetch(
    store: &Store,
    settings: &Settings,
    sources: &[&Source],
    options: Options,
) -> Result<Vec<Result<Report>>> {
    let corrections = store.corrections()?;
    let http = Http::new(store, settings);
    let walks = sources.iter().map(async |source| {
        let walk = Walk::new(store, &http, settings, source, &corrections, options);
        match (&source.site, source.lyrics) {
            (Some(site), _) => site::walk(&walk, site).await?,
            (_, Provider::VocaDb) => vocadb::walk(&walk).await?,
            (_, Provider::Wikisource) => wikisource::walk(&walk).await?,
            _ => lrclib::walk(&walk).await?,
        }
        walk.finish().await
    });
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    Ok(runtime.enable_all().build()?.block_on(join_all(walks)))
}

/// Streams a source's songs, each as its last good reply has it.
pub fn songs(
    store: &Store,
    source: &Source,
    found: &mut dyn FnMut(Found) -> Result<()>,
) -> Result<()> {
    for key in store.fetched_songs(&source.name)? {
        let Some(Fetch {
            subject,
            reply: Some(reply),
            understood,
            ..
        }) = store.fetch(&source.name, &key)?
        else {
            continue;
        };
        let (song, excluded) = match read_song(source, &reply) {
            Ok(Reading::Found(song)) => (song, None),
            Ok(Reading::Instrumental(song)) => (song, Some("instrumental".into())),
            // The fault lies with the recipe, and keeps the stored song from being removed.
            Err(error) if understood => {
                found(Found::Fault(format!("{}: {error:#}", reply.url)))?;
                continue;
            }
            Ok(Reading::Absent(_)) | Err(_) => continue,
        };
        found(Found::Song(Box::new(RawSong {
            key,
            artist: song.artist.or(subject.artist),
            title: song.title.or(subject.title),
            year: song.year.or(subject.year),
            genres: source.genre.iter().cloned().collect(),
            language: source.language.clone(),
            url: song.url.or(Some(reply.url)),
            excluded,
            ..song
        })))?;
    }
    Ok(())
}

fn read_song(source: &Source, reply: &Reply) -> Result<Reading<RawSong>> {
    let Some(body) = &reply.body else {
        return Ok(Reading::Absent("not found"));
    };
    let reading = match (&source.site, source.lyrics) {
        (Some(site), _) => site::read(site, &reply.url.parse()?, body)?,
        (_, Provider::VocaDb) => vocadb::read(&reply.url.parse()?, body)?,
        (_, Provider::Wikisource) => wikisource::read(&reply.url.parse()?, body)?,
        _ => lrclib::read(body)?,
    };
    ensure!(
        !matches!(&reading, Reading::Found(song) if song.text.len() > MAX_SONG_BYTES),
        "the song is longer than the limit of {} MiB",
        MAX_SONG_BYTES >> 20
    );
    Ok(reading)
}

/// The year that opens a date.
fn year_of(date: &str) -> Option<i32> {
    date.get(..4)?.parse().ok().filter(|year| *year > 999)
}
