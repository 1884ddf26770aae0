//! A song's counts by value: the measures of the `song_tallies` view.

use std::collections::BTreeMap;

use super::known::Class;
use crate::text::Lyrics;

/// How many lines or phrases have each length.
#[derive(Default)]
pub struct Lengths(Vec<u32>);

impl Lengths {
    /// Leaves out an unknown length.
    pub fn add(&mut self, moras: Option<u32>) {
        if let Some(moras) = moras.map(|moras| moras as usize) {
            self.0.resize(self.0.len().max(moras + 1), 0);
            self.0[moras] += 1;
        }
    }
}

impl serde::Serialize for Lengths {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().enumerate().filter(|(_, count)| **count > 0))
    }
}

#[derive(Default)]
pub struct Tallies {
    pub lines: Lengths,
    pub phrases: Lengths,
    /// The tokens of each class.
    pub classes: Vec<u32>,
}

#[derive(Default, serde::Serialize)]
struct Measures<'a> {
    language: BTreeMap<&'a str, u32>,
    line_moras: Lengths,
    phrase_moras: Lengths,
    pos: BTreeMap<&'a str, u32>,
    reading_source: BTreeMap<&'a str, u32>,
    script: BTreeMap<&'a str, u32>,
    removed: BTreeMap<&'a str, u32>,
}

impl Tallies {
    pub fn into_json(self, lyrics: &Lyrics, classes: &[Class]) -> String {
        let removed = lyrics.removed.iter();
        let mut measures = Measures {
            language: [(lyrics.language.code(), self.classes.iter().sum())].into(),
            line_moras: self.lines,
            phrase_moras: self.phrases,
            removed: removed.map(|(kind, count)| (&**kind, *count)).collect(),
            ..Measures::default()
        };
        for ((pos, source), tokens) in classes.iter().zip(self.classes) {
            if tokens > 0 {
                *measures
                    .pos
                    .entry(pos.as_deref().unwrap_or_default())
                    .or_default() += tokens;
                *measures.reading_source.entry(source.name()).or_default() += tokens;
            }
        }
        for lines in lyrics.lines.chunk_by(|one, next| one.script == next.script) {
            *measures.script.entry(&lines[0].script).or_default() += lines.len() as u32;
        }
        serde_json::to_string(&measures).expect("maps of strings and numbers serialise")
    }
}
