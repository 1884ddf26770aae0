//! Syllables, vowels and rhyme of a reading in ARPAbet.

/// Each vowel, with its letter in a vowel pattern and the nearest Japanese vowel.
const VOWELS: [(&str, char, char); 15] = [
    ("AA", 'a', 'a'),
    ("AE", 'A', 'a'),
    ("AH", 'V', 'a'),
    ("AO", 'O', 'o'),
    ("AW", 'W', 'u'),
    ("AY", 'Y', 'i'),
    ("EH", 'E', 'e'),
    ("ER", 'R', 'a'),
    ("EY", 'e', 'i'),
    ("IH", 'I', 'i'),
    ("IY", 'i', 'i'),
    ("OW", 'o', 'o'),
    ("OY", 'Q', 'i'),
    ("UH", 'U', 'u'),
    ("UW", 'u', 'u'),
];
const CONSONANTS: &str = "B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH";

fn vowel(phoneme: &str) -> Option<&(&str, char, char)> {
    let name = phoneme.strip_suffix(['0', '1', '2'])?;
    VOWELS.iter().find(|vowel| vowel.0 == name)
}

pub fn is_arpabet(reading: &str) -> bool {
    let is_consonant = |phoneme| CONSONANTS.split(' ').any(|it| it == phoneme);
    let mut phonemes = reading.split(' ');
    syllables(reading) > 0 && phonemes.all(|it| vowel(it).is_some() || is_consonant(it))
}

pub fn syllables(reading: &str) -> usize {
    reading.bytes().filter(u8::is_ascii_digit).count()
}

/// One letter a syllable.
pub fn vowels(reading: &str) -> String {
    let vowels = reading.split(' ').filter_map(vowel);
    vowels.map(|vowel| vowel.1).collect()
}

/// One Japanese vowel a syllable: the one that it ends on.
pub fn japanese_vowels(reading: &str) -> String {
    let vowels = reading.split(' ').filter_map(vowel);
    vowels.map(|vowel| vowel.2).collect()
}

/// The phonemes from the last stressed vowel, or else the last vowel, without their stress.
pub fn rhyme(reading: &str) -> Option<String> {
    let digit = reading.rfind(['1', '2']).or_else(|| reading.rfind('0'))?;
    let tail = reading.get(digit.checked_sub(2)?..)?;
    Some(tail.chars().filter(|c| !c.is_ascii_digit()).collect())
}
