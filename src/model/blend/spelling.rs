//! What can be told of a word, and of a line, from the text alone.

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::text::{self, Language, Lexicon, Token, Word, is_kanji, is_katakana};

/// The terms under which a word is counted: its spelling, its stem, and two pieces.
pub const TERMS: usize = 4;
/// Stands where a word has no such term.
pub const NO_KEY: u64 = 0;

/// A hash of two hashes, in order.
pub fn join(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9E37_79B9_7F4A_7C15)
        * u128::from(b.rotate_left(29) ^ 0xD1B5_4A32_D192_ED03);
    product as u64 ^ (product >> 64) as u64
}

fn hash(text: &str, kind: u64) -> u64 {
    xxh3_64_with_seed(text.as_bytes(), kind)
}

/// The last 16 symbols of a sequence, a byte each, the last one lowest.
#[derive(Clone, Copy, Default)]
pub struct Tail {
    symbols: u128,
    length: u32,
}

impl Tail {
    fn of(symbols: impl Iterator<Item = u32>) -> Self {
        let one = |symbol: u32| Self {
            symbols: (symbol % 251 + 1).into(),
            length: 1,
        };
        symbols.map(one).fold(Self::default(), Self::then)
    }

    fn then(self, next: Self) -> Self {
        Self {
            symbols: self.symbols.unbounded_shl(8 * next.length) | next.symbols,
            length: (self.length + next.length).min(16),
        }
    }

    /// How many symbols the two have in common at their ends.
    pub fn shared(self, other: Self) -> u32 {
        let equal = (self.symbols ^ other.symbols).trailing_zeros() / 8;
        equal.min(self.length).min(other.length)
    }

    /// The longest end of this that stands inside the other, short of its end.
    pub fn inside(self, other: Self) -> u32 {
        let cut = |by: u32| Self {
            symbols: other.symbols >> (8 * by),
            length: other.length - by,
        };
        (1..other.length)
            .map(|by| self.shared(cut(by)))
            .max()
            .unwrap_or(0)
    }
}

/// Counts of characters: Latin, kanji, katakana, and all.
#[derive(Clone, Copy, Default)]
pub struct Scripts(pub [f32; 4]);

impl Scripts {
    pub fn shares(self) -> [f32; 3] {
        std::array::from_fn(|script| self.0[script] / self.0[3].max(1.0))
    }
}

pub struct Spelling {
    pub keys: [u64; TERMS],
    pub pos: u64,
    pub moras: u32,
    pub binds_left: bool,
    pub binds_right: bool,
    pub scripts: Scripts,
    pub vowels: Tail,
    /// Phonemes, or kana.
    sounds: Tail,
    letters: Tail,
    pub rhyme: u64,
    /// The last stressed vowel.
    pub vowel: u64,
    /// A bit for each stressed syllable, the first lowest.
    stresses: u64,
}

impl Spelling {
    /// One for each word of the lexicon.
    pub fn all(language: &Language, lexicon: &Lexicon) -> Vec<Self> {
        let words = lexicon.words().par_iter().with_min_len(1024);
        words.map(|word| Self::new(language, word)).collect()
    }

    pub fn new(language: &Language, word: &Word) -> Self {
        let reading = word.reading.as_deref().unwrap_or_default();
        let phonemes: Vec<&str> = match reading.is_ascii() {
            true => reading.split_whitespace().collect(),
            false => reading.split_inclusive(|_| true).collect(),
        };
        let sound = |phoneme: &str| hash(phoneme.trim_end_matches(['0', '1', '2']), 0);
        let syllables = phonemes
            .iter()
            .filter(|phoneme| phoneme.ends_with(['0', '1', '2']));
        let is_stressed = |phoneme: &&&str| !phoneme.ends_with('0');
        let is_weak = word.moras == Some(1) && text::is_stop_word(language, &word.surface);
        let vowels = Tail::of(
            word.vowels
                .as_deref()
                .unwrap_or_default()
                .chars()
                .map(u32::from),
        );
        let letters = Tail::of(word.surface.chars().map(u32::from));
        let sounds = Tail::of(phonemes.iter().map(|phoneme| sound(phoneme) as u32));
        let count =
            |class: fn(char) -> bool| word.surface.chars().filter(|&c| class(c)).count() as f32;
        Self {
            keys: keys(word),
            pos: match &word.pos {
                Some(pos) => hash(pos, 0),
                None => u64::from(text::is_stop_word(language, &word.surface)),
            },
            moras: word.moras.map_or(2, u32::from),
            binds_left: word.binds_left,
            binds_right: word.binds_right,
            scripts: Scripts([
                count(|c| c.is_ascii_alphabetic()),
                count(is_kanji),
                count(is_katakana),
                count(|_| true),
            ]),
            rhyme: match text::rhyme_key(language, std::iter::once(word)) {
                Some(key) => hash(&key, 0),
                None if sounds.length > 0 => sounds.symbols as u64 & 0xFFFF,
                None => join(letters.symbols as u64 & 0xFFFF, 0),
            },
            vowel: syllables
                .clone()
                .rfind(is_stressed)
                .map_or(vowels.symbols as u64 & 0xFF, |vowel| sound(vowel)),
            stresses: syllables.rev().fold(0, |bits, vowel| {
                bits << 1 | u64::from(is_stressed(&vowel) && !is_weak)
            }),
            vowels,
            sounds,
            letters,
        }
    }
}

