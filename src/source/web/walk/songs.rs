//! Brings listed songs up to date, within `--limit` and apart from those that were removed.

use anyhow::Result;

use super::Walk;
use super::cache::Known;
use crate::source::RawSong;
use crate::source::web::http::Answer;
use crate::source::web::read_song;
use crate::source::web::target::{Reading, Target};
use crate::store::scrape::{Reply, Subject};

impl Walk<'_> {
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

    pub(super) fn is_within_limit(&self) -> bool {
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

    pub(super) async fn retry_songs(&self) -> Result<()> {
        let retries = std::mem::take(&mut self.state.borrow_mut().retries);
        for target in retries {
            if let Some(known) = self.recall_song(&target)? {
                self.ask_song(&target, known).await?;
            }
        }
        Ok(())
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
