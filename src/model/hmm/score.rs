//! Infers states from the written lines, and scores lines under them.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::bags::Features;
use super::chain::Lattice;
use super::emitters::StateModel;
use super::lanes::{Lanes, flat, vectorised};
use super::{Hmm, Inference};
use crate::model::ngram::meter::ln_conditioning;
use crate::model::ngram::{distinct_candidates, line_events};
use crate::model::vocabulary::LINE_START;
use crate::model::{Backoff, Draft, Gap, GapScore, Line, Model, Song, Vocabulary, WordId};
use crate::text::{Lexicon, Token};

/// ln P(line | state) for each state.
struct LineScores {
    /// Of the words alone, and with the line's end.
    words: Vec<f32>,
    whole: Vec<f32>,
}

impl Hmm {
    /// P(state | every written line) for line `at` of a draft. `ids` is from `Vocabulary::encode`.
    /// Under Viterbi inference, the likeliest path's state has it all.
    pub fn posterior(&self, ids: &[WordId], draft: &Draft, at: usize) -> Vec<f32> {
        let sequences = self
            .header
            .unit
            .sequences(draft.lines.iter().map(|line| line.stanza));
        let sequence = sequences.partition_point(|units| units[0].start <= at) - 1;
        let units = &sequences[sequence];
        let unit = units.partition_point(|lines| lines.end <= at);
        let complete = draft.complete || sequence + 1 < sequences.len();

        let mut lattice = Lattice::default();
        for lines in units {
            let written = draft.lines[lines.clone()]
                .iter()
                .filter_map(|line| line.tokens);
            lattice.evidence.extend(self.evidence(ids, written));
        }
        self.infer(&mut lattice, complete, unit)
    }

    /// P(state | the lattice's evidence) for one of its units.
    fn infer(&self, lattice: &mut Lattice, complete: bool, unit: usize) -> Vec<f32> {
        let chain = &self.chain;
        vectorised(
            #[inline(always)]
            || match self.header.inference {
                Inference::Posterior => {
                    chain.forward(lattice, complete);
                    chain.backward(lattice, complete, None);
                    normalised(chain.row(&lattice.beliefs, unit).to_vec())
                }
                Inference::Viterbi => {
                    let best = chain.viterbi(lattice, complete)[unit];
                    (0..chain.states)
                        .map(|state| f32::from(state == best))
                        .collect()
                }
            },
        )
    }

    /// For each line of a song, P(state | the others that are not spelt like it).
    fn masked_posteriors(&self, lexicon: &Lexicon, ids: &[WordId], song: &Song) -> Vec<Vec<f32>> {
        let mut spellings = FxHashMap::<Vec<&str>, usize>::default();
        let spelling_of = |line: Line| {
            let (words, new) = (
                line.tokens.iter().map(|&token| &*lexicon[token].surface),
                spellings.len(),
            );
            *spellings.entry(words.collect()).or_insert(new)
        };
        let spellings: Vec<usize> = song.lines().map(spelling_of).collect();
        let (mut posteriors, mut lattice) = (Vec::new(), Lattice::default());
        for units in self
            .header
            .unit
            .sequences(song.lines().map(|line| line.stanza))
        {
            let unmasked = self.song_evidence(ids, song, &units);
            for (unit, hidden) in units.iter().enumerate().flat_map(|(unit, lines)| {
                spellings[lines.clone()]
                    .iter()
                    .map(move |spelling| (unit, spelling))
            }) {
                lattice.evidence.clone_from(&unmasked);
                for (lines, row) in units
                    .iter()
                    .zip(lattice.evidence.chunks_mut(self.chain.blocks))
                {
                    if spellings[lines.clone()].contains(hidden) {
                        let others = lines.clone().filter(|&at| spellings[at] != *hidden);
                        row.copy_from_slice(
                            &self.evidence(ids, others.map(|at| song.line(at).tokens)),
                        );
                    }
                }
                posteriors.push(self.infer(&mut lattice, true, unit));
            }
        }
        posteriors
    }

