//! Infers states from the written lines, and scores lines under them.

use rayon::prelude::*;

use super::bags::Features;
use super::chain::{Feature, Lattice};
use super::emitters::StateModel;
use super::lanes::{Lanes, flat};
use super::{Hmm, Inference};
use crate::model::ngram::meter::ln_conditioning;
use crate::model::ngram::{distinct_candidates, line_events};
use crate::model::vocabulary::LINE_START;
use crate::model::{Backoff, Draft, DraftLine, Gap, GapScore, Model, Song, Vocabulary, WordId};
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
            self.push_evidence(ids, written, &mut lattice.evidence);
        }
        match self.header.inference {
            Inference::Posterior => {
                self.chain.forward(&mut lattice, complete);
                self.chain.backward(&mut lattice, complete, None);
                normalised(self.chain.row(&lattice.beliefs, unit).to_vec())
            }
            Inference::Viterbi => {
                let best = self.chain.viterbi(&mut lattice, complete)[unit];
                (0..self.states())
                    .map(|state| f32::from(state == best))
                    .collect()
            }
        }
    }

    /// For each line of a song, P(state | the lines before it).
    pub fn predictions(&self, ids: &[WordId], song: &Song) -> Vec<Vec<f32>> {
        let (chain, mut predictions) = (&self.chain, Vec::new());
        let (mut lattice, mut evidence) = (Lattice::default(), Vec::new());
        for units in self
            .header
            .unit
            .sequences(song.lines().map(|line| line.stanza))
        {
            lattice.evidence.clear();
            for lines in &units {
                let lines = lines.clone().map(|at| song.line(at).tokens);
                self.push_evidence(ids, lines, &mut lattice.evidence);
            }
            chain.forward(&mut lattice, false);
            for (unit, lines) in units.into_iter().enumerate() {
                let earlier = &lattice.beliefs[..unit * chain.blocks];
                let row: Vec<Lanes> = (0..chain.blocks)
                    .map(|block| chain.predicted(earlier, block))
                    .collect();
                let mut ln_weights: Vec<f32> =
                    chain.row(&row, 0).iter().map(|prob| prob.ln()).collect();
                for at in lines {
                    let total = ln_sum(ln_weights.iter().copied());
                    predictions.push(normalised(
                        ln_weights.iter().map(|ln| (ln - total).exp()).collect(),
                    ));
                    evidence.clear();
                    self.push_evidence(ids, [song.line(at).tokens].into_iter(), &mut evidence);
                    ln_weights
                        .iter_mut()
                        .zip(flat(&evidence))
                        .for_each(|(ln, more)| *ln += more - total);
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

    pub(super) fn features<'a>(&self, ids: &'a [WordId]) -> Features<'a> {
        let count = self.chain.ln_emissions.len() / self.chain.blocks;
        Features { ids, count }
    }

    fn push_evidence<'a>(
        &self,
        ids: &'a [WordId],
        lines: impl Iterator<Item = &'a [Token]>,
        rows: &mut Vec<Lanes>,
    ) {
        let features: Vec<Feature> = lines
            .flat_map(|tokens| self.features(ids).of(tokens))
            .collect();
        self.chain.push_evidence(&features, rows);
        let t = super::knob("TEMP", 1.0);
        let n = rows.len();
        for r in &mut rows[n - self.chain.blocks..] {
            *r = *r * t;
        }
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
        let models: Vec<_> = (0..self.states())
            .map(|state| self.state_model(state))
            .collect();
        let models: Vec<&dyn Backoff> = models.iter().map(Box::as_ref).collect();
        let lines = self.emitters.shared.metered_lines(lexicon, ids, lines);
        let mut metered = ln_conditioning(&models, self.vocabulary(), &lines);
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
        let by_song: Vec<Vec<_>> = songs
            .iter()
            .map(|song| metered.by_ref().take(song.lines().len()).collect())
            .collect();
        let score_song = |(song, metered): (&Song, Vec<Option<Vec<f32>>>)| {
            let score_line = |(at, metered): (usize, Option<Vec<f32>>)| {
                let posterior = || self.posterior(&ids, &hiding(lexicon, song, at), at);
                metered.map(|metered| mixed(&logarithms(&posterior()), &metered))
            };
            metered.into_iter().enumerate().map(score_line).collect()
        };
        Some(songs.par_iter().zip(by_song).map(score_song).collect())
    }
}

/// The song without the line at `at`, nor any other that is spelt like it.
fn hiding<'a>(lexicon: &Lexicon, song: &'a Song, at: usize) -> Draft<'a> {
    let hidden = song.line(at).tokens;
    let spelt_alike = |(&a, &b): (&Token, &Token)| lexicon[a].surface == lexicon[b].surface;
    let differs = |tokens: &&[Token]| {
        tokens.len() != hidden.len() || !tokens.iter().zip(hidden).all(spelt_alike)
    };
    let lines = song.lines().map(|line| DraftLine {
        stanza: line.stanza,
        tokens: Some(line.tokens).filter(differs),
    });
    Draft {
        lines: lines.collect(),
        has_stanzas: song.has_stanzas,
        complete: true,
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
    ln_sum(
        ln_weights
            .iter()
            .zip(ln_probs)
            .map(|(weight, prob)| weight + prob),
    )
}

fn ln_sum(lns: impl Iterator<Item = f32> + Clone) -> f32 {
    let greatest = lns.clone().fold(f32::MIN, f32::max);
    greatest + lns.map(|ln| (ln - greatest).exp()).sum::<f32>().ln()
}
