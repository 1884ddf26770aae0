//! What the blend remembers of a song so far.

use std::sync::Arc;

use super::tables::Tables;
use crate::model::blend::Parts;
use crate::model::blend::network::dot;
use crate::model::lstm::{self, Input};
use crate::model::vocabulary::LINE_END;
use crate::model::{Draft, DraftLine, WordId};
use crate::text::Token;

/// The most events and lines remembered, which bounds the work for each word.
const EVENTS: usize = 1000;
const LINES: usize = 64;

/// A word or a line's end, with what stood before it.
#[derive(Clone)]
pub struct Event {
    pub word: WordId,
    /// How many events before it equal those before the coming one.
    pub matched: u8,
    /// The direction of the LSTM's output before it.
    pub cue: Arc<[f32]>,
}

/// A line, finished or not.
#[derive(Clone, Default)]
pub struct Verse {
    /// Each word's id in place of its index in a lexicon.
    tokens: Vec<Token>,
    pub stanza: u32,
    /// The lines before it in its stanza.
    pub seat: usize,
    pub moras: i32,
}

impl Verse {
    pub fn words(&self) -> impl DoubleEndedIterator<Item = WordId> + ExactSizeIterator {
        self.tokens.iter().map(|token| token.word() as WordId)
    }

    pub fn last(&self) -> WordId {
        self.words().next_back().unwrap_or(LINE_END)
    }
}

/// The blend's state before the next event of a song.
#[derive(Clone)]
pub struct State {
    pub(super) lstm: lstm::State,
    pub(super) cue: Arc<[f32]>,
    pub(super) events: Vec<Event>,
    pub(super) lines: Arc<Vec<Verse>>,
    pub(super) line: Verse,
    /// By word: how much likelier the states that the HMM expects make it.
    pub(super) leanings: Arc<[f32]>,
    /// Running shares of the words that had been used before, alone and after the same word.
    pub(super) reuse: [f32; 2],
}

fn cue(state: &lstm::State) -> Arc<[f32]> {
    let output = state.output();
    let length = dot(output, output).sqrt().max(1e-12);
    output.iter().map(|value| value / length).collect()
}

impl State {
    pub(super) fn new(parts: &Parts, tables: &Tables) -> Self {
        let lstm = parts.lstm.start();
        let mut state = Self {
            cue: cue(&lstm),
            lstm,
            events: Vec::new(),
            lines: Arc::default(),
            line: Verse::default(),
            leanings: Arc::default(),
            reuse: [0.0; 2],
        };
        state.expect_topic(parts, tables);
        state
    }

    /// Takes in one event, after which the LSTM is in the state given.
    pub(super) fn read(&mut self, parts: &Parts, tables: &Tables, input: Input, lstm: lstm::State) {
        let word = match input {
            Input::Word(word) => word,
            Input::LineEnd | Input::StanzaEnd => LINE_END,
        };
        let cue = std::mem::replace(&mut self.cue, cue(&lstm));
        self.lstm = lstm;
        self.events.push(Event {
            word,
            matched: 0,
            cue,
        });
        let (mut run, mut longest) = (0, 0);
        for event in &mut self.events {
            let extended = if event.word == word {
                event.matched.saturating_add(1)
            } else {
                0
            };
            (event.matched, run) = (run, extended);
            longest = longest.max(event.matched);
        }
        for (reuse, length) in self.reuse.iter_mut().zip(1..) {
            *reuse += 0.04 * (f32::from(longest >= length) - *reuse);
        }
        if self.events.len() > EVENTS {
            self.events.drain(..EVENTS / 10);
        }

        if word != LINE_END {
            self.line
                .tokens
                .push(Token::new(word as usize, false, false));
            self.line.moras += i32::from(tables.moras[word as usize]);
            return;
        }
        let next = match input {
            Input::StanzaEnd => Verse {
                stanza: self.line.stanza + 1,
                ..Verse::default()
            },
            _ => Verse {
                stanza: self.line.stanza,
                seat: self.line.seat + 1,
                ..Verse::default()
            },
        };
        let lines = Arc::make_mut(&mut self.lines);
        lines.push(std::mem::replace(&mut self.line, next));
        lines.drain(..lines.len().saturating_sub(LINES));
        self.expect_topic(parts, tables);
    }

    fn expect_topic(&mut self, parts: &Parts, tables: &Tables) {
        let written = self.lines.iter().map(|line| DraftLine {
            stanza: line.stanza,
            tokens: Some(&line.tokens),
        });
        let draft = Draft {
            lines: written
                .chain([DraftLine {
                    stanza: self.line.stanza,
                    tokens: None,
                }])
                .collect(),
            has_stanzas: self.line.stanza > 0,
            complete: false,
        };
        let shares = parts.hmm.posterior(&tables.ids, &draft, self.lines.len());
        let mut leanings = vec![0.0; tables.ids.len()];
        for (share, state) in shares
            .into_iter()
            .zip(tables.leanings.chunks(tables.ids.len()))
        {
            leanings
                .iter_mut()
                .zip(state)
                .for_each(|(sum, leaning)| *sum += share * leaning);
        }
        self.leanings = leanings.into();
    }

    /// The finished line so many before this one.
    pub(super) fn back(&self, lines: usize) -> Option<&Verse> {
        self.lines.get(self.lines.len().checked_sub(lines)?)
    }

    /// How far back the last line stands that has this one's place in its stanza.
    pub(super) fn parallel(&self) -> Option<usize> {
        let found = self
            .lines
            .iter()
            .rev()
            .position(|line| line.seat == self.line.seat);
        found.map(|index| index + 1)
    }
}
