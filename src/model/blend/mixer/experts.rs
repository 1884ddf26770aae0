//! The distributions of the next word that the blend mixes, and the signs by which it weighs them.
//!
//! Each expert is a distribution over words given that the line goes on. Most reweight the
//! consensus of the two language models, so that a remembered word comes only where it fits.

use super::memory::State;
use super::tables::{Likeness, Tables};
use crate::model::blend::network::{add_scaled, dot};
use crate::model::ngram::Ngram;
use crate::model::vocabulary::{LINE_END, LINE_START};
use crate::model::{Backoff, WordId};

/// What an expert or a sign comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Lstm,
    Ngram,
    Hmm,
    Words,
    Phrases,
    Contexts,
    Rhyme,
    Length,
}

pub const SOURCES: [(Source, &str); 8] = [
    (Source::Lstm, "lstm"),
    (Source::Ngram, "ngram"),
    (Source::Hmm, "hmm"),
    (Source::Words, "song's words"),
    (Source::Phrases, "song's phrases"),
    (Source::Contexts, "song's contexts"),
    (Source::Rhyme, "rhyme"),
    (Source::Length, "meter"),
];

pub const EXPERTS: [(Source, &str); 20] = [
    (Source::Lstm, "lstm"),
    (Source::Ngram, "ngram"),
    (Source::Lstm, "lstm times ngram"),
    (Source::Hmm, "hmm"),
    (Source::Words, "song's words"),
    (Source::Words, "song's words"),
    (Source::Words, "song's words"),
    (Source::Words, "song's words"),
    (Source::Phrases, "song's phrases"),
    (Source::Phrases, "song's phrases"),
    (Source::Phrases, "song's phrases"),
    (Source::Contexts, "song's contexts"),
    (Source::Contexts, "song's contexts"),
    (Source::Rhyme, "rhyme"),
    (Source::Rhyme, "rhyme"),
    (Source::Rhyme, "rhyme"),
    (Source::Rhyme, "rhyme"),
    (Source::Rhyme, "rhyme"),
    (Source::Rhyme, "rhyme"),
    (Source::Length, "meter"),
];
/// The first so many experts give every word a probability; the others list theirs.
pub const DENSE: usize = 4;
/// Room for the signs of one source.
pub const SIGNS: usize = 14;

/// Everything that bears on the next event.
pub struct Forecast {
    /// The weights of the LSTM, the n-gram and their consensus, by word; 0 for the line's end.
    dense: [Vec<f32>; 3],
    lists: Vec<Vec<(WordId, f32)>>,
    /// What each expert's weights sum to; 0 if it has nothing to say.
    pub masses: [f32; EXPERTS.len()],
    /// ln odds of the line's end, by the LSTM and by the n-gram.
    pub end_odds: [f32; 2],
    pub signs: [[f32; SIGNS]; SOURCES.len()],
}

/// The n-gram's whole distribution, and the weight that each length of history leaves to shorter ones.
pub fn ngram_probs(ngram: &Ngram, tables: &Tables, state: &State) -> (Vec<f32>, [f32; 4]) {
    let history: Vec<WordId> = [LINE_START].into_iter().chain(state.line.words()).collect();
    let (mut seen, mut weight, mut left) = (Vec::new(), 1.0, [1.0; 4]);
    for length in (1..ngram.order().min(history.len() + 1)).rev() {
        let note = &mut |word, prob| seen.push((word, weight * prob));
        let backoff = ngram.successors(&history[history.len() - length..], note);
        weight *= backoff;
        left[(length - 1).min(3)] *= backoff;
    }
    let mut probs: Vec<f32> = tables.unigram.iter().map(|prob| weight * prob).collect();
    seen.into_iter()
        .rev()
        .for_each(|(word, prob)| probs[word as usize] = prob);
    (probs, left)
}

fn sum(values: &[f32]) -> f32 {
    let (chunks, rest) = values.as_chunks::<16>();
    let mut lanes = [0.0; 16];
    chunks
        .iter()
        .for_each(|chunk| add_scaled(&mut lanes, 1.0, chunk));
    lanes.iter().chain(rest).sum()
}

fn flag(holds: bool) -> f32 {
    holds.into()
}

