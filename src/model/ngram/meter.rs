//! Probabilities given a mora pattern (Watanabe et al., equations 1 to 5).
//!
//! P(word | history, length) is P(word | history) / Z(history, length), where Z is the mass of
//! the words of that length. The unknown word is split by length, and a line has no end event.

use std::sync::Arc;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::{HIGHEST_ORDER, Ngram};
use crate::model::vocabulary::{LINE_START, UNKNOWN};
use crate::model::{Backoff, WordId};
use crate::text::{Lexicon, Token, Word, phrases};

/// A line's logarithms are summed as whole multiples of this, which any order of adding sums alike.
const LN_STEP: f64 = 1.0 / (1u64 << 32) as f64;

/// Some [`Backoff`] models that store the same n-grams, and so can be read in one sweep.
pub trait Ensemble: Sync {
    /// The model whose n-grams they store.
    fn shape(&self) -> &Ngram;

    fn members(&self) -> usize;

    /// [`Backoff::successors`], with a probability and a backoff weight for each member.
    fn sweep(&self, history: &[WordId], backoffs: &mut [f32], seen: impl FnMut(WordId, &[f32]));
}

impl Ensemble for Ngram {
    fn shape(&self) -> &Ngram {
        self
    }

    #[inline]
    fn members(&self) -> usize {
        1
    }

    fn sweep(
        &self,
        history: &[WordId],
        backoffs: &mut [f32],
        mut seen: impl FnMut(WordId, &[f32]),
    ) {
        backoffs[0] = self.each_successor(history, |_, word, prob| seen(word, &[prob]));
    }
}

/// For each line whose words have known lengths, and each member, what turns the sum of the words'
/// ln P(word | history) into ln P(line | mora pattern). `ids` is from `Vocabulary::encode`.
///
/// A call visits the successors of each history once, so one large call is cheaper than many.
pub fn ln_conditioning(
    model: &impl Ensemble,
    lexicon: &Lexicon,
    ids: &[WordId],
    lines: &[&[Token]],
) -> Vec<Option<Vec<f32>>> {
    let (shape, members) = (model.shape(), model.members());
    let length = |(word, &id): (&Word, &WordId)| match id {
        UNKNOWN => word.moras,
        _ => word.moras.and(shape.vocabulary.moras(id)),
    };
    let moras: Vec<Option<u8>> = lexicon.words().iter().zip(ids).map(length).collect();
    let constants: Vec<Option<f32>> = (lines.par_iter())
        .map_init(Vec::new, |split, line| {
            ln_constant(shape, ids, &moras, line, split)
        })
        .collect();

    // Each word's line and place in it, under the word before: there histories share their sweeps.
    let mut places = vec![Vec::<(u32, u32)>::new(); shape.vocabulary.size()];
    for (number, line) in (0..)
        .zip(lines)
        .filter(|it| constants[it.0 as usize].is_some())
    {
        let mut before = LINE_START;
        for (at, token) in (0..).zip(*line) {
            places[before as usize].push((number, at));
            before = ids[token.word()];
        }
    }
    places.retain(|places| !places.is_empty());
    let ln_masses: Vec<AtomicI64> = (0..lines.len() * members).map(|_| 0.into()).collect();
    let (masses, longest) = (LengthMasses::new(model), shape.order() - 1);
    let condition = |(line, at): (u32, u32)| {
        let (before, rest) = lines[line as usize].split_at(at as usize);
        let words = before.iter().rev().map(|token| ids[token.word()]);
        // The newest word first, and zeros before the line's start.
        let mut history = [0; HIGHEST_ORDER as usize - 1];
        (history[..longest].iter_mut().zip(words.chain([LINE_START])))
            .for_each(|(place, word)| *place = word);
        ((history, moras[rest[0].word()].unwrap_or_default()), line)
    };
    let add_masses = |masses: &mut LengthMasses<_>, places: Vec<(u32, u32)>| {
        let mut conditions: Vec<_> = places.into_iter().map(condition).collect();
        conditions.sort_unstable_by_key(|&(condition, _)| condition);
        let mut steps = vec![0; members];
        for run in conditions.chunk_by(|a, b| a.0 == b.0) {
            let (mut history, moras) = run[0].0;
            let length = history.iter().take_while(|&&word| word != 0).count();
            history[..length].reverse();
            for (steps, mass) in steps.iter_mut().zip(masses.of(&history[..length], moras)) {
                *steps = (f64::from(mass.ln() as f32) / LN_STEP) as i64;
            }
            for &(_, line) in run {
                for (sum, &steps) in ln_masses[line as usize * members..].iter().zip(&steps) {
                    sum.fetch_add(steps, Relaxed);
                }
            }
        }
    };
    (places.into_par_iter()).for_each_init(|| masses.fork(), add_masses);

    let conditioning = |(constant, sums): (Option<f32>, &[AtomicI64])| {
        let ln_masses = sums.iter().map(|sum| sum.load(Relaxed) as f64 * LN_STEP);
        constant.map(|constant| ln_masses.map(|sum| constant - sum as f32).collect())
    };
    let sums = ln_masses.chunks(members);
    constants.into_iter().zip(sums).map(conditioning).collect()
}

