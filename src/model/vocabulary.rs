//! The words that a model knows, each a spelling with a reading.

use std::cmp::Reverse;
use std::str::FromStr;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::archive::{Archive, Array, Writer};
use super::shelf::Songs;
use crate::text::{Language, Lexicon, Word};

/// A word's number in a [`Vocabulary`]. Commoner words have smaller numbers.
pub type WordId = u32;

/// The event that closes a line.
pub const LINE_END: WordId = 0;
/// The history of a line's first word. It is never predicted.
pub const LINE_START: WordId = 1;
/// Stands for every word outside the vocabulary.
pub const UNKNOWN: WordId = 2;
/// The id of the commonest real word.
pub const FIRST_WORD: WordId = 3;

const MARKERS: [&str; FIRST_WORD as usize] = ["</s>", "<s>", "<unk>"];
const BINDS_LEFT: u8 = 1;
const BINDS_RIGHT: u8 = 2;
const UNKNOWN_LENGTH: u8 = u8::MAX;

/// How many words a vocabulary keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "LimitText", into = "LimitText")]
pub enum Limit {
    /// At most so many, among those that occur twice or more.
    Commonest(usize),
    All,
}

impl Default for Limit {
    fn default() -> Self {
        Self::Commonest(30_000)
    }
}

impl FromStr for Limit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(words) if words > 0 => Ok(Self::Commonest(words)),
            _ if text == "all" => Ok(Self::All),
            _ => Err("expected a number of words above zero, or \"all\"".into()),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a number of words above zero, or \"all\""
)]
enum LimitText {
    Number(usize),
    Text(String),
}

impl TryFrom<LimitText> for Limit {
    type Error = String;

    fn try_from(limit: LimitText) -> Result<Self, String> {
        match limit {
            LimitText::Number(words) => words.to_string().parse(),
            LimitText::Text(text) => text.parse(),
        }
    }
}

