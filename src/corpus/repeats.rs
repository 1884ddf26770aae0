//! Finds repeated lines and stanzas, and so the likely choruses.

use rustc_hash::FxHashMap;

use super::chain;
use crate::store::songs::StanzaRow;
use crate::text::{self, Lyrics};

/// What repeats in a song.
pub struct Repeats {
    /// For each line: do the same words stand earlier?
    pub repeated: Vec<bool>,
    pub chorus: Vec<bool>,
    /// Empty if the song has no stanzas.
    pub stanzas: Vec<StanzaRow>,
}

/// `hashes` stands for each line's words.
pub fn find(lyrics: &Lyrics, hashes: &[u64]) -> Repeats {
    let mut spans = FxHashMap::<u64, (usize, usize)>::with_capacity_and_hasher(
        hashes.len(),
        Default::default(),
    );
    for (index, &hash) in hashes.iter().enumerate() {
        spans.entry(hash).or_insert((index, index)).1 = index;
    }
    // For each line, where its words first and last stand.
    let spans: Vec<(usize, usize)> = hashes.iter().map(|hash| spans[hash]).collect();
    let repeated = spans
        .iter()
        .enumerate()
        .map(|(index, span)| span.0 < index)
        .collect();
    if !lyrics.has_stanzas {
        return Repeats {
            repeated,
            chorus: recurring_runs(&spans),
            stanzas: Vec::new(),
        };
    }

    let (mut chorus, mut stanzas, mut earlier) =
        (Vec::new(), Vec::new(), rustc_hash::FxHashSet::default());
    for lines in lyrics
        .lines
        .chunk_by(|line, next| line.stanza == next.stanza)
    {
        let range = chorus.len()..chorus.len() + lines.len();
        let elsewhere =
            |span: &&(usize, usize)| !range.contains(&span.0) || !range.contains(&span.1);
        let mostly_recurs = spans[range.clone()].iter().filter(elsewhere).count() * 2 > lines.len();
        let label = lyrics
            .labels
            .get(lines[0].stanza as usize)
            .cloned()
            .flatten();
        let is_chorus = mostly_recurs || label.as_deref().is_some_and(text::is_chorus_label);
        chorus.resize(range.end, is_chorus);
        let repeated = !earlier.insert(hashes[range].iter().copied().fold(0, chain));
        stanzas.push(StanzaRow {
            label,
            lines: lines.len() as u32,
            repeated,
            chorus: is_chorus,
        });
    }
    Repeats {
        repeated,
        chorus,
        stanzas,
    }
}

/// Without stanzas, a chorus is two or more lines in a row that each stand twice.
fn recurring_runs(spans: &[(usize, usize)]) -> Vec<bool> {
    let recurs = |index: usize| {
        spans
            .get(index)
            .is_some_and(|(first, last)| last - first > 1)
    };
    let in_run =
        |index: usize| recurs(index) && (recurs(index + 1) || recurs(index.wrapping_sub(1)));
    (0..spans.len()).map(in_run).collect()
}
