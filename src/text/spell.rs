//! From words back to a line that is analysed as they were.

use super::japanese::kana;
use super::script::{is_kana, is_kanji, is_latin};
use super::{Language, Lexicon, ReadingSource, Token, Word};

/// Tokens as a line: phrases parted by a space in Japanese and by a comma elsewhere.
pub fn spell(language: &Language, lexicon: &Lexicon, tokens: &[Token]) -> String {
    let words = tokens
        .iter()
        .map(|&token| (&lexicon[token], token.ends_phrase()));
    spell_words(language, words)
}

/// [`spell`], for words that each say whether they end a phrase.
pub fn spell_words<'a>(
    language: &Language,
    words: impl IntoIterator<Item = (&'a Word, bool)>,
) -> String {
    write(language, words, true)
}

/// [`spell`], for reading only: a word that took its reading from ruby may be read otherwise.
pub fn spell_without_ruby(language: &Language, lexicon: &Lexicon, tokens: &[Token]) -> String {
    let words = tokens
        .iter()
        .map(|&token| (&lexicon[token], token.ends_phrase()));
    write(language, words, false)
}

fn write<'a>(
    language: &Language,
    words: impl IntoIterator<Item = (&'a Word, bool)>,
    shows_ruby: bool,
) -> String {
    let is_japanese = *language == Language::Japanese;
    let is_english = |c: char| is_latin(c) || c == '\'';
    let mut line = String::new();
    let mut phrase_ended = false;
    for (word, ends_phrase) in words {
        let is_spaced =
            !is_japanese || line.ends_with(is_english) && word.surface.starts_with(is_english);
        let is_digit = |c: char| c.is_ascii_digit();
        line += match (is_spaced, phrase_ended) {
            _ if line.is_empty() => "",
            (true, true) => ", ",
            (true, false) | (false, true) => " ",
            (false, false) if line.ends_with(is_digit) && word.surface.starts_with(is_digit) => {
                "・"
            }
            (false, false) => "",
        };
        match &word.reading {
            Some(reading) if shows_ruby && word.reading_source == ReadingSource::Ruby => {
                with_ruby(&word.surface, reading, &mut line)
            }
            _ => line += &word.surface,
        }
        phrase_ended = ends_phrase;
    }
    line
}

/// Writes 運命《さだめ》, or 抱《いだ》く: kana that the spelling shows stay outside.
fn with_ruby(surface: &str, reading: &str, line: &mut String) {
    let stem = Some(surface.trim_end_matches(is_kana)).filter(|stem| !stem.is_empty());
    let split = stem.and_then(|stem| {
        let ruby = reading.strip_suffix(&kana::katakana(&surface[stem.len()..]))?;
        (!ruby.is_empty()).then_some((stem, ruby))
    });
    let (base, ruby) = split.unwrap_or((surface, reading));
    if !base.chars().all(is_kanji) || line.ends_with(|c: char| is_kanji(c) || c.is_ascii_digit()) {
        line.push('|');
    }
    let ruby: String = ruby.chars().map(kana::to_hiragana).collect();
    line.extend([base, "《", &ruby, "》", &surface[base.len()..]]);
}

/// The reading of some tokens; `None` if any word's is unknown.
pub fn spell_reading(language: &Language, lexicon: &Lexicon, tokens: &[Token]) -> Option<String> {
    let readings = tokens
        .iter()
        .map(|&token| lexicon[token].reading.as_deref());
    let gap = if *language == Language::Japanese {
        ""
    } else {
        " "
    };
    Some(readings.collect::<Option<Vec<_>>>()?.join(gap))
}
