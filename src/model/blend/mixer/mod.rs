//! The blend's distribution of the next event: a normalised mixture, read left to right.

mod experts;
mod gate;
mod memory;
mod tables;
mod training;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::network::Units;
use super::{Dense, Parts};
use crate::model::archive::{Archive, Array, Writer};
use crate::model::lstm::{self, Input, Lstm, Prediction};
use crate::model::vocabulary::{LINE_END, LINE_START};
use crate::model::{Model, Song, WordId};
use crate::progress::Progress;
use experts::{Expectations, Forecast};
use gate::{Example, GATE, Situation, chance};
use memory::Memory;
use tables::Tables;

/// The LSTM steps through so many songs side by side, and so far ahead of the mixture. Each song's
/// stretch is then mixed in one go, while its memory is in the processor's cache.
const SONGS_TOGETHER: usize = 16;
const STRETCH: usize = 64;

#[derive(Clone)]
pub struct Mixer {
    tables: Tables,
    ngram: Dense,
    weights: Array<Units>,
}

/// The blend's state before the next event of a song.
#[derive(Clone)]
pub struct State {
    lstm: lstm::State,
    memory: Memory,
}

/// The probability of each word and of the line's end.
pub struct Next {
    pub probs: Vec<f32>,
    /// By the LSTM alone, which minds grammar more than rhyme and repetition.
    pub plain: Vec<f32>,
}

/// An event of a song, with all that stood before it.
#[derive(Clone, Copy)]
struct Moment<'a> {
    tables: &'a Tables,
    memory: &'a Memory,
    event: WordId,
    repeated: bool,
}

impl Moment<'_> {
    fn example(self, expected: Expectations) -> Example {
        let alone = [&expected.lstm, &expected.ngram].map(|probs| probs[self.event as usize].ln());
        let forecast = Forecast::new(self.tables, self.memory, expected);
        Example {
            situation: Situation::of(&forecast),
            probs: (self.event != LINE_END).then(|| forecast.probs(self.event)),
            repeated: self.repeated,
            alone,
        }
    }
}

/// Each event of a song, and whether its line is a repeat.
fn inputs(ids: &[WordId], song: &Song) -> Vec<(Input, bool)> {
    let mut inputs = Vec::with_capacity(song.events());
    let mut lines = song.lines().peekable();
    while let Some(line) = lines.next() {
        let words = line.tokens.iter().map(|token| ids[token.word()]);
        let end = match lines.peek() {
            Some(next) if next.stanza != line.stanza => Input::StanzaEnd,
            _ => Input::LineEnd,
        };
        let events = words.map(Input::Word).chain([end]);
        inputs.extend(events.map(|input| (input, line.repeated)));
    }
    inputs
}

/// Reads a stretch of each song, the longest first. Gives its state before each event, and after the last.
fn walk(
    lstm: &Lstm,
    states: &mut [lstm::State],
    stretches: &[&[(Input, bool)]],
) -> Vec<Vec<lstm::State>> {
    let mut trails: Vec<_> = states.iter().map(|state| vec![state.clone()]).collect();
    for step in 0..stretches[0].len() {
        let inputs = stretches.iter().map_while(|song| Some(song.get(step)?.0));
        let inputs: Vec<Input> = inputs.collect();
        let states = &mut states[..inputs.len()];
        lstm.advance(states, &inputs);
        for (trail, state) in trails.iter_mut().zip(states) {
            trail.push(state.clone());
        }
    }
    trails
}

fn lstm_states(states: &[State]) -> Vec<lstm::State> {
    states.iter().map(|state| state.lstm.clone()).collect()
}

impl Mixer {
    fn new(parts: &Parts, tables: Tables, weights: Array<Units>) -> Self {
        Self {
            ngram: Dense::new(&parts.ngram, tables.ids.len()),
            tables,
            weights,
        }
    }

    pub fn start(&self, parts: &Parts) -> State {
        let lstm = parts.lstm.start();
        let memory = Memory::new(&parts.hmm, &self.tables, &lstm);
        State { lstm, memory }
    }

    pub fn advance(&self, parts: &Parts, states: &mut [State], inputs: &[Input]) {
        let mut lstm = lstm_states(states);
        parts.lstm.advance(&mut lstm, inputs);
        for ((state, &input), lstm) in states.iter_mut().zip(inputs).zip(lstm) {
            state.memory.read(&parts.hmm, &self.tables, input, &lstm);
            state.lstm = lstm;
        }
    }

