//! Typists' annotations, above all those of Aozora Bunko's texts.

use std::borrow::Cow;

use super::Cleaned;

const KIND: &str = "annotation";

pub(super) fn remove(song: &mut Cleaned) {
    if song.has("［＃") {
        // A character outside Shift_JIS is described, not given; 〓 is the printer's stand-in.
        song.replace(KIND, pattern!("※［＃([^］\n]*)］"), |found| {
            Some(described(&found[1]).unwrap_or('〓').into())
        });
        song.delete(KIND, pattern!("(?m)^(?:［＃[^］\n]*］)+\n|［＃[^］\n]*］"));
        let with_reading = pattern!("(?:｜[^｜《\n]*|[一-鿿々]*)〓[一-鿿々〓]*《([^》\n]+)》");
        song.replace(KIND, with_reading, |found| Some(found[1].into()));
    }
    if song.has("ルビ：") {
        song.replace(KIND, pattern!("（ルビ：([^）\n]+)）"), |found| {
            Some(format!("《{}》", &found[1]))
        });
    }
    if song.has("＼") {
        song.replace(KIND, pattern!("([ぁ-ヿ]+)、／＼"), |found| {
            Some(format!("{0}、{0}", &found[1]))
        });
        song.replace(
            KIND,
            pattern!("((?:[ぁ-ヿ]|[一-鿿]+(?:《[^》\n]+》)?){1,4})／(″?)＼"),
            |found| {
                let repeated = repeated_part(&found[1]);
                let mut letters = repeated.chars();
                let first = letters.next()?;
                let voiced = unicode_normalization::char::compose(first, '\u{3099}')
                    .filter(|_| !found[2].is_empty());
                Some(format!(
                    "{}{}{}",
                    &found[1],
                    voiced.unwrap_or(first),
                    letters.as_str()
                ))
            },
        );
    }
}

/// The text that the long repeat mark ／＼ stands for. The mark does not say how far back it
/// reaches: two characters is usual, and three for a word such as ころり.
fn repeated_part(before: &str) -> &str {
    let unit = pattern!("[ぁ-ヿ][ぁぃぅぇぉゃゅょァィゥェォャュョ]?|[一-鿿]+(?:《[^》]+》)?");
    let starts: Vec<usize> = unit.find_iter(before).map(|found| found.start()).collect();
    let units = match before.chars().next_back() {
        Some('》') => 1,
        Some('り' | 'リ') if starts.len() == 3 => 3,
        _ => 2,
    };
    &before[starts
        .get(starts.len().saturating_sub(units))
        .copied()
        .unwrap_or(0)..]
}

/// The character of a description that gives its code point, or numbers a part.
fn described(description: &str) -> Option<char> {
    let found = pattern!(r"U\+([0-9A-F]{4,5})|^ローマ数字([1-9])、").captures(description)?;
    match found.get(1) {
        Some(code) => char::from_u32(u32::from_str_radix(code.as_str(), 16).ok()?),
        None => char::from_u32('Ⅰ' as u32 + found[2].parse::<u32>().ok()? - 1),
    }
}

/// A heading or other line as it is printed, without annotations or ruby.
pub fn without_annotations(line: &str) -> String {
    let mut song = Cleaned {
        text: Cow::Borrowed(line),
        removed: Vec::new(),
        excluded: None,
    };
    remove(&mut song);
    pattern!("｜|《[^》]*》")
        .replace_all(&song.text, "")
        .trim()
        .into()
}
