//! What one thread remembers of each word, so that a token costs one look-up.

use std::io::Write;
use std::ops::Index;

use super::rhymes::{self, Vowels};
use super::word_index::WordIndex;
use crate::store::words::line_bit;
use crate::text::{Language, Lexicon, Lyrics, ReadingSource, Token};

/// A part of speech and a source of readings.
pub type Class = (Option<String>, ReadingSource);

/// What a token needs from its word.
#[derive(Clone, Copy, Default)]
pub struct Known {
    pub word_hash: u64,
    pub surface_hash: u64,
    pub vowels: Vowels,
    pub spelling_id: u32,
    pub rhyme: u32,
    /// An index into `KnownWords::languages`, from 1: a word's ids depend on its song's language.
    language: u16,
    /// An index into [`KnownWords::classes`].
    pub class: u16,
    pub moras: Option<u8>,
    pub line_bit: u8,
    /// Its id in decimal and a comma, then padding.
    json: [u8; 11],
    json_bytes: u8,
}

impl Known {
    /// Appends its id and a comma.
    pub fn push_id(&self, out: &mut Vec<u8>) {
        // A copy of fixed length is several times as fast as an exact one.
        let end = out.len() + usize::from(self.json_bytes);
        out.extend_from_slice(&self.json);
        out.truncate(end);
    }
}

/// The words of one growing lexicon.
#[derive(Default)]
pub struct KnownWords {
    words: Vec<Known>,
    languages: Vec<Language>,
    /// Those met so far.
    pub classes: Vec<Class>,
}

impl KnownWords {
    /// Gets to know a song's words.
    pub fn meet(&mut self, lyrics: &Lyrics, lexicon: &Lexicon, index: &WordIndex) {
        let language = position_in(&mut self.languages, &lyrics.language) + 1;
        self.words.resize(lexicon.words().len(), Known::default());
        for &token in lyrics.lines.iter().flat_map(|line| &line.tokens) {
            if self.words[token.word()].language == language {
                continue;
            }
            let word = &lexicon[token];
            let identity = index.identify(&lyrics.language, word);
            let mut json = std::io::Cursor::new([0; 11]);
            write!(json, "{},", identity.word_id).expect("an id has at most ten digits");
            self.words[token.word()] = Known {
                word_hash: identity.word_hash,
                surface_hash: identity.surface_hash,
                vowels: Vowels::of(word),
                spelling_id: identity.spelling_id,
                rhyme: rhymes::key(&lyrics.language, [word].into_iter()),
                language,
                class: position_in(&mut self.classes, &(word.pos.clone(), word.reading_source)),
                moras: word.moras,
                line_bit: line_bit(&word.surface),
                json_bytes: json.position() as u8,
                json: json.into_inner(),
            };
        }
    }
}

impl Index<Token> for KnownWords {
    type Output = Known;

    fn index(&self, token: Token) -> &Known {
        &self.words[token.word()]
    }
}

fn position_in<T: Clone + PartialEq>(items: &mut Vec<T>, item: &T) -> u16 {
    let position = items
        .iter()
        .position(|other| other == item)
        .unwrap_or_else(|| {
            items.push(item.clone());
            items.len() - 1
        });
    position as u16
}
