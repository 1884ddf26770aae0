//! The limit on the memory that training may use.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::Settings;
use super::count::Packing;
use crate::model::vocabulary::Limit;

const MEGABYTE: usize = 1 << 20;
/// What a training process holds throughout, from measured peaks: the program with its buffers;
/// each song's id; each word of the lexicon, and each of the vocabulary.
const PROGRAM_BYTES: usize = 48 * MEGABYTE;
const SONG_BYTES: usize = 32;
const LEXICON_BYTES: usize = 240;
const VOCABULARY_BYTES: usize = 140;
/// The sample of songs from which writing learns which words are neighbours.
const SAMPLE_BYTES: usize = 24 * MEGABYTE;
/// Keys that are sorted at a time, if there is room, and the corpus is not vast.
const AMPLE_BYTES: usize = 64 * MEGABYTE;
/// Each wave of keys costs a pass over the songs.
const MOST_WAVES: usize = 32;

/// A size such as `800M` or `4G`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Memory {
    megabytes: u32,
}

impl FromStr for Memory {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_lowercase();
        let (number, unit) = lower.split_at(lower.find(char::is_alphabetic).unwrap_or(0));
        let scale = match unit {
            "m" | "mb" | "mib" => 1.0,
            "g" | "gb" | "gib" => 1024.0,
            _ => f64::NAN,
        };
        match number.trim().parse::<f64>().map(|number| number * scale) {
            Ok(megabytes) if megabytes >= 1.0 => Ok(Self {
                megabytes: megabytes as u32,
            }),
            _ => Err(format!("{text:?} is not a size such as 800M or 4G")),
        }
    }
}

impl TryFrom<String> for Memory {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}M", self.megabytes)
    }
}

impl From<Memory> for String {
    fn from(memory: Memory) -> Self {
        memory.to_string()
    }
}

/// How much there is to train on.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub songs: usize,
    pub lines: usize,
    pub tokens: usize,
    /// Of the lexicon.
    pub words: usize,
}

/// What a limit leaves for each step of training. The steps then run one after another.
#[derive(Clone, Copy, Default)]
pub struct Budget {
    limit: Option<usize>,
    taken: usize,
}

impl Budget {
    /// Refuses a limit that is too small for any step whose needs are known before counting.
    pub fn new(settings: &Settings, extent: Extent, vocab: Limit) -> Result<Self> {
        let kept = match vocab {
            Limit::Commonest(words) => words.min(extent.words),
            Limit::All => extent.words,
        };
        let budget = Self {
            limit: (settings.memory).map(|limit| limit.megabytes as usize * MEGABYTE),
            taken: PROGRAM_BYTES
                + SONG_BYTES * extent.songs
                + LEXICON_BYTES * extent.words
                + VOCABULARY_BYTES * kept,
        };
        // The keys of the lines' starts are sorted together, and so are the copy guard's anchors.
        let key_bytes = Packing::new(settings, kept + 1)
            .key_bits()
            .next_power_of_two()
            / 8;
        let anchor_bytes = 4 * (extent.lines + extent.tokens / 5) + extent.tokens / 8;
        budget.check(SAMPLE_BYTES.max(anchor_bytes).max(key_bytes * extent.lines))?;
        Ok(budget)
    }

    /// So many bytes for each step, beside whatever the caller holds.
    pub fn of(bytes: usize) -> Self {
        let limit = Some(bytes);
        Self { limit, taken: 0 }
    }

    /// Does two pieces of work: side by side, unless there is a limit.
    pub fn join<A: Send, B: Send>(
        self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        match self.limit {
            None => rayon::join(first, second),
            Some(_) => (first(), second()),
        }
    }

    /// How many keys to sort at a time: at least those of the commonest word.
    pub(super) fn keys_at_once(
        self,
        total: usize,
        commonest: usize,
        bytes: usize,
    ) -> Result<usize> {
        let least = commonest.max(total.div_ceil(MOST_WAVES));
        self.check(least * bytes)?;
        let affordable = (self.limit).map_or(usize::MAX, |limit| (limit - self.taken) / bytes);
        let ample = (total / 8).max(AMPLE_BYTES / bytes);
        Ok(ample.min(affordable).max(least))
    }

    /// Refuses a step that needs this much for itself.
    pub(super) fn check(self, bytes: usize) -> Result<()> {
        let (needed, limit) = (self.taken + bytes, self.limit.unwrap_or(usize::MAX));
        ensure!(
            needed <= limit,
            "this model needs at least {}M, of which the program and the songs' words take {}M, \
             but --memory is {}M: raise it, or lower --order or --vocab",
            needed.div_ceil(MEGABYTE),
            self.taken / MEGABYTE,
            limit / MEGABYTE,
        );
        Ok(())
    }
}
