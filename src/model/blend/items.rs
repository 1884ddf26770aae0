//! Hides lines of songs and draws distractors for them: for fitting the blend, and for evaluation.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use rand::RngExt;
use rand::seq::{IndexedRandom, index};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use xxhash_rust::xxh3::xxh3_64;

use crate::model::{Draft, DraftLine, Gap, Song};
use crate::text::{Lexicon, Token};

pub type Random = Xoshiro256PlusPlus;

/// The lines that a song must have had before its next one is asked for (Malmi et al.).
pub const LINES_GIVEN: usize = 5;
/// Blind draws from a group, before its acceptable lines are listed.
const DRAWS: usize = 24;

/// A line's moras or, where those are unknown, its words.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Length {
    Moras(u32),
    Words(u32),
}

impl Length {
    fn distance(self, other: Self) -> (bool, u32) {
        match (self, other) {
            (Self::Moras(a), Self::Moras(b)) | (Self::Words(a), Self::Words(b)) => {
                (false, a.abs_diff(b))
            }
            (Self::Moras(a), Self::Words(b)) | (Self::Words(a), Self::Moras(b)) => {
                (true, a.abs_diff(b))
            }
        }
    }
}

/// The first occurrence of a line in its song.
#[derive(Clone, Copy)]
pub struct Place {
    /// The song's index in the pool.
    pub song: usize,
    line: usize,
    /// How many different lines stand before it.
    pub earlier: usize,
    text: u64,
    length: Length,
    pattern: u64,
}

/// Where a distractor comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    OtherFamily,
    /// Another family, with a genre in common.
    SameGenre,
    SameSong,
}

/// The lines of some songs. Hidden lines and distractors are both drawn evenly from first
/// occurrences, so that nothing but the context tells them apart.
pub struct Pool<'a> {
    pub songs: &'a [Song],
    /// For each song, a hash of each line's spelling.
    texts: Vec<Vec<u64>>,
    places: Vec<Place>,
    by_song: Vec<Range<usize>>,
    by_pattern: FxHashMap<u64, Vec<usize>>,
    by_length: FxHashMap<Length, Vec<usize>>,
}

impl<'a> Pool<'a> {
    pub fn new(lexicon: &Lexicon, songs: &'a [Song]) -> Self {
        let (texts, firsts): (Vec<_>, Vec<_>) = songs
            .par_iter()
            .enumerate()
            .map(|(index, song)| first_occurrences(lexicon, index, song))
            .unzip();
        let mut pool = Self {
            songs,
            texts,
            places: Vec::new(),
            by_song: Vec::new(),
            by_pattern: FxHashMap::default(),
            by_length: FxHashMap::default(),
        };
        for places in firsts {
            let start = pool.places.len();
            pool.places.extend(places);
            pool.by_song.push(start..pool.places.len());
        }
        for (id, place) in pool.places.iter().enumerate() {
            pool.by_pattern.entry(place.pattern).or_default().push(id);
            pool.by_length.entry(place.length).or_default().push(id);
        }
        pool
    }

