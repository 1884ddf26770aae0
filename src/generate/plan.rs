//! What one line must meet, as weights on each word given the word before and its position.
//!
//! A position is the number of moras written. The weights lie between 0 and 1, and a line's
//! target probability is the model's times their product.

use std::ops::RangeInclusive;

use super::meter::Pattern;
use super::repertoire::Joins;
use super::wording::{Pin, Wording};
use crate::model::vocabulary::{LINE_END, LINE_START};
use crate::model::{Vocabulary, WordId};

/// A gap that writers pause in so many times more than usual is as good as any for a pause.
const CLEAR_PAUSE: f32 = 4.0;
/// A word with these odds of closing a phrase, over any word's, is as good as any to end a line.
const SOUND_CLOSE: f32 = 0.7;
/// The least weight of a join with a word that the user gave.
const GIVEN_JOIN: f32 = 0.02;

#[derive(Clone, Copy, Default)]
struct Spot<'a> {
    /// The pattern ends a phrase here, or the line starts here.
    cut: bool,
    /// The user's word that starts here.
    pin: Option<&'a Pin>,
    after_pin: bool,
    /// The moras to the next cut or pin, or to the line's greatest length.
    room: usize,
}

/// How a line must end, to rhyme.
pub enum Ending {
    Free,
    /// On one of these words, by id.
    Words(Vec<bool>),
    /// On these vowels. The line has one possible length.
    Vowels(String),
}

pub struct Plan<'a> {
    pub vocabulary: &'a Vocabulary,
    /// `None` for an unpolished line, whose grammar is left to the model.
    joins: Option<&'a Joins>,
    /// Each word's length, or 0 if it may not be written.
    lengths: &'a [u8],
    pub pattern: Option<&'a Pattern>,
    pub moras: RangeInclusive<usize>,
    spots: Vec<Spot<'a>>,
    /// The user's words that open the line.
    pub start: Option<&'a Wording>,
    pub ending: &'a Ending,
}

impl<'a> Plan<'a> {
    /// The pattern, if any, overrides `moras`.
    pub fn new(
        vocabulary: &'a Vocabulary,
        joins: Option<&'a Joins>,
        lengths: &'a [u8],
        pattern: Option<&'a Pattern>,
        moras: RangeInclusive<usize>,
        ending: &'a Ending,
    ) -> Self {
        let moras = pattern.map_or(moras, |pattern| pattern.total()..=pattern.total());
        let mut spots = vec![Spot::default(); moras.end() + 1];
        spots[0].cut = true;
        let mut at = 0;
        for phrase in pattern.map_or(&[][..], Pattern::phrases) {
            at += phrase;
            spots[at].cut = true;
        }
        let mut plan = Self {
            vocabulary,
            joins,
            lengths,
            pattern,
            moras,
            spots,
            start: None,
            ending,
        };
        plan.measure_rooms();
        plan
    }

    fn measure_rooms(&mut self) {
        let mut next = *self.moras.end();
        for (at, spot) in self.spots.iter_mut().enumerate().rev() {
            spot.room = next - at;
            if spot.cut || spot.pin.is_some() {
                next = at;
            }
        }
    }

    /// Whether the user's words could stand from this position on.
    pub fn has_room(&self, wording: &Wording, mut at: usize) -> bool {
        let taken = self
            .pins()
            .any(|(from, pin)| (from..from + pin.moras()).contains(&at));
        !taken
            && wording.pins.iter().all(|pin| {
                let fits = self
                    .spots
                    .get(at)
                    .is_some_and(|spot| spot.pin.is_none() && pin.moras() <= spot.room);
                at += pin.moras();
                fits && (self.pattern.is_none() || pin.word.moras.is_some())
            })
    }

    /// The positions at which the user's words have room, with no pause but their own among them.
    pub fn places(&self, wording: &Wording) -> Vec<usize> {
        let unbroken = |mut at: usize| {
            wording.pins[..wording.pins.len() - 1].iter().all(|pin| {
                at += pin.moras();
                pin.pause || !self.spots[at].cut
            })
        };
        (0..*self.moras.end())
            .filter(|&at| self.has_room(wording, at) && unbroken(at))
            .collect()
    }

