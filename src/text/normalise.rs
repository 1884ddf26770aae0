//! Folds the ways of typing a line into one, without changing what is sung.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::compose;

/// A line in NFKC, with plain apostrophes, single spaces and nothing invisible.
pub fn normalise(line: &str) -> Cow<'_, str> {
    let line = line.trim();
    let bytes = line.as_bytes();
    // No early exit, so that the compiler checks many bytes at once.
    let is_odd = |byte: u8| !(b' '..=b'~').contains(&byte) | (byte == b'`');
    let odd = bytes.iter().fold(false, |odd, &byte| odd | is_odd(byte));
    let pairs = bytes.iter().zip(bytes.iter().skip(1));
    let wide_gap = pairs.fold(false, |found, (&a, &b)| found | (a == b' ') & (b == b' '));
    if !odd && !wide_gap {
        return line.into();
    }
    let mut folded = String::with_capacity(line.len());
    line.chars().for_each(|c| fold(c, &mut folded));
    if !folded.chars().all(is_settled) {
        let composed: String = folded.nfkc().collect();
        folded.clear();
        composed.chars().for_each(|c| fold(c, &mut folded));
    }
    folded.truncate(folded.trim_end().len());
    folded.into()
}

/// Whether NFKC is sure to leave a character alone.
fn is_settled(c: char) -> bool {
    matches!(c, ' '..='~' | '、'..='〜' | 'ぁ'..='ゖ' | 'ァ'..='ー' | '一'..='鿿' | '“' | '”')
}

fn fold(c: char, line: &mut String) {
    match c {
        '!'..='_' | 'a'..='~' | 'ぁ'..='ゖ' | '一'..='鿿' => line.push(c),
        '’' | '‘' | 'ʼ' | '´' | '`' | '′' | '\u{91}' | '\u{92}' => line.push('\''),
        '‐' | '‑' => line.push('-'),
        '！' => line.push('!'),
        '？' => line.push('?'),
        '…' => line.push_str("..."),
        '～' | '〰' => line.push('〜'),
        // NFKC would make a space of these. On a kana that has no voiced form they are a growl.
        '゛' | 'ﾞ' | '\u{3099}' => voice('\u{3099}', line),
        '゜' | 'ﾟ' | '\u{309a}' => voice('\u{309a}', line),
        // NFKC would make sung letters of these.
        '™' | '℠' => {}
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' => {}
        '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}' => {}
        '\u{fe00}'..='\u{fe0f}' | '\u{e0000}'..='\u{e01ef}' => {}
        _ if c.is_whitespace() || c.is_control() || matches!(c, '\u{3164}' | '\u{2800}') => {
            if !line.is_empty() && !line.ends_with(' ') {
                line.push(' ');
            }
        }
        _ => line.push(c),
    }
}

fn voice(mark: char, line: &mut String) {
    if let Some(kana) = line.pop() {
        let wide = std::iter::once(kana).nfkc().next().unwrap_or(kana);
        line.push(compose(wide, mark).unwrap_or(kana));
    }
}
