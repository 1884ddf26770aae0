//! How much a song's lines rhyme with those just before them.

use xxhash_rust::xxh3::xxh3_64;

use crate::text::{self, Language, Word};

/// A line is compared with so many lines before it.
const REACH: usize = 2;

/// The last eight vowels of a word or line, a byte each, the last one lowest.
#[derive(Clone, Copy, Default)]
pub struct Vowels(u64);

impl Vowels {
    pub fn of(word: &Word) -> Self {
        let letters = word.vowels.as_deref().unwrap_or_default().bytes();
        Self(letters.fold(0, |vowels, letter| vowels << 8 | u64::from(letter)))
    }

    /// Joins words, last first, as far back as their vowels are known.
    pub fn ending(words: impl Iterator<Item = Self>) -> Self {
        let mut ending = Self(0);
        for word in words.take_while(|word| word.0 != 0) {
            match word.0.checked_shl(ending.count() * 8) {
                Some(earlier) => ending.0 |= earlier,
                None => break,
            }
        }
        ending
    }

    fn count(self) -> u32 {
        8 - self.0.leading_zeros() / 8
    }

    fn shared(self, other: Self) -> u32 {
        ((self.0 ^ other.0).trailing_zeros() / 8).min(self.count())
    }
}

/// The [`Ending::key`] of a line, given its words.
pub fn key<'a>(language: &Language, line: impl DoubleEndedIterator<Item = &'a Word>) -> u32 {
    text::rhyme_key(language, line).map_or(0, |key| xxh3_64(key.as_bytes()) as u32)
}

/// How a line ends.
#[derive(Default)]
pub struct Ending {
    /// The last word's spelling.
    pub spelling_id: u32,
    /// A hash of what lines must share to rhyme; zero if unknown.
    pub key: u32,
    pub vowels: Vowels,
}

/// The lines that rhyme, and the sum of each line's longest run of shared final vowels.
/// A word does not rhyme with itself.
pub fn measure(endings: &[Ending]) -> (u32, u32) {
    let (mut rhymed_lines, mut rhymed_vowels) = (0, 0);
    for (index, line) in endings.iter().enumerate() {
        let before = endings[index.saturating_sub(REACH)..index].iter();
        let mut others = before.filter(|other| other.spelling_id != line.spelling_id);
        rhymed_vowels += others
            .clone()
            .map(|other| line.vowels.shared(other.vowels))
            .max()
            .unwrap_or(0);
        rhymed_lines += u32::from(line.key != 0 && others.any(|other| other.key == line.key));
    }
    (rhymed_lines, rhymed_vowels)
}
