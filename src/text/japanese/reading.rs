//! The word that a stretch of a phrase makes, once its reading is found.

use super::dictionary::Dictionary;
use super::grammar::Grammar;
use super::shadow::is_drawn_out;
use super::{kana, kanji};
use crate::text::english::{self, phonemes};
use crate::text::overrides::Overrides;
use crate::text::script::{is_hiragana, is_kana};
use crate::text::{ReadingSource, Word};

pub struct Reading {
    pub kana: String,
    /// As it is said, where the dictionary tells: long vowels are marked ー.
    pub sound: Option<String>,
    pub source: ReadingSource,
}

impl Reading {
    pub fn new(kana: String, source: ReadingSource) -> Self {
        Self {
            kana,
            sound: None,
            source,
        }
    }

    /// Puts back the drawn-out vowels that the dictionary was not shown.
    pub fn draw_out(&mut self, surface: &str, respelt: &str) {
        let marks = |text: &str| text.matches(is_drawn_out).count();
        let mut missing = marks(surface).saturating_sub(marks(respelt));
        let mut kana: Vec<char> = self.kana.chars().collect();
        for (from_end, c) in surface.chars().rev().enumerate() {
            if is_drawn_out(c) && missing > 0 {
                kana.insert(
                    kana.len().saturating_sub(from_end).max(1).min(kana.len()),
                    'ー',
                );
                missing -= 1;
                (self.sound, self.kana) = (None, kana.iter().collect());
            }
        }
    }
}

/// Reads a spelling that is no entry: kana as they stand, and kanji as in a compound, but for
/// the last if it is the stem of a word that `inflects`.
pub fn piece_together(spelling: &str, inflects: bool, dictionary: &Dictionary) -> Option<Reading> {
    let mut reading = Reading::new(String::new(), ReadingSource::Rule);
    let is_lone = spelling.chars().count() == 1;
    let mut last = String::new();
    for (at, c) in spelling.char_indices() {
        if is_kana(c) {
            last = kana::to_katakana(c).into();
        } else if c != '々' || last.is_empty() {
            let (alone, rest) = spelling[at..].split_at(c.len_utf8());
            let is_stem = rest.starts_with(is_hiragana) || inflects && is_lone;
            let stem = || kanji::stem(c).filter(|_| is_stem);
            let listed = || dictionary.readings(alone).next();
            let native = || kanji::native(c, kanji::Place::First);
            let sino = || kanji::sino(c).or_else(listed).or_else(native);
            last = stem().or_else(sino)?.into();
            reading.source = ReadingSource::Guess;
        }
        reading.kana = match reading.source == ReadingSource::Guess && !is_kana(c) {
            true => kanji::compound(&reading.kana, &last),
            false => reading.kana + &last,
        };
    }
    Some(reading)
}

pub fn word(
    surface: &str,
    reading: Option<Reading>,
    pos: &str,
    lemma: Option<&str>,
    grammar: [Grammar; 2],
) -> Word {
    let surface = surface.to_lowercase();
    let vowels = reading.as_ref().map(|reading| {
        let spelt = kana::vowels(&reading.kana);
        let said = reading.sound.as_deref().map(kana::vowels);
        match said.filter(|said| said.len() == spelt.len()) {
            Some(said) => said,
            None => lengthened(&reading.kana),
        }
    });
    Word {
        lemma: lemma.map_or_else(|| surface.clone(), String::from),
        surface,
        reading_source: reading
            .as_ref()
            .map_or(ReadingSource::Unknown, |it| it.source),
        reading: reading.map(|reading| reading.kana),
        pos: Some(pos.into()),
        moras: vowels
            .as_ref()
            .and_then(|vowels| vowels.len().try_into().ok()),
        vowels,
        binds_left: grammar[0].binds_left(),
        binds_right: grammar[1].binds_right(),
    }
}

/// The vowels of a reading in which ウ after o is taken for a long o.
fn lengthened(reading: &str) -> String {
    let mut said = String::new();
    for (at, c) in reading.char_indices() {
        let is_whole = !reading[at + c.len_utf8()..].starts_with(kana::is_small);
        let follows_o = said.chars().next_back().and_then(kana::vowel) == Some('o');
        said.push(if c == 'ウ' && is_whole && follows_o {
            'ー'
        } else {
            c
        });
    }
    kana::vowels(&said)
}

/// An English word in a Japanese line. Brackets set its phonemes apart from the kana around.
pub fn english_word(surface: &str, is_initials: bool, overrides: &Overrides) -> Word {
    let mut word = english::word(surface, overrides);
    if is_initials && word.reading_source != ReadingSource::Override {
        word.reading = english::letter_by_letter(surface);
        word.moras = word
            .reading
            .as_deref()
            .map(|it| phonemes::syllables(it) as u8);
    }
    Word {
        reading: word.reading.as_ref().map(|reading| format!("[{reading}]")),
        reading_source: match word.reading_source {
            kept @ (ReadingSource::Unknown | ReadingSource::Override) => kept,
            _ => ReadingSource::English,
        },
        vowels: word.reading.as_deref().map(phonemes::japanese_vowels),
        pos: Some("英単語".into()),
        ..word
    }
}
