//! The training songs, word for word, with an index that finds every long copy.

use std::ops::Range;

use anyhow::Result;
use rustc_hash::FxHashMap;

use crate::model::archive::{Archive, Array, Writer};
use crate::model::vocabulary::{FIRST_WORD, LINE_START, UNKNOWN};
use crate::model::{Song, Text, Vocabulary, WordId};
use crate::text::Language;

/// So many words in a row from one training song are a copy, whatever lines they cross.
pub const COPIED_SPAN: usize = 8;

/// A whole training line of so many words is a copy.
pub fn copied_line(language: &Language) -> usize {
    if *language == Language::Japanese {
        ANCHOR
    } else {
        5
    }
}

/// The index holds the runs of this many words that start a line, and one every `STRIDE` words
/// after. So every copied line starts with one, and every copied span holds one.
const ANCHOR: usize = 4;
const STRIDE: usize = COPIED_SPAN - ANCHOR + 1;

/// A spelling in 15 bits: the id of its commonest word, or for a rare one a code that it shares.
pub type Code = u16;
const SHARED_CODES: Range<WordId> = 31_000..1 << 15;
const ENDS_LINE: Code = 1 << 15;
const BETWEEN_SONGS: Code = ENDS_LINE;
/// Stands for a spelling outside the vocabulary. The transcript never holds it.
const UNMATCHED: Code = LINE_START as Code;

/// The code of a spelling.
pub fn code(vocabulary: &Vocabulary, surface: &str) -> Code {
    vocabulary
        .spelt(surface)
        .iter()
        .min()
        .map_or(UNMATCHED, |&word| fold(word))
}

fn codes_by_id(vocabulary: &Vocabulary) -> Vec<Code> {
    let mut codes: Vec<Code> = (0..vocabulary.size() as WordId).map(fold).collect();
    for words in vocabulary.spellings() {
        let commonest = words.iter().min().map_or(UNMATCHED, |&word| fold(word));
        words
            .iter()
            .for_each(|&word| codes[word as usize] = commonest);
    }
    codes
}

fn fold(word: WordId) -> Code {
    let shared = SHARED_CODES.start + word % SHARED_CODES.len() as WordId;
    word.min(shared) as Code
}

pub struct Transcript {
    /// Each song's codes, with `ENDS_LINE` added, and `BETWEEN_SONGS` on either side.
    codes: Array<Code>,
    /// Where each anchor starts, grouped by hash.
    anchors: Array<u32>,
    /// Where each group of anchors starts, and where the last ends.
    groups: Array<u32>,
}

impl Transcript {
    pub fn build(text: Text, tokens: usize) -> Result<Self> {
        let by_id = codes_by_id(text.vocabulary);
        let by_token: Vec<Code> = text.ids.iter().map(|&word| by_id[word as usize]).collect();
        let (mut codes, mut of_song) = (text.scratch.spool(2 * tokens + 1), Vec::new());
        codes.push(BETWEEN_SONGS);
        // A counting sort, which needs no room beyond its result.
        let count = tokens / 64 + 1;
        let mut groups = vec![0u32; count + 1];
        text.songs.each(&mut |song| {
            of_song.clear();
            of_song.extend(song.tokens().iter().map(|token| by_token[token.word()]));
            each_anchor(song, |at| groups[group(&of_song[at..], count)] += 1);
            let mut end = 0;
            for line in song.lines() {
                end += line.tokens.len();
                of_song[end - 1] |= ENDS_LINE;
            }
            codes.extend(&of_song);
            codes.push(BETWEEN_SONGS);
        });
        for index in 1..groups.len() {
            groups[index] += groups[index - 1];
        }
        let (mut anchors, mut start) = (vec![0; groups[count] as usize], 1);
        text.songs.each(&mut |song| {
            of_song.clear();
            of_song.extend(song.tokens().iter().map(|token| by_token[token.word()]));
            each_anchor(song, |at| {
                let end = &mut groups[group(&of_song[at..], count)];
                *end -= 1;
                anchors[*end as usize] = (start + at) as u32;
            });
            start += of_song.len() + 1;
        });
        Ok(Self {
            codes: codes.finish()?,
            anchors: text.scratch.keep(anchors)?,
            groups: text.scratch.keep(groups)?,
        })
    }

