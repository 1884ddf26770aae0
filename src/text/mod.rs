//! From raw text to lines, words and moras. Pure functions: no I/O.

pub mod clean;
pub mod english;
mod japanese;
mod label;
mod language;
mod normalise;
mod overrides;
mod script;
mod sheet;
mod spaced;
mod spell;
mod word;
mod worker;

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

pub use japanese::kana::{count_moras, vowels as kana_vowels};
pub use label::is_chorus_label;
pub use normalise::normalise;
pub use overrides::parse_overrides;
pub use script::{is_kanji, is_katakana};
pub use spell::{spell, spell_reading, spell_without_ruby, spell_words};
pub use word::{Lexicon, ReadingSource, Token, Word, phrases};
pub use worker::Worker;

/// A song with a longer line is excluded. It leaves room for a whole song on one line.
pub const MAX_LINE_BYTES: usize = 100_000;
/// A longer word in Latin letters gets no reading.
const MAX_WORD_BYTES: usize = 100;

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
    /// For a line without its song: Japanese if it has kana or kanji, else English.
    pub fn of_line(text: &str) -> Self {
        let letters = script::Letters::count(text);
        match letters.kana + letters.kanji {
            0 => Self::English,
            _ => Self::Japanese,
        }
    }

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
    dictionary: japanese::Dictionary,
    overrides: overrides::Overrides,
}

impl Analyser {
    pub fn new(settings: Settings) -> Result<Self> {
        Ok(Self {
            dictionary: japanese::Dictionary::open(settings.dictionary.as_deref())?,
            overrides: overrides::Overrides::new(&settings.overrides)?,
            settings,
        })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Changes whenever the same text would be analysed differently.
    pub fn fingerprint(&self) -> u64 {
        let Settings {
            profile, overrides, ..
        } = &self.settings;
        let (code, dictionary) = (env!("KASHI_ANALYSER_DIGEST"), self.dictionary.digest);
        xxh3_64(format!("{code} {dictionary} {profile:?} {overrides:?}").as_bytes())
    }

    pub fn worker(&self) -> Worker<'_> {
        Worker::new(self)
    }
}

/// Whether a spelling is a function word, left out of lists of top words.
pub fn is_stop_word(language: &Language, surface: &str) -> bool {
    match language {
        Language::Japanese => japanese::is_stop_word(surface) || english::is_stop_word(surface),
        Language::English => english::is_stop_word(surface),
        Language::Other(_) => false,
    }
}

/// What two lines must share to rhyme, given the words of one; `None` if unknown.
///
/// In Japanese it is the vowels of the last two moras; in English, the phonemes from the last
/// stressed vowel on.
pub fn rhyme_key<'a>(
    language: &Language,
    mut line: impl DoubleEndedIterator<Item = &'a Word>,
) -> Option<String> {
    const MORAS: usize = 2;
    if *language != Language::Japanese {
        return english::phonemes::rhyme(line.next_back()?.reading.as_ref()?);
    }
    let mut key = String::new();
    while let Some(word) = line.next_back().filter(|_| key.len() < MORAS) {
        let vowels = word.vowels.as_ref()?;
        key.insert_str(
            0,
            vowels.get(vowels.len().saturating_sub(MORAS - key.len())..)?,
        );
    }
    (!key.is_empty()).then_some(key)
}

/// The lines of an embedded table, without its comments.
fn rows(table: &str) -> impl Iterator<Item = &str> {
    let lines = table.lines();
    lines.filter(|line| !line.is_empty() && !line.starts_with('#'))
}
