//! Turns an analysed song into the rows and counts that are stored.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;

use xxhash_rust::xxh3::xxh3_64;

use super::rhymes::{self, Ending, Vowels};
use super::word_index::{Identity, WordIndex};
use super::{chain, families, repeats, sums};
use crate::store::songs::{Counts, Derived, LineRow};
use crate::store::words::reading_source_name;
use crate::text::{self, Language, Lexicon, Line, Lyrics, ReadingSource, Token, Word};

/// The words in a window of the moving type-token ratio.
const TTR_WINDOW: usize = 50;

/// What a token needs from its word.
#[derive(Clone, Copy, Default)]
struct Known {
    identity: Identity,
    /// An index into `Deriver::languages`, from 1: a word's ids depend on its song's language.
    language: u16,
    /// An index into `Deriver::classes`.
    class: u16,
    moras: Option<u8>,
    rhyme: u32,
    vowels: Vowels,
}

/// One thread's caches for the words of one growing lexicon.
#[derive(Default)]
pub struct Deriver {
    known: Vec<Known>,
    languages: Vec<Language>,
    /// Each pair of a part of speech and a source of readings met so far.
    classes: Vec<(Option<String>, ReadingSource)>,
    /// By spelling id, for the song in hand: the count, and the last position from 1.
    seen: Vec<(u32, u32)>,
}

impl Deriver {
    pub fn derive(
        &mut self,
        mut lyrics: Lyrics,
        lexicon: &Lexicon,
        index: &Mutex<WordIndex>,
    ) -> Derived {
        if lyrics.excluded.is_some() {
            lyrics.lines.clear();
        }
        let words = self.look_up(&lyrics, lexicon, index);
        let mut rest = &words[..];
        let by_line: Vec<&[Known]> = lyrics
            .lines
            .iter()
            .map(|line| rest.split_off(..line.tokens.len()).unwrap_or_default())
            .collect();
        let surface_hashes: Vec<u64> = words
            .iter()
            .map(|word| word.identity.surface_hash)
            .collect();
        let line_hash = |words: &&[Known]| {
            words
                .iter()
                .map(|word| word.identity.surface_hash)
                .fold(0, chain)
        };
        let line_hashes: Vec<u64> = by_line.iter().map(line_hash).collect();
        let repeats = repeats::find(&lyrics, &line_hashes);
        let (spellings, moving_ttr) = self.count_spellings(&words);

        let (rhymed_lines, rhymed_vowels) = rhymes::measure(&endings(&lyrics, lexicon, &by_line));

        let line_lengths = by_line.iter().map(|words| words.len());
        let mut derived = Derived {
            language: lyrics.language.code().into(),
            content_hash: surface_hashes
                .iter()
                .copied()
                .fold(xxh3_64(lyrics.language.code().as_bytes()), chain)
                as i64,
            analysis_hash: analysis_hash(&lyrics, &by_line, &repeats.chorus),
            counts: Counts {
                words: words.len() as u32,
                unique_lines: count(&repeats.repeated, |&repeated| !repeated),
                unique_words: spellings.len() as u32,
                chorus_lines: count(&repeats.chorus, |&chorus| chorus),
                rhymed_lines,
                rhymed_vowels,
                unread_lines: count(&by_line, |words| moras(words).is_none()),
                moving_ttr,
            },
            stanzas: repeats.stanzas,
            tallies: self.tallies(&lyrics, &by_line),
            spellings: sums::pack(&spellings),
            prints: families::prints(&surface_hashes, line_lengths.zip(line_hashes)),
            excluded: lyrics.excluded,
            ..Derived::default()
        };
        let mut strings = Vec::with_capacity(words.len() * 12);
        derived.lines.reserve_exact(by_line.len());
        for (number, (line, words)) in lyrics.lines.into_iter().zip(by_line).enumerate() {
            derived.lines.push(LineRow {
                stanza_no: lyrics.has_stanzas.then_some(line.stanza + 1),
                moras: moras(words),
                repeated: repeats.repeated[number],
                chorus: repeats.chorus[number],
                arrays: push_arrays(&mut strings, &line, words),
                text: push_text(&mut strings, &line.text),
                script: line.script,
            });
        }
        derived.strings = String::from_utf8(strings).expect("JSON and text are UTF-8");
        derived
    }