    /// For each line of a song, P(state | the lines before it).
    pub fn predictions(&self, ids: &[WordId], song: &Song) -> Vec<Vec<f32>> {
        let (chain, mut predictions) = (&self.chain, Vec::new());
        let (mut lattice, mut evidence) = (Lattice::default(), vec![Lanes::ZERO; chain.blocks]);
        for units in self
            .header
            .unit
            .sequences(song.lines().map(|line| line.stanza))
        {
            lattice.evidence = self.song_evidence(ids, song, &units);
            chain.forward(&mut lattice, false);
            for (unit, lines) in units.into_iter().enumerate() {
                let earlier = &lattice.beliefs[..unit * chain.blocks];
                let row: Vec<Lanes> = (0..chain.blocks)
                    .map(|block| chain.predicted(earlier, block))
                    .collect();
                let (ln_predicted, mut bag) = (logarithms(chain.row(&row, 0)), Vec::new());
                for at in lines {
                    chain.write_evidence(&bag, &mut evidence);
                    let total = mixed(&ln_predicted, flat(&evidence));
                    let ln_joint = ln_predicted.iter().zip(flat(&evidence)).map(|(a, b)| a + b);
                    predictions.push(normalised(ln_joint.map(|ln| (ln - total).exp()).collect()));
                    self.features(ids).add([song.line(at).tokens], &mut bag);
                }
            }
        }
        predictions
    }

    /// The model that writes lines in one state.
    pub fn state_model(&self, state: usize) -> Box<dyn Backoff + '_> {
        let emitters = &self.emitters;
        Box::new(StateModel { emitters, state })
    }

    /// Each candidate's `fit`, without the cost of its `raw` score.
    pub fn fits(&self, lexicon: &Lexicon, gaps: &[Gap]) -> Vec<Vec<f32>> {
        let scores = self.gap_scores(lexicon, gaps, false).into_iter();
        scores
            .map(|scores| scores.iter().map(|score| score.fit).collect())
            .collect()
    }

    pub fn features<'a>(&self, ids: &'a [WordId]) -> Features<'a> {
        Features {
            ids,
            count: self.chain.ln_emissions.len() / self.chain.blocks,
            evidence: self.header.evidence,
        }
    }

    /// The row of a unit that has these lines.
    fn evidence<'a>(&self, ids: &[WordId], lines: impl Iterator<Item = &'a [Token]>) -> Vec<Lanes> {
        let (mut bag, mut row) = (Vec::new(), vec![Lanes::ZERO; self.chain.blocks]);
        self.features(ids).add(lines, &mut bag);
        self.chain.write_evidence(&bag, &mut row);
        row
    }

    fn song_evidence(&self, ids: &[WordId], song: &Song, units: &[Range<usize>]) -> Vec<Lanes> {
        let row =
            |lines: &Range<usize>| self.evidence(ids, lines.clone().map(|at| song.line(at).tokens));
        units.iter().flat_map(row).collect()
    }

    /// Calls `each` with P(event | the words before, state) for each word of a line, and its end.
    fn visit_events(&self, ids: &[WordId], line: &[Token], mut each: impl FnMut(&[f32])) {
        let events: Vec<WordId> = [LINE_START]
            .into_iter()
            .chain(line_events(ids, line))
            .collect();
        let mut probs = vec![0.0; self.states()];
        for at in 1..events.len() {
            self.emitters
                .probs(&events[..at], events[at], 0, &mut probs);
            each(&probs);
        }
    }

    fn line_scores(&self, ids: &[WordId], line: &[Token]) -> LineScores {
        let (mut words, mut whole) = (Vec::new(), vec![0.0; self.states()]);
        self.visit_events(ids, line, |probs| {
            words.clone_from(&whole);
            whole
                .iter_mut()
                .zip(probs)
                .for_each(|(sum, prob)| *sum += prob.ln());
        });
        LineScores { words, whole }
    }

    /// For each line of known length, ln P(line | state, mora pattern): equations 2 and 3.
    fn metered(
        &self,
        lexicon: &Lexicon,
        ids: &[WordId],
        lines: &[&[Token]],
        scores: &[LineScores],
    ) -> Vec<Option<Vec<f32>>> {
        let mut metered = ln_conditioning(&self.emitters, lexicon, ids, lines);
        for (metered, scores) in metered.iter_mut().zip(scores) {
            metered
                .iter_mut()
                .flatten()
                .zip(&scores.words)
                .for_each(|(sum, words)| *sum += words);
        }
        metered
    }

    fn gap_scores(&self, lexicon: &Lexicon, gaps: &[Gap], with_meter: bool) -> Vec<Vec<GapScore>> {
        let ids = self.vocabulary().encode(lexicon);
        let (lines, places) = distinct_candidates(gaps);
        let scores: Vec<LineScores> = lines
            .par_iter()
            .map(|line| self.line_scores(&ids, line))
            .collect();
        let ln_shares = logarithms(&self.header.shares);
        let alone: Vec<f32> = scores
            .par_iter()
            .map(|scores| mixed(&ln_shares, &scores.whole))
            .collect();
        let metered = match with_meter {
            true => self.metered(lexicon, &ids, &lines, &scores),
            false => vec![None; lines.len()],
        };
        let score_gap = |(gap, places): (&Gap, Vec<usize>)| {
            let ln_posterior = logarithms(&self.posterior(&ids, &gap.draft, gap.at));
            let all_metered = places.iter().all(|&place| metered[place].is_some());
            let score = |&place: &usize| {
                let plain = mixed(&ln_posterior, &scores[place].whole);
                let metered = metered[place].as_ref().filter(|_| all_metered);
                GapScore {
                    raw: metered.map_or(plain, |metered| mixed(&ln_posterior, metered)),
                    fit: plain - alone[place],
                }
            };
            places.iter().map(score).collect()
        };
        gaps.par_iter().zip(places).map(score_gap).collect()
    }
}

