//! A phrase respelt as the dictionary would spell it, with the way back to the original.

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::grammar::Class;
use super::kana;
use crate::text::script::{is_hiragana, is_kana, is_kanji, is_katakana, is_latin};
use crate::text::{rows, spaced};

/// Stands for a word in Latin letters, which the dictionary then takes for a noun.
const LATIN: char = 'X';
pub const MAX_STAND_IN_BYTES: usize = '、'.len_utf8();

/// What a character of a shadow stands for, if it is no part of a Japanese word.
pub fn stands_for(c: char) -> Option<Class> {
    match c {
        LATIN => Some(Class::English),
        '、' | '。' | '「' | '」' => Some(Class::Symbol),
        _ => None,
    }
}

static MODERN_KANJI: LazyLock<FxHashMap<char, char>> = LazyLock::new(|| {
    let table = rows(include_str!("../../../corpora/readings/kanji-variants.txt"));
    let pairs = table.flat_map(str::split_whitespace).map(str::chars);
    pairs
        .filter_map(|mut pair| pair.next().zip(pair.next()))
        .collect()
});

#[derive(Default)]
pub struct Shadow {
    pub text: String,
    /// For each byte of the text, and its end, where the original has it.
    origins: Vec<u32>,
}

pub fn is_drawn_out(c: char) -> bool {
    matches!(c, 'ー' | '〜' | '~')
}

impl Shadow {
    pub fn respell(&mut self, phrase: &str, in_english: bool) {
        self.text.clear();
        self.origins.clear();
        let (mut at, mut before) = (0, ' ');
        while let Some(c) = phrase[at..].chars().next() {
            let mut length = c.len_utf8();
            let rest = &phrase[at + length..];
            let is_sung = is_kana(before) || is_kanji(before);
            match c {
                'ゐ' => self.push('い', at),
                'ゑ' => self.push('え', at),
                'ぁ'..='ゖ' | 'ァ'..='ヺ' => self.push(c, at),
                '一'..='鿿' => self.push(*MODERN_KANJI.get(&c).unwrap_or(&c), at),
                'ゝ' | 'ヽ' if is_kana(before) => self.push(kana::unvoiced(before), at),
                'ゞ' | 'ヾ' if is_kana(before) => self.push(kana::voiced(before), at),
                '〻' => self.push('々', at),
                // A wave between numbers is a range.
                '〜' | '~' if rest.starts_with(|c: char| c.is_ascii_digit()) => {
                    self.push('、', at)
                }
                'ー' if is_katakana(before) => self.push(c, at),
                '〜' | '~' if is_katakana(before) && rest.starts_with(is_katakana) => {
                    self.push('ー', at)
                }
                // Left out, so that it goes with the word before.
                _ if is_drawn_out(c) && is_sung => {}
                'ー' | 'ゝ' | 'ゞ' | 'ヽ' | 'ヾ' => self.push('、', at),
                '/' | '〳' | '〴' | '〱' | '〲'
                    if is_sung && repeat_mark(&phrase[at..]).is_some() =>
                {
                    let (bytes, is_voiced) = repeat_mark(&phrase[at..]).unwrap_or_default();
                    self.repeat(is_voiced, at);
                    length = bytes;
                }
                ',' | '.'
                    if spaced::word_length(
                        &phrase[at - usize::from(before.is_ascii_digit())..],
                    ) > 1 =>
                {
                    self.push('0', at)
                }
                _ if is_latin(c) || in_english && c.is_ascii_digit() => {
                    length = latin_length(&phrase[at..], in_english);
                    self.push(LATIN, at);
                    // Else the dictionary would take two words for one.
                    if phrase[at + length..].starts_with(' ') {
                        length += 1;
                    }
                }
                '%' | '°' if before.is_ascii_digit() => {
                    length += usize::from(c == '°' && rest.starts_with('C'));
                    self.push(if c == '%' { '％' } else { '度' }, at);
                }
                _ if c.is_alphanumeric() => self.push(c, at),
                // IPADIC takes unknown symbols for nouns.
                '(' | '「' | '『' | '“' => self.push('「', at),
                ')' | '」' | '』' | '”' => self.push('」', at),
                '!' | '?' | '.' | '。' => self.push('。', at),
                _ => self.push('、', at),
            }
            before = self.text.chars().next_back().unwrap_or(' ');
            at += length;
        }
        self.origins.push(phrase.len() as u32);
    }

    fn push(&mut self, c: char, origin: usize) {
        self.text.push(c);
        self.origins.resize(self.text.len(), origin as u32);
    }

    /// Writes out the long repeat mark, which mostly stands for two kana: きら〳〵.
    fn repeat(&mut self, is_voiced: bool, origin: usize) {
        let mut moras = 0;
        let repeated = self.text.chars().rev().take_while(|&c| {
            let is_wanted = moras < 2 && (is_kana(c) || is_kanji(c));
            moras += usize::from(!kana::is_small(c));
            is_wanted
        });
        let repeated: Vec<char> = repeated.collect();
        for (index, &c) in repeated.iter().rev().enumerate() {
            let voices = is_voiced && index == 0 && is_hiragana(c);
            self.push(if voices { kana::voiced(c) } else { c }, origin);
        }
    }

    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        self.origins[range.start] as usize..self.origins[range.end] as usize
    }

    /// The respelling of a part of the original.
    pub fn of(&self, original: Range<usize>) -> &str {
        let find = |at| {
            self.origins
                .partition_point(|&origin| (origin as usize) < at)
        };
        &self.text[find(original.start)..find(original.end)]
    }
}

/// The bytes of the long repeat mark that a text starts with, and whether it is voiced.
fn repeat_mark(text: &str) -> Option<(usize, bool)> {
    const MARKS: [(&str, bool); 6] = [
        ("/\\", false),
        ("/''\\", true),
        ("〳〵", false),
        ("〴〵", true),
        ("〱", false),
        ("〲", true),
    ];
    let mark = MARKS.iter().find(|mark| text.starts_with(mark.0))?;
    Some((mark.0.len(), mark.1))
}

/// The bytes of the Latin word that a text starts with. Digits after it are read in Japanese.
pub fn latin_length(text: &str, in_english: bool) -> usize {
    let in_word =
        |c: char| is_latin(c) || c.is_ascii_punctuation() || in_english && c.is_ascii_digit();
    let run = text.char_indices().take(crate::text::MAX_WORD_BYTES * 2);
    let end = run.take_while(|&(_, c)| in_word(c)).last();
    spaced::word_length(&text[..end.map_or(0, |(at, c)| at + c.len_utf8())])
}
