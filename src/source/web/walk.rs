//! One source's way from its lists to its songs. Each step is answered from the cache while that is
//! fresh, else asked and committed at once, so resuming and refreshing are the same walk again.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use url::Url;

use super::http::{Answer, DAY, Http, Stop, now};
use super::robots::Robots;
use super::service::{Service, same_host};
use super::settings::{Settings, Source};
use super::target::{Kind, Reading, Target};
use super::{Options, read_song};
use crate::progress::warn;
use crate::source::RawSong;
use crate::store::scrape::{Fetch, Reply, Subject};
use crate::store::{Corrections, Store};

const MAX_REDIRECTS: usize = 5;
const MAX_FAILURES_IN_A_ROW: u32 = 10;
const MAX_WARNINGS: usize = 10;

type Reader<'r, T> = &'r dyn Fn(&Reply) -> Result<Reading<T>>;

/// The best that is known of a target.
pub struct Known<T> {
    /// With the time of its reply.
    pub reading: Option<(Reading<T>, f64)>,
    pub is_due: bool,
    /// Only a new failure counts towards stopping the source.
    pub failed_before: bool,
    understood: bool,
}

/// How many things of one kind were current, and how many were left for another run.
#[derive(Default)]
pub struct Tally {
    pub current: usize,
    pub waiting: usize,
    pub first_waiting: Option<Url>,
}

/// What a walk came to.
#[derive(Default)]
pub struct Report {
    pub tallies: BTreeMap<Kind, Tally>,
    /// Failed fetches and listings that were cut short.
    pub problems: usize,
    pub stop: Option<Stop>,
    /// Lists that gave nothing, now or ever.
    pub unread_lists: Vec<String>,
    /// When the first of the replies in use grows stale.
    pub stale_at: Option<f64>,
}

