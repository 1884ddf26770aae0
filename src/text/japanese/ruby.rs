//! Readings that the lyrics give: 運命(さだめ), 運命《さだめ》 and `<ruby>`.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::dictionary::Dictionary;
use super::kana;
use crate::text::script::{is_kana, is_kanji, is_katakana, is_latin};

/// Shouts and echoes that singers put in brackets.
const CALLS: &str = "アア アー アァ アッ イェイ イエイ イェー ウン エエ エッ オイ オオ オー キット サア サァ ズット ソウ \
    ソウサ ソウダ ソウヨ ソット ソレ ダメ ネエ ネェ ハイ ハア フー ヘイ ホラ モウ モット ヤッパリ ヨイショ";

pub struct Ruby {
    /// The bytes of the line, without its ruby, that it reads.
    pub base: Range<usize>,
    pub reading: String,
}

/// The line without its ruby, and the ruby in order.
pub fn extract<'a>(line: &'a str, dictionary: &Dictionary) -> (Cow<'a, str>, Vec<Ruby>) {
    if !line.contains(['(', '《', '<']) {
        return (line.into(), Vec::new());
    }
    let line = without_tags(line);
    let mut text = String::with_capacity(line.len());
    let mut rubies: Vec<Ruby> = Vec::new();
    let mut rest = &*line;
    while let Some(at) = rest.find(['(', '《']) {
        text += &rest[..at];
        let (opening, closing) = if rest[at..].starts_with('(') {
            ("(", ')')
        } else {
            ("《", '》')
        };
        rest = &rest[at + opening.len()..];
        let length = rest
            .find(|c| !is_kana(c) && !matches!(c, '・' | ' ' | '〜'))
            .unwrap_or(0);
        let free = rubies.last().map_or(0, |ruby| ruby.base.end);
        let found = rest[length..].strip_prefix(closing).and_then(|after| {
            let reading = reading(&rest[..length])?;
            let start = match closing {
                ')' if rest[..length].contains(' ') => None,
                ')' => base_in_parentheses(&text[free..], &reading, after, dictionary),
                _ => marked_base(&text[free..]),
            }?;
            Some((free + start, reading, after))
        });
        let Some((mut start, reading, after)) = found else {
            text += opening;
            continue;
        };
        if text[..start].ends_with('|') {
            start -= 1;
            text.remove(start);
        }
        rubies.push(Ruby {
            base: start..text.len(),
            reading,
        });
        rest = after;
    }
    ((text + rest).into(), rubies)
}

fn reading(written: &str) -> Option<String> {
    let mut reading = String::new();
    for c in written.chars().map(kana::to_katakana) {
        let before = reading.chars().next_back();
        reading.extend(match c {
            '・' | ' ' => None,
            '〜' => Some('ー'),
            'ゝ' | 'ヽ' => before.map(kana::unvoiced),
            'ゞ' | 'ヾ' => before.map(kana::voiced),
            _ => Some(c),
        });
    }
    (!reading.is_empty()).then_some(reading)
}

/// Rewrites HTML's ruby in Aozora Bunko's notation.
fn without_tags(line: &str) -> Cow<'_, str> {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [
            "<rp[^>]*>[^<]*(?:</rp>)?|</?rb>",
            "(?:<ruby[^>]*>)?([^<>]*)<rt[^>]*>([^<]*)(?:</rt>)?",
            "</?ruby[^>]*>",
        ]
        .map(|pattern| Regex::new(&format!("(?i){pattern}")).expect("a valid pattern"))
    });
    if !line.contains('<') {
        return line.into();
    }
    let [fallbacks, pairs, tags] = &*PATTERNS;
    let line = fallbacks.replace_all(line, "");
    let line = pairs.replace_all(&line, |found: &Captures| {
        let (base, reading) = (found[1].trim(), found[2].trim());
        match !base.is_empty()
            && !reading.is_empty()
            && reading.chars().all(|c| is_kana(c) || c == '・' || c == ' ')
        {
            true => format!("|{base}《{reading}》"),
            false => base.into(),
        }
    });
    tags.replace_all(&line, "").into_owned().into()
}

/// Where the run of characters of one kind, at the end of a text, starts.
fn run_start(text: &str, is_of_kind: impl Fn(char) -> bool) -> Option<usize> {
    let start = text.trim_end_matches(is_of_kind).len();
    (start < text.len()).then_some(start)
}

fn is_in_kanji_run(c: char) -> bool {
    is_kanji(c) || c == 'ヶ' || c.is_ascii_digit()
}

/// The base of ruby in 《》: from a bar, or else the last run of one script.
fn marked_base(before: &str) -> Option<usize> {
    let after_bar = before.rfind('|').map(|bar| bar + 1);
    after_bar
        .filter(|&start| start < before.len())
        .or_else(|| run_start(before, is_in_kanji_run))
        .or_else(|| run_start(before, is_latin))
        .or_else(|| run_start(before, is_katakana))
}

/// The base of kana in parentheses, unless they are a backing vocal.
fn base_in_parentheses(
    before: &str,
    reading: &str,
    after: &str,
    dictionary: &Dictionary,
) -> Option<usize> {
    let start = run_start(before, is_in_kanji_run)?;
    let base = &before[start..];
    let tails = base.char_indices().rev().take(8).map(|(at, _)| at);
    let is_read = |&at: &usize| dictionary.readings(&base[at..]).any(|it| it == reading);
    if let Some(at) = tails.filter(is_read).last() {
        return Some(start + at);
    }
    let (moras, kanji) = (kana::count_moras(reading), base.chars().count());
    let is_mid_clause = after.starts_with(crate::text::script::is_hiragana);
    let is_call = CALLS.split(' ').any(|call| call == reading) || is_chant(reading);
    let is_plausible = moras <= 2 * kanji + 3 || is_mid_clause && moras <= 4 * kanji + 2;
    (is_plausible && !is_call).then_some(start)
}

/// ラララ, キラキラ: one sound over and over.
fn is_chant(reading: &str) -> bool {
    let kana: Vec<char> = reading.chars().collect();
    let repeats = |period: usize| {
        kana.len() >= 3.max(2 * period) && kana[period..] == kana[..kana.len() - period]
    };
    (1..=3).any(repeats)
}