impl Forecast {
    pub fn new(
        tables: &Tables,
        state: &State,
        mut lstm: Vec<f32>,
        (mut ngram, left): (Vec<f32>, [f32; 4]),
    ) -> Self {
        let [lstm_end, ngram_end] = [&mut lstm, &mut ngram].map(|probs| {
            probs[LINE_START as usize] = 0.0;
            std::mem::take(&mut probs[LINE_END as usize]).max(1e-9)
        });
        let (lstm_mass, ngram_mass) = (sum(&lstm).max(1e-20), sum(&ngram).max(1e-20));
        let scale = (lstm_mass.sqrt() * ngram_mass.sqrt()).recip();
        let both: Vec<f32> = lstm
            .iter()
            .zip(&ngram)
            .map(|(a, b)| scale * (a * b).sqrt())
            .collect();
        let mut forecast = Self {
            masses: [0.0; EXPERTS.len()],
            lists: Vec::with_capacity(EXPERTS.len() - DENSE),
            end_odds: [(lstm_end / lstm_mass).ln(), (ngram_end / ngram_mass).ln()],
            signs: [[0.0; SIGNS]; SOURCES.len()],
            dense: [lstm, ngram, both],
        };
        let [lstm, ngram, both] = &forecast.dense;
        let agreement = sum(both);
        let sureness =
            |probs: &[f32], mass: f32| (dot(probs, probs).sqrt() / mass).max(1e-4).ln() + 1.5;
        let (lstm_sure, ngram_sure) = (sureness(lstm, lstm_mass), sureness(ngram, ngram_mass));
        forecast.masses[..DENSE].copy_from_slice(&[
            lstm_mass,
            ngram_mass,
            agreement,
            dot(both, &state.leanings),
        ]);
        let ends = forecast
            .end_odds
            .map(|odds| odds.clamp(-12.0, 8.0) / 3.0 + 1.0);
        forecast.sign(Source::Lstm, [lstm_sure, ends[0], 5.0 * (1.0 - agreement)]);
        forecast.sign(
            Source::Ngram,
            [
                ngram_sure,
                ends[1],
                1.0 - left[0],
                1.0 - left[1],
                1.0 - left[2],
                1.0 - left[3],
            ],
        );
        forecast.recall_words(tables, state);
        forecast.recall_phrases(tables, state);
        forecast.recall_contexts(tables, state);
        forecast.rhyme(tables, state);
        forecast.measure(tables, state);
        forecast
    }

    fn sign<const N: usize>(&mut self, source: Source, values: [f32; N]) {
        self.signs[source as usize][..N].copy_from_slice(&values);
    }

    /// Adds the next expert, from words with their weights. Returns the share of the line's end
    /// among them, which is left out.
    fn list(&mut self, weights: impl Iterator<Item = (WordId, f32)>, by_consensus: bool) -> f32 {
        let (mut list, mut mass, mut ends, mut all) =
            (Vec::with_capacity(weights.size_hint().0), 0.0, 0.0, 1e-20);
        for (word, weight) in weights {
            all += weight;
            if word == LINE_END {
                ends += weight;
                continue;
            }
            let weight = if by_consensus {
                weight * self.dense[2][word as usize]
            } else {
                weight
            };
            mass += weight;
            list.push((word, weight));
        }
        self.masses[DENSE + self.lists.len()] = if mass > 1e-20 { mass } else { 0.0 };
        self.lists.push(list);
        ends / all
    }

    fn recall_words(&mut self, tables: &Tables, state: &State) {
        let (rarity, count) = (&*tables.rarity, state.events.len() as f32);
        let own_line = state.line.words().len() as f32;
        let past = || {
            let events = state.events.iter().rev().enumerate();
            events.map(|(back, event)| (event.word, rarity[event.word as usize], back as f32))
        };
        // A line seldom repeats its own words, but often those of the lines just before.
        let recency = |back: f32| if back < own_line { 3.6 } else { 12.0 } / (back + 12.0).powi(2);
        let evenly = |back: f32| (2.0 + 100.0 / (back + 30.0)) / (3.0 * count);
        self.list(
            past().map(|(word, rarity, back)| (word, rarity * evenly(back))),
            true,
        );
        self.list(
            past().map(|(word, rarity, back)| (word, 0.05 * rarity.sqrt() * evenly(back))),
            true,
        );
        self.list(
            past().map(|(word, rarity, back)| {
                (word, 0.2 * (rarity * rarity.sqrt()).sqrt() * recency(back))
            }),
            true,
        );
        self.list(
            past().map(|(word, rarity, back)| (word, 0.05 * rarity.sqrt() * evenly(back))),
            false,
        );
        let last_rarity = rarity[state.line.last() as usize].ln();
        self.sign(
            Source::Words,
            [
                count.ln_1p() / 2.0 - 2.0,
                4.0 * state.reuse[0] - 2.0,
                last_rarity / 3.0 - 2.0,
            ],
        );
    }

