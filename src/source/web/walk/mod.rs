//! One source's way from its lists to its songs. Each step is answered from the cache while that is
//! fresh, else asked and committed at once, so resuming and refreshing are the same walk again.

mod cache;
mod report;
mod request;
mod songs;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use anyhow::Result;
use url::Url;

use super::Options;
use super::http::{Http, Stop};
use super::robots::Robots;
use super::service::Service;
use super::settings::{Settings, Source};
use super::target::{Kind, Target};
use crate::progress::warn;
use crate::store::{Corrections, Store};
pub use report::Report;

const MAX_WARNINGS: usize = 10;

#[derive(Default)]
struct State {
    report: Report,
    seen: HashSet<String>,
    /// Whose listings are not known in full; `None` stands for the whole source.
    incomplete: HashSet<Option<String>>,
    failures_in_a_row: HashMap<Service, u32>,
    songs_begun: usize,
    /// Songs that failed before. They come last, lest one that always fails hold up the rest.
    retries: Vec<Target>,
}

pub struct Walk<'a> {
    pub settings: &'a Settings,
    pub source: &'a Source,
    pub http: &'a Http<'a>,
    store: &'a Store,
    corrections: &'a Corrections,
    options: Options,
    robots: Robots,
    state: RefCell<State>,
}

impl<'a> Walk<'a> {
    pub fn new(
        store: &'a Store,
        http: &'a Http<'a>,
        settings: &'a Settings,
        source: &'a Source,
        corrections: &'a Corrections,
        options: Options,
    ) -> Self {
        Self {
            settings,
            source,
            http,
            store,
            corrections,
            options,
            robots: Robots::default(),
            state: RefCell::default(),
        }
    }

    /// Commits a change, unless this is a dry run.
    pub fn save(&self, change: impl FnOnce(&Store, &str) -> Result<()>) -> Result<()> {
        match self.options.dry_run {
            true => Ok(()),
            false => self.store.write(|| change(self.store, &self.source.name)),
        }
    }

    pub fn is_removed(&self, key: &str, artist: Option<&str>) -> bool {
        self.corrections.is_removed(&self.source.name, key, artist)
    }

    /// Keeps every song listed under an artist, or with `None` every song, from being dropped.
    pub fn keep_songs(&self, listed_under: Option<&str>) {
        let mut state = self.state.borrow_mut();
        state.incomplete.insert(listed_under.map(Into::into));
    }

    pub fn problem(&self, target: &Target, why: &str) {
        if target.kind != Kind::Song {
            self.keep_songs(target.subject.listed_under.as_deref());
        }
        let report = &mut self.state.borrow_mut().report;
        report.problems += 1;
        if report.problems <= MAX_WARNINGS {
            warn(format_args!("{}: {}: {why}", self.source.name, target.url));
        }
    }

    /// Notes that a list gave nothing, which is an error unless it was not even asked for.
    pub fn unread_list(&self, name: &str) {
        let report = &mut self.state.borrow_mut().report;
        if !self.options.dry_run && report.stop.is_none() {
            report.unread_lists.push(name.into());
        }
    }

    pub fn stop(&self, stop: Stop) {
        let stopped = &mut self.state.borrow_mut().report.stop;
        if !matches!(stopped, Some(Stop::Broken(_))) {
            *stopped = Some(stop);
        }
    }

    /// Whether links may lead to an address.
    pub fn allows(&self, url: &Url) -> bool {
        self.source.site.as_ref().is_some_and(|site| site.has(url))
    }

    /// Retries what failed before, and drops what whole listings no longer name.
    pub async fn finish(self) -> Result<Report> {
        self.retry_songs().await?;
        let state = self.state.take();
        let is_whole = |under: Option<&str>| !state.incomplete.contains(&under.map(Into::into));
        let is_listed = |key: &str, under: Option<&str>| match state.seen.contains(key) {
            true => Some(true),
            false => (is_whole(None) && is_whole(under)).then_some(false),
        };
        self.save(|store, source| store.relist_fetches(source, is_listed))?;
        Ok(state.report)
    }
}
