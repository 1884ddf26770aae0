//! Tells names and directions from words that are sung.

use super::{is_han, is_kana};
use crate::text::english::is_stop_word;

/// Whether each word is capitalised, or joins names: enough after `Written by`.
pub(super) fn is_name(text: &str) -> bool {
    let mut words = text.split_whitespace();
    !text.trim().is_empty()
        && !text.starts_with("the ")
        && words
            .all(|word| joins(word) || word.contains('@') || !word.starts_with(char::is_lowercase))
}

fn joins(word: &str) -> bool {
    matches!(
        word,
        "and"
            | "with"
            | "the"
            | "da"
            | "tha"
            | "of"
            | "for"
            | "at"
            | "de"
            | "van"
            | "von"
            | "feat."
            | "ft."
            | "aka"
    )
}

/// A stricter test, for a name that nothing announces: a few capitalised words of which none is
/// a function word or a cry, or a few kanji or katakana.
pub(super) fn is_singer(text: &str) -> bool {
    const MOST_WORDS: usize = 6;
    const MOST_CHARACTERS: usize = 12;
    if matches!(text, "All" | "Both" | "Him" | "Her") {
        return true;
    }
    if !text.is_ascii() && text.contains(|c| is_han(c) || is_kana(c)) {
        let is_sung = |c| {
            matches!(
                c,
                'ぁ'..='ゖ' | '!' | '?' | '！' | '？' | '…' | '「' | '、' | ' ' | '　'
            )
        };
        return !text.contains(is_sung) && text.chars().count() <= MOST_CHARACTERS;
    }
    let words = || text.split(' ').filter(|word| !word.is_empty());
    let count = words().count();
    let is_aside = |place: usize, word: &str| {
        place > 0 && (is_direction_word(word) || place + 1 < count && joins(word))
    };
    let names = || {
        words()
            .enumerate()
            .filter(|&(place, word)| !is_aside(place, word))
    };
    count <= MOST_WORDS
        && names().all(|(_, word)| !word.starts_with(|c: char| c.is_lowercase() || c == '"'))
        && text.contains(char::is_alphabetic)
        && !text.contains(['!', '?', '…'])
        && !text.ends_with("..")
        && !is_chant(text)
        && names().all(|(place, word)| {
            place + 1 < count && matches!(word, "The" | "Da" | "Tha") || !is_sung_word(word)
        })
}

/// `Go, Go`, `Tick Tock Tick` or `S-s-sugar`: a part that comes twice.
fn is_chant(text: &str) -> bool {
    let parts = text.split([' ', '-', ',']).filter(|part| !part.is_empty());
    let is_repeat = |(place, part): (usize, &str)| {
        let mut earlier = parts.clone().take(place);
        earlier.any(|earlier| earlier.eq_ignore_ascii_case(part))
    };
    !text.contains(" and ") && !text.contains('&') && parts.clone().enumerate().any(is_repeat)
}

/// `(Talking)` and `(Fade out)`; and between brackets with stars, a few words about nobody.
pub(super) fn is_direction(line: &str, words: &str) -> bool {
    const MOST_WORDS: usize = 4;
    let mut words = words.split(' ');
    let is_filler = |word: &str| is_among(&["in", "out", "to", "till", "until", "and"], word);
    if line.starts_with("(*") && line.ends_with("*)") && !line.contains('"') {
        return words.clone().count() <= MOST_WORDS
            && words.all(|word| is_filler(word) || !is_sung_word(word));
    }
    words
        .clone()
        .all(|word| is_direction_word(word) || is_filler(word))
        && words.any(is_direction_word)
}

fn is_among(words: &[&str], word: &str) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

fn is_direction_word(word: &str) -> bool {
    #[rustfmt::skip]
    const WORDS: &[&str] = &[
        "talking", "talks", "speaking", "speaks", "spoken", "singing", "sings", "sung", "rapping",
        "laughing", "laughter", "laughs", "whispered", "whispering", "scratching", "scratches",
        "scratched", "sample", "sampled", "gunshot", "gunshots", "ad-libs", "adlibs", "fade",
        "fades", "echoes",
    ];
    is_among(WORDS, word)
}

/// A function word, a count or a cry, which no name holds. A single letter is an initial.
fn is_sung_word(word: &str) -> bool {
    const COUNTS: &[&str] = &[
        "one", "two", "three", "four", "five", "first", "second", "third",
    ];
    let word = word.trim_end_matches([',', '.']).to_lowercase();
    let is_cry = |part: &str| part.len() > 1 && part.bytes().all(|byte| b"aehouwy".contains(&byte));
    let is_drawn_out = word.as_bytes().windows(3).any(|run| run == [run[0]; 3]);
    is_drawn_out
        || word.rsplit('-').next().is_some_and(is_cry)
        || is_among(COUNTS, &word)
        || (word.len() > 1 || word == "i") && is_stop_word(&word)
}
