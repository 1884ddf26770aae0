//! Makes a corpus's words and names fit to share.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::generate::is_slur;

const SLUG_LENGTH: usize = 40;

/// The text on one line, with slurs masked and nothing that reorders or breaks what follows.
pub fn text(text: &str) -> String {
    static UNPRINTABLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[\p{Cc}\u{2028}-\u{202E}\u{2066}-\u{2069}\u{FFFE}\u{FFFF}]").expect("valid")
    });
    // A whole word, then its parts: Japanese parts words only by changing script, if at all.
    static WORDS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [
            r"[\pL\pN]+(?:['’][\pL\pN]+)*",
            r"\p{Han}+|\p{Hiragana}+|[\p{Katakana}ー]+|\p{Latin}+",
        ]
        .map(|pattern| Regex::new(pattern).expect("valid"))
    });
    let mask = |found: &Captures| match is_slur(&found[0]) {
        true => masked(&found[0]),
        false => found[0].to_owned(),
    };
    let line = UNPRINTABLE.replace_all(text, " ").into_owned();
    WORDS
        .iter()
        .fold(line, |line, words| words.replace_all(&line, mask).into())
}

fn masked(word: &str) -> String {
    let shown = usize::from(word.chars().count() > 1);
    let hide = |(index, letter)| if index < shown { letter } else { '*' };
    word.chars().enumerate().map(hide).collect()
}

/// [`text`], cut to so many columns. Masking comes first, as half a slur would not be found.
pub fn clipped(whole: &str, columns: usize) -> String {
    let whole = text(whole);
    if whole.width() <= columns {
        return whole;
    }
    let mut used = 0;
    let fits = |letter: &char| {
        used += letter.width().unwrap_or(0);
        used < columns
    };
    let start: String = whole.chars().take_while(fits).collect();
    format!("{}…", start.trim_end())
}

/// A name as part of a file's name.
pub fn slug(name: &str) -> String {
    let name = text(name).to_lowercase();
    let words = name.split(|letter: char| !letter.is_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    match words.is_empty() {
        true => "unnamed".into(),
        false => words.join("-").chars().take(SLUG_LENGTH).collect(),
    }
}
