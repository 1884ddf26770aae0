//! What the spelling model sees of a word. The build, which learns the weights, shares this file.
//!
//! The model is linear in hashed features. It first picks the vowel letter that takes the stress,
//! and then each letter's sound, from the word's end.

pub const WEIGHT_BITS: u32 = 21;
/// A letter has at most this many sounds, whose weights for a feature stand together.
pub const MAX_SOUNDS: usize = 32;

pub type StressFeatures = [u32; 35];
const VOWEL_FEATURES: usize = 27;
const CONSONANT_FEATURES: usize = 12;

/// A letter among its neighbours. Those take five bits each, the nearest lowest; 0 is beyond the word.
#[derive(Clone, Copy, Default)]
pub struct Letter {
    code: u64,
    before: u64,
    after: u64,
    /// The same with two bits each, which only tell vowels from consonants.
    shape_before: u64,
    shape_after: u64,
    /// Runs of vowels that end before it, and that start after it.
    runs_before: u64,
    runs_after: u64,
    /// The word's first and last letters.
    start: u64,
    end: u64,
}

/// The letters of a word in a to z.
pub fn letters(word: &[u8]) -> Vec<Letter> {
    let mut letters = vec![Letter::default(); word.len()];
    let (mut end, mut shape, mut runs) = (0, 0, 0);
    for (letter, byte) in letters.iter_mut().zip(word) {
        letter.code = u64::from(byte & 31);
        runs += u64::from(shape & 3 == 2 && !letter.is_vowel());
        (letter.before, letter.shape_before, letter.runs_before) = (end, shape, runs);
        (end, shape) = (end << 5 | letter.code, shape << 2 | letter.shape());
    }
    let (mut start, mut shape, mut runs) = (0, 0, 0);
    for letter in letters.iter_mut().rev() {
        runs += u64::from(shape & 3 == 2 && !letter.is_vowel());
        (letter.after, letter.shape_after, letter.runs_after) = (start, shape, runs);
        (start, shape) = (start << 5 | letter.code, shape << 2 | letter.shape());
    }
    for letter in &mut letters {
        (letter.start, letter.end) = (start, end);
    }
    letters
}

/// The nearest few of some packed letters.
fn near(letters: u64, count: u32) -> u64 {
    letters & ((1 << (5 * count)) - 1)
}

/// Where the weights of some features are. Each is hashed with its place in the list.
fn places<const N: usize>(seed: u64, features: [(u64, u64); N]) -> [u32; N] {
    let mut places = [0; N];
    let mut at = 0;
    // Iterators would slow the unoptimised build down.
    while at < N {
        let (first, second) = features[at];
        let hash = (first ^ (seed << 6 | at as u64) << 48).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = (hash ^ hash >> 29 ^ second).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        places[at] = (hash >> (64 - WEIGHT_BITS)) as u32;
        at += 1;
    }
    places
}

impl Letter {
    pub fn is_vowel(&self) -> bool {
        // The codes of a, e, i, o, u and y.
        (1u32 << 1 | 1 << 5 | 1 << 9 | 1 << 15 | 1 << 21 | 1 << 25) >> self.code & 1 == 1
    }

    fn shape(&self) -> u64 {
        1 + u64::from(self.is_vowel())
    }

    /// Numbers the list of sounds that it chooses from.
    pub fn menu(&self, is_stressed: bool) -> usize {
        2 * self.code as usize + usize::from(is_stressed)
    }

    /// The letter, with so many before and after it.
    fn window(&self, before: u32, after: u32) -> (u64, u64) {
        (
            near(self.before, before),
            near(self.after, after) << 5 | self.code,
        )
    }

    #[rustfmt::skip]
    pub fn stress_features(&self) -> StressFeatures {
        let &Self { code, start, end, runs_before: left, runs_after: right, .. } = self;
        let (shape_before, shape_after) = (self.shape_before & 0xff_ffff, self.shape_after & 0xff_ffff);
        let (place, window) = (left << 8 | right, |before, after| self.window(before, after));
        places(0, [
            window(0, 0), window(0, 1), window(0, 2), window(0, 3), window(0, 4), window(0, 5),
            window(0, 7), window(1, 1), window(1, 2), window(1, 3), window(2, 0), window(2, 1),
            window(2, 2), window(2, 4), window(2, 8), window(3, 1), window(4, 2), window(6, 1),
            window(8, 2), window(8, 3),
            (code, place), (window(0, 2).1, place),
            (near(end, 1), place), (near(end, 2), place),
            (near(end, 3), right), (near(end, 4), right), (near(end, 5), right),
            (near(start, 2), place),
            (near(start, 3), left), (near(start, 4), left), (near(start, 5), left), (near(start, 6), left),
            (shape_before, right), (shape_after, left), (shape_after, near(end, 2)),
        ])
    }

    /// How many of its sound features count. Consonants are easier, and each feature costs a cache miss.
    pub fn sound_feature_count(&self) -> usize {
        if self.is_vowel() {
            VOWEL_FEATURES
        } else {
            CONSONANT_FEATURES
        }
    }

    /// `stressed` is the word's stressed letter, and `later` comes from [`with_sound`].
    #[rustfmt::skip]
    pub fn sound_features(&self, stressed: &Self, later: u64) -> [u32; VOWEL_FEATURES] {
        let &Self { before, after, start, end, .. } = self;
        let is_stressed = (before, after) == (stressed.before, stressed.after);
        // How far it is from the stress, and from the word's end.
        let beat = (self.runs_before + 3).saturating_sub(stressed.runs_before).min(6);
        let (right, window) = (self.runs_after.min(3), |before, after| self.window(before, after));
        places(1 + self.menu(is_stressed) as u64, [
            window(0, 1), window(0, 3), window(1, 0), window(1, 1), window(1, 2), window(2, 1),
            window(2, 4), window(3, 0), window(4, 2),
            (later & 0xff, near(before, 1)), (later & 0xffff, beat), (near(end, 2), right),
            // Only vowels get the rest.
            window(0, 2), window(0, 5), window(1, 3), window(2, 0), window(2, 2), window(3, 1),
            window(6, 1),
            (beat, right), (beat, near(after, 2)), (beat, near(before, 1) << 5 | near(after, 1)),
            (later & 0xff_ffff, near(after, 1)), (later & 0xffff_ffff, 0),
            (near(end, 3), 0), (near(start, 3), 0), (self.shape_after & 0xfff, self.shape_before & 0xf),
        ])
    }
}

/// The sounds of the later letters, a byte of hash each, with one more before them.
pub fn with_sound(later: u64, sound: &str) -> u64 {
    let hash = sound
        .bytes()
        .fold(0, |hash: u64, byte| hash * 37 + u64::from(byte));
    (later << 8) | (hash % 251)
}
