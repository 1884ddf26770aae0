//! Readings that the lyrics give: 運命(さだめ), 運命《さだめ》 and `<ruby>`.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::dictionary::Dictionary;
use super::grammar::Class;
use super::kana;
use crate::text::script::{is_hiragana, is_kana, is_kanji, is_katakana, is_latin};

/// Shouts and echoes that singers put in brackets.
const CALLS: &str = "アア アー アァ アッ イェイ イエイ イェー ウン エエ エッ オイ オオ オー キット サア サァ ズット ソウ \
    ソウサ ソウダ ソウヨ ソット ソレ ダメ ネエ ネェ ハイ ハア フー ヘイ ホラ モウ モット ヤッパリ ヨイショ";

const MAX_BASE_CHARS: usize = 8;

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
                ')' => base_in_parentheses(&text[free..], &rest[..length], after, dictionary),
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
        let reading = modernised(&text[start..], reading, dictionary);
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
        .filter(|&start| before[start..].starts_with(|c| c != ' '))
        .or_else(|| run_start(before, is_in_kanji_run))
        .or_else(|| run_start(before, is_latin))
        .or_else(|| run_start(before, is_katakana))
}

/// The base of kana in parentheses, unless they are a backing vocal.
fn base_in_parentheses(
    before: &str,
    written: &str,
    after: &str,
    dictionary: &Dictionary,
) -> Option<usize> {
    let reading = kana::katakana(written);
    let run = &before[run_start(before, is_in_kanji_run)?..];
    let is_word = |text: &str| dictionary.look_up(text).any(|entry| !entry.is_name);
    let is_read = |text: &str| dictionary.readings(text).any(|it| it == reading);
    let is_lone = |text: &str| {
        dictionary
            .look_up(text)
            .next()
            .is_some_and(|it| it.grammar.class == Class::LoneNoun)
    };
    // In 今心(ここ) and 毎晩夢(ゆめ), the ruby reads only the last word of the run.
    let splits = run
        .char_indices()
        .skip(1)
        .take(MAX_BASE_CHARS)
        .map(|(at, _)| run.split_at(at));
    let mut splits = splits.filter(|_| !is_word(run));
    let last_word = splits
        .find(|(head, tail)| is_word(head) && is_read(tail) || is_lone(head) && is_word(tail));
    let base = last_word.map_or(run, |(_, tail)| tail);

    let (moras, kanji) = (kana::count_moras(&reading), base.chars().count());
    let is_plausible = match after.starts_with(is_hiragana) {
        true => moras <= 4 * kanji + 2,
        false => moras <= 2 * kanji + 3 && !is_remark(written, dictionary),
    };
    let is_call = CALLS.split(' ').any(|call| call == reading) || is_chant(&reading);
    (is_read(base) || is_plausible && !is_call).then_some(before.len() - base.len())
}

/// Whether kana are something that is said, rather than the name of a thing.
fn is_remark(written: &str, dictionary: &Dictionary) -> bool {
    let entries: Vec<_> = dictionary.look_up(written).collect();
    if !entries.is_empty() {
        return entries
            .iter()
            .all(|it| matches!(it.grammar.class, Class::Other | Class::Adjective));
    }
    let is_mixed =
        written.contains(is_hiragana) && written.contains(|c| is_katakana(c) && c != 'ー');
    let ends_clause = [
        "よ", "ね", "ぜ", "ぞ", "だ", "の", "て", "で", "に", "から", "ない", "たい", "かい",
        "かな", "ー", "〜",
    ];
    let is_clause =
        written.starts_with(is_hiragana) && ends_clause.iter().any(|it| written.ends_with(it));
    is_mixed || is_clause && written.chars().count() > 2
}

/// ラララ, キラキラ, ウォオ: one sound over and over, or scat.
fn is_chant(reading: &str) -> bool {
    const SCAT: [&str; 7] = [
        "ウォウ",
        "ウォオ",
        "トゥル",
        "トゥトゥ",
        "デュワ",
        "ドゥワ",
        "シャララ",
    ];
    let kana: Vec<char> = reading.chars().collect();
    let repeats = |period: usize| {
        kana.len() >= 3.max(2 * period) && kana[period..] == kana[..kana.len() - period]
    };
    (1..=3).any(repeats) || SCAT.iter().any(|scat| reading.starts_with(scat))
}

/// Today's reading for ruby in historical kana: ショウガツ for 正月《しやうぐわつ》.
fn modernised(base: &str, reading: String, dictionary: &Dictionary) -> String {
    let listed: Vec<&str> = dictionary.readings(base).collect();
    if listed.contains(&&*reading) {
        return reading;
    }
    let key = kana::without_history(&reading);
    match listed.iter().find(|it| kana::without_history(it) == key) {
        Some(&modern) => modern.into(),
        // No modern spelling has these.
        None if ["ヤウ", "グワ"].iter().any(|old| reading.contains(old)) => key,
        None => reading,
    }
}
