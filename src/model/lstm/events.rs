//! Songs as the network reads them: word ids, with an end after each line.

use serde::{Deserialize, Serialize};

use crate::model::vocabulary::{LINE_END, LINE_START};
use crate::model::{Song, Vocabulary, WordId};
use crate::text::Token;

/// The text over which the state is carried.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    /// Whole songs, with the ends of lines, stanzas and songs told apart
    #[default]
    Song,
    /// Shuffled lines, each read alone
    Line,
}

/// The vocabulary's ids, and after them the ends of a stanza and of a song.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Events {
    pub words: usize,
    pub unit: Unit,
}

impl Events {
    pub fn count(self) -> usize {
        self.words + 2
    }

    /// The ends of a line, a stanza and a song.
    pub fn ends(self) -> [WordId; 3] {
        [LINE_END, self.words as WordId, self.words as WordId + 1]
    }

    pub fn is_end(self, event: WordId) -> bool {
        self.ends().contains(&event)
    }

    /// The end of a line of this stanza, given the next line's stanza.
    pub fn end(self, stanza: u32, next: Option<u32>) -> WordId {
        let [line, stanza_end, song] = self.ends();
        match (self.unit, next) {
            (Unit::Song, None) => song,
            (Unit::Song, Some(next)) if next != stanza => stanza_end,
            _ => line,
        }
    }

    /// What the network reads after this event. `LINE_START` opens a unit and clears the state.
    pub fn input_after(self, event: WordId) -> WordId {
        let closes = match self.unit {
            Unit::Song => event == self.ends()[2],
            Unit::Line => self.is_end(event),
        };
        if closes { LINE_START } else { event }
    }

    /// One event for each word and each line. `ids` is from `Vocabulary::encode`.
    pub fn of_song(self, ids: &[WordId], song: &Song) -> Vec<WordId> {
        let mut events = Vec::with_capacity(song.events());
        let mut lines = song.lines().peekable();
        while let Some(line) = lines.next() {
            let end = self.end(line.stanza, lines.peek().map(|next| next.stanza));
            events.extend(of_line(ids, line.tokens, end));
        }
        events
    }

    /// About how often each event is predicted in training: never zero, but for the start marker.
    pub fn counts(self, vocabulary: &Vocabulary) -> Vec<f32> {
        let count = |id| vocabulary.count(id).max(1) as f32;
        let mut counts: Vec<f32> = (0..self.words as WordId).map(count).collect();
        counts[LINE_START as usize] = 0.0;
        counts.extend([count(LINE_END) / 8.0, count(LINE_END) / 32.0]);
        counts
    }
}

pub fn of_line(ids: &[WordId], tokens: &[Token], end: WordId) -> impl Iterator<Item = WordId> {
    tokens.iter().map(|token| ids[token.word()]).chain([end])
}
