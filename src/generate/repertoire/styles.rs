//! How long lines, stanzas and songs are, and how choruses and each genre differ from the rest.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};

use crate::generate::meter::MAX_MORAS;
use crate::model::archive::{Archive, Array, Writer};
use crate::model::{Line, Song, Vocabulary, WordId};
use crate::text::Lexicon;

const MOST_GENRES: usize = 64;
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
    /// Which row of the word weights is its own, unless it is that of all the lines.
    row: Option<usize>,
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
    weights: Array<i8>,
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

impl Styles {
    pub fn build(
        vocabulary: &Vocabulary,
        lexicon: &Lexicon,
        ids: &[WordId],
        songs: &[Song],
    ) -> Self {
        let moras: Vec<u8> = lexicon
            .words()
            .iter()
            .map(|word| word.moras.unwrap_or(1))
            .collect();
        let tally = |wanted: &dyn Fn(&Song, &Line) -> bool| {
            let mut tally = Tally {
                words: vec![0; vocabulary.size()],
                moras: Histogram::default(),
                stanza_lines: Histogram::default(),
            };
            for song in songs {
                let lines: Vec<Line> = song.lines().filter(|line| wanted(song, line)).collect();
                for line in &lines {
                    let mut length = 0;
                    for token in line.tokens {
                        tally.words[ids[token.word()] as usize] += 1;
                        length += usize::from(moras[token.word()]);
                    }
                    tally.moras.add(length);
                }
                if song.has_stanzas {
                    let stanzas = lines.chunk_by(|a, b| a.stanza == b.stanza);
                    stanzas.for_each(|stanza| tally.stanza_lines.add(stanza.len()));
                }
            }
            tally
        };
        let whole = tally(&|_, _| true);
        let mut weights = Vec::new();
        let mut style = |part: &Tally| {
            let lengths = if part.moras.total() < FEWEST_LINES {
                &whole
            } else {
                part
            };
            let differs = part.words != whole.words && part.moras.total() > 0;
            let row = differs.then_some(weights.len() / vocabulary.size());
            if differs {
                weights.extend(word_weights(&part.words, &whole.words));
            }
            Style {
                moras: lengths.moras.quantile(0.1)..=lengths.moras.quantile(0.9),
                stanza_lines: lengths.stanza_lines.quantile(0.5).clamp(4, 8),
                row,
            }
        };
        let (all, chorus) = (
            style(&whole),
            style(&tally(&|_, line| line.chorus || line.repeated)),
        );
        let mut genres = BTreeMap::new();
        for (genre, count) in commonest_genres(songs) {
            let style = match count == songs.len() {
                true => all.clone(),
                false => style(&tally(&|song, _| song.genres.contains(genre))),
            };
            genres.insert(genre.clone(), style);
        }
        let (mut song_lines, mut line_tokens) = (Histogram::default(), Histogram::default());
        for song in songs {
            song_lines.add(song.lines().len());
            song.lines()
                .for_each(|line| line_tokens.add(line.tokens.len()));
        }
        let header = Header {
            all,
            chorus,
            genres,
            song_lines,
            line_tokens,
        };
        Self {
            header,
            weights: weights.into(),
        }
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
        let row = &self.weights[style.row? * words..][..words];
        Some(
            row.iter()
                .map(|&steps| (f32::from(steps) * WEIGHT_STEP).exp()),
        )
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

fn commonest_genres(songs: &[Song]) -> Vec<(&String, usize)> {
    let mut counts = BTreeMap::<_, usize>::new();
    for genre in songs.iter().flat_map(|song| &song.genres) {
        *counts.entry(genre).or_default() += 1;
    }
    let mut genres: Vec<_> = counts.into_iter().collect();
    genres.sort_by_key(|&(_, count)| Reverse(count));
    genres.truncate(MOST_GENRES);
    genres
}

fn word_weights(part: &[u32], whole: &[u32]) -> impl Iterator<Item = i8> {
    let total = |counts: &[u32]| counts.iter().map(|&count| f64::from(count)).sum::<f64>();
    let share = (total(part) / total(whole)) as f32;
    part.iter().zip(whole).map(move |(&seen, &all)| {
        let weight = (seen as f32 + SMOOTHING) / (all as f32 * share + SMOOTHING);
        (weight.ln() / WEIGHT_STEP).round() as i8
    })
}
