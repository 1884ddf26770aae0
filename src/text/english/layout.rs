//! What the build, which writes the English tables, and the analyser, which reads them, agree on.

/// The slots of the open-addressed index from a spelling to its line in the dictionary.
pub const SLOTS: usize = 1 << 18;

/// A slot holds its line's offset in these low bits, and above them the same bits of the
/// spelling's hash, so that a search for a missing word seldom reads a line.
pub const OFFSET_MASK: u32 = (1 << 22) - 1;

/// FNV-1a.
pub fn hash(spelling: &str) -> usize {
    let mut hash: u32 = 0x811c_9dc5;
    for &byte in spelling.as_bytes() {
        hash = (hash ^ byte as u32).wrapping_mul(0x0100_0193);
    }
    (hash ^ hash >> 15) as usize
}

/// Whether a word is among the tenth that the spelling tree never learns from.
pub fn is_held_out(spelling: &str) -> bool {
    hash(spelling).is_multiple_of(10)
}

pub const FEATURES: usize = 13;

/// What is known of the letters after the one being read; words are read from their end.
#[derive(Clone, Copy, Default)]
pub struct Tail {
    sound: u8,
    syllables: u8,
    stressed: bool,
}

impl Tail {
    /// Takes in one more letter's sound, given by number and as phonemes.
    pub fn push(&mut self, sound: u8, phonemes: &str) {
        self.sound = sound;
        for &byte in phonemes.as_bytes() {
            self.syllables = (self.syllables + byte.is_ascii_digit() as u8).min(4);
            self.stressed |= byte == b'1';
        }
    }

    /// All that the spelling tree may ask about a letter. Beyond the word's ends stands 0.
    pub fn features(self, word: &[u8], at: usize) -> [u8; FEATURES] {
        let mut features = [0; FEATURES];
        let (from, to) = (at.saturating_sub(4), word.len().min(at + 5));
        features[from + 4 - at..to + 4 - at].copy_from_slice(&word[from..to]);
        features[9] = self.sound;
        features[10] = self.syllables;
        features[11] = self.stressed as u8;
        let mut in_vowel = false;
        for letter in &word[..at] {
            let vowel = matches!(letter, b'a' | b'e' | b'i' | b'o' | b'u' | b'y');
            features[12] += (vowel && !in_vowel && features[12] < 2) as u8;
            in_vowel = vowel;
        }
        features
    }
}

/// The spelling tree is an array of these. The root is first, and siblings stand together.
pub const NODE_BYTES: usize = 8;
/// A node's bytes: the answer to its parent's question that leads here, then the likeliest
/// sound, the feature to ask about, the number of children and the first child's index.
pub const ANSWER: usize = 0;
pub const SOUND: usize = 1;
pub const FEATURE: usize = 2;
pub const CHILDREN: usize = 3;
pub const FIRST_CHILD: usize = 4;
