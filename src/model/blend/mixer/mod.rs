//! The blend's distribution of the next event: a normalised mixture, read left to right.

mod experts;
mod gate;
mod memory;
mod tables;
mod training;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::Parts;
use super::network::Units;
use crate::model::archive::{Archive, Array, Writer};
use crate::model::lstm::{Input, Prediction};
use crate::model::vocabulary::LINE_END;
use crate::model::{Song, Vocabulary, WordId};
use crate::progress::Progress;
use experts::{Forecast, ngram_probs};
use gate::{Example, GATE, Situation, chance};
pub use memory::State;
use tables::Tables;

/// Songs read side by side, for the LSTM's sake.
const BATCH: usize = 48;

#[derive(Clone)]
pub struct Mixer {
    tables: Tables,
    weights: Array<Units>,
}

/// An event of a song, with what the two language models expected.
struct Moment<'a> {
    tables: &'a Tables,
    state: &'a State,
    event: WordId,
    repeated: bool,
    lstm: Vec<f32>,
    ngram: (Vec<f32>, [f32; 4]),
}

impl Moment<'_> {
    fn example(self) -> Example {
        let Self { state, event, .. } = self;
        let alone = [&self.lstm, &self.ngram.0].map(|probs| probs[event as usize].ln());
        let forecast = Forecast::new(self.tables, state, self.lstm, self.ngram);
        Example {
            situation: Situation::of(&forecast),
            probs: (event != LINE_END).then(|| forecast.probs(state, event)),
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
        let ends_stanza = lines.peek().is_some_and(|next| next.stanza != line.stanza);
        let words = line
            .tokens
            .iter()
            .map(|token| Input::Word(ids[token.word()]));
        let end = if ends_stanza {
            Input::StanzaEnd
        } else {
            Input::LineEnd
        };
        inputs.extend(words.chain([end]).map(|input| (input, line.repeated)));
    }
    inputs
}

fn lstm_states(states: &[State]) -> Vec<crate::model::lstm::State> {
    states.iter().map(|state| state.lstm.clone()).collect()
}

impl Mixer {
    pub fn start(&self, parts: &Parts) -> State {
        State::new(parts, &self.tables)
    }

    pub fn advance(&self, parts: &Parts, states: &mut [State], inputs: &[Input]) {
        let mut lstm = lstm_states(states);
        parts.lstm.advance(&mut lstm, inputs);
        for ((state, &input), lstm) in states.iter_mut().zip(inputs).zip(lstm) {
            state.read(parts, &self.tables, input, lstm);
        }
    }

    pub fn predict(&self, parts: &Parts, states: &[State]) -> Vec<Prediction> {
        let mix = |(state, lstm): (&State, Prediction)| {
            let ngram = ngram_probs(&parts.ngram, &self.tables, state);
            let forecast = Forecast::new(&self.tables, state, lstm.probs, ngram);
            let decision = Situation::of(&forecast).decide(&self.weights);
            let goes_on = chance(-decision.end_odds);
            let mut probs = forecast.mix(state, decision.shares.map(|share| goes_on * share));
            probs[LINE_END as usize] = chance(decision.end_odds);
            Prediction { probs, ..lstm }
        };
        states
            .par_iter()
            .zip(parts.lstm.predict(&lstm_states(states)))
            .map(mix)
            .collect()
    }

    /// What `each` makes of every event of each song, given the song's index.
    fn read<T: Send>(
        &self,
        parts: &Parts,
        ids: &[WordId],
        songs: &[&Song],
        each: impl Fn(usize, Moment) -> T + Sync,
    ) -> Vec<Vec<T>> {
        let mut order: Vec<usize> = (0..songs.len()).collect();
        order.sort_by_key(|&song| std::cmp::Reverse(songs[song].events()));
        let read_batch = |batch: &[usize]| {
            let inputs: Vec<_> = batch.iter().map(|&song| inputs(ids, songs[song])).collect();
            let mut made: Vec<(usize, Vec<T>)> =
                batch.iter().map(|&song| (song, Vec::new())).collect();
            let mut states = vec![self.start(parts); batch.len()];
            for step in 0..inputs[0].len() {
                let (now, repeated): (Vec<Input>, Vec<bool>) = inputs
                    .iter()
                    .map_while(|song| song.get(step).copied())
                    .unzip();
                states.truncate(now.len());
                for (row, lstm) in parts
                    .lstm
                    .predict(&lstm_states(&states))
                    .into_iter()
                    .enumerate()
                {
                    let (tables, state) = (&self.tables, &states[row]);
                    let moment = Moment {
                        tables,
                        state,
                        event: if let Input::Word(word) = now[row] {
                            word
                        } else {
                            LINE_END
                        },
                        repeated: repeated[row],
                        lstm: lstm.probs,
                        ngram: ngram_probs(&parts.ngram, tables, state),
                    };
                    made[row].1.push(each(batch[row], moment));
                }
                self.advance(parts, &mut states, &now);
            }
            made
        };
        let mut made: Vec<_> = order
            .par_chunks(BATCH)
            .with_max_len(1)
            .flat_map_iter(read_batch)
            .collect();
        made.sort_unstable_by_key(|made| made.0);
        made.into_iter().map(|made| made.1).collect()
    }

    pub fn ln_probs(&self, parts: &Parts, ids: &[WordId], songs: &[Song]) -> Vec<Vec<f32>> {
        let events = songs.iter().map(Song::events).sum::<usize>();
        let progress = Progress::new("scoring", Some(events as u64));
        let songs: Vec<&Song> = songs.iter().collect();
        self.read(parts, ids, &songs, |_, moment| {
            progress.advance(1);
            moment.example().ln_prob(&self.weights)
        })
    }

    pub fn save<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        file.array("weights", &self.weights);
        self.tables.save(file)
    }

    pub fn load(file: &Archive, vocabulary: &Vocabulary) -> Result<Self> {
        let weights: Array<Units> = file.array("weights")?;
        ensure!(weights.len() == GATE.end(), super::OTHER_VERSION);
        Ok(Self {
            tables: Tables::load(file, vocabulary)?,
            weights,
        })
    }
}