    /// The word of every token, line after line.
    fn look_up(
        &mut self,
        lyrics: &Lyrics,
        lexicon: &Lexicon,
        index: &Mutex<WordIndex>,
    ) -> Vec<Known> {
        let language = position_in(&mut self.languages, &lyrics.language) + 1;
        self.known.resize(lexicon.words().len(), Known::default());
        let mut words = Vec::with_capacity(lyrics.lines.iter().map(|line| line.tokens.len()).sum());
        for &token in lyrics.lines.iter().flat_map(|line| &line.tokens) {
            let known = &mut self.known[token.word()];
            if known.language != language {
                let word = &lexicon[token];
                let identity = index
                    .lock()
                    .expect("no thread has panicked")
                    .identify(&lyrics.language, word);
                let class =
                    position_in(&mut self.classes, &(word.pos.clone(), word.reading_source));
                *known = Known {
                    identity,
                    language,
                    class,
                    moras: word.moras,
                    rhyme: rhyme_hash(&lyrics.language, [word].into_iter()),
                    vowels: Vowels::of(word),
                };
                self.seen.resize(
                    self.seen.len().max(identity.spelling_id as usize + 1),
                    (0, 0),
                );
            }
            words.push(*known);
        }
        words
    }

    /// Each spelling's count, by id, and the mean share of distinct words in a moving window.
    fn count_spellings(&mut self, words: &[Known]) -> (Vec<(u32, u32)>, Option<f64>) {
        let windows = (words.len() + 1).saturating_sub(TTR_WINDOW);
        let (mut ids, mut distinct) = (Vec::with_capacity(words.len()), 0);
        for (word, position) in words.iter().zip(1..) {
            let (count, last) = &mut self.seen[word.identity.spelling_id as usize];
            if *count == 0 {
                ids.push(word.identity.spelling_id);
            }
            // The token is new to each window that holds it and starts after the one before.
            let after = (*last as usize).max(usize::saturating_sub(position, TTR_WINDOW));
            distinct += position.min(windows).saturating_sub(after);
            (*count, *last) = (*count + 1, position as u32);
        }
        ids.sort_unstable();
        let counts = ids
            .iter()
            .map(|&id| (id, std::mem::take(&mut self.seen[id as usize]).0));
        // At single precision the ratios add up exactly, in whatever order songs were stored.
        let ratio =
            (windows > 0).then(|| f64::from(distinct as f32 / (windows * TTR_WINDOW) as f32));
        (counts.collect(), ratio)
    }

    fn tallies(&self, lyrics: &Lyrics, by_line: &[&[Known]]) -> String {
        let (mut classes, mut lines, mut phrases) =
            (vec![0; self.classes.len()], Vec::new(), Vec::new());
        let mut scripts = BTreeMap::<&str, u32>::new();
        for (line, &words) in lyrics.lines.iter().zip(by_line) {
            *scripts.entry(&line.script).or_default() += 1;
            words
                .iter()
                .for_each(|word| classes[usize::from(word.class)] += 1);
            tally_length(&mut lines, words);
            let mut rest = words;
            for phrase in text::phrases(&line.tokens) {
                tally_length(
                    &mut phrases,
                    rest.split_off(..phrase.len()).unwrap_or_default(),
                );
            }
        }
        let (mut parts, mut sources) =
            (BTreeMap::<&str, u32>::new(), BTreeMap::<String, u32>::new());
        for ((pos, source), &tokens) in self
            .classes
            .iter()
            .zip(&classes)
            .filter(|(_, tokens)| **tokens > 0)
        {
            *parts.entry(pos.as_deref().unwrap_or_default()).or_default() += tokens;
            *sources.entry(reading_source_name(*source)).or_default() += tokens;
        }
        let nonzero =
            |counts: Vec<u32>| (0..).zip(counts).filter(|&(_, count)| count > 0).collect();
        let tallies = Tallies {
            language: [(lyrics.language.code(), classes.iter().sum())].into(),
            line_moras: nonzero(lines),
            phrase_moras: nonzero(phrases),
            pos: parts,
            reading_source: sources,
            script: scripts,
            removed: lyrics
                .removed
                .iter()
                .map(|(kind, count)| (kind.as_str(), *count))
                .collect(),
        };
        serde_json::to_string(&tallies).expect("maps of strings and numbers serialise")
    }
}