    /// Fixes the user's words at a position where they have room.
    pub fn pin(&mut self, wording: &'a Wording, mut at: usize) {
        for pin in &wording.pins {
            self.spots[at].pin = Some(pin);
            at += pin.moras();
            self.spots[at].after_pin = true;
        }
        self.moras = at.max(*self.moras.start())..=*self.moras.end();
        self.measure_rooms();
    }

    /// The user's words, with their positions.
    pub fn pins(&self) -> impl Iterator<Item = (usize, &'a Pin)> {
        self.spots
            .iter()
            .enumerate()
            .filter_map(|(at, spot)| Some((at, spot.pin?)))
    }

    pub fn pin_at(&self, at: usize) -> Option<&'a Pin> {
        self.spots[at].pin
    }

    pub fn is_cut(&self, at: usize) -> bool {
        self.spots[at].cut
    }

    pub fn is_polished(&self) -> bool {
        self.joins.is_some()
    }

    /// Each word's length, or 0 if the model may not write it.
    pub fn lengths(&self) -> &'a [u8] {
        self.lengths
    }

    pub fn joins(&self) -> Option<&'a Joins> {
        self.joins
    }

    /// The line's history before the model writes anything, and the position that it reaches.
    pub fn opening(&self) -> (Vec<WordId>, usize) {
        let words = self
            .start
            .iter()
            .flat_map(|start| &start.pins)
            .map(|pin| pin.id);
        (
            std::iter::once(LINE_START).chain(words).collect(),
            self.start.map_or(0, Wording::moras),
        )
    }

    /// The position after a word, if it may stand at this one.
    #[inline]
    pub fn step(&self, word: WordId, at: usize) -> Option<usize> {
        let spot = &self.spots[at];
        if let Some(pin) = spot.pin {
            return (word == pin.id).then(|| at + pin.moras());
        }
        let length = usize::from(self.lengths[word as usize]);
        let end = at + length;
        let fits = (1..=spot.room).contains(&length)
            && !(spot.cut && self.vocabulary.binds_left(word))
            && !(self.spots[end].cut && self.vocabulary.binds_right(word))
            && self.has_vowels(word, end);
        fits.then_some(end)
    }

    fn has_vowels(&self, word: WordId, end: usize) -> bool {
        let Ending::Vowels(wanted) = self.ending else {
            return true;
        };
        let left = self.moras.end() - end;
        left >= wanted.len()
            || self.vocabulary.vowels(word).is_some_and(|vowels| {
                let wanted = wanted.bytes().rev().skip(left);
                vowels
                    .bytes()
                    .rev()
                    .zip(wanted)
                    .all(|(ours, theirs)| ours == theirs)
            })
    }

    /// The weight of a word of some class after `before`.
    pub fn join(&self, before: WordId, class: u16, at: usize) -> f32 {
        let (Some(joins), spot) = (self.joins, &self.spots[at]) else {
            return 1.0;
        };
        let usual = joins.usual_pause();
        let weight = joins
            .pause(before, class)
            .map_or(0.0, |pause| match self.pattern {
                Some(_) if at > 0 && spot.cut => pause / (CLEAR_PAUSE * usual).min(0.5),
                Some(_) if at > 0 => (1.0 - pause) / (1.0 - usual),
                _ => 1.0,
            });
        let given = spot.after_pin || spot.pin.is_some();
        weight.clamp(if given { GIVEN_JOIN } else { 0.0 }, 1.0)
    }

    /// The weight of ending the line at this position, after this word.
    pub fn end(&self, last: WordId, at: usize) -> f32 {
        if !self.moras.contains(&at) {
            return 0.0;
        }
        // The user's word may be unknown to the model, so its rhyme is left to the judge.
        if self.spots[at].after_pin {
            return 1.0;
        }
        let rhymes = !matches!(self.ending, Ending::Words(words) if !words[last as usize]);
        if !rhymes || self.vocabulary.binds_right(last) {
            return 0.0;
        }
        // A word that seldom closes a phrase leaves the line hanging, unless the next one goes on.
        self.joins.map_or(1.0, |joins| {
            let seen = joins.pause(last, joins.classes()[LINE_END as usize]);
            seen.map_or(0.0, |_| (joins.closing(last) / SOUND_CLOSE).min(1.0))
        })
    }
}
