//! The limit on the memory that training may use.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::model::{Song, Training};

const MEGABYTE: usize = 1 << 20;
/// What a training process holds before it counts, from measured peaks: the program with
/// SQLite's cache; the songs, with the copy that the saved model keeps for its copy guard; the
/// lexicon and vocabulary.
const PROGRAM_BYTES: usize = 64 * MEGABYTE;
const SONG_BYTES: usize = 256;
const TOKEN_BYTES: usize = 9;
const LINE_BYTES: usize = 20;
const WORD_BYTES: usize = 640;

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

/// What a limit leaves for counting and estimating, once the songs are in memory.
pub struct Budget {
    limit: usize,
    taken: usize,
}

impl Budget {
    pub fn new(limit: Option<Memory>, training: &Training) -> Self {
        let song_bytes = |song: &Song| {
            SONG_BYTES + TOKEN_BYTES * song.tokens().len() + LINE_BYTES * song.lines().len()
        };
        let songs = training.train.iter().chain(training.dev).map(song_bytes);
        Self {
            limit: limit.map_or(usize::MAX, |limit| limit.megabytes as usize * MEGABYTE),
            taken: PROGRAM_BYTES
                + songs.sum::<usize>()
                + WORD_BYTES * training.lexicon.words().len(),
        }
    }

    /// How many keys to sort at a time. Fewer mean more passes over the songs.
    pub fn keys_at_once(&self, total: usize, key_bytes: usize) -> usize {
        let affordable = self.limit.saturating_sub(self.taken) / 4 / key_bytes;
        let ample = (total / 8).max(1 << 23);
        ample.min(affordable).max(total.div_ceil(64))
    }

    /// The most four-byte values that one array can come to hold.
    pub fn most_values(&self, wanted: usize) -> usize {
        wanted.min(self.limit / 8)
    }

    /// Refuses a step that would hold this much beside the songs.
    pub fn check(&self, bytes: usize) -> Result<()> {
        // The allocator is slow to give freed memory back.
        let bytes = bytes + bytes / 8;
        ensure!(
            self.taken + bytes <= self.limit,
            "this model needs at least {}M, of which the program and the songs take {}M, but \
             --memory is {}M: raise it, or lower --order or --vocab",
            (self.taken + bytes).div_ceil(MEGABYTE),
            self.taken / MEGABYTE,
            self.limit / MEGABYTE,
        );
        Ok(())
    }
}
