//! How long a start word's topic lasts (Kucharski et al., section 7, made measurable).

use std::cmp::Reverse;

use super::Lyricist;
use super::repertoire::Kind;
use crate::model::{Song, WordId};

/// Start words chosen when none are given.
const STARTS: usize = 10;
/// A word in more than this share of songs marks no topic.
const TOO_COMMON: f64 = 0.1;
const TIED_WORDS: usize = 25;
/// A tied word is at least so much likelier in songs with the start word than in all.
const LEAST_LIFT: f64 = 1.5;

/// A start word, and the words that training songs use along with it.
pub struct Topic {
    pub start: String,
    /// The start's own words.
    pub own: Vec<WordId>,
    tied: Vec<WordId>,
}

impl Topic {
    pub fn is_in(&self, line: &[WordId]) -> bool {
        line.iter()
            .any(|word| self.own.contains(word) || self.tied.contains(word))
    }
}

/// Which training songs hold which words of substance.
pub struct Usage {
    /// Each song's, sorted.
    songs: Vec<Vec<WordId>>,
    /// By word, the songs that hold it.
    counts: Vec<u32>,
}

impl Usage {
    pub fn new(lyricist: Lyricist, ids: &[WordId], songs: &[Song]) -> Self {
        let mut counts = vec![0; lyricist.vocabulary().size()];
        let mut last_song = vec![usize::MAX; counts.len()];
        let distinct = |(index, song): (usize, &Song)| {
            let words = song.tokens().iter().map(|token| ids[token.word()]);
            let new = words
                .filter(|&word| std::mem::replace(&mut last_song[word as usize], index) != index);
            let mut words: Vec<WordId> = new
                .filter(|&word| lyricist.repertoire.is_content(word))
                .collect();
            words.sort_unstable();
            words.iter().for_each(|&word| counts[word as usize] += 1);
            words
        };
        Self {
            songs: songs.iter().enumerate().map(distinct).collect(),
            counts,
        }
    }

    /// The most widely used words that are rare enough to mark a topic, and can stand alone.
    pub fn usual_starts(&self, lyricist: Lyricist) -> Vec<String> {
        let (vocabulary, repertoire) = (lyricist.vocabulary(), lyricist.repertoire);
        let most = (TOO_COMMON * self.songs.len() as f64).max(2.0) as u32;
        let suits = |&word: &WordId| {
            (1..=most).contains(&self.counts[word as usize])
                && vocabulary.moras(word).is_none_or(|moras| moras > 1)
                && !(vocabulary.binds_left(word) || vocabulary.binds_right(word))
                && !(repertoire.is(word, Kind::Slur) || repertoire.is(word, Kind::Odd))
        };
        let mut words: Vec<WordId> = (0..self.counts.len() as WordId).filter(suits).collect();
        words.sort_by_key(|&word| Reverse(self.counts[word as usize]));
        words
            .iter()
            .take(STARTS)
            .map(|&word| vocabulary.surface(word).into())
            .collect()
    }

    pub fn topic(&self, start: String, mut own: Vec<WordId>) -> Topic {
        own.retain(|&word| self.counts[word as usize] > 0);
        let (mut together, mut songs) = (vec![0u32; self.counts.len()], 0u32);
        for song in self
            .songs
            .iter()
            .filter(|song| own.iter().any(|word| song.binary_search(word).is_ok()))
        {
            song.iter().for_each(|&word| together[word as usize] += 1);
            songs += 1;
        }
        // A word's part in the divergence of those songs from all: both frequent and telling.
        let strength = |word: usize| {
            let expected =
                f64::from(self.counts[word]) * f64::from(songs) / self.songs.len() as f64;
            let (seen, lift) = (
                f64::from(together[word]),
                f64::from(together[word]) / expected,
            );
            (seen >= 2.0 && lift >= LEAST_LIFT).then(|| (word as WordId, seen * lift.ln()))
        };
        let mut tied: Vec<(WordId, f64)> = (0..together.len()).filter_map(strength).collect();
        tied.sort_by(|a, b| b.1.total_cmp(&a.1));
        Topic {
            start,
            own,
            tied: tied
                .iter()
                .take(TIED_WORDS)
                .map(|&(word, _)| word)
                .collect(),
        }
    }
}