    fn expectations(&self, parts: &Parts, memory: &Memory, lstm: Prediction) -> Expectations {
        let history: Vec<WordId> = [LINE_START]
            .into_iter()
            .chain(memory.line.words())
            .collect();
        let (ngram, backoffs) = self.ngram.probs(&parts.ngram, &history);
        Expectations {
            lstm: lstm.probs,
            ngram,
            backoffs,
        }
    }

    pub fn predict(&self, parts: &Parts, states: &[State]) -> Vec<Next> {
        let mix = |(State { memory, .. }, lstm): (&State, Prediction)| {
            let plain = lstm.probs.clone();
            let expected = self.expectations(parts, memory, lstm);
            let forecast = Forecast::new(&self.tables, memory, expected);
            let decision = Situation::of(&forecast).decide(&self.weights);
            let goes_on = chance(-decision.end_odds);
            let mut probs = forecast.mix(decision.shares.map(|share| goes_on * share));
            probs[LINE_END as usize] = chance(decision.end_odds);
            Next { probs, plain }
        };
        let lstm = parts.lstm.predict(&lstm_states(states));
        states.par_iter().zip(lstm).map(mix).collect()
    }

    /// What `each` makes of every event of each song, given the song's index.
    fn read<T: Send>(
        &self,
        parts: &Parts,
        ids: &[WordId],
        songs: &[&Song],
        progress: &Progress,
        each: impl Fn(usize, Moment, Expectations) -> T + Sync,
    ) -> Vec<Vec<T>> {
        let (start, tables) = (self.start(parts), &self.tables);
        let read_together = |group: &[usize]| {
            let inputs: Vec<_> = group.iter().map(|&song| inputs(ids, songs[song])).collect();
            let mut made: Vec<(usize, Vec<T>)> = group.iter().map(|&song| (song, vec![])).collect();
            let mut states = vec![start.lstm.clone(); group.len()];
            let mut memories = vec![start.memory.clone(); group.len()];
            for number in 0..inputs[0].len().div_ceil(STRETCH) {
                let stretches = inputs.iter().map(|song| song.chunks(STRETCH).nth(number));
                let stretches: Vec<_> = stretches.flatten().collect();
                let trails = walk(&parts.lstm, &mut states, &stretches);
                for (row, (stretch, trail)) in stretches.into_iter().zip(trails).enumerate() {
                    let (memory, (song, made)) = (&mut memories[row], &mut made[row]);
                    let predictions = parts.lstm.predict(&trail[..stretch.len()]);
                    let steps = stretch.iter().zip(predictions).zip(&trail[1..]);
                    for ((&(input, repeated), lstm), after) in steps {
                        let moment = Moment {
                            tables,
                            memory,
                            event: memory::event(input),
                            repeated,
                        };
                        made.push(each(*song, moment, self.expectations(parts, memory, lstm)));
                        memory.read(&parts.hmm, tables, input, after);
                    }
                    progress.advance(stretch.len() as u64);
                }
            }
            made
        };
        let mut order: Vec<usize> = (0..songs.len()).collect();
        order.sort_by_key(|&song| std::cmp::Reverse(songs[song].events()));
        let groups = order.par_chunks(SONGS_TOGETHER).with_max_len(1);
        let mut made: Vec<_> = groups.flat_map_iter(read_together).collect();
        made.sort_unstable_by_key(|made| made.0);
        made.into_iter().map(|made| made.1).collect()
    }

    pub fn ln_probs(&self, parts: &Parts, ids: &[WordId], songs: &[Song]) -> Vec<Vec<f32>> {
        let events = songs.iter().map(Song::events).sum::<usize>();
        let progress = Progress::new("scoring", Some(events as u64));
        let songs: Vec<&Song> = songs.iter().collect();
        self.read(parts, ids, &songs, &progress, |_, moment, expected| {
            moment.example(expected).ln_prob(&self.weights)
        })
    }

    pub fn save<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        file.array("weights", &self.weights);
        self.tables.save(file)
    }

    pub fn load(file: &Archive, parts: &Parts) -> Result<Self> {
        let weights: Array<Units> = file.array("weights")?;
        ensure!(weights.len() == GATE.end(), super::OTHER_VERSION);
        let tables = Tables::load(file, parts.ngram.vocabulary())?;
        Ok(Self::new(parts, tables, weights))
    }
}
