//! Moras and vowels of kana.

/// The text with its hiragana made katakana.
pub fn katakana(text: &str) -> String {
    text.chars().map(to_katakana).collect()
}

pub fn to_katakana(c: char) -> char {
    match c {
        'ゐ' | 'ヰ' => 'イ',
        'ゑ' | 'ヱ' => 'エ',
        'ぁ'..='ゖ' => char::from_u32(c as u32 + 0x60).unwrap_or(c),
        _ => c,
    }
}

/// The vowel of a katakana; `n` for ン and `q` for ッ.
fn vowel(c: char) -> Option<char> {
    /// For ァ to ヺ, in Unicode's order.
    const VOWELS: &[u8; 90] = b"aaiiuueeooaaiiuueeooaaiiuueeooaaiiquueeooaiueo\
        aaaiiiuuueeeoooaiueoaauuooaiueoaaieonuaeaieo";
    let index = (c as usize).checked_sub('ァ' as usize)?;
    VOWELS.get(index).map(|&vowel| vowel.into())
}

/// Whether a kana may share a mora with the one before.
pub fn is_small(c: char) -> bool {
    matches!(
        to_katakana(c),
        'ァ' | 'ィ' | 'ゥ' | 'ェ' | 'ォ' | 'ャ' | 'ュ' | 'ョ' | 'ヮ'
    )
}

/// Whether two katakana make one mora. A small vowel that only draws out the one before, as in
/// ネェ or サァ, is a mora of its own.
pub fn combines(before: char, small: char) -> bool {
    let is_glide = matches!(small, 'ャ' | 'ュ' | 'ョ' | 'ヮ');
    is_small(small)
        && match vowel(before) {
            None | Some('n' | 'q') => false,
            _ if is_glide => true,
            _ if is_small(before) => false,
            // クゥ and グゥ spell kwu and gwu.
            same if same == vowel(small) => matches!(before, 'ク' | 'グ'),
            Some('a') => false,
            _ => true,
        }
}

/// One letter a mora: its vowel, `n` for ン or `q` for ッ. Anything but kana is passed over.
pub fn vowels(reading: &str) -> String {
    let mut vowels = String::new();
    let mut before = ' ';
    for c in reading.chars().map(to_katakana) {
        if combines(before, c) {
            vowels.pop();
        }
        vowels.extend(match c {
            'ー' => vowels.chars().last().or(Some('a')),
            _ => vowel(c),
        });
        before = c;
    }
    vowels
}

pub fn count_moras(reading: &str) -> usize {
    vowels(reading).len()
}

/// The kana with its voicing mark, if it can take one.
pub fn voiced(c: char) -> char {
    unicode_normalization::char::compose(c, '\u{3099}').unwrap_or(c)
}

pub fn half_voiced(c: char) -> char {
    unicode_normalization::char::compose(c, '\u{309a}').unwrap_or(c)
}

pub fn unvoiced(c: char) -> char {
    let mut parts = unicode_normalization::UnicodeNormalization::nfd(std::iter::once(c));
    parts.next().unwrap_or(c)
}

pub fn to_hiragana(c: char) -> char {
    match c {
        'ァ'..='ヶ' => char::from_u32(c as u32 - 0x60).unwrap_or(c),
        _ => c,
    }
}
