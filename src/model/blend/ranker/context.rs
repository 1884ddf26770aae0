//! What a draft says about one of its gaps, worked out once for all the candidates.

use rustc_hash::{FxHashMap, FxHashSet};

use super::knowledge::{Facts, Knowledge};
use super::topics::{DIMENSIONS, Vector, unit};
use crate::model::Draft;
use crate::model::blend::network::add_scaled;
use crate::model::blend::spelling::{NO_KEY, Outline, Scripts, Spelling, join};
use crate::text::Token;

/// Lines further from the gap than this are not read.
const REACH: usize = 200;
/// Lines this near are each compared with the candidate.
pub const NEAR: usize = 4;
/// So are this many lines that stand in their surroundings as the gap does in its own.
const PARALLELS: usize = 3;
/// Opens and closes a line in its runs of words.
pub const EDGE: u64 = 7;

/// Everything known of the words of one lexicon.
pub struct Reader<'a> {
    pub spellings: &'a [Spelling],
    pub facts: Vec<Facts>,
    pub knowledge: &'a Knowledge,
}

/// The directions of some words, among songs and among passages.
#[derive(Clone, Copy)]
pub struct Topic {
    pub song: Vector,
    pub passage: Vector,
}

impl Topic {
    const NONE: Self = Self {
        song: [0.0; DIMENSIONS],
        passage: [0.0; DIMENSIONS],
    };

    fn unit(self) -> Self {
        Self {
            song: unit(self.song),
            passage: unit(self.passage),
        }
    }
}

impl<'a> Reader<'a> {
    pub fn new(knowledge: &'a Knowledge, spellings: &'a [Spelling]) -> Self {
        let facts = knowledge.facts(spellings);
        Self {
            spellings,
            facts,
            knowledge,
        }
    }

    pub fn key(&self, token: Token) -> u64 {
        self.spellings[token.word()].keys[0]
    }

    pub fn rarity(&self, token: Token) -> f32 {
        self.facts[token.word()].rarities[0]
    }

    fn add_topic(&self, sum: &mut Topic, term: u16, weight: f32) {
        let term = usize::from(term);
        add_scaled(&mut sum.song, weight, &self.knowledge.song_topics[term]);
        add_scaled(
            &mut sum.passage,
            weight,
            &self.knowledge.passage_topics[term],
        );
    }

    pub fn topic(&self, tokens: &[Token]) -> Topic {
        let mut sum = Topic::NONE;
        for facts in tokens.iter().map(|token| &self.facts[token.word()]) {
            for (term, rarity) in facts.terms.into_iter().zip(facts.rarities) {
                term.into_iter()
                    .for_each(|term| self.add_topic(&mut sum, term, rarity));
            }
        }
        sum.unit()
    }

    /// The rarity of the words of `own` that `other` has too, and that of all of them.
    pub fn overlap(&self, own: &[Token], other: &[Token]) -> (f32, f32) {
        own.iter().fold((0.0, 0.1), |(shared, all), &token| {
            let found = other
                .iter()
                .any(|&other| self.key(other) == self.key(token));
            let rarity = self.rarity(token);
            (shared + f32::from(found) * rarity, all + rarity)
        })
    }
}

/// Where a term or a run of words stands in the draft.
#[derive(Clone, Copy, Default)]
pub struct Sightings {
    /// Different lines.
    pub lines: f32,
    /// The sum of one over their distances.
    pub closeness: f32,
    /// One over the distance of the nearest before the gap, and after it.
    pub before: f32,
    pub after: f32,
    pub in_stanza: bool,
    /// The nearest line, and the one counted last.
    pub nearest: usize,
    latest: usize,
}

/// A line's place in its stanza, from its start and from its end.
#[derive(Clone, Copy, PartialEq)]
pub struct Seat {
    pub stanza: u32,
    pub before: usize,
    pub after: usize,
}

/// A written line that each candidate is compared with.
pub struct Neighbour {
    pub index: usize,
    pub topic: Topic,
    /// How far the lines around it repeat those around the gap, in words and in lengths.
    pub echo: [f32; 2],
    /// Its best rhyme with the written lines near it.
    pub rhymed: f32,
    /// How the lines at this distance rhyme: in the gap's place in other stanzas, and anywhere.
    pub scheme: [f32; 2],
}

pub struct Context<'a> {
    pub reader: &'a Reader<'a>,
    pub lines: Vec<Option<Outline<'a>>>,
    pub at: usize,
    /// Empty without stanzas.
    pub seats: Vec<Seat>,
    sightings: FxHashMap<u64, Sightings>,
    /// The different lines, and their tokens.
    pub written: Vec<usize>,
    pub tokens: usize,
    pub scripts: Scripts,
    pub song_topic: Topic,
    pub near_topic: Topic,
    /// By term: its share among similar songs. And how similar the closest is.
    pub similar: Vec<f32>,
    pub similarity: f32,
    pub near: Vec<Neighbour>,
    pub parallel: Vec<Neighbour>,
}

