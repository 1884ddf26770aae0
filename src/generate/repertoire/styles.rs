//! How long lines, stanzas and songs are, and how choruses and each genre differ from the rest.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::ops::{Range, RangeInclusive};

use anyhow::{Result, anyhow};
use flate2::Compression;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::{Deserialize, Serialize};

use crate::generate::meter::MAX_MORAS;
use crate::model::archive::{Archive, Array, Writer};
use crate::model::{Line, Song, Text};

const MOST_GENRES: usize = 64;
/// Genres that are tallied in one pass over the songs.
const GENRES_AT_ONCE: usize = 8;
/// Fewer lines than this say nothing of how long such lines are.
const FEWEST_LINES: u32 = 20;
/// Added to a word's counts, seen and expected, so that a rare word's weight stays near one.
const SMOOTHING: f32 = 2.0;
/// A weight is stored as its logarithm, in steps of this size.
const WEIGHT_STEP: f32 = 1.0 / 48.0;

/// The habits of some of the training lines.
#[derive(Clone, Serialize, Deserialize)]
pub struct Style {
    /// The lengths of all but the shortest and longest tenths of lines.
    pub moras: RangeInclusive<usize>,
    /// The median stanza, brought to between four and eight lines.
    pub stanza_lines: usize,
    /// Which bytes of the word weights are its own, unless it is that of all the lines.
    row: Option<Range<usize>>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    all: Style,
    chorus: Style,
    genres: BTreeMap<String, Style>,
    song_lines: Histogram,
    line_tokens: Histogram,
}

pub struct Styles {
    header: Header,
    /// Each row is deflated, since the words that a genre lacks come in long runs of one weight.
    weights: Array<u8>,
}

/// How often each whole number occurs.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Histogram(Vec<u32>);

impl Histogram {
    fn add(&mut self, value: usize) {
        let value = value.min(MAX_MORAS);
        self.0.resize(self.0.len().max(value + 1), 0);
        self.0[value] += 1;
    }

    fn total(&self) -> u32 {
        self.0.iter().sum()
    }

    fn quantile(&self, share: f64) -> usize {
        let (wanted, mut below) = (share * f64::from(self.total()), 0);
        let reaches = |count: &u32| {
            below += count;
            f64::from(below) > wanted
        };
        self.0.iter().position(reaches).unwrap_or(0).max(1)
    }
}

struct Tally {
    words: Vec<u32>,
    moras: Histogram,
    stanza_lines: Histogram,
}

impl Tally {
    fn new(text: Text) -> Self {
        Self {
            words: vec![0; text.vocabulary.size()],
            moras: Histogram::default(),
            stanza_lines: Histogram::default(),
        }
    }

    /// Adds some of a song's lines. `moras` is by word of the lexicon.
    fn add(&mut self, text: Text, moras: &[u8], song: &Song, wanted: fn(&Line) -> bool) {
        let lines: Vec<Line> = song.lines().filter(wanted).collect();
        for line in &lines {
            let mut length = 0;
            for token in line.tokens {
                self.words[text.ids[token.word()] as usize] += 1;
                length += usize::from(moras[token.word()]);
            }
            self.moras.add(length);
        }
        if song.has_stanzas {
            let stanzas = lines.chunk_by(|a, b| a.stanza == b.stanza);
            stanzas.for_each(|stanza| self.stanza_lines.add(stanza.len()));
        }
    }

    /// Its style, whose word weights it adds to `weights`.
    fn style(&self, whole: &Self, weights: &mut Vec<u8>) -> Result<Style> {
        let (start, lines) = (weights.len(), self.moras.total());
        if lines > 0 && self.words != whole.words {
            let mut row = DeflateEncoder::new(&mut *weights, Compression::fast());
            row.write_all(&word_weights(&self.words, &whole.words))?;
            row.finish()?;
        }
        let lengths = if lines < FEWEST_LINES { whole } else { self };
        Ok(Style {
            moras: lengths.moras.quantile(0.1)..=lengths.moras.quantile(0.9),
            stanza_lines: lengths.stanza_lines.quantile(0.5).clamp(4, 8),
            row: Some(start..weights.len()).filter(|row| !row.is_empty()),
        })
    }
}

