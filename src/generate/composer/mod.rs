//! Fills the slots of a song in order, going back when a rhyme has no answer.
//!
//! `demand` works out a line's rhyme and length, `line` writes it, `choice` keeps the best of
//! several, and `failure` says why none could be written.

mod choice;
mod demand;
mod failure;
mod line;

use std::cell::OnceCell;

use anyhow::{Result, anyhow, bail, ensure};
use rand::seq::SliceRandom;

use super::form::Shape;
use super::meter::{MAX_MORAS, Pattern};
use super::options::entries;
use super::plan::{Ending, Plan};
use super::repertoire::{Kind, Style};
use super::rhyme::Rhymes;
use super::voice::{self, Voice};
use super::wording::{Wording, mentions};
use super::{Lyricist, Options, Random, Slot};
use crate::model::WordId;
use crate::model::vocabulary::FIRST_WORD;
use crate::text::{Language, Lexicon, Worker};
use failure::misfit;

/// How often one rhyme may be opened afresh.
const MOST_RETRIES: usize = 8;
const MOST_INCLUDED_IN_A_LINE: usize = 4;

/// Writes songs with one model and one set of options.
pub struct Composer<'a> {
    pub(super) lyricist: Lyricist<'a>,
    options: &'a Options,
    pub(super) worker: Worker<'a>,
    voice: Box<dyn Voice + 'a>,
    genre: &'a Style,
    include: Vec<Wording>,
    avoid: Vec<Wording>,
    /// Each word's length, or 0 if it may not be written: unpolished, then polished.
    lengths: [Vec<u8>; 2],
    /// A factor for each word of a verse, then of a chorus.
    pub(super) biases: [Option<Vec<f32>>; 2],
    /// The model's id for each word of the worker's lexicon.
    ids: Vec<WordId>,
    rhymes: OnceCell<Rhymes>,
    pub(super) best_of: usize,
}

impl<'a> Composer<'a> {
    pub fn new(lyricist: Lyricist<'a>, options: &'a Options) -> Result<Self> {
        let (vocabulary, styles) = (lyricist.vocabulary(), &lyricist.repertoire.styles);
        let mut worker = lyricist.analyser.worker();
        let mut read = |flag, values| {
            let wordings =
                entries(values).map(|typed| Wording::read(flag, typed, &mut worker, vocabulary));
            wordings.collect::<Result<Vec<_>>>()
        };
        let (include, avoid) = (
            read("--include", &options.include)?,
            read("--avoid", &options.avoid)?,
        );
        let genre = styles.genre(options.genre.as_deref())?;
        let bias = |leanings: &[&Style]| {
            let weights = leanings
                .iter()
                .filter_map(|style| styles.word_weights(style, vocabulary.size()));
            weights
                .map(Vec::from_iter)
                .reduce(|a, b| a.iter().zip(b).map(|(a, b)| a * b).collect())
        };
        let composer = Self {
            lyricist,
            options,
            worker,
            voice: voice::of(lyricist.model),
            genre,
            lengths: lengths(lyricist, options, &avoid),
            include,
            avoid,
            biases: [bias(&[genre]), bias(&[genre, styles.chorus()])],
            ids: Vec::new(),
            rhymes: OnceCell::new(),
            best_of: options.best_of.map_or(1, usize::from),
        };
        composer
            .include
            .iter()
            .try_for_each(|wording| composer.refuse_avoided("--include", wording))?;
        Ok(composer)
    }

    /// What the tokens of written lines refer to.
    pub fn lexicon(&self) -> &Lexicon {
        self.worker.lexicon()
    }

    /// Writes a song. Every slot of the result has its line.
    pub fn song(&mut self, shape: &Shape, random: &mut Random) -> Result<Vec<Slot>> {
        let usual_lines = [
            self.genre.stanza_lines,
            self.lyricist.repertoire.styles.chorus().stanza_lines,
        ];
        let mut slots = shape.slots(self.options.rhyme.as_ref(), usual_lines)?;
        if let Some(typed) = &shape.start {
            let start = Wording::read(
                "--start",
                typed,
                &mut self.worker,
                self.lyricist.vocabulary(),
            )?;
            self.refuse_avoided("--start", &start)?;
            if !self.bare_plan(&slots[0]).has_room(&start, 0) {
                bail!(misfit("--start", &start, "the first line's pattern"));
            }
            slots[0].start = Some(start);
        }
        self.complete(&mut slots, random)?;
        Ok(slots)
    }

