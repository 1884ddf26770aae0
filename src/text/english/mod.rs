//! English words: their sounds, syllables and lemmas.

mod dictionary;
mod grammar;
mod guess;
mod layout;
mod letters;
mod numbers;
pub mod phonemes;
mod pronounce;

pub use dictionary::{held_out, look_up};
pub use grammar::is_stop_word;
pub use guess::guess;
pub use pronounce::fallback;
pub(super) use pronounce::{letter_by_letter, pronounce, uncensored};

use super::overrides::Overrides;
use super::{ReadingSource, Word};

/// All that is known of a lower-case spelling.
pub(super) fn word(surface: &str, overrides: &Overrides) -> Word {
    let given = overrides.english(surface);
    let given = given.map(|reading| (reading.to_owned(), ReadingSource::Override));
    let (reading, source) = given.or_else(|| pronounce(surface)).unzip();
    let reading_of = reading.as_deref();
    let lemma = grammar::lemma(surface);
    Word {
        surface: surface.into(),
        reading_source: source.unwrap_or_default(),
        pos: grammar::part_of_speech(surface, &lemma).map(String::from),
        lemma,
        moras: reading_of.and_then(|it| phonemes::syllables(it).try_into().ok()),
        vowels: reading_of.map(phonemes::vowels),
        reading,
        binds_left: false,
        binds_right: grammar::binds_right(surface),
    }
}