impl Styles {
    pub fn build(text: Text) -> Result<Self> {
        let words = text.lexicon.words().iter();
        let moras: Vec<u8> = words.map(|word| word.moras.unwrap_or(1)).collect();
        let (mut whole, mut chorus) = (Tally::new(text), Tally::new(text));
        let (mut song_lines, mut line_tokens) = (Histogram::default(), Histogram::default());
        let mut songs_by_genre = BTreeMap::<String, u32>::new();
        text.songs.each(&mut |song| {
            whole.add(text, &moras, song, |_| true);
            chorus.add(text, &moras, song, |line| line.chorus || line.repeated);
            song_lines.add(song.lines().len());
            (song.lines()).for_each(|line| line_tokens.add(line.tokens.len()));
            for genre in &song.genres {
                *songs_by_genre.entry(genre.clone()).or_default() += 1;
            }
        });
        let (mut weights, mut genres) = (Vec::new(), BTreeMap::new());
        let all = whole.style(&whole, &mut weights)?;
        let chorus = chorus.style(&whole, &mut weights)?;

        let mut commonest: Vec<(String, u32)> = songs_by_genre.into_iter().collect();
        commonest.sort_by_key(|&(_, songs)| Reverse(songs));
        commonest.truncate(MOST_GENRES);
        let (universal, others) =
            commonest.split_at(commonest.partition_point(|genre| genre.1 == song_lines.total()));
        genres.extend(universal.iter().map(|genre| (genre.0.clone(), all.clone())));
        for batch in others.chunks(GENRES_AT_ONCE) {
            let mut tallies: Vec<_> = batch.iter().map(|it| (&it.0, Tally::new(text))).collect();
            text.songs.each(&mut |song| {
                for (genre, tally) in &mut tallies {
                    if song.genres.contains(genre) {
                        tally.add(text, &moras, song, |_| true);
                    }
                }
            });
            for (genre, tally) in tallies {
                genres.insert(genre.clone(), tally.style(&whole, &mut weights)?);
            }
        }
        let header = Header {
            all,
            chorus,
            genres,
            song_lines,
            line_tokens,
        };
        let weights = weights.into();
        Ok(Self { header, weights })
    }

    pub fn save<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        file.array("style_weights", &self.weights);
        file.json("styles", &self.header)
    }

    pub fn load(file: &Archive) -> Result<Self> {
        Ok(Self {
            header: file.json("styles")?,
            weights: file.array("style_weights")?,
        })
    }

    pub fn chorus(&self) -> &Style {
        &self.header.chorus
    }

    /// The style of a genre, or of all the songs.
    pub fn genre(&self, name: Option<&str>) -> Result<&Style> {
        let Some(name) = name else {
            return Ok(&self.header.all);
        };
        let genres = &self.header.genres;
        let found = genres
            .iter()
            .find(|(genre, _)| genre.to_lowercase() == name.trim().to_lowercase());
        found.map(|(_, style)| style).ok_or_else(|| {
            let known: Vec<&str> = genres.keys().map(String::as_str).collect();
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            anyhow!("the model learnt no genre {name:?} (its genres: {known}); leave out --genre, or train a model of it")
        })
    }

    /// How much more than all the songs a style uses each word, if it differs from them.
    pub fn word_weights(&self, style: &Style, words: usize) -> Option<impl Iterator<Item = f32>> {
        let (mut row, deflated) = (vec![0; words], &self.weights[style.row.clone()?]);
        DeflateDecoder::new(deflated).read_exact(&mut row).ok()?;
        let weight = |steps: u8| (f32::from(steps.cast_signed()) * WEIGHT_STEP).exp();
        Some(row.into_iter().map(weight))
    }

    /// The lines of the song that stands at this share of the way from shortest to longest.
    pub fn song_lines(&self, share: f64) -> usize {
        self.header.song_lines.quantile(share)
    }

    /// The same for the tokens of a line.
    pub fn line_tokens(&self, share: f64) -> usize {
        self.header.line_tokens.quantile(share)
    }
}

fn word_weights(part: &[u32], whole: &[u32]) -> Vec<u8> {
    let total = |counts: &[u32]| counts.iter().map(|&count| u64::from(count)).sum::<u64>() as f64;
    let share = (total(part) / total(whole)) as f32;
    let (mut last, mut steps) = (None, 0);
    let weigh = |(&seen, &all): (&u32, &u32)| {
        // Words come by falling count, so most have the counts of the one before.
        if last.replace((seen, all)) != Some((seen, all)) {
            let weight = (seen as f32 + SMOOTHING) / (all as f32 * share + SMOOTHING);
            steps = (weight.ln() / WEIGHT_STEP).round() as i8;
        }
        steps.cast_unsigned()
    };
    part.iter().zip(whole).map(weigh).collect()
}