impl From<Limit> for LimitText {
    fn from(limit: Limit) -> Self {
        match limit {
            Limit::Commonest(words) => Self::Number(words),
            Limit::All => Self::Text("all".into()),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Header {
    language: Language,
    digest: u64,
    /// P(length | unknown word), by length from 0.
    unknown_lengths: Vec<f32>,
}

/// Flat arrays, so that a large vocabulary loads without being parsed.
#[derive(Clone)]
pub struct Vocabulary {
    header: Header,
    /// Each word's surface, reading and vowels, end to end.
    text: Array<u8>,
    /// Where each of those three strings starts, and where the last one ends.
    offsets: Array<u32>,
    moras: Array<u8>,
    flags: Array<u8>,
    counts: Array<u32>,
    /// The real words' ids, by surface and then reading.
    sorted: Array<WordId>,
}

/// All that the lexicon holds for one spelling and reading, whatever the part of speech.
struct Tally<'a> {
    count: u32,
    /// Its place in the order of [`key`].
    place: u32,
    /// The commonest use, whose grammar the vocabulary keeps.
    usual: &'a Word,
}

fn key(word: &Word) -> (&[u8], &[u8]) {
    (
        word.surface.as_bytes(),
        word.reading.as_deref().unwrap_or_default().as_bytes(),
    )
}

/// The start of [`key`], which settles most comparisons without following a pointer.
fn head(word: &Word) -> u64 {
    let head = word.surface.bytes().chain(std::iter::repeat(0)).take(8);
    head.fold(0, |head, byte| head << 8 | u64::from(byte))
}

impl Vocabulary {
    /// Counts the songs' words. The result does not depend on the lexicon's order.
    pub fn build(language: Language, lexicon: &Lexicon, songs: &dyn Songs, limit: Limit) -> Self {
        let (mut counts, mut lines) = (vec![0u32; lexicon.words().len()], 0);
        songs.each(&mut |song| {
            lines += song.lines().len() as u32;
            for token in song.tokens() {
                counts[token.word()] += 1;
            }
        });
        let ranked = rank(lexicon.words(), &counts);
        let kept = match limit {
            Limit::All => ranked.len(),
            Limit::Commonest(words) => ranked.partition_point(|tally| tally.count >= 2).min(words),
        };
        let markers = MARKERS.map(|surface| Word {
            surface: surface.into(),
            ..Word::default()
        });
        let unknown = ranked[kept..].iter().map(|tally| tally.count).sum();
        let real = ranked[..kept]
            .iter()
            .map(|tally| (tally.usual, tally.count));
        let words: Vec<(&Word, u32)> = markers
            .iter()
            .zip([lines, 0, unknown])
            .chain(real)
            .collect();

        let (mut text, mut offsets) = (Vec::new(), vec![0]);
        for (word, _) in &words {
            let (surface, reading) = key(word);
            for part in [
                surface,
                reading,
                word.vowels.as_deref().unwrap_or_default().as_bytes(),
            ] {
                text.extend_from_slice(part);
                offsets.push(text.len() as u32);
            }
        }
        let mut sorted: Vec<WordId> = (FIRST_WORD..words.len() as WordId).collect();
        sorted.sort_by_cached_key(|&id| ranked[(id - FIRST_WORD) as usize].place);
        let bytes = |byte: fn(&Word) -> u8| {
            words
                .iter()
                .map(|(word, _)| byte(word))
                .collect::<Vec<_>>()
                .into()
        };
        Self {
            header: Header {
                language,
                digest: xxhash_rust::xxh3::xxh3_64(&text),
                unknown_lengths: unknown_lengths(&ranked, kept),
            },
            text: text.into(),
            offsets: offsets.into(),
            moras: bytes(|word| word.moras.unwrap_or(UNKNOWN_LENGTH)),
            flags: bytes(|word| {
                u8::from(word.binds_left) * BINDS_LEFT + u8::from(word.binds_right) * BINDS_RIGHT
            }),
            counts: words
                .iter()
                .map(|&(_, count)| count)
                .collect::<Vec<_>>()
                .into(),
            sorted: sorted.into(),
        }
    }

    pub fn language(&self) -> &Language {
        &self.header.language
    }

    /// Equal for two vocabularies of the same words, whose perplexities are comparable.
    pub fn digest(&self) -> u64 {
        self.header.digest
    }

    /// The number of ids, the three markers included.
    pub fn size(&self) -> usize {
        self.moras.len()
    }

    /// The word's id, or [`UNKNOWN`].
    pub fn id(&self, word: &Word) -> WordId {
        let found = self
            .sorted
            .binary_search_by_key(&key(word), |&id| self.key(id));
        found.map_or(UNKNOWN, |index| self.sorted[index])
    }

    /// The ids of every word with this spelling.
    pub fn spelt(&self, surface: &str) -> &[WordId] {
        let start = self
            .sorted
            .partition_point(|&id| self.surface(id) < surface);
        let rest = &self.sorted[start..];
        &rest[..rest.partition_point(|&id| self.surface(id) == surface)]
    }

    /// For each spelling, the ids of its words.
    pub fn spellings(&self) -> impl Iterator<Item = &[WordId]> {
        (self.sorted).chunk_by(|&a, &b| self.bytes(a, 0) == self.bytes(b, 0))
    }

    /// The id of each word of a lexicon, to be indexed by `Token::word`.
    pub fn encode(&self, lexicon: &Lexicon) -> Vec<WordId> {
        let words = lexicon.words().iter();
        // Building a table pays only when there are many words to look up.
        if words.len() < self.size() / 16 {
            return words.map(|word| self.id(word)).collect();
        }
        let ids: FxHashMap<_, WordId> = (FIRST_WORD..self.size() as WordId)
            .map(|id| (self.key(id), id))
            .collect();
        words
            .map(|word| ids.get(&key(word)).copied().unwrap_or(UNKNOWN))
            .collect()
    }

    pub fn surface(&self, id: WordId) -> &str {
        self.string(id, 0).unwrap_or_default()
    }

    pub fn reading(&self, id: WordId) -> Option<&str> {
        self.string(id, 1)
    }

    pub fn vowels(&self, id: WordId) -> Option<&str> {
        self.string(id, 2)
    }

    /// `None` for the markers, and for a word of unknown length.
    #[inline]
    pub fn moras(&self, id: WordId) -> Option<u8> {
        Some(self.moras[id as usize]).filter(|&moras| moras != UNKNOWN_LENGTH)
    }

    /// Occurrences in training: of lines for [`LINE_END`], of all left-out words for [`UNKNOWN`].
    pub fn count(&self, id: WordId) -> u32 {
        self.counts[id as usize]
    }

    /// The word as it is usually used, without its part of speech.
    pub fn word(&self, id: WordId) -> Word {
        Word {
            surface: self.surface(id).into(),
            reading: self.reading(id).map(String::from),
            lemma: self.surface(id).into(),
            moras: self.moras(id),
            vowels: self.vowels(id).map(String::from),
            binds_left: self.binds_left(id),
            binds_right: self.binds_right(id),
            ..Word::default()
        }
    }

    pub fn binds_left(&self, id: WordId) -> bool {
        self.flags[id as usize] & BINDS_LEFT != 0
    }

    pub fn binds_right(&self, id: WordId) -> bool {
        self.flags[id as usize] & BINDS_RIGHT != 0
    }

    /// A name without spaces that no other word has: the surface, with the reading after a
    /// slash unless this is the spelling's commonest word.
    pub fn label(&self, id: WordId) -> String {
        let surface = self.surface(id);
        let label = match self.spelt(surface).iter().min() {
            Some(&commonest) if commonest != id => {
                format!("{surface}/{}", self.reading(id).unwrap_or_default())
            }
            _ => surface.to_owned(),
        };
        label.replace(char::is_whitespace, "_")
    }

    /// P(length | unknown word). It splits [`UNKNOWN`] into one unknown word for each length.
    pub fn unknown_length_share(&self, moras: u8) -> f32 {
        self.header.unknown_lengths[usize::from(moras)]
    }

    pub fn save<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        file.array("text", &self.text);
        file.array("offsets", &self.offsets);
        file.array("moras", &self.moras);
        file.array("flags", &self.flags);
        file.array("counts", &self.counts);
        file.array("sorted", &self.sorted);
        file.json("header", &self.header)
    }

    pub fn load(file: &Archive) -> Result<Self> {
        let vocabulary = Self {
            header: file.json("header")?,
            text: file.array("text")?,
            offsets: file.array("offsets")?,
            moras: file.array("moras")?,
            flags: file.array("flags")?,
            counts: file.array("counts")?,
            sorted: file.array("sorted")?,
        };
        let intact = xxhash_rust::xxh3::xxh3_64(&vocabulary.text) == vocabulary.digest();
        ensure!(intact, "the model's vocabulary is damaged");
        Ok(vocabulary)
    }

    fn key(&self, id: WordId) -> (&[u8], &[u8]) {
        (self.bytes(id, 0), self.bytes(id, 1))
    }

    fn bytes(&self, id: WordId, part: usize) -> &[u8] {
        let bounds = &self.offsets[id as usize * 3 + part..];
        &self.text[bounds[0] as usize..bounds[1] as usize]
    }

    fn string(&self, id: WordId, part: usize) -> Option<&str> {
        std::str::from_utf8(self.bytes(id, part))
            .ok()
            .filter(|text| !text.is_empty())
    }
}

/// The words that have a count, commonest first.
fn rank<'a>(words: &'a [Word], counts: &[u32]) -> Vec<Tally<'a>> {
    let counted = words.iter().zip(counts).filter(|(_, count)| **count > 0);
    let mut uses = Vec::with_capacity(words.len());
    uses.extend(counted.map(|(word, &count)| (head(word), word, count)));
    let order = |a: &(u64, &Word, u32), b: &(u64, &Word, u32)| {
        a.0.cmp(&b.0).then_with(|| key(a.1).cmp(&key(b.1)))
    };
    uses.par_sort_unstable_by(order);
    let standing = |&&(_, word, count): &&(u64, &'a Word, u32)| {
        let grammar = (word.binds_left, word.binds_right);
        (count, grammar, word.moras, &word.vowels)
    };
    let tally = |(place, uses): (u32, &[(u64, &'a Word, u32)])| Tally {
        count: uses.iter().map(|&(.., count)| count).sum(),
        place,
        usual: uses.iter().max_by_key(standing).unwrap_or(&uses[0]).1,
    };
    let mut ranked = Vec::with_capacity(uses.len());
    ranked.extend(
        (0..)
            .zip(uses.chunk_by(|a, b| order(a, b).is_eq()))
            .map(tally),
    );
    ranked.sort_unstable_by_key(|tally| (Reverse(tally.count), tally.place));
    ranked
}

/// Estimated from the left-out words and those seen once, with a little mass for every length.
fn unknown_lengths(ranked: &[Tally], kept: usize) -> Vec<f32> {
    let rare = ranked.partition_point(|tally| tally.count >= 2).min(kept);
    let mut counts = vec![0.01f64; usize::from(u8::MAX) + 1];
    for tally in &ranked[rare..] {
        if let Some(moras) = tally.usual.moras {
            counts[usize::from(moras)] += f64::from(tally.count);
        }
    }
    let total: f64 = counts.iter().sum();
    counts.iter().map(|count| (count / total) as f32).collect()
}
