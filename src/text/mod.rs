//! From raw text to lines, words and moras. Pure functions: no I/O.

pub mod clean;
mod word;

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use word::{Lexicon, ReadingSource, Token, Word, phrases};

/// A language, by its BCP 47 code.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Language {
    Japanese,
    English,
    /// Any other code, such as `es`, `ja-Latn` (romaji) or `und` (undetermined).
    Other(String),
}

impl Language {
    pub fn code(&self) -> &str {
        match self {
            Self::Japanese => "ja",
            Self::English => "en",
            Self::Other(code) => code,
        }
    }
}

impl From<String> for Language {
    fn from(code: String) -> Self {
        match code.as_str() {
            "ja" => Self::Japanese,
            "en" => Self::English,
            _ => Self::Other(code),
        }
    }
}

impl From<Language> for String {
    fn from(language: Language) -> Self {
        language.code().to_owned()
    }
}

/// How much cleaning the text gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Profile {
    /// Keep apostrophes, drop junk, exclude what is not a song
    #[default]
    Default,
    /// Kucharski et al., section 4.2, and nothing else; no song is excluded
    Plain,
}

/// All that a user can change about the analysis.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub profile: Profile,
    /// Spellings with the readings that replace the dictionary's.
    pub overrides: Vec<(String, String)>,
    /// A compiled lindera dictionary to use in place of IPADIC.
    pub dictionary: Option<PathBuf>,
}

/// An analysed line. Its tokens refer to the lexicon of the worker that made it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Line {
    pub text: String,
    /// Counted from 0, without gaps.
    pub stanza: u32,
    /// `japanese`, `latin`, `mixed`, `romaji`, `other` and so on.
    pub script: std::borrow::Cow<'static, str>,
    pub tokens: Vec<Token>,
}

/// An analysed song.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lyrics {
    pub language: Language,
    /// Each has at least one token, except in the plain profile.
    pub lines: Vec<Line>,
    /// Whether the text parts its stanzas. If not, every line is in stanza 0.
    pub has_stanzas: bool,
    /// One for each stanza: `Chorus`, `Verse 2`.
    pub labels: Vec<Option<String>>,
    /// What cleaning took out, by kind, with counts.
    pub removed: Vec<(String, u32)>,
    /// Why this is not a song to count: `empty`, `instrumental`, `placeholder`.
    pub excluded: Option<String>,
}

/// The dictionaries and settings: immutable, and shared between threads.
pub struct Analyser {
    settings: Settings,
}

impl Analyser {
    pub fn new(settings: Settings) -> Result<Self> {
        Ok(Self { settings })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Changes whenever the same text would be analysed differently.
    pub fn fingerprint(&self) -> u64 {
        todo!()
    }

    pub fn worker(&self) -> Worker<'_> {
        Worker {
            _analyser: self,
            lexicon: Lexicon::default(),
        }
    }
}

/// One thread's buffers, caches and lexicon.
pub struct Worker<'a> {
    _analyser: &'a Analyser,
    lexicon: Lexicon,
}

impl Worker<'_> {
    /// Cleans and analyses a whole song, detecting its language unless it is given.
    pub fn song(&mut self, _raw: &str, _language: Option<&Language>) -> Lyrics {
        todo!()
    }

    /// Analyses one line, as [`Self::song`] would in a song of that language.
    pub fn line(&mut self, _text: &str, _language: &Language) -> Line {
        todo!()
    }

    pub fn lexicon(&self) -> &Lexicon {
        &self.lexicon
    }
}

/// Whether a spelling is a function word, left out of lists of top words.
pub fn is_stop_word(_language: &Language, _surface: &str) -> bool {
    todo!()
}

/// What two lines must share to rhyme, given the words of one; `None` if unknown.
pub fn rhyme_key<'a>(
    _language: &Language,
    _line: impl DoubleEndedIterator<Item = &'a Word>,
) -> Option<String> {
    todo!()
}

/// Whether a stanza's label names a chorus, hook, refrain or サビ.
pub fn is_chorus_label(_label: &str) -> bool {
    todo!()
}
