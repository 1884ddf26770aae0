//! Probabilities given a mora pattern (Watanabe et al., equations 1 to 5), for any [`Backoff`].
//!
//! P(word | history, length) is P(word | history) / Z(history, length), where Z is the mass of
//! the words of that length. The unknown word is split by length, and a line has no end event.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::splits::Splits;
use crate::model::vocabulary::{LINE_START, UNKNOWN};
use crate::model::{Backoff, Vocabulary, WordId};
use crate::text::{Lexicon, Token, phrases};

/// A line whose every word has a known length.
pub struct MeteredLine {
    /// `LINE_START`, then the words.
    pub words: Vec<WordId>,
    moras: Vec<u8>,
    /// The factors that no history changes: the phrases' splits and the unknown words' lengths.
    ln_constant: f32,
}

impl MeteredLine {
    /// `ids` is from `Vocabulary::encode`.
    pub fn new(
        tokens: &[Token],
        lexicon: &Lexicon,
        ids: &[WordId],
        vocabulary: &Vocabulary,
        splits: &Splits,
    ) -> Option<Self> {
        let mut line = Self {
            words: vec![LINE_START],
            moras: Vec::with_capacity(tokens.len()),
            ln_constant: 0.0,
        };
        for phrase in phrases(tokens) {
            for &token in phrase {
                let (id, moras) = (ids[token.word()], lexicon[token].moras?);
                line.words.push(id);
                if id == UNKNOWN {
                    line.ln_constant += vocabulary.unknown_length_share(moras).ln();
                    line.moras.push(moras);
                } else {
                    line.moras.push(vocabulary.moras(id)?);
                }
            }
            line.ln_constant += splits.ln_prob(&line.moras[line.moras.len() - phrase.len()..]);
        }
        Some(line)
    }
}

/// For each line and each model, what turns the sum of the words' ln P(word | history) into
/// ln P(line | mora pattern). The models are of one order. Shape: `[line][model]`.
pub fn ln_conditioning(
    models: &[&dyn Backoff],
    vocabulary: &Vocabulary,
    lines: &[Option<MeteredLine>],
) -> Vec<Option<Vec<f32>>> {
    let longest = models[0].order() - 1;
    let mut conditions = FxHashMap::<(&[WordId], u8), usize>::default();
    let mut of_words = Vec::new();
    for line in lines.iter().flatten() {
        for (at, &moras) in (1usize..).zip(&line.moras) {
            let (history, new) = (
                &line.words[at.saturating_sub(longest)..at],
                conditions.len(),
            );
            of_words.push(*conditions.entry((history, moras)).or_insert(new));
        }
    }
    let mut listed = vec![(&[][..], 0); conditions.len()];
    for (condition, number) in conditions {
        listed[number] = condition;
    }
    // Shape: [model][line], without the lines of unknown length.
    let sums: Vec<Vec<f32>> = models
        .par_iter()
        .map(|&model| {
            let mut masses = LengthMasses::new(model, vocabulary);
            let ln_masses: Vec<f32> = listed
                .iter()
                .map(|&(history, moras)| masses.mass(history, moras).ln() as f32)
                .collect();
            let mut ln_masses = of_words.iter().map(|&condition| ln_masses[condition]);
            let lines = lines.iter().flatten();
            lines
                .map(|line| ln_masses.by_ref().take(line.moras.len()).sum())
                .collect()
        })
        .collect();
    let mut known = 0;
    let mut conditioning = |line: &MeteredLine| {
        known += 1;
        let sums = sums.iter().map(|sums| sums[known - 1]);
        sums.map(|ln_mass| line.ln_constant - ln_mass).collect()
    };
    lines
        .iter()
        .map(|line| line.as_ref().map(&mut conditioning))
        .collect()
}

/// What a history's own successors add to Z, beyond their share of the backed-off mass.
struct Surplus {
    by_length: Vec<f64>,
    unknown: f64,
    backoff: f64,
}

/// Z(history, length) for one model, at the cost of one visit to each history's successors.
pub struct LengthMasses<'a> {
    model: &'a dyn Backoff,
    vocabulary: &'a Vocabulary,
    known: FxHashMap<&'a [WordId], Surplus>,
}

impl<'a> LengthMasses<'a> {
    pub fn new(model: &'a dyn Backoff, vocabulary: &'a Vocabulary) -> Self {
        Self {
            model,
            vocabulary,
            known: FxHashMap::default(),
        }
    }

    /// The probability that the next word has this length. It is never quite zero, so that an
    /// impossible word stays impossible instead of becoming undefined.
    pub fn mass(&mut self, history: &'a [WordId], moras: u8) -> f64 {
        let (model, vocabulary) = (self.model, self.vocabulary);
        let unknown_share = f64::from(vocabulary.unknown_length_share(moras));
        let mut mass = 0.0;
        for start in (0..=history.len()).rev() {
            let history = &history[start..];
            let surplus = (self.known.entry(history))
                .or_insert_with(|| Surplus::of(model, vocabulary, history));
            let own = surplus.by_length.get(usize::from(moras)).unwrap_or(&0.0);
            mass = own + surplus.unknown * unknown_share + surplus.backoff * mass;
        }
        mass.max(f64::MIN_POSITIVE)
    }
}

impl Surplus {
    fn of(model: &dyn Backoff, vocabulary: &Vocabulary, history: &[WordId]) -> Self {
        // Each pair sums the successors' probabilities after this history, and after the shorter.
        let (mut by_length, mut unknown) = (Vec::<[f64; 2]>::new(), [0.0; 2]);
        let backoff = f64::from(model.successors(history, &mut |word, prob| {
            let sums = match vocabulary.moras(word).map(usize::from) {
                Some(moras) => {
                    by_length.resize(by_length.len().max(moras + 1), [0.0; 2]);
                    &mut by_length[moras]
                }
                None if word == UNKNOWN => &mut unknown,
                None => return,
            };
            sums[0] += f64::from(prob);
            if let [_, shorter @ ..] = history {
                sums[1] += f64::from(model.ln_prob(shorter, word).exp());
            }
        }));
        let surplus = |[own, shorter]: [f64; 2]| own - backoff * shorter;
        Self {
            by_length: by_length.into_iter().map(surplus).collect(),
            unknown: surplus(unknown),
            backoff,
        }
    }
}
