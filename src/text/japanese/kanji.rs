//! Readings of single kanji, for compounds that the dictionary lacks.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::kana;

/// The kanji's Sino-Japanese readings, parted by commas, and its stem before kana.
fn readings(kanji: char) -> Option<(&'static str, &'static str)> {
    static TABLE: LazyLock<FxHashMap<char, (&str, &str)>> = LazyLock::new(|| {
        let lines = include_str!(concat!(env!("OUT_DIR"), "/kanji.txt")).lines();
        let rows = lines.filter_map(|line| line.split_once(' '));
        let rows = rows.filter_map(|(kanji, rest)| kanji.chars().next().zip(rest.split_once(' ')));
        rows.collect()
    });
    TABLE.get(&kanji).copied()
}

pub fn sino(kanji: char) -> Option<&'static str> {
    readings(kanji)?
        .0
        .split(',')
        .next()
        .filter(|it| !it.is_empty())
}

pub fn is_sino(kanji: char, reading: &str) -> bool {
    readings(kanji).is_some_and(|readings| readings.0.split(',').any(|it| it == reading))
}

pub fn stem(kanji: char) -> Option<&'static str> {
    Some(readings(kanji)?.1).filter(|it| !it.is_empty())
}

/// Two Sino-Japanese readings as one word: ゲツ and カ make ゲッカ.
pub fn compound(first: &str, second: &str) -> String {
    let mut rest = second.chars();
    let next = rest.next().unwrap_or(' ');
    let is_h = "ハヒフヘホ".contains(next);
    let is_k = "カキクケコ".contains(next);
    let doubles = first.ends_with('ク') && is_k
        || first.ends_with('ツ') && (is_h || is_k || "サシスセソタチツテト".contains(next));
    match first
        .strip_suffix(['ク', 'ツ'])
        .filter(|start| doubles && !start.is_empty())
    {
        Some(start) => format!("{start}ッ{}{}", kana::half_voiced(next), rest.as_str()),
        None => format!("{first}{second}"),
    }
}

/// The reading of 々 after a kanji: a native one is voiced, as in ホシボシ.
pub fn repeated(kanji: char, reading: &str) -> String {
    let mut rest = reading.chars();
    match rest
        .next()
        .filter(|&first| first != 'ウ' && !is_sino(kanji, reading))
    {
        Some(first) => format!("{}{}", kana::voiced(first), rest.as_str()),
        None => reading.into(),
    }
}
