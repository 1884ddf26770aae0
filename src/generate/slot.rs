//! A song as the composer holds it: lines, written or not, with what is asked of each.

use std::ops::RangeInclusive;

use super::meter::{Pattern, Rhyme};
use super::wording::Wording;
use crate::model::{Draft, DraftLine};
use crate::text::Token;

/// A finished line.
#[derive(Clone, Debug)]
pub struct Written {
    pub text: String,
    /// The text as it reads, in the composer's lexicon.
    pub tokens: Vec<Token>,
    /// It is an exact sample of the model's constrained distribution.
    pub exact: bool,
    /// If several were written: each one's score and text, the best (this line) first.
    pub alternatives: Vec<(f32, String)>,
}

impl Written {
    pub(super) fn new(text: String, tokens: Vec<Token>) -> Self {
        Self {
            text,
            tokens,
            exact: false,
            alternatives: Vec::new(),
        }
    }
}

/// A line of a song, and what is asked of it.
#[derive(Clone, Debug, Default)]
pub struct Slot {
    pub stanza: u32,
    /// `verse`, `chorus` and so on.
    pub section: &'static str,
    pub line: Option<Written>,
    /// The user wrote it.
    pub given: bool,
    pub(super) chorus: bool,
    pub(super) pattern: Option<Pattern>,
    /// Its length without a pattern, if not that of the training lines.
    pub(super) moras: Option<RangeInclusive<usize>>,
    /// The earlier slot that it repeats.
    pub(super) echo: Option<usize>,
    pub(super) rhyme: Option<Rhyme>,
    /// Lines that it would do well to rhyme with, though nobody asked.
    pub(super) neighbours: Vec<usize>,
    pub(super) start: Option<Wording>,
    pub(super) include: Vec<Wording>,
}

impl Slot {
    /// Empty while it is unwritten.
    pub fn tokens(&self) -> &[Token] {
        self.line.as_ref().map_or(&[], |line| &line.tokens)
    }

    /// The room that the user's words take in it.
    pub(super) fn given_moras(&self) -> usize {
        let wordings = self.start.iter().chain(&self.include);
        wordings.map(Wording::moras).sum()
    }
}

/// The song as models see it.
pub(super) fn draft(slots: &[Slot]) -> Draft<'_> {
    let lines = slots.iter().map(|slot| DraftLine {
        stanza: slot.stanza,
        tokens: slot.line.as_ref().map(|line| &line.tokens[..]),
    });
    Draft {
        lines: lines.collect(),
        has_stanzas: slots.iter().any(|slot| slot.stanza > 0),
        complete: true,
    }
}
