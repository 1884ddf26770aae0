//! Names, lists, years and flags, as people and their programs write them in a cell.

use unicode_normalization::UnicodeNormalization;

use crate::text::Language;
use crate::text::clean::pattern;

/// What R, pandas, SQL and spreadsheets write for no value.
pub(super) fn is_missing(cell: &str) -> bool {
    matches!(
        cell.trim(),
        "" | "NA" | "N/A" | "n/a" | "#N/A" | "NaN" | "nan" | "NULL" | "null" | "\\N" | "<NA>"
    )
}

/// A name without invisible characters, odd spaces and markup, in composed form.
pub fn tidy(name: &str) -> Option<String> {
    let decoded = html_escape::decode_html_entities(name);
    let name = match decoded.contains("</") {
        true => pattern!("</?(?:b|i|u|em|strong|span|a)(?: [^<>]*)?>").replace_all(&decoded, ""),
        false => decoded,
    };
    let invisible = |c: &char| {
        matches!(
            c,
            '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}'
        )
    };
    let name = match name.is_ascii() {
        true => name,
        false => name.nfc().filter(|c| !invisible(c)).collect(),
    };
    let words: Vec<_> = name.split_whitespace().collect();
    (!words.is_empty()).then(|| words.join(" "))
}

pub(super) fn name(cell: &str) -> Option<String> {
    tidy(cell).filter(|name| !is_missing(name))
}

/// The items of a JSON array, or of a list as Python prints it.
fn bracketed(cell: &str) -> Option<Vec<String>> {
    let inner = cell.trim().strip_circumfix('[', ']')?;
    serde_json::from_str(cell).ok().or_else(|| {
        let inner = inner.strip_circumfix(['\'', '"'], ['\'', '"'])?;
        let inner = inner.replace("\", ", "', ").replace(", \"", ", '");
        Some(inner.split("', '").map(str::to_owned).collect())
    })
}

/// The main artist, where a cell lists several.
pub(super) fn first_of_list(cell: String) -> String {
    bracketed(&cell)
        .and_then(|names| names.into_iter().next())
        .unwrap_or(cell)
}

/// The genres in a cell. A comma parts them only under a plural header, since one genre's name
/// may hold commas.
pub(super) fn genres(cell: &str, is_plural: bool) -> Vec<String> {
    let separators = |c| matches!(c, ';' | '|') || is_plural && matches!(c, ',' | '、');
    bracketed(cell).unwrap_or_else(|| {
        // MetroLyrics' word for no genre.
        let names = cell.split(separators).filter_map(name);
        names
            .filter(|name| name != "Not Available" && name != "-")
            .collect()
    })
}

/// The year of a number or of a date in any order, if it is written with four digits.
pub(super) fn year(cell: &str) -> Option<i32> {
    let cell: String = cell.nfkc().collect();
    let grouped = cell.trim().replace([',', '.', ' ', '\''], "");
    let numbers = cell
        .split(|c: char| !c.is_ascii_digit())
        .chain([grouped.as_str()]);
    numbers
        .filter(|digits| matches!(digits.len(), 4 | 8))
        .filter_map(|digits| digits.get(..4)?.parse().ok())
        .find(|year| (1000..=2200).contains(year))
}

pub(super) fn is_true(cell: &str) -> bool {
    matches!(
        cell.trim().to_ascii_lowercase().as_str(),
        "true" | "1" | "yes" | "y" | "t"
    )
}

pub(super) fn language(cell: &str) -> Language {
    match cell.to_lowercase().as_str() {
        "ja" | "ja-jp" | "ja_jp" | "jp" | "jpn" | "japanese" | "日本語" => Language::Japanese,
        "en" | "en-us" | "en_us" | "en-gb" | "en_gb" | "eng" | "english" | "英語" => {
            Language::English
        }
        _ => Language::Other(cell.into()),
    }
}

/// The start of a cell, for a message.
pub(super) fn excerpt(cell: &str) -> String {
    let start: String = cell
        .lines()
        .next()
        .unwrap_or_default()
        .chars()
        .take(40)
        .collect();
    format!("`{start}`")
}
