//! Japanese lines: words, readings, bunsetsu and phrases.
//!
//! Each phrase is respelt for the dictionary and split by it. Its pieces are then taken from left
//! to right, and joined where ruby, an override, a number or a mora spans several.

mod compound;
mod context;
mod dictionary;
mod grammar;
pub mod kana;
mod kanji;
mod numbers;
mod phrase;
mod reading;
mod ruby;
mod shadow;

use std::ops::Range;

use lindera::dictionary::Lattice;
use lindera_dictionary::viterbi::TokenOffset;
use rustc_hash::FxHashMap;

use context::Sense;
pub(super) use dictionary::Dictionary;
use grammar::{Class, Grammar};
use phrase::{Phrase, Piece};
use ruby::Ruby;
use shadow::Shadow;

use super::overrides::Overrides;
use super::script::{is_kana, is_kanji, is_latin};
use super::{Lexicon, Token, rows, spaced};

/// A longer phrase is split in parts of this size, which bounds the lattice.
const MAX_PHRASE_BYTES: usize = 3000;

pub(super) fn is_stop_word(surface: &str) -> bool {
    static WORDS: std::sync::LazyLock<rustc_hash::FxHashSet<&str>> =
        std::sync::LazyLock::new(|| {
            let table = rows(include_str!(
                "../../../corpora/readings/japanese-stop-words.txt"
            ));
            table.flat_map(str::split_whitespace).collect()
        });
    let is_one_kana = surface.chars().count() == 1 && surface.chars().all(is_kana);
    is_one_kana || WORDS.contains(surface)
}

/// One thread's buffers and caches.
#[derive(Default)]
pub(super) struct Tokenizer {
    lattice: Lattice,
    split: Vec<TokenOffset>,
    shadow: Shadow,
    pieces: Vec<Piece>,
    entries: FxHashMap<(bool, u32), Met>,
    /// By spelling, and whether that is read letter by letter.
    english_words: FxHashMap<(String, bool), usize>,
}

/// What is kept of a dictionary entry that has been met.
#[derive(Clone, Copy)]
struct Met {
    grammar: Grammar,
    senses: &'static [Sense],
    /// Its word, once it has been met as the entry spells and reads it.
    word: Option<u32>,
}

/// What a line is read with.
#[derive(Clone, Copy)]
pub(super) struct Sources<'a> {
    pub dictionary: &'a Dictionary,
    pub overrides: &'a Overrides,
}

impl Tokenizer {
    /// Appends a normalised line's tokens, and returns the line without its ruby.
    pub fn line(
        &mut self,
        line: &str,
        sources: Sources,
        lexicon: &mut Lexicon,
        tokens: &mut Vec<Token>,
    ) -> String {
        let (text, rubies) = ruby::extract(line, sources.dictionary);
        let in_english = text.contains(is_latin) && !text.contains(|c| is_kana(c) || is_kanji(c));
        let mut start = 0;
        while start < text.len() {
            let end = phrase_end(&text, start, &rubies, in_english);
            let first = rubies.partition_point(|ruby| ruby.base.start < start);
            let within = rubies[first..]
                .iter()
                .take_while(|ruby| ruby.base.end <= end);
            let rubies = within.map(|ruby| Ruby {
                base: ruby.base.start - start..ruby.base.end - start,
                reading: ruby.reading.clone(),
            });
            self.cut(&text[start..end], in_english, sources.dictionary);
            self.phrase(
                &text[start..end],
                &rubies.collect::<Vec<_>>(),
                sources,
                lexicon,
                tokens,
            );
            start = end + usize::from(text[end..].starts_with(' '));
        }
        text.into_owned()
    }

