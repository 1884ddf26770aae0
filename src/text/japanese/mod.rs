//! Japanese lines: words, readings, bunsetsu and phrases.
//!
//! Each phrase is respelt for the dictionary and split by it. Its pieces are then taken from left
//! to right, and joined where ruby, an override, a number or a mora spans several.

mod dictionary;
mod grammar;
pub mod kana;
mod numbers;
mod reading;
mod ruby;
mod shadow;

use std::ops::Range;

use lindera::dictionary::{Lattice, WordId};
use lindera_dictionary::viterbi::TokenOffset;
use rustc_hash::FxHashMap;

pub(super) use dictionary::Dictionary;
use grammar::{Class, Grammar};
use numbers::Counter;
use reading::Reading;
use ruby::Ruby;
use shadow::Shadow;

use super::overrides::Overrides;
use super::script::{is_kana, is_kanji, is_katakana, is_latin};
use super::{Lexicon, ReadingSource, Token, Word, rows, spaced};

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

/// A word of the dictionary's split.
#[derive(Clone)]
struct Piece {
    /// Its bytes in the shadow, and in the phrase.
    respelt: Range<usize>,
    written: Range<usize>,
    id: WordId,
    grammar: Grammar,
}

/// One thread's buffers and caches.
#[derive(Default)]
pub(super) struct Tokenizer {
    lattice: Lattice,
    split: Vec<TokenOffset>,
    shadow: Shadow,
    pieces: Vec<Piece>,
    /// By dictionary entry: its grammar, and its word once it has been met as the entry spells it.
    entries: FxHashMap<(bool, u32), (Grammar, Option<u32>)>,
    english_words: FxHashMap<String, usize>,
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
            let mut add = |respelt: Range<usize>, grammar| {
                let written = self.shadow.original(respelt.clone());
                self.pieces.push(Piece {
                    respelt,
                    written,
                    id,
                    grammar,
                });
            };
            if respelt.starts_with(shadow::LATIN) {
                (start..end).for_each(|at| add(at..at + 1, Grammar::of(Class::English)));
            } else if respelt.starts_with(['、', '。', '「', '」']) {
                add(start..end, Grammar::of(Class::Symbol));
            } else {
                let entry = self.entries.entry((id.is_unknown(), id.id()));
                add(
                    start..end,
                    entry
                        .or_insert_with(|| (dictionary.entry(id).grammar, None))
                        .0,
                );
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
                (is_parted, at) = (true, end);
                continue;
            } else if piece.grammar.class == Class::English {
                let lower = phrase.written(at..end).trim_end().to_lowercase();
                *self.english_words.entry(lower).or_insert_with_key(|lower| {
                    let surface = spaced::trimmed(lower).unwrap_or(lower);
                    lexicon.intern(reading::english_word(surface, sources.overrides))
                })
            } else if let Some((number_end, word)) = phrase.number(at) {
                end = number_end;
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
                    Some((_, word)) => *word.get_or_insert_with(|| intern() as u32) as usize,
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

/// A phrase as the dictionary split it. Ranges here count pieces.
struct Phrase<'a> {
    text: &'a str,
    rubies: &'a [Ruby],
    shadow: &'a Shadow,
    pieces: &'a [Piece],
    sources: Sources<'a>,
}

impl Phrase<'_> {
    fn written(&self, range: Range<usize>) -> &str {
        &self.text[self.pieces[range.start].written.start..self.pieces[range.end - 1].written.end]
    }

    fn respelt(&self, range: Range<usize>) -> &str {
        &self.shadow.text
            [self.pieces[range.start].respelt.start..self.pieces[range.end - 1].respelt.end]
    }

    /// The end of a word, moved past the pieces that cannot start one: ゃ, ー, 々.
    fn whole_moras(&self, mut end: usize) -> usize {
        while let Some(piece) = self.pieces.get(end) {
            let respelt = self.respelt(end..end + 1);
            let leans = respelt.starts_with(|c| kana::is_small(c) || c == 'ー' || c == '々')
                || matches!(respelt, "っ" | "ッ")
                || self.pieces[end - 1].written.is_empty() && piece.grammar.class != Class::Symbol;
            if !leans {
                break;
            }
            end += 1;
        }
        end
    }