    pub fn tokens(&self, place: Place) -> &'a [Token] {
        self.songs[place.song].line(place.line).tokens
    }

    /// Up to `count` lines to hide, in song order, each after at least `earlier` others.
    pub fn draw(&self, count: usize, earlier: usize, random: &mut Random) -> Vec<Place> {
        let eligible: Vec<&Place> = self
            .places
            .iter()
            .filter(|place| place.earlier >= earlier)
            .collect();
        let mut drawn = index::sample(random, eligible.len(), count.min(eligible.len())).into_vec();
        drawn.sort_unstable();
        drawn.into_iter().map(|id| *eligible[id]).collect()
    }

    fn may_distract(&self, hidden: Place, other: Place, origin: Origin) -> bool {
        let (song, source) = (&self.songs[hidden.song], &self.songs[other.song]);
        let shares_genre = || {
            song.genres
                .iter()
                .any(|genre| source.genres.contains(genre))
        };
        other.text != hidden.text
            && match origin {
                Origin::OtherFamily => source.family != song.family,
                Origin::SameGenre => source.family != song.family && shares_genre(),
                Origin::SameSong => other.song == hidden.song,
            }
    }

    /// A line with the hidden one's pattern of phrases or, failing that, its length.
    pub fn distractor(&self, hidden: Place, origin: Origin, random: &mut Random) -> Option<Place> {
        if origin == Origin::SameGenre && self.songs[hidden.song].genres.is_empty() {
            return None;
        }
        let song = &self.by_song[hidden.song];
        let groups = [
            &self.by_pattern[&hidden.pattern],
            &self.by_length[&hidden.length],
        ];
        groups.into_iter().find_map(|group| {
            let group = match origin {
                Origin::SameSong => {
                    let bound = |end| group.partition_point(|&id| id < end);
                    &group[bound(song.start)..bound(song.end)]
                }
                _ => &group[..],
            };
            let accept = |id: &usize| self.may_distract(hidden, self.places[*id], origin);
            let blind = (0..DRAWS)
                .map(|_| group[random.random_range(0..group.len())])
                .find(accept);
            let id = blind.or_else(|| {
                let accepted: Vec<usize> = group.iter().copied().filter(accept).collect();
                accepted.choose(random).copied()
            })?;
            Some(self.places[id])
        })
    }

    /// Up to `count` lines of other families, as long as the hidden one or as near as there are.
    pub fn of_equal_length(&self, hidden: Place, count: usize, random: &mut Random) -> Vec<Place> {
        let mut lengths: Vec<Length> = self.by_length.keys().copied().collect();
        lengths.sort_unstable_by_key(|&length| (length.distance(hidden.length), length));
        let mut drawn = Vec::new();
        for length in lengths {
            let (group, wanted) = (&self.by_length[&length], count - drawn.len());
            if wanted == 0 {
                break;
            }
            drawn.extend(self.sample(hidden, wanted, group.len(), |at| group[at], random));
        }
        drawn
    }

    /// Up to `count` lines of other families.
    pub fn of_any_length(&self, hidden: Place, count: usize, random: &mut Random) -> Vec<Place> {
        self.sample(hidden, count, self.places.len(), |at| at, random)
    }

    fn sample(
        &self,
        hidden: Place,
        count: usize,
        size: usize,
        id: impl Fn(usize) -> usize,
        random: &mut Random,
    ) -> Vec<Place> {
        let mut draws = count + DRAWS;
        loop {
            let drawn: Vec<Place> = index::sample(random, size, draws.min(size))
                .into_iter()
                .map(|at| self.places[id(at)])
                .filter(|&other| self.may_distract(hidden, other, Origin::OtherFamily))
                .take(count)
                .collect();
            if drawn.len() == count || draws >= size {
                return drawn;
            }
            draws *= 4;
        }
    }

    /// The whole song with a line and its repeats hidden; the true line is the first candidate.
    /// A distractor from the same song is hidden likewise.
    pub fn blank(&self, hidden: Place, distractors: &[Place]) -> Gap<'a> {
        let masked: Vec<u64> = std::iter::once(&hidden)
            .chain(distractors)
            .filter(|place| place.song == hidden.song)
            .map(|place| place.text)
            .collect();
        let lines = self.songs[hidden.song]
            .lines()
            .zip(&self.texts[hidden.song])
            .map(|(line, text)| DraftLine {
                stanza: line.stanza,
                tokens: (!masked.contains(text)).then_some(line.tokens),
            });
        self.gap(hidden, distractors, lines.collect(), hidden.line, true)
    }

    /// The song up to a line, without repeated lines; the true line is the first candidate.
    pub fn next_line(&self, hidden: Place, distractors: &[Place]) -> Gap<'a> {
        let so_far = &self.places[self.by_song[hidden.song].start..][..=hidden.earlier];
        let lines = so_far.iter().map(|place| {
            let line = self.songs[hidden.song].line(place.line);
            DraftLine {
                stanza: line.stanza,
                tokens: (place.line != hidden.line).then_some(line.tokens),
            }
        });
        self.gap(hidden, distractors, lines.collect(), hidden.earlier, false)
    }

    fn gap(
        &self,
        hidden: Place,
        distractors: &[Place],
        lines: Vec<DraftLine<'a>>,
        at: usize,
        complete: bool,
    ) -> Gap<'a> {
        let candidates = std::iter::once(&hidden).chain(distractors);
        Gap {
            draft: Draft {
                lines,
                has_stanzas: self.songs[hidden.song].has_stanzas,
                complete,
            },
            at,
            candidates: candidates.map(|&place| self.tokens(place)).collect(),
        }
    }
}

impl Place {
    pub fn has_pattern_of(self, other: Self) -> bool {
        self.pattern == other.pattern
    }
}

/// Each line's hash, and the song's first occurrences.
fn first_occurrences(lexicon: &Lexicon, index: usize, song: &Song) -> (Vec<u64>, Vec<Place>) {
    let (mut texts, mut places) = (Vec::new(), Vec::new());
    let (mut seen, mut spelling) = (FxHashSet::default(), String::new());
    for (line_index, line) in song.lines().enumerate() {
        spelling.clear();
        spelling.extend(line.tokens.iter().map(|&token| &*lexicon[token].surface));
        let text = xxh3_64(spelling.as_bytes());
        texts.push(text);
        if seen.insert(text) {
            let phrases = lexicon.pattern(line.tokens);
            let length = match &phrases {
                Some(phrases) => Length::Moras(phrases.iter().sum()),
                None => Length::Words(line.tokens.len() as u32),
            };
            let mut pattern = FxHasher::default();
            (length, phrases).hash(&mut pattern);
            places.push(Place {
                song: index,
                line: line_index,
                earlier: places.len(),
                text,
                length,
                pattern: pattern.finish(),
            });
        }
    }
    (texts, places)
}

/// How the first of some scores stands among the others. A score that is no number is the worst.
#[derive(Clone, Copy)]
pub struct Standing {
    better: usize,
    tied: usize,
}

impl Standing {
    pub fn of_first(scores: impl IntoIterator<Item = f32>) -> Self {
        let mut scores = scores.into_iter().map(|score| score.max(f32::NEG_INFINITY));
        let first = scores.next().unwrap_or_default();
        scores.fold(Self { better: 0, tied: 0 }, |so_far, score| Self {
            better: so_far.better + usize::from(score > first),
            tied: so_far.tied + usize::from(score == first),
        })
    }

    /// The chance of being among the best `places`, if ties are broken by lot.
    pub fn within(self, places: usize) -> f64 {
        (places.saturating_sub(self.better) as f64 / (self.tied + 1) as f64).min(1.0)
    }

    /// From 1; the middle of a tie.
    pub fn rank(self) -> f64 {
        1.0 + self.better as f64 + self.tied as f64 / 2.0
    }
}
