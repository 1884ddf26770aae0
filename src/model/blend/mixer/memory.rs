//! What the blend remembers of a song so far, beside the LSTM's state.

use std::sync::Arc;

use super::tables::Tables;
use crate::model::hmm::Hmm;
use crate::model::lstm::simd::{add_scaled, dot};
use crate::model::lstm::{self, Input};
use crate::model::vocabulary::LINE_END;
use crate::model::{Draft, DraftLine, WordId};
use crate::text::Token;

/// The most events and lines remembered, which bounds the work for each word.
const EVENTS: usize = 1000;
const LINES: usize = 64;

/// A line, finished or not.
#[derive(Clone, Default)]
pub struct SungLine {
    /// Each word's id in place of its index in a lexicon.
    tokens: Vec<Token>,
    stanza: u32,
    /// The lines before it in its stanza.
    pub seat: usize,
    pub moras: i32,
}

impl SungLine {
    pub fn words(&self) -> impl DoubleEndedIterator<Item = WordId> + ExactSizeIterator {
        self.tokens.iter().map(|token| token.word() as WordId)
    }

    pub fn last(&self) -> WordId {
        self.words().next_back().unwrap_or(LINE_END)
    }
}

#[derive(Clone)]
pub struct Memory {
    /// Each word and line end, the oldest first.
    pub words: Vec<WordId>,
    /// For each, how many events before it equal those before the coming one.
    pub matched: Vec<u8>,
    /// The direction of the LSTM's output before each, and now.
    pub cues: Vec<Arc<[f32]>>,
    pub cue: Arc<[f32]>,
    pub lines: Arc<Vec<SungLine>>,
    pub line: SungLine,
    /// By word: how much likelier the states that the HMM expects make it.
    pub leanings: Arc<Vec<f32>>,
    /// Running shares of the words that had been used before, alone and after the same word.
    pub reuse: [f32; 2],
}

/// What the LSTM reads, as an event of the vocabulary.
pub fn event(input: Input) -> WordId {
    match input {
        Input::Word(word) => word,
        Input::LineEnd | Input::StanzaEnd => LINE_END,
    }
}

fn cue(state: &lstm::State) -> Arc<[f32]> {
    let output = state.output();
    let length = dot(output, output).sqrt().max(1e-12);
    output.iter().map(|value| value / length).collect()
}

impl Memory {
    /// Before a song's first word, where the LSTM is in the state given.
    pub fn new(hmm: &Hmm, tables: &Tables, lstm: &lstm::State) -> Self {
        let mut memory = Self {
            words: Vec::new(),
            matched: Vec::new(),
            cues: Vec::new(),
            cue: cue(lstm),
            lines: Arc::default(),
            line: SungLine::default(),
            leanings: Arc::default(),
            reuse: [0.0; 2],
        };
        memory.expect_topic(hmm, tables);
        memory
    }

    /// Takes in one event, after which the LSTM is in the state given.
    pub fn read(&mut self, hmm: &Hmm, tables: &Tables, input: Input, lstm: &lstm::State) {
        self.remember(event(input), cue(lstm));
        let (stanza, seat) = match input {
            Input::Word(word) => {
                let token = Token::new(word as usize, false, false);
                self.line.tokens.push(token);
                self.line.moras += i32::from(tables.moras[word as usize]);
                return;
            }
            Input::LineEnd => (self.line.stanza, self.line.seat + 1),
            Input::StanzaEnd => (self.line.stanza + 1, 0),
        };
        let next = SungLine {
            stanza,
            seat,
            ..SungLine::default()
        };
        let lines = Arc::make_mut(&mut self.lines);
        lines.push(std::mem::replace(&mut self.line, next));
        lines.drain(..lines.len().saturating_sub(LINES));
        self.expect_topic(hmm, tables);
    }

    fn remember(&mut self, word: WordId, cue: Arc<[f32]>) {
        let extend = |(&earlier, matched): (&WordId, &u8)| match earlier == word {
            true => matched.saturating_add(1),
            false => 0,
        };
        let extended = self.words.iter().zip(&self.matched).map(extend);
        self.matched = std::iter::once(0).chain(extended).collect();
        self.words.push(word);
        self.cues.push(std::mem::replace(&mut self.cue, cue));
        let longest = self.matched.iter().copied().fold(0, u8::max);
        for (reuse, length) in self.reuse.iter_mut().zip(1..) {
            *reuse += 0.04 * (f32::from(longest >= length) - *reuse);
        }
        if self.words.len() > EVENTS {
            self.words.drain(..EVENTS / 10);
            self.matched.drain(..EVENTS / 10);
            self.cues.drain(..EVENTS / 10);
        }
    }

    fn expect_topic(&mut self, hmm: &Hmm, tables: &Tables) {
        let written = self.lines.iter().map(|line| DraftLine {
            stanza: line.stanza,
            tokens: Some(&line.tokens),
        });
        let coming = DraftLine {
            stanza: self.line.stanza,
            tokens: None,
        };
        let draft = Draft {
            lines: written.chain([coming]).collect(),
            has_stanzas: self.line.stanza > 0,
            complete: false,
        };
        let shares = hmm.posterior(&tables.ids, &draft, self.lines.len());
        let mut leanings = vec![0.0; tables.ids.len()];
        for (state, share) in tables.leanings.chunks(tables.ids.len()).zip(shares) {
            // A state that is all but ruled out would only make the products subnormal, and slow.
            if share > 1e-6 {
                add_scaled(&mut leanings, state, share);
            }
        }
        self.leanings = leanings.into();
    }

    /// The finished line so many before this one.
    pub fn back(&self, lines: usize) -> Option<&SungLine> {
        self.lines.get(self.lines.len().checked_sub(lines)?)
    }

    /// How far back the last line stands that has this one's place in its stanza.
    pub fn parallel(&self) -> Option<usize> {
        let mut earlier = self.lines.iter().rev();
        Some(earlier.position(|line| line.seat == self.line.seat)? + 1)
    }
}
