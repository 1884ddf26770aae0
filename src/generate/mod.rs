//! Writes lyrics with any model.
//!
//! A song is a list of slots, which [`Composer`] fills in order. For each it makes a plan of what
//! the line must meet, has the model's voice propose lines, and keeps the first that the judge
//! passes on reading its printed text afresh.

pub mod blind;
mod composer;
pub mod draft;
mod exact;
pub mod fill;
pub mod form;
mod guide;
mod judge;
pub mod kucharski;
pub mod measures;
pub mod meter;
mod options;
mod particles;
mod plan;
mod proposal;
mod repertoire;
mod rhyme;
mod slot;
mod slurs;
mod surroundings;
mod topic;
mod voice;
mod wording;

use std::num::NonZeroUsize;

use anyhow::Result;
use rand::SeedableRng;

pub use crate::model::blend::items::Random;
use crate::model::{AnyModel, Vocabulary};
use crate::text::{Analyser, Language, Lexicon, Token, spell};
pub use composer::Composer;
pub use options::Options;
pub use repertoire::{COPIED_SPAN, Repertoire, copied_line};
pub use slot::{Slot, Written};
pub use slurs::is_slur;

/// The random numbers of one song among those written from a seed.
pub fn random(seed: u64, song: usize) -> Random {
    Random::seed_from_u64(xxhash_rust::xxh3::xxh3_64_with_seed(
        &(song as u64).to_le_bytes(),
        seed,
    ))
}

/// A model with all that it needs to write.
#[derive(Clone, Copy)]
pub struct Lyricist<'a> {
    pub model: &'a AnyModel,
    pub repertoire: &'a Repertoire,
    pub analyser: &'a Analyser,
}

impl<'a> Lyricist<'a> {
    /// So many lines under default settings.
    pub fn sample(&self, lines: usize, seed: u64) -> Result<Vec<String>> {
        let options = Options::default();
        let shape = form::Shape {
            lines: NonZeroUsize::new(lines),
            ..Default::default()
        };
        let song = Composer::new(*self, &options)?.song(&shape, &mut random(seed, 0))?;
        Ok(song
            .into_iter()
            .filter_map(|slot| Some(slot.line?.text))
            .collect())
    }

    pub fn vocabulary(&self) -> &'a Vocabulary {
        self.model.as_model().vocabulary()
    }

    pub fn language(&self) -> &'a Language {
        self.vocabulary().language()
    }

    /// For each run of tokens, its longest part that stands in a training song.
    pub fn longest_copies<'t>(
        &self,
        lexicon: &Lexicon,
        texts: &'t [Vec<Token>],
    ) -> Vec<&'t [Token]> {
        let codes: Vec<_> = texts.iter().map(|text| self.codes(lexicon, text)).collect();
        let spans = self.repertoire.transcript.longest_copies(&codes);
        texts
            .iter()
            .zip(spans)
            .map(|(text, span)| &text[span])
            .collect()
    }

    fn codes(&self, lexicon: &Lexicon, tokens: &[Token]) -> Vec<repertoire::Code> {
        let code = |&token: &Token| repertoire::code(self.vocabulary(), &lexicon[token].surface);
        tokens.iter().map(code).collect()
    }

    /// Tokens as they are printed.
    pub fn print(&self, lexicon: &Lexicon, tokens: &[Token]) -> String {
        spell(self.language(), lexicon, tokens)
    }
}
