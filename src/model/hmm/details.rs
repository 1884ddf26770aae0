//! What a content model has learnt, as rows for the database. There, states count from 1.

use super::Hmm;
use super::chain::Parameters;
use crate::model::vocabulary::FIRST_WORD;
use crate::model::{Model, Song, WordId};
use crate::table::{Table, Value};

const WORDS_A_STATE: usize = 50;

pub fn states(model: &Hmm) -> Table {
    let mut table = Table::new(&["state", "unit", "share"]);
    for (state, &share) in (1usize..).zip(&model.header.shares) {
        table.push([state.into(), model.header.unit.name().into(), share.into()]);
    }
    table
}

/// State 0 is START as a source, and END as a target.
pub fn transitions(parameters: &Parameters) -> Table {
    let mut table = Table::new(&["from_state", "to_state", "prob"]);
    let mut push =
        |from: usize, to: usize, prob: f32| table.push([from.into(), to.into(), prob.into()]);
    for (state, row) in parameters
        .transitions
        .chunks(parameters.start.len())
        .enumerate()
    {
        push(0, state + 1, parameters.start[state]);
        push(state + 1, 0, parameters.end[state]);
        (1..)
            .zip(row)
            .for_each(|(to, &prob)| push(state + 1, to, prob));
    }
    table
}

/// Each state's words that are both common in it and peculiar to it.
pub fn words(model: &Hmm) -> Table {
    let (vocabulary, states) = (model.vocabulary(), model.states());
    let mut table = Table::new(&["state", "rank", "word", "reading", "prob", "lift"]);
    for state in 0..states {
        let rows = (FIRST_WORD..).zip(model.parameters.ln_emissions.chunks(states));
        let mut words: Vec<(WordId, f32, f32)> = rows
            .map(|(word, ln_probs)| {
                (
                    word,
                    ln_probs[state].exp(),
                    model.emitters.lift(word, state),
                )
            })
            .collect();
        // The root keeps a slight excess of a very common word from outranking every topic word.
        let weight = |&(_, prob, lift): &(WordId, f32, f32)| prob.sqrt() * lift.ln();
        words.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        for (rank, &(word, prob, lift)) in (1usize..).zip(words.iter().take(WORDS_A_STATE)) {
            table.push([
                (state + 1).into(),
                rank.into(),
                vocabulary.surface(word).into(),
                vocabulary.reading(word).into(),
                prob.into(),
                lift.into(),
            ]);
        }
    }
    table
}

/// A row for each song: a JSON array of states by line number, with null where there is no line.
pub fn paths(songs: &[Song], paths: &[Vec<u8>]) -> Table {
    let mut table = Table::new(&["song_id", "states"]);
    for (song, path) in songs.iter().zip(paths) {
        let mut states = Vec::new();
        for (line, &state) in song.lines().zip(path) {
            states.resize(line.line_no as usize, None);
            states.push(Some(u16::from(state) + 1));
        }
        let json = serde_json::to_string(&states).expect("numbers are JSON");
        table.push([song.id.into(), Value::Text(json)]);
    }
    table
}
