//! Takes out of a raw text what is not sung.
//!
//! Most texts are clean already, so each step first looks for a cheap sign of its junk, and a
//! pattern is compiled only when a text shows that sign.

/// A regular expression that is compiled when first used.
macro_rules! pattern {
    ($pattern:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("the pattern is valid"));
        &*PATTERN
    }};
}
pub(crate) use pattern;

mod aozora;
mod credits;
mod headings;
mod markup;
mod names;
mod page_junk;
mod shape;
mod singers;
mod timed;
mod translations;

use std::borrow::Cow;

use regex::{Captures, Regex};

pub use aozora::without_annotations;

/// A text without its junk.
pub struct Cleaned<'a> {
    pub text: Cow<'a, str>,
    /// What was taken out, by kind, with counts.
    pub removed: Vec<(&'static str, u32)>,
    /// Why the text is not a song, if it is not.
    pub excluded: Option<&'static str>,
}

/// Cleans a whole song. Section labels and ruby stay, for the analysis to read.
pub fn clean(raw: &str) -> Cleaned<'_> {
    let mut song = Cleaned {
        text: with_unix_newlines(raw.trim_start_matches('\u{feff}').into()),
        removed: Vec::new(),
        excluded: None,
    };
    markup::remove(&mut song);
    timed::remove(&mut song);
    page_junk::remove(&mut song);
    let has_cjk = !song.text.is_ascii() && song.text.bytes().any(|byte| byte >= 0xe3);
    let has_guests = credits::remove(&mut song, has_cjk);
    if has_cjk {
        aozora::remove(&mut song);
        translations::remove(&mut song);
    }
    shape::remove_double_spacing(&mut song);
    shape::remove_second_copy(&mut song);
    singers::remove(&mut song, has_guests);
    song.excluded = shape::reason_to_exclude(&song.text);
    song
}

/// The text with `\n` for every `\r\n` and lone `\r`.
pub fn with_unix_newlines(text: Cow<'_, str>) -> Cow<'_, str> {
    match memchr::memchr(b'\r', text.as_bytes()) {
        Some(_) => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        None => text,
    }
}

impl Cleaned<'_> {
    fn has(&self, sign: &str) -> bool {
        memchr::memmem::find(self.text.as_bytes(), sign.as_bytes()).is_some()
    }

    /// Each line, trimmed.
    fn lines(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.text.lines().map(str::trim)
    }

    fn is_timed(&self) -> bool {
        self.removed.iter().any(|(kind, _)| *kind == "timestamp")
    }

    fn count(&mut self, kind: &'static str, count: usize) {
        match self.removed.iter_mut().find(|(known, _)| *known == kind) {
            Some((_, total)) => *total += count as u32,
            None if count > 0 => self.removed.push((kind, count as u32)),
            None => {}
        }
    }

    /// Takes the new text if anything was removed to make it.
    fn update(&mut self, kind: &'static str, count: usize, text: String) {
        if count > 0 {
            self.text = text.into();
            self.count(kind, count);
        }
    }

    /// Replaces each match for which `with` has a replacement.
    fn replace(
        &mut self,
        kind: &'static str,
        pattern: &Regex,
        with: impl Fn(&Captures) -> Option<String>,
    ) {
        let mut count = 0;
        let text = pattern.replace_all(&self.text, |found: &Captures| {
            with(found)
                .inspect(|_| count += 1)
                .unwrap_or_else(|| found[0].to_owned())
        });
        if let Cow::Owned(text) = text {
            self.update(kind, count, text);
        }
    }

    fn delete(&mut self, kind: &'static str, pattern: &Regex) {
        self.replace(kind, pattern, |_| Some(String::new()));
    }

    /// Drops the lines that are junk, given their number from 0 and their trimmed text.
    fn drop_lines(&mut self, kind: &'static str, mut is_junk: impl FnMut(usize, &str) -> bool) {
        let (mut kept, mut count) = (String::with_capacity(self.text.len()), 0);
        for (number, line) in self.text.split_inclusive('\n').enumerate() {
            match is_junk(number, line.trim()) {
                true => count += 1,
                false => kept.push_str(line),
            }
        }
        self.update(kind, count, kept);
    }
}

const COLONS: [char; 4] = [':', '：', '∶', '︰'];

/// The words before the first colon and those after it, unless it is that of a time of day.
fn before_colon(line: &str) -> Option<(&str, &str)> {
    let (label, rest) = line.split_once(COLONS)?;
    let is_time = label.ends_with(char::is_numeric) && rest.starts_with(char::is_numeric);
    (!is_time).then_some((label.trim(), rest))
}

fn is_kana(c: char) -> bool {
    matches!(c, 'ぁ'..='ゖ' | 'ァ'..='ヺ' | 'ｦ'..='ﾝ')
}

fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}')
}
