//! Turns an analysed song into the rows and counts that are stored.

use std::ops::Range;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::known::KnownWords;
use super::rhymes::{self, Ending, Vowels};
use super::tallies::Tallies;
use super::word_index::WordIndex;
use super::{chain, families, repeats};
use crate::store::songs::{Counts, Derived, LineRow};
use crate::store::spellings;
use crate::text::{Language, Lexicon, Line, Lyrics};

/// The words in a window of the moving type-token ratio.
const TTR_WINDOW: usize = 50;

/// One thread's caches for the words of one growing lexicon.
#[derive(Default)]
pub struct Deriver {
    known: KnownWords,
    /// By spelling id, for the song in hand: the count, and the last position from 1.
    seen: Vec<(u32, u32)>,
}

/// What is gathered from a song's tokens, line by line.
#[derive(Default)]
struct Gathered {
    /// For each token.
    surface_hashes: Vec<u64>,
    spelling_ids: Vec<u32>,
    /// For each line, of its spellings.
    line_hashes: Vec<u64>,
    /// Of all that a model sees of the tokens.
    tokens_hash: u64,
    tallies: Tallies,
    strings: Vec<u8>,
    /// For the line in hand.
    phrase_ends: Vec<u32>,
    bunsetsu_joins: Vec<u32>,
}

impl Deriver {
    pub fn derive(&mut self, mut lyrics: Lyrics, lexicon: &Lexicon, index: &WordIndex) -> Derived {
        if lyrics.excluded.is_some() {
            lyrics.lines.clear();
        }
        self.known.meet(&lyrics, lexicon, index);
        let words = lyrics.lines.iter().map(|line| line.tokens.len()).sum();
        let mut song = Gathered::new(words, self.known.classes.len());
        let gather = |line| song.line(line, &self.known);
        let mut lines: Vec<LineRow> = lyrics.lines.iter().map(gather).collect();

        let repeats = repeats::find(&lyrics, &song.line_hashes);
        let mut analysis_hash = chain(song.tokens_hash, lyrics.has_stanzas.into());
        for (number, (row, line)) in lines.iter_mut().zip(&lyrics.lines).enumerate() {
            row.stanza_no = lyrics.has_stanzas.then_some(line.stanza + 1);
            (row.repeated, row.chorus) = (repeats.repeated[number], repeats.chorus[number]);
            analysis_hash = chain(
                analysis_hash,
                u64::from(line.stanza) * 2 + u64::from(row.chorus),
            );
        }

        let (spellings, moving_ttr) = self.count_spellings(&song.spelling_ids);
        let ending = |line| {
            self.ending(line, &lyrics.language, lexicon)
                .unwrap_or_default()
        };
        let endings: Vec<Ending> = lyrics.lines.iter().map(ending).collect();
        let (rhymed_lines, rhymed_vowels) = rhymes::measure(&endings);
        let count = |test: fn(&&LineRow) -> bool| lines.iter().filter(test).count() as u32;
        let language = lyrics.language.code();
        let surfaces = bytemuck::cast_slice(&song.surface_hashes);
        let line_lengths = lyrics.lines.iter().map(|line| line.tokens.len());
        Derived {
            language: language.into(),
            content_hash: xxh3_64_with_seed(surfaces, xxh3_64(language.as_bytes())) as i64,
            analysis_hash: analysis_hash as i64,
            counts: Counts {
                words: words as u32,
                unique_lines: count(|line| !line.repeated),
                unique_words: spellings.len() as u32,
                chorus_lines: count(|line| line.chorus),
                rhymed_lines,
                rhymed_vowels,
                unread_lines: count(|line| line.moras.is_none()),
                moving_ttr,
            },
            stanzas: repeats.stanzas,
            lines,
            strings: String::from_utf8(song.strings).expect("JSON and text are UTF-8"),
            tallies: song.tallies.into_json(&lyrics, &self.known.classes),
            spellings: spellings::pack(&spellings),
            prints: families::prints(&song.surface_hashes, line_lengths.zip(song.line_hashes)),
            excluded: lyrics.excluded,
        }
    }

