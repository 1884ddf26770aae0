//! The threads that analyse songs, batch by batch, while the caller reads and writes.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::Scope;

use super::derive::Deriver;
use super::word_index::WordIndex;
use super::{families, portable};
use crate::source::RawSong;
use crate::store::Corrected;
use crate::store::songs::SongRows;
use crate::store::words::StoredWord;
use crate::text::{Analyser, Lexicon, Profile, Worker};

/// So many batches may wait for each thread, which keeps it busy while the caller is slow.
const BACKLOG: usize = 8;

/// A song on its way to analysis.
pub struct Job {
    pub id: Option<i64>,
    pub raw: RawSong,
    pub corrected: Corrected,
    pub text_hash: u64,
    pub input_hash: i64,
}

/// An analysed song on its way to the database.
pub struct Done {
    pub id: Option<i64>,
    pub rows: SongRows,
    pub adopted: bool,
}

/// One thread's means of analysis.
struct Hand<'a> {
    analyser: &'a Analyser,
    worker: Worker<'a>,
    deriver: Deriver,
    /// The words of analyses made elsewhere, with their own caches.
    adopted: (Lexicon, Deriver),
}

/// Its threads hold word ids, so it lasts for one transaction. They end when it is dropped.
pub struct Crew {
    index: Arc<WordIndex>,
    batches: Sender<(Vec<Job>, Sender<Vec<Done>>)>,
    /// Where each batch will come back, oldest first.
    replies: VecDeque<Receiver<Vec<Done>>>,
}

impl Crew {
    pub fn start<'a>(scope: &'a Scope<'a, '_>, analyser: &'a Analyser, index: WordIndex) -> Self {
        let (batches, queue) = channel();
        let crew = Self {
            index: Arc::new(index),
            batches,
            replies: VecDeque::new(),
        };
        let queue = Arc::new(Mutex::new(queue));
        for _ in 0..rayon::current_num_threads() {
            let (queue, index) = (queue.clone(), crew.index.clone());
            scope.spawn(move || {
                let mut hand = Hand {
                    analyser,
                    worker: analyser.worker(),
                    deriver: Deriver::default(),
                    adopted: Default::default(),
                };
                let next = || queue.lock().ok()?.recv().ok();
                while let Some((jobs, reply)) = next() {
                    let done = jobs.into_iter().map(|job| hand.work(job, &index));
                    // After an error, nobody waits for it.
                    let _ = reply.send(done.collect());
                }
            });
        }
        crew
    }

    pub fn hand_in(&mut self, jobs: Vec<Job>) {
        let (reply, receiver) = channel();
        self.batches
            .send((jobs, reply))
            .expect("no thread has panicked");
        self.replies.push_back(receiver);
    }

    pub fn is_full(&self) -> bool {
        self.replies.len() >= BACKLOG * rayon::current_num_threads()
    }

    /// Waits for the oldest batch, if there is one, and gives it with the words that are new so far.
    pub fn take_back(&mut self) -> Option<(Vec<Done>, Vec<StoredWord>)> {
        let done = self
            .replies
            .pop_front()?
            .recv()
            .expect("no thread has panicked");
        Some((done, self.index.take_unstored()))
    }
}

impl Hand<'_> {
    fn work(&mut self, job: Job, index: &WordIndex) -> Done {
        let Job {
            id,
            mut raw,
            corrected,
            text_hash,
            input_hash,
        } = job;
        let (language, (lexicon, deriver)) = (corrected.language.as_ref(), &mut self.adopted);
        let given = raw.analysis.take().and_then(|analysis| {
            portable::adopt(&analysis, self.analyser, &raw.text, language, lexicon)
        });
        let adopted = given.is_some();
        let (mut lyrics, lexicon, deriver) = match given {
            Some(lyrics) => (lyrics, &*lexicon, deriver),
            None => (
                self.worker.song(&raw.text, language),
                self.worker.lexicon(),
                &mut self.deriver,
            ),
        };
        let excludes = self.analyser.settings().profile != Profile::Plain;
        if excludes {
            lyrics.excluded = raw.excluded.clone().or(lyrics.excluded);
        }
        let may_be_copy = excludes && lyrics.excluded.is_none();
        let derived = deriver.derive(lyrics, lexicon, index);
        let Corrected { artist, genres, .. } = corrected;
        let rows = SongRows {
            family: families::family(&raw.key),
            raw,
            text_hash: text_hash as i64,
            input_hash,
            artist,
            genres,
            may_be_copy,
            derived,
        };
        Done { id, rows, adopted }
    }
}
