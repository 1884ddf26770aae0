//! Readings of single kanji, for compounds that the dictionary lacks.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::kana;

/// The kanji's Sino-Japanese readings, parted by commas, its stem before kana, and the tenths of
/// its compounds that are Sino-Japanese.
fn readings(kanji: char) -> Option<(&'static str, &'static str, u32)> {
    static TABLE: LazyLock<FxHashMap<char, (&str, &str, u32)>> = LazyLock::new(|| {
        let lines = include_str!(concat!(env!("OUT_DIR"), "/kanji.txt")).lines();
        let rows = lines.filter_map(|line| {
            let mut chars = line.chars();
            let (kanji, tenths) = (chars.next()?, chars.next()?.to_digit(10)?);
            let (sino, stem) = chars.as_str().split_once(' ')?;
            Some((kanji, (sino, stem, tenths)))
        });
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

/// Whether a word's reading starts as its first kanji's Sino-Japanese one does: ガッコウ as ガク.
pub fn starts_sino(kanji: char, reading: &str) -> bool {
    let starts = |sino: &str| reading.starts_with(sino.strip_suffix(['ク', 'ツ']).unwrap_or(sino));
    readings(kanji).is_some_and(|readings| readings.0.split(',').any(starts))
}

/// Whether the compounds of both kanji are so often Sino-Japanese that theirs will be too.
pub fn pair_as_sino(pair: [char; 2]) -> bool {
    const MIN_TENTHS: u32 = 15;
    let tenths = pair.map(|kanji| readings(kanji).map_or(0, |it| it.2));
    pair[0] != pair[1] && tenths[0] + tenths[1] >= MIN_TENTHS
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
