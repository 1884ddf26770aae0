//! The script of a line.

use std::sync::LazyLock;

use regex::Regex;

use super::english;

pub fn is_hiragana(c: char) -> bool {
    matches!(c, 'ぁ'..='ゖ' | 'ゝ' | 'ゞ')
}

pub fn is_katakana(c: char) -> bool {
    matches!(c, 'ァ'..='ヺ' | 'ー'..='ヾ')
}

pub fn is_kana(c: char) -> bool {
    is_hiragana(c) || is_katakana(c)
}

pub fn is_kanji(c: char) -> bool {
    matches!(c, '一'..='鿿' | '々'..='〇' | '〻' | '㐀'..='䶿' | '\u{f900}'..='\u{faff}')
        || matches!(c, '\u{20000}'..='\u{323af}')
}

pub fn is_latin(c: char) -> bool {
    c.is_ascii_alphabetic() || matches!(c, 'À'..='ɏ' | 'Ḁ'..='ỿ') && c.is_alphabetic()
}

/// The letters of a text, by script.
#[derive(Default)]
pub struct Letters {
    pub kana: usize,
    pub kanji: usize,
    pub latin: usize,
    pub other: usize,
}

impl Letters {
    pub fn count(text: &str) -> Self {
        let mut letters = Self::default();
        for c in text.chars() {
            match c {
                _ if is_kana(c) || matches!(c, 'ｦ'..='ﾝ') => letters.kana += 1,
                _ if is_kanji(c) => letters.kanji += 1,
                _ if is_latin(c) || matches!(c, 'Ａ'..='Ｚ' | 'ａ'..='ｚ') => {
                    letters.latin += 1
                }
                _ => letters.other += usize::from(c.is_alphabetic()),
            }
        }
        letters
    }
}

/// `japanese`, `latin`, `romaji`, `han` (kanji that are not Japanese), `mixed` or `other`.
pub fn of_line(text: &str, in_japanese_song: bool) -> &'static str {
    let letters = Letters::count(text);
    match (letters.kana + letters.kanji, letters.latin, letters.other) {
        (0, 0, 0) if in_japanese_song => "japanese",
        (0, _, 0) if is_romaji(text) => "romaji",
        (0, _, 0) => "latin",
        (0, 0, _) => "other",
        (_, 0, 0) if letters.kana == 0 && (!in_japanese_song || is_chinese(text)) => "han",
        (_, 0, 0) => "japanese",
        _ => "mixed",
    }
}

/// Whether a lower-case word is made of Japanese syllables.
pub fn is_romaji_word(word: &str) -> bool {
    static SYLLABLES: LazyLock<Regex> = LazyLock::new(|| {
        let onset = "kk?y?|gy?|ss?h?|z|j|t?ch|tt?s?|d|ny?|hy?|f|by?|pp?y?|my?|y|ry?|w";
        Regex::new(&format!("^(?:(?:{onset})?[aiueoāīūēōâîûêô]|n'?)+$")).expect("a valid pattern")
    });
    // Hepburn has none of these, though English and Spanish do.
    const FOREIGN: [&str; 9] = ["fa", "fe", "fi", "fo", "ti", "tu", "si", "ye", "wi"];
    !word.contains(['l', 'v', 'x', 'q'])
        && !FOREIGN.iter().any(|syllable| word.contains(syllable))
        && SYLLABLES.is_match(word)
}

/// Whether a lower-case word is among the commonest of romanised lyrics.
pub fn is_common_romaji(word: &str) -> bool {
    #[rustfmt::skip]
    let is_common = matches!(
        word,
        "wa" | "wo" | "ga" | "ni" | "no" | "mo" | "kara" | "made" | "dake" | "demo" | "kimi"
            | "boku" | "watashi" | "anata" | "ore" | "kono" | "sono" | "ano" | "koto" | "mono"
            | "nai" | "iru" | "yume" | "sora" | "kokoro" | "ima" | "ai" | "koi" | "itsumo"
            | "zutto" | "motto" | "kitto" | "desu" | "suki"
    );
    is_common
}

/// Whether a line without kana has the little words of Chinese, as a translation would.
fn is_chinese(line: &str) -> bool {
    let weight = |c| match c {
        '你' | '们' | '們' | '这' | '這' | '吗' | '嗎' | '呢' | '吧' | '啊' | '么' | '麼' => {
            2
        }
        '的' | '了' | '我' | '是' | '在' | '那' | '也' | '就' | '都' | '着' | '没' => 1,
        _ => 0,
    };
    line.chars().map(weight).sum::<usize>() >= 2
}

pub fn latin_words(lower: &str) -> impl Iterator<Item = &str> {
    let words = lower.split(|c: char| !is_latin(c) && c != '\'');
    words.filter(|word| !word.is_empty())
}

fn is_romaji(line: &str) -> bool {
    let lower = line.to_lowercase();
    if !latin_words(&lower).any(is_common_romaji) {
        return false;
    }
    let mut words: Vec<&str> = latin_words(&lower).collect();
    words.sort_unstable();
    words.dedup();
    let all = words.len();
    words.retain(|word| is_romaji_word(word));
    let is_telling = |word: &str| match english::look_up(word) {
        Some(_) => is_common_romaji(word) && word != "no" && word != "made",
        None => word.len() > 3,
    };
    all >= 3 && words.len() * 5 >= all * 4 && words.iter().filter(|it| is_telling(it)).count() >= 2
}

/// Enough for a line of a song that is known to be in romaji.
pub fn is_mostly_romaji(line: &str) -> bool {
    let lower = line.to_lowercase();
    let romaji = latin_words(&lower).filter(|word| is_romaji_word(word));
    romaji.count() * 3 >= latin_words(&lower).count() * 2
}