impl Model for Hmm {
    fn vocabulary(&self) -> &Vocabulary {
        self.emitters.shared.vocabulary()
    }

    fn ln_probs(&self, lexicon: &Lexicon, songs: &[Song]) -> Vec<Vec<f32>> {
        let ids = self.vocabulary().encode(lexicon);
        let score_song = |song: &Song| {
            let mut scores = Vec::with_capacity(song.events());
            for (line, mut weights) in song.lines().zip(self.predictions(&ids, song)) {
                self.visit_events(&ids, line.tokens, |probs| {
                    weights
                        .iter_mut()
                        .zip(probs)
                        .for_each(|(weight, prob)| *weight *= prob);
                    let prob: f32 = weights.iter().sum();
                    weights.iter_mut().for_each(|weight| *weight /= prob);
                    scores.push(prob.ln());
                });
            }
            scores
        };
        songs.par_iter().map(score_song).collect()
    }

    fn gaps_at_once(&self, usual: usize) -> usize {
        self.emitters.shared.gaps_at_once(usual)
    }

    fn score_gaps(&self, lexicon: &Lexicon, gaps: &[Gap]) -> Vec<Vec<GapScore>> {
        self.gap_scores(lexicon, gaps, true)
    }

    /// Each line's state is inferred from the whole song but for that line and its repeats.
    fn metered_ln_probs(&self, lexicon: &Lexicon, songs: &[Song]) -> Option<Vec<Vec<Option<f32>>>> {
        let ids = self.vocabulary().encode(lexicon);
        let lines: Vec<_> = songs
            .iter()
            .flat_map(Song::lines)
            .map(|line| line.tokens)
            .collect();
        let scores: Vec<LineScores> = lines
            .par_iter()
            .map(|line| self.line_scores(&ids, line))
            .collect();
        let mut metered = self.metered(lexicon, &ids, &lines, &scores).into_iter();
        let posteriors: Vec<_> = songs
            .par_iter()
            .map(|song| self.masked_posteriors(lexicon, &ids, song))
            .collect();
        let score_song = |posteriors: Vec<Vec<f32>>| {
            let lines = posteriors.iter().zip(&mut metered);
            lines
                .map(|(posterior, metered)| Some(mixed(&logarithms(posterior), &metered?)))
                .collect()
        };
        Some(posteriors.into_iter().map(score_song).collect())
    }
}

fn normalised(mut weights: Vec<f32>) -> Vec<f32> {
    let total: f32 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);
    weights
}

fn logarithms(probs: &[f32]) -> Vec<f32> {
    probs.iter().map(|prob| prob.ln()).collect()
}

/// ln of the sum over states of weight times probability.
fn mixed(ln_weights: &[f32], ln_probs: &[f32]) -> f32 {
    let terms = ln_weights
        .iter()
        .zip(ln_probs)
        .map(|(weight, prob)| weight + prob);
    let greatest = terms.clone().fold(f32::MIN, f32::max);
    greatest + terms.map(|ln| (ln - greatest).exp()).sum::<f32>().ln()
}
