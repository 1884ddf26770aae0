//! The user's own readings.

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::FxHashMap;

use super::english::{self, phonemes};
use super::japanese::kana;
use super::normalise::normalise;
use super::script::{is_kana, is_kanji};

/// Reads lines of `spelling<TAB or comma>reading`; `#` starts a comment line.
pub fn parse_overrides(text: &str) -> Result<Vec<(String, String)>> {
    let mut pairs = Vec::new();
    let mut spellings = FxHashMap::default();
    for (number, line) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
        let line = line.trim_start_matches('\u{feff}').trim();
        if line.starts_with('#') || line.trim_matches(',').is_empty() {
            continue;
        }
        let separators: &[char] = if line.contains('\t') {
            &['\t']
        } else {
            &[',', '，', '、', ';']
        };
        let fields = line
            .split(separators)
            .map(|field| normalise(field.trim().trim_matches('"')));
        let fields: Vec<_> = fields.filter(|field| !field.is_empty()).collect();
        let [spelling, reading] = &fields[..] else {
            bail!("line {number}: expected a spelling, a tab or comma, and a reading: {line:?}");
        };
        let is_header = reading.eq_ignore_ascii_case("reading") || reading == "読み";
        if pairs.is_empty() && is_header {
            continue;
        }
        let (key, sound) = resolve(spelling, reading).with_context(|| format!("line {number}"))?;
        if let Some((earlier, other)) = spellings.insert(key, (number, sound.clone())) {
            ensure!(
                other == sound,
                "lines {earlier} and {number} give {spelling} different readings: keep one"
            );
        }
        pairs.push((spelling.to_string(), reading.to_string()));
    }
    Ok(pairs)
}

/// The spelling in lower case, and the reading in katakana or ARPAbet.
fn resolve(spelling: &str, reading: &str) -> Result<(String, String)> {
    let (key, reading) = (normalise(spelling).to_lowercase(), normalise(reading));
    ensure!(
        !key.is_empty() && !reading.is_empty(),
        "an override needs a spelling and a reading"
    );
    ensure!(
        !key.contains(' '),
        "{spelling:?} is several words: give each its own reading"
    );
    if reading.chars().all(is_kana) {
        return Ok((key, kana::katakana(&reading)));
    }
    ensure!(
        !key.contains(|c| is_kana(c) || is_kanji(c)),
        "the reading of {spelling} must be in kana, not {reading:?}"
    );
    if phonemes::is_arpabet(&reading.to_uppercase()) {
        return Ok((key, reading.to_uppercase()));
    }
    let is_respelling = reading
        .chars()
        .all(|c| c.is_ascii_lowercase() || " -'".contains(c));
    let respelt = english::pronounce(&reading.replace(' ', "-")).filter(|_| is_respelling);
    let (sound, _) = respelt.with_context(|| {
        format!(
            "the reading of {spelling} must be kana, ARPAbet with stress digits (HH OW1 M IY0) \
             or lower-case words that sound alike, not {reading:?}"
        )
    })?;
    Ok((key, sound))
}

#[derive(Default)]
pub struct Overrides {
    english: FxHashMap<String, String>,
    japanese: FxHashMap<String, String>,
    /// The bytes of the longest Japanese spelling.
    longest: usize,
}

impl Overrides {
    pub fn new(pairs: &[(String, String)]) -> Result<Self> {
        let mut overrides = Self::default();
        for (spelling, reading) in pairs {
            let (key, sound) = resolve(spelling, reading)?;
            if sound.is_ascii() {
                overrides.english.insert(key, sound);
            } else {
                overrides.longest = overrides.longest.max(key.len());
                overrides.japanese.insert(key, sound);
            }
        }
        Ok(overrides)
    }

    pub fn english(&self, spelling: &str) -> Option<&str> {
        self.english.get(spelling).map(String::as_str)
    }

    /// The overrides that a Japanese text starts with, longest first: their bytes and readings.
    pub fn japanese(&self, text: &str) -> impl Iterator<Item = (usize, &str)> {
        let lengths = (1..=self.longest.min(text.len())).rev();
        lengths.filter_map(|length| {
            let reading = self.japanese.get(&text.get(..length)?.to_lowercase())?;
            Some((length, reading.as_str()))
        })
    }
}