/// The keys of the runs of two and three words that end at each token, and at the line's end.
pub fn runs(reader: &Reader, tokens: &[Token]) -> impl Iterator<Item = [u64; 2]> {
    let keys = tokens.iter().map(|&token| reader.key(token)).chain([EDGE]);
    keys.scan([EDGE, EDGE], |[word, pair], key| {
        let runs = [join(*word, key), join(*pair, key)];
        (*word, *pair) = (key, runs[0]);
        Some(runs)
    })
}

/// The key under which a rhyme is sighted at the end of a line, or anywhere in it.
pub fn rhyme_sighting(word: &Spelling, at_end: bool) -> u64 {
    join(word.rhyme, at_end.into())
}

impl<'a> Context<'a> {
    pub fn new(reader: &'a Reader<'a>, draft: &Draft<'a>, at: usize) -> Self {
        let first = at.saturating_sub(REACH);
        let (within, at) = (
            &draft.lines[first..draft.lines.len().min(at + REACH)],
            at - first,
        );
        let mut lines: Vec<_> = within
            .iter()
            .map(|line| Outline::new(reader.spellings, line.tokens?))
            .collect();
        lines[at] = None;
        let stanzas = within
            .chunk_by(|a, b| a.stanza == b.stanza)
            .filter(|_| draft.has_stanzas);
        let seats = stanzas.flat_map(|lines| {
            (0..lines.len()).map(|before| Seat {
                stanza: lines[0].stanza,
                before,
                after: lines.len() - 1 - before,
            })
        });
        let mut context = Self {
            reader,
            lines,
            at,
            seats: seats.collect(),
            sightings: FxHashMap::default(),
            written: Vec::new(),
            tokens: 0,
            scripts: Scripts::default(),
            song_topic: Topic::NONE,
            near_topic: Topic::NONE,
            similar: Vec::new(),
            similarity: 0.0,
            near: Vec::new(),
            parallel: Vec::new(),
        };
        context.read_words();
        context.choose_neighbours();
        context
    }

    pub fn sighted(&self, key: u64) -> Sightings {
        self.sightings.get(&key).copied().unwrap_or_default()
    }