impl Report {
    /// How many things are known to be left for another run.
    pub fn waiting(&self) -> usize {
        self.tallies.values().map(|tally| tally.waiting).sum()
    }
}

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

    /// What the target says: as cached, else as asked now, else as last understood.
    pub async fn obtain<T>(
        &self,
        target: &Target,
        read: impl Fn(&Reply) -> Result<T>,
    ) -> Result<Option<(T, f64)>> {
        let read = |reply: &Reply| read(reply).map(Reading::Found);
        let stored = self.store.fetch(&self.source.name, &target.subject.key)?;
        (self.state.borrow_mut().seen).insert(target.subject.key.clone());
        let mut known = self.recall(target, stored, &read)?;
        if known.is_due {
            let answer = self.ask(target).await?;
            known = self.record(target, known, answer, &read)?;
        }
        Ok(match known.reading {
            Some((Reading::Found(value), at)) => Some((value, at)),
            _ => None,
        })
    }

    /// Brings a listed song up to date.
    pub async fn song(&self, target: Target) -> Result<()> {
        match self.due_song(&target)? {
            Some(known) if known.failed_before => self.state.borrow_mut().retries.push(target),
            Some(known) => self.ask_song(&target, known).await?,
            None => {}
        }
        Ok(())
    }

    /// Notes that a song is still listed, and returns what is known if it has to be asked for.
    pub fn due_song(&self, target: &Target) -> Result<Option<Known<RawSong>>> {
        let is_new = (self.state.borrow_mut().seen).insert(target.subject.key.clone());
        match is_new {
            true => self.recall_song(target),
            false => Ok(None),
        }
    }

    fn recall_song(&self, target: &Target) -> Result<Option<Known<RawSong>>> {
        let Subject { key, artist, .. } = &target.subject;
        let stored = self.store.fetch(&self.source.name, key)?;
        let subject = stored.as_ref().map(|fetch| fetch.subject.clone());
        let stored_artist = subject.as_ref().and_then(|it| it.artist.as_deref());
        if self.is_removed(key, artist.as_deref().or(stored_artist)) {
            return Ok(None);
        }
        let known = self.recall(target, stored, &|reply| read_song(self.source, reply))?;
        if let Some(stored) = subject
            && let described = describe(target, &known)
            && stored != described
        {
            self.save(|store, source| store.save_subject(source, &described))?;
        }
        Ok(known.is_due.then_some(known))
    }

    pub async fn ask_song(&self, target: &Target, known: Known<RawSong>) -> Result<()> {
        let answer = match self.begin_song() {
            true => self.ask(target).await?,
            false => Answer::Unasked,
        };
        self.record_song(target, known, answer)
    }

    /// Counts a song against `--limit`, and says whether it may be asked for.
    pub fn begin_song(&self) -> bool {
        let may = self.is_within_limit();
        self.state.borrow_mut().songs_begun += usize::from(may);
        may
    }

    fn is_within_limit(&self) -> bool {
        let begun = self.state.borrow().songs_begun;
        self.options.limit.is_none_or(|limit| begun < limit)
    }

    pub fn record_song(
        &self,
        target: &Target,
        known: Known<RawSong>,
        answer: Answer,
    ) -> Result<()> {
        let read = |reply: &Reply| read_song(self.source, reply);
        if matches!(answer, Answer::Unasked) {
            return self.record(target, known, answer, &read).map(drop);
        }
        self.save(|store, source| {
            let subject = describe(target, &self.record(target, known, answer, &read)?);
            store.save_subject(source, &subject)?;
            match self.is_removed(&subject.key, subject.artist.as_deref()) {
                true => store.forget_scraped(source, Some(&subject.key)),
                false => Ok(()),
            }
        })
    }

    /// Reads the cached reply afresh, so that a mended parser or selector needs no request.
    fn recall<T>(
        &self,
        target: &Target,
        stored: Option<Fetch>,
        read: Reader<T>,
    ) -> Result<Known<T>> {
        let outcome = stored.as_ref().map(|fetch| fetch.outcome.as_str());
        let mut known = Known {
            reading: None,
            is_due: true,
            failed_before: matches!(outcome, Some("failed" | "refused")),
            understood: stored.as_ref().is_some_and(|fetch| fetch.understood),
        };
        let Some(reply) = stored.as_ref().and_then(|fetch| fetch.reply.as_ref()) else {
            return Ok(known);
        };
        let reading = read(reply);
        let stale_at = self.stale_at(target, reply, reading.as_ref().ok());
        let is_fresh = stale_at > now() && reply.version == target.version;
        // A page that was never understood may have been an error, and is asked for again.
        known.is_due = !is_fresh || (reading.is_err() && !known.understood);
        if !known.is_due {
            let (now, detail) = self.judge(target, reading.as_ref(), stale_at);
            if outcome != Some(now) {
                let key = &target.subject.key;
                self.save(|store, source| store.save_outcome(source, key, now, detail.as_deref()))?;
            }
            self.tally(target, |tally| tally.current += 1);
        }
        known.reading = reading.ok().map(|reading| (reading, reply.at));
        Ok(known)
    }

    fn record<T>(
        &self,
        target: &Target,
        mut known: Known<T>,
        answer: Answer,
        read: Reader<T>,
    ) -> Result<Known<T>> {
        let mut kept = None;
        let (outcome, detail) = match answer {
            Answer::Unasked | Answer::Moved(_) => {
                if target.kind != Kind::Song {
                    self.keep_songs(target.subject.listed_under.as_deref());
                }
                self.tally(target, |tally| {
                    tally.waiting += 1;
                    (tally.first_waiting).get_or_insert_with(|| target.url.clone());
                });
                return Ok(known);
            }
            Answer::Failed(why) => {
                self.problem(target, &why);
                ("failed", Some(why))
            }
            Answer::Refused(why) => {
                self.problem(target, &why);
                ("refused", Some(why))
            }
            Answer::Reply(mut reply) => {
                reply.version = target.version;
                let reading = read(&reply);
                let stale_at = self.stale_at(target, &reply, reading.as_ref().ok());
                let judged = self.judge(target, reading.as_ref(), stale_at);
                let is_worth_keeping = reading.is_ok() || !known.understood;
                if let Ok(reading) = reading {
                    known.reading = Some((reading, reply.at));
                }
                kept = is_worth_keeping.then_some(reply);
                judged
            }
        };
        self.save(|store, source| {
            let (key, url) = (&target.subject.key, target.url.as_str());
            store.save_attempt(source, key, target.kind.name(), url, now())?;
            store.save_subject(source, &target.subject)?;
            (kept.iter()).try_for_each(|reply| store.save_reply(source, key, reply))?;
            store.save_outcome(source, key, outcome, detail.as_deref())
        })?;
        if !(outcome == "failed" && known.failed_before) {
            self.watch_failures(target.service, detail.filter(|_| outcome == "failed"));
        }
        Ok(known)
    }

    /// The outcome of a reply, noted in the report too.
    fn judge<T>(
        &self,
        target: &Target,
        reading: Result<&Reading<T>, &anyhow::Error>,
        stale_at: f64,
    ) -> (&'static str, Option<String>) {
        match reading.map(Reading::outcome) {
            Ok((outcome, detail)) => {
                if target.kind != Kind::Robots {
                    let first = &mut self.state.borrow_mut().report.stale_at;
                    *first = Some(first.map_or(stale_at, |first| first.min(stale_at)));
                }
                (outcome, detail.map(Into::into))
            }
            Err(error) => {
                let why = format!("{error:#}");
                self.problem(target, &why);
                ("failed", Some(why))
            }
        }
    }

    fn stale_at<T>(&self, target: &Target, reply: &Reply, reading: Option<&Reading<T>>) -> f64 {
        let days = match (target.kind, reading) {
            (Kind::Robots, _) => 1.0,
            (Kind::List | Kind::Index | Kind::Titles, _) => self.settings.list_days,
            (Kind::Artist, _) | (Kind::Song, Some(Reading::Absent(_))) => self.settings.absent_days,
            (Kind::Song, _) => self.settings.lyrics_days,
        };
        reply.at + days * DAY
    }

    fn tally(&self, target: &Target, count: impl FnOnce(&mut Tally)) {
        let tallies = &mut self.state.borrow_mut().report.tallies;
        count(tallies.entry(target.kind).or_default());
    }

    /// Stops the source when a service is down, or its pages are not what the recipe describes.
    fn watch_failures(&self, service: Service, failure: Option<String>) {
        let mut state = self.state.borrow_mut();
        let count = state.failures_in_a_row.entry(service).or_default();
        *count = if failure.is_some() { *count + 1 } else { 0 };
        if let Some(why) = failure.filter(|_| *count == MAX_FAILURES_IN_A_ROW) {
            drop(state);
            self.stop(Stop::Broken(format!(
                "{MAX_FAILURES_IN_A_ROW} fetches in a row from {} failed, the last with: {why}",
                service.name()
            )));
        }
    }

    /// Asks for a target, unless the source has stopped. Nothing is cached.
    pub async fn ask(&self, target: &Target) -> Result<Answer> {
        // Artist lists are read whatever the limit, so that `--limit 0` fetches them alone.
        let is_unlimited = matches!(target.kind, Kind::Song | Kind::List | Kind::Robots);
        if self.options.dry_run || !(is_unlimited || self.is_within_limit()) {
            return Ok(Answer::Unasked);
        }
        let mut answer = self.follow(&target.url, target.service).await?;
        for url in &target.fallbacks {
            if matches!(answer, Answer::Reply(Reply { body: None, .. })) {
                answer = self.follow(url, target.service).await?;
            }
        }
        Ok(answer)
    }

    async fn follow(&self, first: &Url, service: Service) -> Result<Answer> {
        let mut url = first.clone();
        for _ in 0..=MAX_REDIRECTS {
            let crawl_delay = match service {
                Service::Site => match self.robots.crawl_delay(self, &url).await? {
                    Ok(delay) => delay,
                    Err(answer) => return Ok(answer),
                },
                _ => 0.0,
            };
            if self.state.borrow().report.stop.is_some() {
                return Ok(Answer::Unasked);
            }
            let (answer, stop) = self.http.get(&url, service, crawl_delay).await?;
            stop.into_iter().for_each(|stop| self.stop(stop));
            url = match answer {
                Answer::Moved(to) if same_host(&to, first) || self.allows(&to) => to,
                Answer::Moved(to) => {
                    let why = format!("it redirects to {to}, which is off the recipe's hosts");
                    return Ok(Answer::Failed(why));
                }
                answer => return Ok(answer),
            };
        }
        Ok(Answer::Failed(format!(
            "more than {MAX_REDIRECTS} redirects"
        )))
    }

    /// Retries what failed before, and drops what whole listings no longer name.
    pub async fn finish(self) -> Result<Report> {
        let retries = std::mem::take(&mut self.state.borrow_mut().retries);
        for target in retries {
            if let Some(known) = self.recall_song(&target)? {
                self.ask_song(&target, known).await?;
            }
        }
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

/// A song as its listing describes it, completed by what its own page says.
fn describe(target: &Target, known: &Known<RawSong>) -> Subject {
    let mut subject = target.subject.clone();
    if let Some((Reading::Found(song) | Reading::Instrumental(song), _)) = &known.reading {
        subject.artist = song.artist.clone().or(subject.artist);
        subject.title = song.title.clone().or(subject.title);
        subject.year = song.year.or(subject.year);
    }
    subject
}
