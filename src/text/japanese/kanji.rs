//! Readings of single kanji, for compounds that the dictionary lacks.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::kana;

/// The fields of a kanji's line in the table that build/kanji.rs describes.
fn fields(kanji: char) -> impl Iterator<Item = &'static str> {
    static TABLE: LazyLock<FxHashMap<char, &str>> = LazyLock::new(|| {
        let lines = include_str!(concat!(env!("OUT_DIR"), "/kanji.txt")).lines();
        let rows = lines
            .map(str::chars)
            .filter_map(|mut line| Some((line.next()?, line.as_str())));
        rows.collect()
    });
    TABLE
        .get(&kanji)
        .into_iter()
        .flat_map(|line| line.split(' '))
}

/// Its reading before kana.
pub fn stem(kanji: char) -> Option<&'static str> {
    fields(kanji).next().filter(|it| !it.is_empty())
}

fn sino_readings(kanji: char) -> impl Iterator<Item = &'static str> {
    let readings = fields(kanji).nth(1).into_iter();
    readings.flat_map(|it| it.split_terminator(','))
}

#[derive(Clone, Copy)]
pub enum Place {
    First,
    Second,
}

/// The likeliest reading of one kind, for one half of a compound.
#[derive(Clone, Copy)]
struct Choice {
    reading: &'static str,
    is_sino: bool,
    weight: f32,
}

fn choices(kanji: char, place: Place) -> impl Iterator<Item = Choice> {
    let fields = fields(kanji).skip(2 + 2 * place as usize);
    fields.zip([false, true]).filter_map(|(field, is_sino)| {
        let (reading, weight) = field.split_at(field.find(|c: char| c.is_ascii_digit())?);
        let weight = weight.parse::<f32>().ok().filter(|&it| it > 0.0)?;
        Some(Choice {
            reading,
            is_sino,
            weight: weight + if is_sino { 5.0 } else { 2.0 },
        })
    })
}

pub fn sino(kanji: char) -> Option<&'static str> {
    Some(choices(kanji, Place::First).find(|it| it.is_sino)?.reading)
}

pub fn native(kanji: char, place: Place) -> Option<&'static str> {
    Some(choices(kanji, place).find(|it| !it.is_sino)?.reading)
}

pub fn is_sino(kanji: char, reading: &str) -> bool {
    sino_readings(kanji).any(|it| it == reading)
}

/// Whether a word's reading starts as its first kanji's Sino-Japanese one does: ガッコウ as ガク.
pub fn starts_sino(kanji: char, reading: &str) -> bool {
    let starts = |sino: &str| {
        let short = sino
            .strip_suffix(['ク', 'ツ', 'チ'])
            .filter(|it| !it.is_empty());
        let rest = short.and_then(|it| reading.strip_prefix(it));
        reading.starts_with(sino) || rest.is_some_and(|it| it.starts_with('ッ'))
    };
    sino_readings(kanji).any(starts)
}

pub fn ends_sino(kanji: char, reading: &str) -> bool {
    let plain = |text: &str| text.chars().map(kana::unvoiced).collect::<String>();
    let reading = plain(reading);
    sino_readings(kanji).any(|it| reading.ends_with(&plain(it)))
}

/// The likeliest readings of two kanji as one word, and whether both are Sino-Japanese. Few words
/// mix the kinds. `native_odds` multiplies the chance that both are native.
pub fn pair([first, second]: [char; 2], native_odds: f32) -> Option<([&'static str; 2], bool)> {
    const MIXED_ODDS: f32 = 0.1;
    let pairs = choices(first, Place::First)
        .flat_map(|head| choices(second, Place::Second).map(move |tail| (head, tail)));
    let chance = |(head, tail): &(Choice, Choice)| {
        let odds = match (head.is_sino, tail.is_sino) {
            (true, true) => 1.0,
            (false, false) => native_odds,
            _ => MIXED_ODDS,
        };
        odds * head.weight * tail.weight
    };
    let (head, tail) = pairs.max_by(|a, b| chance(a).total_cmp(&chance(b)))?;
    Some(([head.reading, tail.reading], head.is_sino && tail.is_sino))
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