    pub fn line(&self, index: usize, offset: isize) -> Option<&Outline<'a>> {
        self.lines.get(index.checked_add_signed(offset)?)?.as_ref()
    }

    pub fn shares_stanza(&self, index: usize) -> bool {
        self.seats
            .get(index)
            .is_some_and(|seat| seat.stanza == self.seats[self.at].stanza)
    }

    /// Whether the song is known to go on after the gap. If not, it may end there or not.
    pub fn goes_on(&self) -> bool {
        self.at + 1 < self.lines.len()
    }

    fn read_words(&mut self) {
        let (reader, at) = (self.reader, self.at);
        let mut order: Vec<usize> = (0..self.lines.len()).collect();
        order.sort_by_key(|index| index.abs_diff(at));
        let (mut texts, mut terms) = (FxHashSet::default(), Vec::new());
        self.sightings.reserve(32 * self.lines.len());
        for index in order {
            let in_stanza = self.shares_stanza(index);
            let Some(line) = self.lines[index]
                .as_ref()
                .filter(|line| texts.insert(line.text))
            else {
                continue;
            };
            let closeness = (index.abs_diff(at) as f32).recip();
            let mut sight = |key| {
                let first = Sightings {
                    nearest: index,
                    latest: usize::MAX,
                    ..Sightings::default()
                };
                let seen = self.sightings.entry(key).or_insert(first);
                let is_new = seen.lines == 0.0;
                if std::mem::replace(&mut seen.latest, index) != index {
                    seen.lines += 1.0;
                    seen.closeness += closeness;
                    seen.in_stanza |= in_stanza;
                    let side = if index < at {
                        &mut seen.before
                    } else {
                        &mut seen.after
                    };
                    *side = side.max(closeness);
                }
                is_new
            };
            for token in line.tokens {
                let (word, facts) = (&reader.spellings[token.word()], &reader.facts[token.word()]);
                for (slot, key) in word.keys.into_iter().enumerate() {
                    if key != NO_KEY
                        && sight(key)
                        && let Some(term) = facts.terms[slot]
                    {
                        terms.push((term, facts.rarities[slot], key));
                    }
                }
                sight(rhyme_sighting(word, false));
            }
            sight(rhyme_sighting(line.last, true));
            runs(reader, line.tokens)
                .flatten()
                .for_each(|key| _ = sight(key));
            add_scaled(&mut self.scripts.0, 1.0, &line.scripts.0);
            self.tokens += line.tokens.len();
            self.written.push(index);
        }
        for &(term, rarity, key) in &terms {
            let seen = self.sighted(key);
            reader.add_topic(&mut self.song_topic, term, rarity * seen.lines.sqrt());
            reader.add_topic(&mut self.near_topic, term, rarity * seen.closeness.min(1.5));
        }
        (self.song_topic, self.near_topic) = (self.song_topic.unit(), self.near_topic.unit());
        let terms: Vec<_> = terms
            .into_iter()
            .map(|(term, rarity, _)| (term, rarity))
            .collect();
        (self.similar, self.similarity) = reader.knowledge.among_similar_songs(&terms);
    }

    fn choose_neighbours(&mut self) {
        let at = self.at;
        let is_written = |index: &usize| self.line(*index, 0).is_some();
        let near = (at.saturating_sub(NEAR)..=at + NEAR).filter(is_written);
        let near = near.map(|index| self.neighbour(index)).collect();
        let mut ranked: Vec<(f32, usize)> = (0..self.lines.len())
            .filter(|index| is_written(index) && index.abs_diff(at) > 1)
            .map(|index| {
                let [words, lengths] = self.echo(index);
                let [before, after] = self.seated_alike(index).map(f32::from);
                (2.0 * words + lengths + 0.25 * before + 0.15 * after, index)
            })
            .collect();
        ranked.sort_by(|a, b| {
            b.0.total_cmp(&a.0)
                .then(a.1.abs_diff(at).cmp(&b.1.abs_diff(at)))
        });
        let mut texts = FxHashSet::default();
        let different = ranked
            .iter()
            .filter(|(_, index)| texts.insert(self.line(*index, 0).map(|line| line.text)));
        self.parallel = different
            .take(PARALLELS)
            .map(|&(_, index)| self.neighbour(index))
            .collect();
        self.near = near;
    }

    /// Whether a line is as far from its stanza's start as the gap is, and from its end.
    pub fn seated_alike(&self, index: usize) -> [bool; 2] {
        self.seats.get(index).map_or([false; 2], |seat| {
            let own = self.seats[self.at];
            [
                seat.before == own.before,
                self.goes_on() && seat.after == own.after,
            ]
        })
    }

    fn echo(&self, index: usize) -> [f32; 2] {
        let (mut words, mut lengths, mut weights) = (0.0, 0.0, [0.3, 0.3]);
        for offset in [-1, 1, -2, 2, -3, 3, -4, 4, -5, 5] {
            let Some(own) = self.line(self.at, offset) else {
                continue;
            };
            let weight = (offset.abs() as f32).recip();
            let compares_words = offset.abs() <= 2;
            weights = [
                weights[0] + f32::from(compares_words) * weight,
                weights[1] + weight.sqrt(),
            ];
            let Some(other) = self.line(index, offset) else {
                continue;
            };
            lengths += weight.sqrt() / (1 + own.moras.abs_diff(other.moras).pow(2)) as f32;
            if compares_words {
                let (shared, all) = self.reader.overlap(own.tokens, other.tokens);
                words += weight * shared / all;
            }
        }
        [words / weights[0], lengths / weights[1]]
    }

    pub fn neighbour(&self, index: usize) -> Neighbour {
        let offset = index as isize - self.at as isize;
        let rhyme =
            |from: usize, offset| Some(self.line(from, 0)?.rhymes(self.line(from, offset)?));
        let usual = |wanted: &dyn Fn(usize) -> bool| {
            let rhymes = (0..self.lines.len())
                .filter(|&from| wanted(from))
                .filter_map(|from| rhyme(from, offset));
            let (sum, count) =
                rhymes.fold((0.0, 0.0), |(sum, count), rhyme| (sum + rhyme, count + 1.0));
            (sum + 0.1) / (count + 0.5)
        };
        let in_step = |from: usize| match self.seats.is_empty() {
            true => from.abs_diff(self.at) <= 8 && from.abs_diff(self.at).is_multiple_of(2),
            false => self.seated_alike(from)[0],
        };
        let rhymes_near = [-2, -1, 1, 2]
            .into_iter()
            .filter_map(|offset| rhyme(index, offset));
        Neighbour {
            index,
            topic: self
                .line(index, 0)
                .map_or(Topic::NONE, |line| self.reader.topic(line.tokens)),
            echo: self.echo(index),
            rhymed: rhymes_near.fold(0.0, f32::max),
            scheme: match offset.unsigned_abs() <= NEAR {
                true => [usual(&in_step), usual(&|_| true)],
                false => [0.0; 2],
            },
        }
    }
}