    pub fn save<'a>(&'a self, file: &mut Writer<'a>) {
        file.large_array("transcript", &self.codes);
        file.large_array("anchors", &self.anchors);
        file.large_array("anchor_groups", &self.groups);
    }

    pub fn load(file: &Archive) -> Result<Self> {
        Ok(Self {
            codes: file.array("transcript")?,
            anchors: file.array("anchors")?,
            groups: file.array("anchor_groups")?,
        })
    }

    /// Whether a copied span or line ends at `text[from]` or later.
    pub fn copies(&self, text: &[Code], from: usize, language: &Language) -> bool {
        let (codes, shortest) = (&*self.codes, copied_line(language));
        (from.saturating_sub(COPIED_SPAN - 1)..text.len()).any(|start| {
            self.matches(text, start).any(|(anchor, span)| {
                let ahead = &codes[anchor..anchor + span.end - start];
                let line = ahead.iter().position(|code| code & ENDS_LINE != 0);
                let whole_line = codes[anchor - 1] & ENDS_LINE != 0
                    && line.is_some_and(|last| last + 1 >= shortest && start + last >= from);
                whole_line || (span.len() >= COPIED_SPAN && span.end > from)
            })
        })
    }

    /// Each anchor equal to the words from `text[start]`, with the whole span of `text` that agrees.
    fn matches(&self, text: &[Code], start: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
        let codes = &*self.codes;
        let anchors = match start + ANCHOR <= text.len() {
            true => {
                let bounds = &self.groups[group(&text[start..], self.groups.len() - 1)..];
                &self.anchors[bounds[0] as usize..bounds[1] as usize]
            }
            false => &[],
        };
        let agree = |(ours, theirs): &(&Code, &Code)| **ours == *theirs & !ENDS_LINE;
        anchors.iter().filter_map(move |&anchor| {
            let (before, after) = codes.split_at(anchor as usize);
            let ahead = text[start..].iter().zip(after).take_while(agree).count();
            (ahead >= ANCHOR).then(|| {
                let behind = text[..start].iter().rev().zip(before.iter().rev());
                (
                    anchor as usize,
                    start - behind.take_while(agree).count()..start + ahead,
                )
            })
        })
    }

    /// For each text, its longest span that stands in a training song. One pass serves them all.
    pub fn longest_copies(&self, texts: &[Vec<Code>]) -> Vec<Range<usize>> {
        let found = self.short_spans(texts);
        let longest = |text: &Vec<Code>| {
            let spans = (0..text.len()).flat_map(|start| {
                let short = spans(&text[start..]).take_while(|span| found[span]).count();
                let short = short + usize::from(text[start] != UNMATCHED);
                let long = self.matches(text, start).map(|(_, span)| span);
                long.chain(std::iter::once(start..start + short))
            });
            spans.max_by_key(Range::len).unwrap_or_default()
        };
        texts.iter().map(longest).collect()
    }

    /// Whether training holds each span of the texts that is too short for the index.
    fn short_spans(&self, texts: &[Vec<Code>]) -> FxHashMap<u128, bool> {
        let slot = |pair: &[Code]| {
            (usize::from(pair[0] & !ENDS_LINE) * 181 + usize::from(pair[1] & !ENDS_LINE)) & 0xffff
        };
        let (mut found, mut wanted) = (FxHashMap::default(), vec![false; 1 << 16]);
        for text in texts {
            for start in 0..text.len().saturating_sub(1) {
                wanted[slot(&text[start..])] = true;
                found.extend(spans(&text[start..]).map(|span| (span, false)));
            }
        }
        let codes = &*self.codes;
        for (start, _) in codes
            .windows(2)
            .enumerate()
            .filter(|(_, pair)| wanted[slot(pair)])
        {
            for span in spans(&codes[start..]) {
                let Some(found) = found.get_mut(&span) else {
                    break;
                };
                *found = true;
            }
        }
        found
    }

    /// Every token in order: its word if that is known, and whether it ends a line.
    pub fn tokens(&self) -> impl Iterator<Item = (WordId, bool)> {
        self.codes.iter().map(|&code| {
            let word = WordId::from(code & !ENDS_LINE);
            let known = (FIRST_WORD..SHARED_CODES.start).contains(&word);
            (if known { word } else { UNKNOWN }, code & ENDS_LINE != 0)
        })
    }
}

/// The openings of a text from two words up to just short of a copy, each packed in a number.
fn spans(text: &[Code]) -> impl Iterator<Item = u128> {
    let pack = |span: &mut u128, code: &Code| {
        *span = *span << 16 | u128::from(code | ENDS_LINE);
        Some(*span)
    };
    text.iter().take(COPIED_SPAN - 1).scan(0, pack).skip(1)
}

fn group(words: &[Code], groups: usize) -> usize {
    let packed = words[..ANCHOR]
        .iter()
        .fold(0u64, |all, code| all << 16 | u64::from(code | ENDS_LINE));
    let hash = (packed ^ packed >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
    ((hash * groups as u64) >> 32) as usize
}

/// Visits each anchor's place among the song's tokens.
fn each_anchor(song: &Song, mut visit: impl FnMut(usize)) {
    let mut start = 0;
    for line in song.lines() {
        let end = start + line.tokens.len();
        (start..end)
            .step_by(STRIDE)
            .filter(|at| at + ANCHOR <= song.tokens().len())
            .for_each(&mut visit);
        start = end;
    }
}