/// The factors that no history changes: the phrases' splits and the unknown words' lengths.
/// `split` is only room to work in.
fn ln_constant(
    model: &Ngram,
    ids: &[WordId],
    moras: &[Option<u8>],
    line: &[Token],
    split: &mut Vec<u8>,
) -> Option<f32> {
    let mut sum = 0.0;
    for phrase in phrases(line) {
        split.clear();
        for token in phrase {
            let moras = moras[token.word()]?;
            if ids[token.word()] == UNKNOWN {
                sum += model.vocabulary.unknown_length_share(moras).ln();
            }
            split.push(moras);
        }
        sum += model.splits.ln_prob(split);
    }
    Some(sum)
}

/// Z(history, length). It keeps its sums for the last history and each suffix of that, so
/// histories that end alike should follow each other.
pub struct LengthMasses<'a, E> {
    model: &'a E,
    unigrams: Arc<Successors>,
    history: Vec<WordId>,
    /// Of the history's last word, its last two, and so on.
    suffixes: Vec<Successors>,
    masses: Vec<f64>,
}

/// The words stored after one history. All shapes end in `[member]`.
#[derive(Clone, Default)]
struct Successors {
    /// `[length + 1]`, with the unknown word first: their summed probabilities after this history,
    /// and after the shorter one.
    own: Vec<f64>,
    shorter: Vec<f64>,
    backoffs: Vec<f32>,
    /// `[word]`, unless the history is of the greatest length. A longer history stores only words
    /// that this one does, so what earlier histories left is never read.
    probs: Vec<f32>,
}

impl<'a, E: Ensemble> LengthMasses<'a, E> {
    pub fn new(model: &'a E) -> Self {
        let mut unigrams = Successors::default();
        unigrams.sweep(model, &[], None);
        Self::with(model, unigrams.into())
    }

    fn fork(&self) -> Self {
        Self::with(self.model, self.unigrams.clone())
    }

    fn with(model: &'a E, unigrams: Arc<Successors>) -> Self {
        Self {
            model,
            unigrams,
            history: Vec::new(),
            suffixes: vec![Successors::default(); model.shape().order() - 1],
            masses: vec![0.0; model.members()],
        }
    }

    /// Each member's probability that the next word has this length. It is never quite zero, so
    /// that an impossible word stays impossible instead of becoming undefined.
    pub fn of(&mut self, history: &[WordId], moras: u8) -> impl Iterator<Item = f64> {
        let pairs = history.iter().rev().zip(self.history.iter().rev());
        for depth in pairs.take_while(|(new, old)| new == old).count()..history.len() {
            let (shorter, own) = self.suffixes.split_at_mut(depth);
            let shorter = shorter.last().unwrap_or(&self.unigrams);
            own[0].sweep(
                self.model,
                &history[history.len() - 1 - depth..],
                Some(shorter),
            );
        }
        history.clone_into(&mut self.history);

        let members = self.model.members();
        let unknown_share = f64::from(self.model.shape().vocabulary.unknown_length_share(moras));
        self.masses.fill(0.0);
        for suffix in [&*self.unigrams]
            .into_iter()
            .chain(&self.suffixes[..history.len()])
        {
            for (member, mass) in self.masses.iter_mut().enumerate() {
                let backoff = f64::from(suffix.backoffs[member]);
                // What the stored words add to Z, beyond their share of the backed-off mass.
                let surplus = |at: usize| {
                    (suffix.own.get(at)).map_or(0.0, |own| own - backoff * suffix.shorter[at])
                };
                let known = surplus((usize::from(moras) + 1) * members + member);
                *mass = known + surplus(member) * unknown_share + backoff * *mass;
            }
        }
        self.masses.iter().map(|mass| mass.max(f64::MIN_POSITIVE))
    }
}

impl Successors {
    fn sweep(&mut self, model: &impl Ensemble, history: &[WordId], shorter: Option<&Self>) {
        let members = model.members();
        let vocabulary = &model.shape().vocabulary;
        if history.len() + 1 < model.shape().order() && self.probs.is_empty() {
            self.probs = vec![0.0; vocabulary.size() * members];
        }
        self.own.clear();
        self.shorter.clear();
        self.backoffs.resize(members, 0.0);
        let add = |sums: &mut [f64], probs: &[f32]| {
            (sums.iter_mut().zip(probs)).for_each(|(sum, &prob)| *sum += f64::from(prob));
        };
        model.sweep(history, &mut self.backoffs, |word, probs| {
            let row = |at: usize| at * probs.len()..(at + 1) * probs.len();
            let sums = match vocabulary.moras(word) {
                Some(moras) => row(usize::from(moras) + 1),
                None if word == UNKNOWN => row(0),
                None => return,
            };
            if self.own.len() < sums.end {
                self.own.resize(sums.end, 0.0);
                self.shorter.resize(sums.end, 0.0);
            }
            add(&mut self.own[sums.clone()], probs);
            if let Some(shorter) = shorter {
                add(&mut self.shorter[sums], &shorter.probs[row(word as usize)]);
            }
            if let Some(kept) = self.probs.get_mut(row(word as usize)) {
                kept.copy_from_slice(probs);
            }
        });
    }
}