    fn word(&self, range: Range<usize>, reading: Option<Reading>) -> Word {
        let (first, last) = (&self.pieces[range.start], &self.pieces[range.end - 1]);
        let entry = self.sources.dictionary.entry(first.id);
        let lemma = entry.lemma.filter(|_| range.len() == 1);
        let pos = if first.grammar.class == Class::Symbol {
            "名詞"
        } else {
            entry.pos
        };
        reading::word(
            self.written(range).trim_end(),
            reading,
            pos,
            lemma,
            [first.grammar, last.grammar],
        )
    }

    /// What the dictionary, or failing that the spelling, says.
    fn reading(&self, range: Range<usize>) -> Option<Reading> {
        let mut whole: Option<Reading> = None;
        for at in range.clone() {
            let respelt = self.respelt(at..at + 1);
            let entry = self.sources.dictionary.entry(self.pieces[at].id);
            let listed = entry.reading.filter(|it| it.chars().all(is_kana));
            let part = match listed {
                _ if respelt == "々" => {
                    Reading::new(whole.as_ref()?.kana.clone(), ReadingSource::Rule)
                }
                Some(listed) => {
                    // は and へ are given as they are said; katakana always as it is written.
                    let is_said_otherwise =
                        respelt.ends_with('は') && entry.sound.is_some_and(|it| it.ends_with('ワ'));
                    let kana = match respelt {
                        _ if respelt.chars().all(is_katakana) => kana::katakana(respelt),
                        "へ" if entry.pos == "助詞" => "エ".into(),
                        _ if is_said_otherwise => {
                            listed.trim_end_matches(['ハ', 'ワ']).to_owned() + "ワ"
                        }
                        _ => listed.into(),
                    };
                    Reading {
                        kana,
                        sound: entry.sound.map(String::from),
                        source: ReadingSource::Dictionary,
                    }
                }
                None => reading::piece_together(respelt, self.sources.dictionary)?,
            };
            whole = Some(match whole {
                None => part,
                Some(whole) => {
                    let is_guess = [whole.source, part.source].contains(&ReadingSource::Guess);
                    let source = if is_guess {
                        ReadingSource::Guess
                    } else {
                        ReadingSource::Rule
                    };
                    Reading::new(whole.kana + &part.kana, source)
                }
            });
        }
        let mut whole = whole?;
        whole.draw_out(self.written(range.clone()), self.respelt(range));
        Some(whole)
    }

    /// The end of the pieces, from `at`, that cover the text up to a byte.
    fn covering(&self, at: usize, byte: usize) -> usize {
        let beyond = self.pieces[at + 1..].partition_point(|piece| piece.written.start < byte);
        at + 1 + beyond
    }

    /// The word here that ruby or an override reads, and its end.
    fn given(&self, at: usize) -> Option<(usize, Word)> {
        let written = &self.pieces[at].written;
        let rubies = &self.rubies[self
            .rubies
            .partition_point(|ruby| ruby.base.end <= written.start)..];
        let next_ruby = rubies.first().map_or(usize::MAX, |ruby| ruby.base.start);
        if next_ruby < written.end {
            return Some(self.under_ruby(at, rubies));
        }
        let mut overrides = self.sources.overrides.japanese(&self.text[written.start..]);
        overrides.find_map(|(length, kana)| {
            let spelt_end = written.start + length;
            let end = self.covering(at, spelt_end);
            let word_end = self.pieces[end - 1].written.end;
            // It may stop short of a word's kana ending, but not of its other kanji or letters.
            let ending = self.text[spelt_end..word_end].trim_end();
            let is_stem = self.text[..spelt_end].ends_with(is_kanji) && ending.chars().all(is_kana);
            (word_end <= next_ruby && (ending.is_empty() || is_stem)).then(|| {
                let reading = Reading::new(
                    kana.to_owned() + &kana::katakana(ending),
                    ReadingSource::Override,
                );
                (end, self.word(at..end, Some(reading)))
            })
        })
    }

