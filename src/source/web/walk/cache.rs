//! Recalls replies while they are fresh, and records each new one with its outcome.

use anyhow::Result;

use super::Walk;
use super::report::Tally;
use crate::source::web::http::{Answer, DAY, now};
use crate::source::web::target::{Kind, Reading, Target};
use crate::store::scrape::{Fetch, Reply};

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

impl Walk<'_> {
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

    /// Reads the cached reply afresh, so that a mended parser or selector needs no request.
    pub(super) fn recall<T>(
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

    pub(super) fn record<T>(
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
}
