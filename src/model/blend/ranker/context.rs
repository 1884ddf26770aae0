//! What a draft says about one of its gaps, worked out once for all the candidates.

use rustc_hash::{FxHashMap, FxHashSet};

use super::neighbours::Neighbour;
use super::reader::{Reader, Topic, rhyme_sighting, runs};
use crate::model::Draft;
use crate::model::blend::network::add_scaled;
use crate::model::blend::spelling::{NO_KEY, Outline, Scripts};

/// Lines further from the gap than this are not read.
const REACH: usize = 200;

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
}
