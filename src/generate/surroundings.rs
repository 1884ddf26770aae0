//! The words of a song around one line, and what would sound like saying them again.

use super::repertoire::{Code, Kind};
use super::{COPIED_SPAN, Lyricist, Repertoire, Slot};
use crate::model::WordId;
use crate::text::{Lexicon, Token};

/// Words on either side in which a phrase is still heard as repeated.
const PHRASE_REACH: usize = 160;
/// How often they may use a phrase of so many words. Models with a memory would loop.
const PHRASE_USES: [(usize, usize); 2] = [(3, 2), (5, 1)];
/// Lines on either side in which a single word is heard as repeated, and how often they may use it.
const WORD_REACH: usize = 4;
const WORD_USES: usize = 2;

pub struct Surroundings<'a> {
    repertoire: &'a Repertoire,
    /// The words within `PHRASE_REACH`.
    sung: Vec<WordId>,
    /// The words of the lines within `WORD_REACH`, and those that end them.
    near: Vec<WordId>,
    ends: Vec<WordId>,
    /// The last few words before the line, for the copy guard.
    pub before: Vec<Code>,
}

impl<'a> Surroundings<'a> {
    /// `ids` is by word of the lexicon.
    pub fn new(
        lyricist: Lyricist<'a>,
        lexicon: &Lexicon,
        ids: &[WordId],
        slots: &[Slot],
        at: usize,
    ) -> Self {
        let id = |token: &Token| ids[token.word()];
        let earlier = slots[..at].iter().flat_map(Slot::tokens);
        let mut earlier: Vec<Token> = earlier.rev().take(PHRASE_REACH).copied().collect();
        earlier.reverse();
        let later = slots[at..].iter().flat_map(Slot::tokens).take(PHRASE_REACH);
        let near = &slots[at.saturating_sub(WORD_REACH)..slots.len().min(at + WORD_REACH + 1)];
        let ends = near.iter().filter_map(|slot| slot.tokens().last());
        Self {
            repertoire: lyricist.repertoire,
            sung: earlier.iter().chain(later).map(id).collect(),
            near: near.iter().flat_map(Slot::tokens).map(id).collect(),
            // Any number of Japanese lines may end on one particle.
            ends: ends
                .filter(|&&end| !lexicon[end].binds_left)
                .map(id)
                .collect(),
            before: lyricist.codes(
                lexicon,
                &earlier[earlier.len().saturating_sub(COPIED_SPAN)..],
            ),
        }
    }

    /// Whether a line's last word says again what the line has said (a word just before, a pair of
    /// words, a word of substance, filler), or harps on a word or phrase of the song.
    pub fn stutters(&self, words: &[WordId]) -> bool {
        let Some((&last, earlier)) = words.split_last() else {
            return false;
        };
        let filler = |word: &WordId| self.repertoire.is(*word, Kind::Filler);
        let harps = |&(length, allowed): &(usize, usize)| {
            let phrases = self.sung.windows(length);
            phrases.filter(|phrase| words.ends_with(phrase)).count() >= allowed
        };
        let worn = || self.near.iter().filter(|&&word| word == last).count() >= WORD_USES;
        PHRASE_USES.iter().any(harps)
            || earlier.last() == Some(&last)
            || earlier.windows(2).any(|pair| words.ends_with(pair))
            || (self.repertoire.is_content(last) && (earlier.contains(&last) || worn()))
            || (filler(&last) && earlier.iter().any(filler))
    }

    /// Whether a line nearby ends on this word, which would then rhyme with itself.
    pub fn ends_a_line(&self, word: WordId) -> bool {
        self.ends.contains(&word)
    }
}