/// The measures of the `song_tallies` view.
#[derive(serde::Serialize)]
struct Tallies<'a> {
    language: BTreeMap<&'a str, u32>,
    line_moras: BTreeMap<u32, u32>,
    phrase_moras: BTreeMap<u32, u32>,
    pos: BTreeMap<&'a str, u32>,
    reading_source: BTreeMap<String, u32>,
    script: BTreeMap<&'a str, u32>,
    removed: BTreeMap<&'a str, u32>,
}

fn position_in<T: Clone + PartialEq>(items: &mut Vec<T>, item: &T) -> u16 {
    let position = items
        .iter()
        .position(|other| other == item)
        .unwrap_or_else(|| {
            items.push(item.clone());
            items.len() - 1
        });
    position as u16
}

fn count<T>(items: &[T], test: impl Fn(&T) -> bool) -> u32 {
    items.iter().filter(|item| test(item)).count() as u32
}

fn moras(words: &[Known]) -> Option<u32> {
    words.iter().map(|word| word.moras.map(u32::from)).sum()
}

fn tally_length(counts: &mut Vec<u32>, words: &[Known]) {
    if let Some(length) = moras(words) {
        counts.resize(counts.len().max(length as usize + 1), 0);
        counts[length as usize] += 1;
    }
}

fn analysis_hash(lyrics: &Lyrics, by_line: &[&[Known]], chorus: &[bool]) -> i64 {
    let lines = lyrics
        .lines
        .iter()
        .zip(by_line)
        .zip(chorus)
        .map(|((line, words), &chorus)| {
            let ends = |token: &Token| {
                u64::from(token.ends_phrase()) * 2 + u64::from(token.ends_bunsetsu())
            };
            let tokens = line
                .tokens
                .iter()
                .zip(*words)
                .map(|(token, word)| word.identity.word_hash ^ ends(token));
            tokens.fold(u64::from(line.stanza) * 2 + u64::from(chorus), chain)
        });
    lines.fold(u64::from(lyrics.has_stanzas), chain) as i64
}

fn rhyme_hash<'a>(language: &Language, words: impl DoubleEndedIterator<Item = &'a Word>) -> u32 {
    text::rhyme_key(language, words).map_or(0, |key| xxh3_64(key.as_bytes()) as u32)
}

fn endings(lyrics: &Lyrics, lexicon: &Lexicon, by_line: &[&[Known]]) -> Vec<Ending> {
    let ending = |(line, words): (&Line, &&[Known])| {
        let last = words.last()?;
        // Only a Japanese rhyme reaches beyond the last word.
        let key = match lyrics.language {
            Language::Japanese => rhyme_hash(
                &lyrics.language,
                line.tokens.iter().map(|&token| &lexicon[token]),
            ),
            _ => last.rhyme,
        };
        let vowels = Vowels::ending(words.iter().rev().map(|word| word.vowels));
        Some(Ending {
            spelling_id: last.identity.spelling_id,
            key,
            vowels,
        })
    };
    lyrics
        .lines
        .iter()
        .zip(by_line)
        .map(|line| ending(line).unwrap_or_default())
        .collect()
}

fn push_text(out: &mut Vec<u8>, text: &str) -> Range<usize> {
    out.extend_from_slice(text.as_bytes());
    out.len() - text.len()..out.len()
}

/// Appends the line's three JSON arrays, and says where they are. An empty list of ends is left out.
fn push_arrays(out: &mut Vec<u8>, line: &Line, words: &[Known]) -> [Range<usize>; 3] {
    fn push(out: &mut Vec<u8>, numbers: impl Iterator<Item = u32>) -> Range<usize> {
        let start = out.len();
        serde::Serializer::collect_seq(&mut serde_json::Serializer::new(&mut *out), numbers)
            .expect("writing to memory succeeds");
        start..out.len()
    }
    let inner = &line.tokens[..line.tokens.len().saturating_sub(1)];
    let word_ids = push(out, words.iter().map(|word| word.identity.word_id));
    let [phrases, bunsetsu] = [Token::ends_phrase, Token::ends_bunsetsu].map(|ends| {
        let mut positions = inner
            .iter()
            .zip(1..)
            .filter(|(token, _)| ends(**token))
            .map(|(_, position)| position)
            .peekable();
        if positions.peek().is_some() {
            push(out, positions)
        } else {
            0..0
        }
    });
    [word_ids, phrases, bunsetsu]
}