    fn recall_phrases(&mut self, tables: &Tables, state: &State) {
        let events = state.events.iter().rev().enumerate();
        let matches: Vec<(WordId, u8, f32)> = events
            .filter(|(_, event)| event.matched > 0)
            .map(|(back, event)| (event.word, event.matched, 0.3 + 30.0 / (back as f32 + 20.0)))
            .collect();
        let longest = matches.iter().map(|found| found.1).max().unwrap_or(0);
        let rarity = |word: WordId| tables.rarity[word as usize].sqrt();
        let after_word = self.list(matches.iter().map(|&(word, _, near)| (word, near)), false);
        self.list(
            matches
                .iter()
                .map(|&(word, _, near)| (word, near * rarity(word))),
            true,
        );
        let longer = matches.iter().filter(|found| found.1 > 1);
        let weight = |length: u8| 0.3f32.powi((longest - length).min(8).into());
        let after_run = self.list(
            longer.map(|&(word, length, near)| (word, near * weight(length))),
            false,
        );
        let best: Vec<_> = matches.iter().filter(|found| found.1 == longest).collect();
        let agreeing = best.iter().filter(|found| found.0 == best[0].0).count();
        let own_line = state.line.words().len();
        self.sign(
            Source::Phrases,
            [
                f32::from(longest).ln_1p(),
                flag(longest >= 2),
                flag(longest >= 3),
                flag(usize::from(longest) > own_line),
                flag(usize::from(longest) > own_line + 2),
                (best.len() as f32).ln_1p(),
                agreeing as f32 / best.len().max(1) as f32,
                best.first().map_or(0.0, |found| found.2),
                best.first().map_or(0.0, |found| {
                    (self.dense[2][found.0 as usize] + 1e-5).ln() / 4.0 + 1.5
                }),
                after_word,
                after_run,
                4.0 * state.reuse[1] - 1.0,
            ],
        );
    }

    /// The words that followed where the LSTM was in a state like this one (Grave et al., 2017).
    fn recall_contexts(&mut self, tables: &Tables, state: &State) {
        let cosines: Vec<f32> = state
            .events
            .iter()
            .map(|event| dot(&event.cue, &state.cue))
            .collect();
        let best = cosines.iter().copied().fold(0.0, f32::max);
        let alike = |sharpness: f32| {
            let weights = cosines
                .iter()
                .map(move |cosine| (sharpness * (cosine - best)).exp());
            state.events.iter().map(|event| event.word).zip(weights)
        };
        let sharp = self.list(alike(14.0), false);
        let rarity = &*tables.rarity;
        self.list(
            alike(6.0).map(|(word, weight)| (word, 0.1 * weight * rarity[word as usize].sqrt())),
            true,
        );
        self.sign(Source::Contexts, [4.0 * best - 2.0, 2.0 * sharp]);
    }

    fn rhyme(&mut self, tables: &Tables, state: &State) {
        let moras = &*tables.moras;
        let like = |back, likeness| {
            let end = state.back(back).map_or(LINE_END, |line| line.last());
            tables
                .like(end, likeness)
                .iter()
                .filter(move |&&word| word != end)
                .map(|&word| (word, 1.0))
        };
        for back in [1, 2] {
            self.list(like(back, Likeness::Rhyme), true);
            self.list(like(back, Likeness::Vowel), true);
            let model = state.back(state.parallel().unwrap_or(back));
            let room = model.map_or(0, |line| line.moras - state.line.moras);
            self.list(
                like(back, Likeness::Rhyme)
                    .filter(|&(word, _)| i32::from(moras[word as usize]) == room),
                true,
            );
        }
        let between = |near: usize, by: usize| {
            Some(tables.rhymes(state.back(near)?.last(), state.back(near + by)?.last()))
        };
        let usual = |by| {
            (1..=12).filter_map(|near| between(near, by)).sum::<f32>()
                / state.lines.len().clamp(1, 12) as f32
        };
        let in_parallel = |by| {
            state
                .parallel()
                .and_then(|near| between(near, by))
                .map_or(0.0, |rhyme| 2.0 * rhyme - 0.5)
        };
        let so_far = |back| {
            state
                .back(back)
                .map_or(0.0, |line| tables.rhymes(state.line.last(), line.last()))
        };
        let ended_a_line = state
            .lines
            .iter()
            .any(|line| line.last() == state.line.last());
        self.sign(
            Source::Rhyme,
            [
                so_far(1),
                so_far(2),
                so_far(3),
                flag(ended_a_line),
                between(1, 1).unwrap_or(0.0),
                between(1, 2).unwrap_or(0.0),
                between(2, 1).unwrap_or(0.0),
                between(2, 2).unwrap_or(0.0),
                2.0 * usual(1),
                2.0 * usual(2),
                in_parallel(1),
                in_parallel(2),
                flag(state.line.seat % 2 == 1),
                flag(state.line.seat >= 2),
            ],
        );
    }

