//! Prints a proposed line, reads the text afresh, and passes it only if it meets every demand.

use super::plan::Plan;
use super::repertoire::{Code, code};
use super::rhyme::Demand;
use super::slot::Written;
use super::slurs::{holds_slur, is_slur};
use super::surroundings::Surroundings;
use super::wording::{Wording, mentions};
use super::{Lyricist, Options};
use crate::model::WordId;
use crate::model::vocabulary::UNKNOWN;
use crate::text::{Token, Word, Worker, phrases, rhyme_key, spell_words};

/// Without a pattern, a pause is printed where writers make one at least this often.
const USUAL_PAUSE: f32 = 0.5;

/// Why a line was refused, or could not be planned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Meter,
    Rhyme,
    Include,
    Avoid,
    Copy,
    Slur,
    Repeat,
    Polish,
}

pub struct Judge<'a, 'w> {
    pub lyricist: Lyricist<'a>,
    pub options: &'a Options,
    pub worker: &'a mut Worker<'w>,
    pub avoid: &'a [Wording],
    pub demand: &'a Demand,
    pub surroundings: &'a Surroundings<'a>,
    /// The lines that it may not repeat, as the model would print them.
    pub taken: &'a [String],
    /// Every refusal so far.
    pub faults: &'a mut Vec<Fault>,
}

impl Judge<'_, '_> {
    /// Whether the newest word spoils a line, however it goes on.
    pub fn vetoes(&mut self, plan: &Plan, words: &[WordId]) -> bool {
        let vocabulary = plan.vocabulary;
        let codes = words
            .iter()
            .map(|&word| code(vocabulary, vocabulary.surface(word)));
        let fault = if plan.is_polished() && self.surroundings.stutters(words) {
            Fault::Polish
        } else if self.copies(codes, words.len() - 1) {
            Fault::Copy
        } else {
            return false;
        };
        self.faults.push(fault);
        true
    }

    fn copies(&self, line: impl IntoIterator<Item = Code>, from: usize) -> bool {
        let text = || {
            self.surroundings
                .before
                .iter()
                .copied()
                .chain(line)
                .collect::<Vec<_>>()
        };
        let (transcript, language) = (
            &self.lyricist.repertoire.transcript,
            self.lyricist.language(),
        );
        !self.options.allow_copies
            && transcript.copies(&text(), self.surroundings.before.len() + from, language)
    }

    /// The printed line, if it passes.
    pub fn accept(&mut self, plan: &Plan, words: &[WordId]) -> Option<Written> {
        let verdict = self.verdict(plan, words);
        verdict.map_err(|fault| self.faults.push(fault)).ok()
    }

    fn verdict(&mut self, plan: &Plan, words: &[WordId]) -> Result<Written, Fault> {
        let language = self.lyricist.language();
        let laid = lay_out(plan, words).ok_or(Fault::Meter)?;
        if plan.is_polished() {
            let says_something =
                |&word: &WordId| word == UNKNOWN || self.lyricist.repertoire.is_content(word);
            let own = || (0..words.len()).filter(|&at| !laid[at].given);
            let stutters = own().any(|at| self.surroundings.stutters(&words[..=at]));
            let ends_alike =
                own().any(|at| at + 1 == words.len() && self.surroundings.ends_a_line(words[at]));
            let has_substance = plan.start.is_some() || words.iter().any(says_something);
            require(has_substance && !stutters && !ends_alike, Fault::Polish)?;
        }
        let text = spell_words(language, laid.iter().map(|laid| (&laid.word, laid.pause)));
        require(
            !self
                .taken
                .iter()
                .any(|taken| unpaused(taken).eq(unpaused(&text))),
            Fault::Repeat,
        )?;
        require(
            !self
                .avoid
                .iter()
                .any(|avoided| mentions(language, &text, &avoided.printed)),
            Fault::Avoid,
        )?;

        let tokens = self.worker.line(&text, language).tokens;
        self.check(plan, &laid, &text, &tokens)?;
        // The user's own spelling comes back, unless it would be read as another line.
        let typed = plan.start.and_then(|start| {
            Some(format!(
                "{}{}",
                start.typed,
                text.strip_prefix(&start.printed)?
            ))
        });
        let same = |typed: &String| match plan.pattern {
            Some(_) => self.worker.line(typed, language).tokens == tokens,
            None => !typed.contains(",,"),
        };
        Ok(Written::new(typed.filter(same).unwrap_or(text), tokens))
    }