    fn under_ruby(&self, at: usize, rubies: &[Ruby]) -> (usize, Word) {
        let beside = |bytes: Range<usize>| {
            let respelt = self.shadow.of(bytes.clone());
            let mut reading = reading::piece_together(respelt, self.sources.dictionary)?;
            reading.draw_out(&self.text[bytes], respelt);
            Some(reading.kana)
        };
        let (mut end, mut done) = (at + 1, self.pieces[at].written.start);
        let mut parts = Vec::new();
        for ruby in rubies {
            if ruby.base.start >= self.pieces[end - 1].written.end {
                break;
            }
            parts.extend([
                beside(done..ruby.base.start.max(done)),
                Some(ruby.reading.clone()),
            ]);
            (end, done) = (
                self.whole_moras(self.covering(at, ruby.base.end)),
                ruby.base.end,
            );
        }
        parts.push(beside(done..self.pieces[end - 1].written.end));
        let kana: Option<String> = parts.into_iter().collect();
        // Ruby that only confirms the dictionary makes no second word of the same one.
        let listed = self
            .reading(at..end)
            .filter(|it| it.source == ReadingSource::Dictionary);
        let listed = listed.filter(|listed| Some(&listed.kana) == kana.as_ref());
        let reading = listed.or(kana.map(|kana| Reading::new(kana, ReadingSource::Ruby)));
        (end, self.word(at..end, reading))
    }

    /// The number that starts here, as one word with its counter, and its end.
    fn number(&self, at: usize) -> Option<(usize, Word)> {
        let first = self.respelt(at..at + 1);
        if self.pieces[at].grammar.class != Class::Numeral
            && !first.starts_with(|c: char| c.is_ascii_digit())
        {
            return None;
        }
        let next_ruby = self
            .rubies
            .iter()
            .find(|ruby| ruby.base.start >= self.pieces[at].written.start);
        let free = self.pieces.partition_point(|piece| {
            next_ruby.is_none_or(|ruby| piece.written.end <= ruby.base.start)
        });
        let is_numeral = |&piece: &usize| {
            let respelt = self.respelt(piece..piece + 1);
            respelt.chars().all(numbers::is_numeral) && (piece == at || !respelt.contains('何'))
        };
        let numeral_end = (at..free).take_while(is_numeral).last()? + 1;
        let ends = (numeral_end + 1..=free.min(numeral_end + 3)).rev();
        let listed = ends.clone().find_map(|end| {
            let spelling = self.respelt(numeral_end..end);
            let is_short = spelling.chars().count() <= numbers::MAX_COUNTER_CHARS;
            Some((end, Counter::listed(spelling).filter(|_| is_short)?))
        });
        let regular = || {
            let piece = self.pieces[..free]
                .get(numeral_end)
                .filter(|it| it.grammar.class == Class::Counter)?;
            Some((
                numeral_end + 1,
                Counter::regular(self.sources.dictionary.entry(piece.id).reading?),
            ))
        };
        let (end, counter) = listed.or_else(regular).unzip();
        let end = end.unwrap_or(numeral_end);
        let written = self
            .written(at..numeral_end)
            .trim_end_matches(shadow::is_drawn_out);
        let numeral = if written.contains([',', '.']) {
            written
        } else {
            self.respelt(at..numeral_end)
        };
        if numeral == "何" && counter.is_none() {
            return None;
        }
        let mut reading =
            numbers::read(numeral, counter).map(|kana| Reading::new(kana, ReadingSource::Rule));
        if let Some(reading) = &mut reading {
            reading.draw_out(self.written(at..end), self.respelt(at..end));
        }
        Some((end, self.word(at..end, reading)))
    }
}