    /// How the line's length stands to those before it. Its expert offers common words that fill it up.
    fn measure(&mut self, tables: &Tables, state: &State) {
        const COMMON: usize = 1500;
        let own = state.line.moras;
        let room = |back: Option<usize>| Some(state.back(back?)?.moras - own);
        let (parallel, second) = (room(state.parallel()), room(Some(2)));
        let wanted = parallel.or(second).filter(|room| (1..=4).contains(room));
        let words = (0..)
            .zip(tables.moras.iter())
            .take(wanted.map_or(0, |_| COMMON));
        self.list(
            words
                .filter(|&(_, &moras)| Some(moras.into()) == wanted)
                .map(|(word, _)| (word, 1.0)),
            true,
        );

        let slack = |room: Option<i32>| room.map_or(0.0, |room| (room as f32 / 3.0).tanh());
        let lines = |wanted: &dyn Fn(i32) -> bool| {
            state
                .lines
                .iter()
                .filter(|line| wanted(line.moras - own))
                .count() as f32
        };
        let longer = lines(&|room| room >= 0) + 1.0;
        let twins = |by: usize| {
            state
                .lines
                .iter()
                .zip(state.lines.iter().skip(by))
                .filter(|(a, b)| a.moras == b.moras)
                .count() as f32
        };
        let regular = twins(state.parallel().unwrap_or(2)) / (state.lines.len() + 1) as f32;
        self.sign(
            Source::Length,
            [
                (own as f32).ln_1p() - 1.5,
                flag(own == 0),
                flag(state.line.seat == 0),
                flag(parallel == Some(0)),
                flag(second == Some(0)),
                flag(room(Some(1)) == Some(0)),
                flag(parallel.is_some_and(|room| room > 0)),
                slack(parallel),
                slack(second),
                slack(room(Some(1))),
                2.0 * lines(&|room| room == 0) / longer,
                2.0 * lines(&|room| (0..=2).contains(&room)) / longer,
                longer / (state.lines.len() + 1) as f32,
                2.0 * regular,
            ],
        );
    }

    /// Each expert's probability of one word.
    pub fn probs(&self, state: &State, word: WordId) -> [f32; EXPERTS.len()] {
        let [lstm, ngram, both] = self.dense.each_ref().map(|weights| weights[word as usize]);
        let dense = [lstm, ngram, both, both * state.leanings[word as usize]];
        std::array::from_fn(|expert| {
            let listed = || {
                self.lists[expert - DENSE]
                    .iter()
                    .filter(|entry| entry.0 == word)
                    .map(|entry| entry.1)
                    .sum()
            };
            let weight: f32 = dense.get(expert).copied().unwrap_or_else(listed);
            if self.masses[expert] > 0.0 {
                weight / self.masses[expert]
            } else {
                0.0
            }
        })
    }

    /// The sum of the experts' distributions, each times its share.
    pub fn mix(self, state: &State, shares: [f32; EXPERTS.len()]) -> Vec<f32> {
        let scales: [f32; EXPERTS.len()] =
            std::array::from_fn(|expert| match shares[expert] > 0.0 {
                true => shares[expert] / self.masses[expert],
                false => 0.0,
            });
        let [mut probs, ngram, both] = self.dense;
        for (((prob, ngram), both), leaning) in
            probs.iter_mut().zip(ngram).zip(both).zip(&*state.leanings)
        {
            *prob =
                scales[0] * *prob + scales[1] * ngram + both * (scales[2] + scales[3] * leaning);
        }
        for (list, scale) in self.lists.into_iter().zip(&scales[DENSE..]) {
            list.into_iter()
                .for_each(|(word, weight)| probs[word as usize] += scale * weight);
        }
        probs
    }
}