    /// Writes the lines that the slots lack.
    pub(super) fn complete(&mut self, slots: &mut [Slot], random: &mut Random) -> Result<()> {
        if let Some(scheme) = &self.options.rhyme {
            for stanza in slots.chunk_by_mut(|a, b| a.stanza == b.stanza) {
                for (line, slot) in stanza.iter_mut().enumerate() {
                    slot.rhyme = scheme.rhyme(slot.stanza, line);
                }
            }
        }
        self.share_out_included(slots, random)?;
        let (mut at, mut retries) = (0, vec![0; slots.len()]);
        while at < slots.len() {
            match (&slots[at].line, slots[at].echo) {
                (Some(_), _) => {}
                (None, Some(sung)) => slots[at].line = slots[sung].line.clone(),
                (None, None) => match self.best_line(slots, at, random) {
                    Ok(line) => slots[at].line = Some(line),
                    Err(fault) => {
                        let opener =
                            opener(slots, at).filter(|&opener| retries[opener] < MOST_RETRIES);
                        let opener = opener.ok_or_else(|| self.explain(fault, slots, at))?;
                        retries[opener] += 1;
                        slots[opener..at]
                            .iter_mut()
                            .filter(|slot| !slot.given)
                            .for_each(|slot| slot.line = None);
                        at = opener;
                        continue;
                    }
                },
            }
            at += 1;
        }
        Ok(())
    }

    /// Gives each word to include to a line with room for it, the least burdened first.
    fn share_out_included(&self, slots: &mut [Slot], random: &mut Random) -> Result<()> {
        for wording in &self.include {
            let mut open: Vec<&mut Slot> = slots
                .iter_mut()
                .filter(|slot| slot.line.is_none() && slot.echo.is_none())
                .collect();
            open.shuffle(random);
            open.retain(|slot| {
                let most = slot.pattern.as_ref().map_or(MAX_MORAS, Pattern::total);
                slot.include.len() < MOST_INCLUDED_IN_A_LINE
                    && slot.given_moras() + wording.moras() <= most
                    && !self.bare_plan(slot).places(wording).is_empty()
            });
            let slot = open.into_iter().min_by_key(|slot| slot.given_moras());
            slot.ok_or_else(|| anyhow!(misfit("--include", wording, "any line to be written")))?
                .include
                .push(wording.clone());
        }
        Ok(())
    }

    /// A plan that knows only a slot's pattern.
    fn bare_plan<'s>(&'s self, slot: &'s Slot) -> Plan<'s> {
        Plan::new(
            self.lyricist.vocabulary(),
            None,
            &[],
            slot.pattern.as_ref(),
            1..=MAX_MORAS,
            &Ending::Free,
        )
    }

    fn refuse_avoided(&self, flag: &str, wording: &Wording) -> Result<()> {
        let avoided = |avoided: &Wording| {
            mentions(self.lyricist.language(), &wording.printed, &avoided.printed)
        };
        ensure!(
            !self.avoid.iter().any(avoided),
            "{flag} {:?} holds a word that --avoid names; drop one of them",
            wording.typed
        );
        Ok(())
    }
}

/// The line to write again when this one fails: the one that set its rhyme, unless the user did.
fn opener(slots: &[Slot], at: usize) -> Option<usize> {
    let partners = || {
        (0..slots.len())
            .filter(|&other| slots[at].rhyme.is_some() && slots[other].rhyme == slots[at].rhyme)
    };
    partners()
        .next()
        .filter(|&first| first < at && !partners().any(|other| slots[other].given))
}

fn lengths(lyricist: Lyricist, options: &Options, avoid: &[Wording]) -> [Vec<u8>; 2] {
    let (vocabulary, repertoire) = (lyricist.vocabulary(), lyricist.repertoire);
    let language = vocabulary.language();
    // Where no length is known, lines without a meter are measured in words.
    let unknown = u8::from(matches!(language, Language::Other(_)));
    let length = |word: WordId| {
        let barred = word < FIRST_WORD
            || (!options.allow_slurs && repertoire.is(word, Kind::Slur))
            || avoid
                .iter()
                .any(|avoided| mentions(language, vocabulary.surface(word), &avoided.printed));
        if barred {
            0
        } else {
            vocabulary.moras(word).unwrap_or(unknown)
        }
    };
    let unpolished: Vec<u8> = (0..vocabulary.size() as WordId).map(length).collect();
    let polish = |(word, &length): (WordId, &u8)| {
        if repertoire.is(word, Kind::Odd) {
            0
        } else {
            length
        }
    };
    let polished = (0..).zip(&unpolished).map(polish).collect();
    [unpolished, polished]
}