    /// Fills `shadow` and `pieces`.
    fn cut(&mut self, phrase: &str, in_english: bool, dictionary: &Dictionary) {
        self.shadow.respell(phrase, in_english);
        dictionary.split(&self.shadow.text, &mut self.lattice, &mut self.split);
        self.pieces.clear();
        for &(start, end, id) in &self.split {
            let respelt = &self.shadow.text[start..end];
            let entry = self.entries.entry((id.is_unknown(), id.id()));
            let Met {
                grammar, senses, ..
            } = *entry.or_insert_with(|| {
                let entry = dictionary.entry(id);
                Met {
                    grammar: entry.grammar,
                    senses: entry
                        .lemma
                        .map_or(&[], |lemma| context::senses(respelt, lemma)),
                    word: None,
                }
            });
            let mut add = |respelt: Range<usize>, grammar| {
                let written = self.shadow.original(respelt.clone());
                self.pieces.push(Piece {
                    respelt,
                    written,
                    id,
                    grammar,
                    senses,
                });
            };
            if !id.is_unknown() && respelt.len() > shadow::MAX_STAND_IN_BYTES {
                add(start..end, grammar);
                continue;
            }
            // An unknown word may have swallowed punctuation, or several English words.
            let mut done = start;
            for (at, c) in respelt.char_indices() {
                if let Some(class) = shadow::stands_for(c) {
                    if done < start + at {
                        add(done..start + at, grammar);
                    }
                    done = start + at + c.len_utf8();
                    add(start + at..done, Grammar::of(class));
                }
            }
            if done < end {
                add(done..end, grammar);
            }
        }
    }

    fn phrase(
        &mut self,
        text: &str,
        rubies: &[Ruby],
        sources: Sources,
        lexicon: &mut Lexicon,
        tokens: &mut Vec<Token>,
    ) {
        let phrase = Phrase {
            text,
            rubies,
            shadow: &self.shadow,
            pieces: &self.pieces,
            sources,
        };
        let mut before: Option<Grammar> = None;
        let mut is_parted = false;
        let mut at = 0;
        while let Some(piece) = self.pieces.get(at) {
            let mut end = at + 1;
            let word = if let Some((given_end, word)) = phrase.given(at) {
                end = given_end;
                lexicon.intern(word)
            } else if piece.grammar.class == Class::Symbol {
                // The dot between the parts of a foreign name parts no bunsetsu.
                (is_parted, at) = (is_parted || phrase.written(at..end) != "・", end);
                continue;
            } else if piece.grammar.class == Class::English {
                let written = phrase.written(at..end).trim_end();
                let is_initials = phrase.is_initials(at);
                let key = (written.to_lowercase(), is_initials);
                *self
                    .english_words
                    .entry(key)
                    .or_insert_with_key(|(lower, _)| {
                        let surface = spaced::trimmed(lower).unwrap_or(lower);
                        lexicon.intern(reading::english_word(
                            surface,
                            is_initials,
                            sources.overrides,
                        ))
                    })
            } else if let Some((joined_end, word)) = phrase
                .number(at)
                .or_else(|| compound::read(&phrase, at))
                .or_else(|| context::read(&phrase, at))
                .or_else(|| compound::native_ending(&phrase, at))
                .or_else(|| compound::sino_affix(&phrase, at))
            {
                end = joined_end;
                lexicon.intern(word)
            } else {
                end = phrase.whole_moras(end);
                let is_as_listed = end == at + 1
                    && !piece.id.is_unknown()
                    && phrase.written(at..end) == phrase.respelt(at..end);
                let mut intern = || lexicon.intern(phrase.word(at..end, phrase.reading(at..end)));
                match self
                    .entries
                    .get_mut(&(false, piece.id.id()))
                    .filter(|_| is_as_listed)
                {
                    Some(met) => *met.word.get_or_insert_with(|| intern() as u32) as usize,
                    None => intern(),
                }
            };
            if let (Some(before), Some(last)) = (before, tokens.last_mut()) {
                let joins = if is_parted {
                    piece.grammar.class == Class::Function
                } else {
                    before.joins(piece.grammar)
                };
                *last = Token::new(last.word(), false, !joins);
            }
            tokens.push(Token::new(word, true, true));
            (before, is_parted, at) = (Some(self.pieces[end - 1].grammar), false, end);
        }
    }
}

/// The first space from `start` on that stands neither between two English words nor under ruby.
fn phrase_end(text: &str, start: usize, rubies: &[Ruby], in_english: bool) -> usize {
    let limit = text.floor_char_boundary(start + MAX_PHRASE_BYTES);
    let is_english =
        |c: char| is_latin(c) || matches!(c, '\'' | '&') || in_english && c.is_ascii_digit();
    let spaces = memchr::memchr_iter(b' ', &text.as_bytes()[start..limit]);
    let mut spaces = spaces.map(|at| start + at);
    let parts = |&at: &usize| {
        let next = rubies.partition_point(|ruby| ruby.base.end <= at);
        !(text[..at].ends_with(is_english) && text[at + 1..].starts_with(is_english)
            || rubies.get(next).is_some_and(|ruby| ruby.base.contains(&at)))
    };
    spaces.find(parts).unwrap_or(limit)
}