/// The pieces of a word are its kanji or, in an alphabet, its ending.
fn keys(word: &Word) -> [u64; TERMS] {
    let surface = &*word.surface;
    let lemma = if word.lemma.is_empty() {
        surface
    } else {
        &word.lemma
    };
    let mut kanji = surface
        .split_inclusive(|_| true)
        .filter(|c| c.starts_with(is_kanji));
    let (stem, pieces) = match surface.is_ascii() {
        true => {
            let ending = (surface.len() > 4).then(|| &surface[surface.len() - 3..]);
            (lemma.get(..4).unwrap_or(lemma), [ending, None])
        }
        false => (lemma, [kanji.next(), kanji.next()]),
    };
    let [first, second] = pieces.map(|piece| piece.map_or(NO_KEY, |piece| hash(piece, 2)));
    [hash(surface, 0), hash(stem, 1), first, second]
}

/// A line's words, shape and sound.
pub struct Outline<'a> {
    pub tokens: &'a [Token],
    pub first: &'a Spelling,
    pub last: &'a Spelling,
    pub text: u64,
    pub moras: u32,
    /// ln of one more than that.
    pub ln_moras: f32,
    pub phrases: u32,
    pub pattern: u64,
    pub scripts: Scripts,
    pub vowels: Tail,
    pub sounds: Tail,
    pub letters: Tail,
    pub stresses: u64,
}

impl<'a> Outline<'a> {
    /// `None` for a line without words.
    pub fn new(spellings: &'a [Spelling], tokens: &'a [Token]) -> Option<Self> {
        let last = &spellings[tokens.last()?.word()];
        let mut line = Self {
            tokens,
            first: &spellings[tokens[0].word()],
            last,
            text: 0,
            moras: 0,
            ln_moras: 0.0,
            phrases: 0,
            pattern: 0,
            scripts: Scripts::default(),
            vowels: Tail::default(),
            sounds: Tail::default(),
            letters: last.letters,
            stresses: 0,
        };
        for token in tokens {
            let word = &spellings[token.word()];
            line.text = join(line.text, word.keys[0]);
            line.stresses |= word.stresses.unbounded_shl(line.moras);
            line.moras += word.moras;
            line.vowels = line.vowels.then(word.vowels);
            line.sounds = line.sounds.then(word.sounds);
            super::network::add_scaled(&mut line.scripts.0, 1.0, &word.scripts.0);
            if token.ends_phrase() {
                line.phrases += 1;
                line.pattern = join(line.pattern, line.moras.into());
            }
        }
        line.ln_moras = (line.moras as f32 + 1.0).ln();
        Some(line)
    }

    /// From 0 to 1: how surely the two lines rhyme.
    pub fn rhymes(&self, other: &Self) -> f32 {
        let shared = self.vowels.shared(other.vowels);
        if self.last.rhyme == other.last.rhyme
            || (shared >= 1 && self.sounds.shared(other.sounds) >= 2)
        {
            1.0
        } else if shared >= 2 || self.letters.shared(other.letters) >= 3 {
            0.7
        } else if shared == 1 || self.last.vowel == other.last.vowel {
            0.4
        } else {
            0.0
        }
    }
}