    /// Checks the line as a reader of its text would find it.
    fn check(&self, plan: &Plan, laid: &[Laid], text: &str, tokens: &[Token]) -> Result<(), Fault> {
        let (lexicon, language) = (self.worker.lexicon(), self.lyricist.language());
        let given = |token: Token| {
            laid.iter()
                .any(|laid| laid.given && laid.word.surface == lexicon[token].surface)
        };
        let last = &lexicon[*tokens.last().ok_or(Fault::Meter)?];
        if let Some(pattern) = plan.pattern {
            let wanted = pattern.phrases().iter().map(|&moras| moras as u32);
            require(
                lexicon
                    .pattern(tokens)
                    .is_some_and(|found| wanted.eq(found)),
                Fault::Meter,
            )?;
        }
        if plan.is_polished() {
            let whole = phrases(tokens).all(|phrase| {
                let (first, last) = (phrase[0], phrase[phrase.len() - 1]);
                (given(first) || !lexicon[first].binds_left)
                    && (given(last) || !lexicon[last].binds_right)
            });
            // Words that run together into others say something that the model did not mean.
            let meant = laid
                .iter()
                .rev()
                .take_while(|laid| !laid.given)
                .map(|laid| laid.word.surface.as_str());
            let read = tokens
                .iter()
                .rev()
                .map(|&token| lexicon[token].surface.as_str());
            require(
                whole && meant.zip(read).all(|(meant, read)| meant == read),
                Fault::Polish,
            )?;
        }
        let key = rhyme_key(language, tokens.iter().map(|&token| &lexicon[token]));
        require(self.demand.is_met(language, key, last), Fault::Rhyme)?;
        if !self.options.allow_slurs {
            let asked: String = laid
                .iter()
                .filter(|laid| laid.given)
                .map(|laid| laid.word.surface.as_str())
                .collect();
            let slur = |&token: &Token| is_slur(&lexicon[token].surface) && !given(token);
            require(
                !tokens.iter().any(slur) && (!holds_slur(text) || holds_slur(&asked)),
                Fault::Slur,
            )?;
        }
        let opening = plan.start.map_or(0, |start| start.pins.len());
        require(
            !self.copies(self.lyricist.codes(lexicon, tokens), opening),
            Fault::Copy,
        )
    }
}

fn unpaused(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(|byte| !matches!(byte, b' ' | b','))
}

fn require(holds: bool, fault: Fault) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(fault) }
}

/// A word in its place on the line.
struct Laid {
    word: Word,
    /// A pause follows it.
    pause: bool,
    /// It is the user's.
    given: bool,
}

/// Pauses fall where the pattern has them, or else where writers mostly make them between such words.
fn lay_out(plan: &Plan, words: &[WordId]) -> Option<Vec<Laid>> {
    let (vocabulary, mut at) = (plan.vocabulary, 0);
    let lay = |(index, &word): (usize, &WordId)| {
        let pin = plan.pin_at(at);
        at = plan.step(word, at)?;
        let chance = || {
            let (joins, &next) = (plan.joins()?, words.get(index + 1)?);
            let apart =
                pin.is_none() && !vocabulary.binds_right(word) && !vocabulary.binds_left(next);
            joins
                .pause(word, joins.classes()[next as usize])
                .filter(|_| apart)
        };
        let pause = match plan.pattern {
            Some(_) => plan.is_cut(at),
            None => {
                pin.is_some_and(|pin| pin.pause)
                    || chance().is_some_and(|chance| chance >= USUAL_PAUSE)
            }
        };
        let word = pin.map_or_else(|| vocabulary.word(word), |pin| pin.word.clone());
        Some(Laid {
            word,
            pause,
            given: pin.is_some(),
        })
    };
    words.iter().enumerate().map(lay).collect()
}