    /// Each spelling's id and count, and the mean share of distinct words in a moving window.
    fn count_spellings(&mut self, tokens: &[u32]) -> (Vec<(u32, u32)>, Option<f64>) {
        let highest = tokens.iter().copied().max().unwrap_or_default() as usize;
        self.seen.resize(self.seen.len().max(highest + 1), (0, 0));
        let windows = (tokens.len() + 1).saturating_sub(TTR_WINDOW);
        let (mut ids, mut spellings, mut distinct) = (vec![0; tokens.len()], 0, 0);
        for (&id, position) in tokens.iter().zip(1..) {
            let (count, last) = &mut self.seen[id as usize];
            // Whether a word is new cannot be foreseen, so a branch would be slow.
            ids[spellings] = id;
            spellings += usize::from(*count == 0);
            // The token is new to each window that holds it and starts after the one before.
            let after = (*last as usize).max(usize::saturating_sub(position, TTR_WINDOW));
            distinct += position.min(windows).saturating_sub(after);
            (*count, *last) = (*count + 1, position as u32);
        }
        let counts = ids[..spellings]
            .iter()
            .map(|&id| (id, std::mem::take(&mut self.seen[id as usize]).0));
        // At single precision the ratios add up exactly, in whatever order songs were stored.
        let ratio =
            (windows > 0).then(|| f64::from(distinct as f32 / (windows * TTR_WINDOW) as f32));
        (counts.collect(), ratio)
    }

    fn ending(&self, line: &Line, language: &Language, lexicon: &Lexicon) -> Option<Ending> {
        let (tokens, last) = (line.tokens.iter(), &self.known[*line.tokens.last()?]);
        Some(Ending {
            spelling_id: last.spelling_id,
            // Only a Japanese rhyme reaches beyond the last word.
            key: match language {
                Language::Japanese => {
                    rhymes::key(language, tokens.clone().map(|&token| &lexicon[token]))
                }
                _ => last.rhyme,
            },
            vowels: Vowels::ending(tokens.rev().map(|&token| self.known[token].vowels)),
        })
    }
}

impl Gathered {
    fn new(words: usize, classes: usize) -> Self {
        Self {
            surface_hashes: Vec::with_capacity(words),
            spelling_ids: Vec::with_capacity(words),
            tallies: Tallies {
                classes: vec![0; classes],
                ..Tallies::default()
            },
            strings: Vec::with_capacity(words * 12),
            ..Self::default()
        }
    }

    /// Takes in a line, in one pass over its tokens. Its row lacks what depends on other lines.
    fn line(&mut self, line: &Line, known: &KnownWords) -> LineRow {
        let sum = |one: Option<u32>, other: Option<u32>| Some(one? + other?);
        let (mut hash, mut tokens_hash, mut word_bits) = (0, self.tokens_hash, 0);
        let (mut moras, mut phrase_moras) = (Some(0), Some(0));
        let start = self.strings.len();
        self.strings.push(b'[');
        for (&token, position) in line.tokens.iter().zip(1..) {
            let word = &known[token];
            word.push_id(&mut self.strings);
            self.surface_hashes.push(word.surface_hash);
            self.spelling_ids.push(word.spelling_id);
            self.tallies.classes[usize::from(word.class)] += 1;
            hash = chain(hash, word.surface_hash);
            let ends = u64::from(token.ends_phrase()) * 2 + u64::from(token.ends_bunsetsu());
            tokens_hash = chain(tokens_hash, word.word_hash ^ ends);
            word_bits |= 1 << word.line_bit;
            phrase_moras = sum(phrase_moras, word.moras.map(u32::from));
            if token.ends_phrase() {
                self.phrase_ends.push(position);
                self.tallies.phrases.add(phrase_moras);
                (moras, phrase_moras) = (sum(moras, phrase_moras), Some(0));
            } else if !token.ends_bunsetsu() {
                self.bunsetsu_joins.push(position);
            }
        }
        self.strings.pop_if(|last| *last == b',');
        self.strings.push(b']');
        // The last token always ends a phrase.
        self.phrase_ends.pop();
        self.tallies.lines.add(moras);
        self.line_hashes.push(hash);
        self.tokens_hash = chain(tokens_hash, line.tokens.len() as u64);
        let arrays = [
            start..self.strings.len(),
            drain_as_json(&mut self.phrase_ends, &mut self.strings),
            drain_as_json(&mut self.bunsetsu_joins, &mut self.strings),
        ];
        self.strings.extend_from_slice(line.text.as_bytes());
        LineRow {
            moras,
            word_bits,
            text: arrays[2].end..self.strings.len(),
            arrays,
            script: line.script.clone(),
            ..LineRow::default()
        }
    }
}

/// Appends the positions as a JSON array, or nothing if there are none, and says where they are.
fn drain_as_json(positions: &mut Vec<u32>, out: &mut Vec<u8>) -> Range<usize> {
    let start = out.len();
    if !positions.is_empty() {
        serde_json::to_writer(&mut *out, positions).expect("writing to memory succeeds");
        positions.clear();
    }
    start..out.len()
}
