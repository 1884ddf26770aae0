//! Words (types), tokens (occurrences) and the lexicon that links them.

use std::ops::Index;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Where a word's reading came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReadingSource {
    /// The lyrics give it.
    Ruby,
    /// The user's overrides give it.
    Override,
    Dictionary,
    /// A rule gives it: numbers, counters, kana, inflections.
    Rule,
    /// Guessed from the spelling.
    Guess,
    /// An English word in a Japanese line, whose length is in syllables.
    English,
    #[default]
    Unknown,
}

impl ReadingSource {
    /// As in JSON and SQL.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ruby => "ruby",
            Self::Override => "override",
            Self::Dictionary => "dictionary",
            Self::Rule => "rule",
            Self::Guess => "guess",
            Self::English => "english",
            Self::Unknown => "unknown",
        }
    }
}

/// A word type. The same spelling with another reading is another word.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Word {
    /// The normalised spelling, in lower case.
    pub surface: String,
    /// Katakana in Japanese; ARPAbet with stress digits in English, and in square brackets for
    /// an English word in a Japanese line.
    pub reading: Option<String>,
    pub reading_source: ReadingSource,
    pub pos: Option<String>,
    pub lemma: String,
    /// Moras in Japanese, syllables in English; `None` when unknown.
    pub moras: Option<u8>,
    /// One letter a mora or syllable, naming its vowel, for comparing rhymes.
    pub vowels: Option<String>,
    /// It leans on the word before, so it cannot open a phrase (a particle, a suffix).
    pub binds_left: bool,
    /// It needs a word after, so it cannot close a phrase (a prefix, a bare stem, "the").
    pub binds_right: bool,
}

impl Word {
    /// A word of which only the spelling is known.
    pub fn unread(surface: &str) -> Self {
        Self {
            surface: surface.into(),
            lemma: surface.into(),
            ..Self::default()
        }
    }

    /// Stands for the whole word, on every machine: ten million words collide once in 400,000 corpora.
    pub fn digest(&self) -> u64 {
        let Self {
            surface,
            reading,
            reading_source,
            pos,
            lemma,
            moras,
            vowels,
            binds_left,
            binds_right,
        } = self;
        let facts = [
            *reading_source as u8,
            u8::from(moras.is_some()),
            moras.unwrap_or_default(),
            u8::from(*binds_left),
            u8::from(*binds_right),
        ];
        let texts = [
            Some(surface),
            reading.as_ref(),
            pos.as_ref(),
            Some(lemma),
            vowels.as_ref(),
        ];
        texts.iter().fold(xxh3_64(&facts), |digest, text| {
            text.map_or(!digest, |text| xxh3_64_with_seed(text.as_bytes(), digest))
        })
    }
}

/// An occurrence of a word: its place in a [`Lexicon`] and the boundaries that follow it.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    bytemuck::Pod,
    bytemuck::Zeroable,
)]
#[repr(transparent)]
pub struct Token(u32);

impl Token {
    const ENDS_PHRASE: u32 = 1;
    const ENDS_BUNSETSU: u32 = 2;

    /// The last token of a line ends a phrase; one that ends a phrase ends a bunsetsu.
    pub fn new(word: usize, ends_phrase: bool, ends_bunsetsu: bool) -> Self {
        Self((word as u32) << 2 | u32::from(ends_bunsetsu) << 1 | u32::from(ends_phrase))
    }

    /// The word's index in its lexicon.
    pub fn word(self) -> usize {
        (self.0 >> 2) as usize
    }

    pub fn ends_phrase(self) -> bool {
        self.0 & Self::ENDS_PHRASE != 0
    }

    pub fn ends_bunsetsu(self) -> bool {
        self.0 & Self::ENDS_BUNSETSU != 0
    }

    /// The same occurrence, in another lexicon.
    pub fn with_word(self, word: usize) -> Self {
        Self::new(word, self.ends_phrase(), self.ends_bunsetsu())
    }
}

/// The words that some tokens refer to. It only grows, so tokens stay valid.
#[derive(Clone, Debug, Default)]
pub struct Lexicon {
    words: Vec<Word>,
    /// By digest, for a prefix of `words`: filled on first need, since most lexicons are only read.
    indices: FxHashMap<u64, u32>,
}

impl Lexicon {
    /// Wraps words that are known to be distinct.
    pub fn from_distinct(words: Vec<Word>) -> Self {
        let indices = FxHashMap::default();
        Self { words, indices }
    }

    /// The word's index, adding it if it is new.
    pub fn intern(&mut self, word: Word) -> usize {
        for index in self.indices.len()..self.words.len() {
            self.indices
                .insert(self.words[index].digest(), index as u32);
        }
        let entry = self.indices.entry(word.digest()).or_insert_with(|| {
            self.words.push(word);
            self.words.len() as u32 - 1
        });
        *entry as usize
    }

    pub fn words(&self) -> &[Word] {
        &self.words
    }

    /// The length of a run of tokens; `None` if any word's is unknown.
    pub fn moras(&self, tokens: &[Token]) -> Option<u32> {
        tokens
            .iter()
            .map(|&token| self[token].moras.map(u32::from))
            .sum()
    }

    /// The length of each phrase of a line; `None` if any word's is unknown.
    pub fn pattern(&self, line: &[Token]) -> Option<Vec<u32>> {
        phrases(line).map(|phrase| self.moras(phrase)).collect()
    }
}

impl Index<Token> for Lexicon {
    type Output = Word;

    fn index(&self, token: Token) -> &Word {
        &self.words[token.word()]
    }
}

/// The phrases of a line: what its writer set apart.
pub fn phrases(line: &[Token]) -> impl Iterator<Item = &[Token]> {
    line.split_inclusive(|token| token.ends_phrase())
}
