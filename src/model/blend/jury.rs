//! Joins the ranker's score of a line with the HMM's and the LSTM's, by weights fitted on dev.

use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use super::Parts;
use super::ablation::Ablation;
use super::items::{LINES_GIVEN, Origin, Pool, Random, Standing};
use super::network::{add_scaled, softmax};
use super::ranker::{GROUPS, Ranker};
use crate::model::{Draft, Gap, GapScore, Model, Training};
use crate::progress::Progress;
use crate::text::Lexicon;

/// The LSTM reads only the candidates that the ranker likes best, after only the nearest lines.
const SHORTLIST: usize = 12;
const LINES_BEFORE: usize = 10;
/// The most dev items of each task, and the distractors of each.
const BLANKS: (usize, usize) = (2000, 3);
const NEXT_LINES: (usize, usize) = (300, 299);

/// A candidate's scores by the ranker, the HMM and the LSTM.
type Votes = [f32; 3];
const HMM: usize = 1;
const LSTM: usize = 2;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Jury {
    weights: Votes,
}

/// The gap as all parts see it. If no line follows, the song may or may not end.
pub fn open_ended<'a>(gap: &Gap<'a>) -> Gap<'a> {
    let mut gap = gap.clone();
    gap.draft.complete &= gap.at + 1 < gap.draft.lines.len();
    gap
}

/// The LSTM's gain for each candidate. Those off the shortlist get the least on it.
fn lstm_votes(parts: &Parts, lexicon: &Lexicon, gaps: &[Gap], ranked: &[&[f32]]) -> Vec<Vec<f32>> {
    let shortlist = |scores: &&[f32]| {
        let mut best: Vec<usize> = (0..scores.len()).collect();
        best.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        // Equal lines must score alike, so a tie across the cut is left out whole.
        let cut = best.get(SHORTLIST).map(|&first_out| scores[first_out]);
        best.retain(|&candidate| cut.is_none_or(|cut| scores[candidate] > cut));
        best
    };
    let shortlists: Vec<Vec<usize>> = ranked.iter().map(shortlist).collect();
    let narrowed: Vec<Gap> = gaps
        .iter()
        .zip(&shortlists)
        .map(|(gap, shortlist)| {
            let (first, end) = (
                gap.at.saturating_sub(LINES_BEFORE),
                gap.draft.lines.len().min(gap.at + 2),
            );
            let lines = gap.draft.lines[first..end].to_vec();
            Gap {
                draft: Draft {
                    lines,
                    complete: false,
                    ..gap.draft
                },
                at: gap.at - first,
                candidates: shortlist
                    .iter()
                    .map(|&candidate| gap.candidates[candidate])
                    .collect(),
            }
        })
        .collect();
    let scores = parts.lstm.score_gaps(lexicon, &narrowed);
    let spread = |((gap, shortlist), scores): ((&Gap, Vec<usize>), Vec<GapScore>)| {
        let least = scores.iter().map(|score| score.fit).reduce(f32::min);
        let mut votes = vec![least.unwrap_or(0.0); gap.candidates.len()];
        shortlist
            .into_iter()
            .zip(scores)
            .for_each(|(candidate, score)| votes[candidate] = score.fit);
        votes
    };
    gaps.iter()
        .zip(shortlists)
        .zip(scores)
        .map(spread)
        .collect()
}

/// For each gap, each candidate's votes, given the ranker's and the HMM's.
pub fn votes(
    parts: &Parts,
    lexicon: &Lexicon,
    gaps: &[Gap],
    ranked: &[&[f32]],
    hmm: &[Vec<f32>],
) -> Vec<Vec<Votes>> {
    let lstm = lstm_votes(parts, lexicon, gaps, ranked);
    let of_gap = |gap: usize| {
        (0..lstm[gap].len())
            .map(|line| [ranked[gap][line], hmm[gap][line], lstm[gap][line]])
            .collect()
    };
    (0..gaps.len()).map(of_gap).collect()
}

/// The dev items of one task, with the true line first.
struct Trials {
    task: (&'static str, &'static str),
    votes: Vec<Vec<Votes>>,
    /// The ranker's scores with everything, then without each group of features.
    ranked: Vec<[Vec<f32>; GROUPS.len() + 1]>,
}

impl Trials {
    /// The share of wins: against each distractor in turn for a blank, else against all at once.
    fn measure(&self, score: impl Fn(usize, usize, Votes) -> f32) -> f64 {
        let wins = self.votes.iter().enumerate().map(|(gap, votes)| {
            let score = |line: usize| score(gap, line, votes[line]);
            match self.task.0 {
                "cloze" => {
                    let duels = (1..votes.len())
                        .map(|other| Standing::of_first([score(0), score(other)]).within(1));
                    duels.sum::<f64>() / (votes.len() - 1) as f64
                }
                _ => Standing::of_first((0..votes.len()).map(score)).within(1),
            }
        });
        wins.sum::<f64>() / self.votes.len() as f64
    }
}

impl Jury {
    pub fn score(self, votes: Votes) -> f32 {
        self.weights.iter().zip(votes).map(|(a, b)| a * b).sum()
    }

    pub fn train(training: Training, parts: &Parts, ranker: &Ranker) -> (Self, Vec<Ablation>) {
        let trials = trials(training, parts, ranker);
        let gaps: Vec<&Vec<Votes>> = trials.iter().flat_map(|trials| &trials.votes).collect();
        let jury = Self::fit(&gaps, None);
        let jurors = [(HMM, "hmm"), (LSTM, "lstm")];
        let jurors = jurors.map(|(juror, part)| (juror, part, Self::fit(&gaps, Some(juror))));
        let mut ablations = Vec::new();
        for trials in trials.iter().filter(|trials| !trials.votes.is_empty()) {
            let ((task, metric), items) = (trials.task, trials.votes.len());
            let with = trials.measure(|_, _, votes| jury.score(votes));
            let mut add = |part, without, alone| {
                ablations.push(Ablation {
                    task,
                    metric,
                    part,
                    with,
                    without,
                    alone,
                    items,
                })
            };
            for (juror, part, without) in jurors {
                // Among many, the LSTM has read only the ranker's choice, so it is not alone.
                let alone = (juror == HMM || task == "cloze")
                    .then(|| trials.measure(|_, _, votes| votes[juror]));
                add(
                    part,
                    trials.measure(|_, _, votes| without.score(votes)),
                    alone,
                );
            }
            for (group, (_, part)) in GROUPS.into_iter().enumerate() {
                let score = |gap: usize, line: usize, votes: Votes| {
                    jury.score([trials.ranked[gap][group + 1][line], votes[HMM], votes[LSTM]])
                };
                add(part, trials.measure(score), None);
            }
        }
        (jury, ablations)
    }

    /// Minimises the cross-entropy of the true lines, drawn towards the ranker alone, one weight
    /// at a time by Newton's method. An `unheard` juror keeps the weight 0.
    fn fit(gaps: &[&Vec<Votes>], unheard: Option<usize>) -> Self {
        const PULL: f32 = 50.0;
        const FLUKES: f32 = 0.001;
        let default = [1.0, 0.0, 0.0];
        let mut jury = Self { weights: default };
        for juror in (0..3)
            .cycle()
            .take(30)
            .filter(|&juror| Some(juror) != unheard)
        {
            let mut sums = [PULL * (jury.weights[juror] - default[juror]), PULL];
            for votes in gaps {
                let mut shares: Vec<f32> = votes.iter().map(|&votes| jury.score(votes)).collect();
                softmax(&mut shares);
                let moment = |power| {
                    shares
                        .iter()
                        .zip(*votes)
                        .map(|(share, own)| share * (own[juror] - votes[0][juror]).powi(power))
                        .sum::<f32>()
                };
                // An item that is wildly wrong is a fluke, and must not shrink the weights.
                let trust = shares[0] / (shares[0] + FLUKES / shares.len() as f32);
                add_scaled(
                    &mut sums,
                    trust,
                    &[moment(1), moment(2) - moment(1).powi(2)],
                );
            }
            jury.weights[juror] -= (sums[0] / sums[1]).clamp(-0.2, 0.2);
        }
        jury
    }
}

fn trials(training: Training, parts: &Parts, ranker: &Ranker) -> [Trials; 2] {
    let (lexicon, language) = (training.lexicon, training.vocabulary.language());
    let pool = Pool::new(lexicon, training.dev);
    let mut random = Random::seed_from_u64(training.seed);
    let (mut blanks, mut next_lines) = (Vec::new(), Vec::new());
    for hidden in pool.draw(BLANKS.0, 0, &mut random) {
        let distractors =
            (0..BLANKS.1).filter_map(|_| pool.distractor(hidden, Origin::OtherFamily, &mut random));
        blanks.push(open_ended(
            &pool.blank(hidden, &distractors.collect::<Vec<_>>()),
        ));
    }
    for hidden in pool.draw(NEXT_LINES.0, LINES_GIVEN, &mut random) {
        next_lines.push(pool.next_line(
            hidden,
            &pool.of_equal_length(hidden, NEXT_LINES.1, &mut random),
        ));
    }
    let progress = Progress::new("weighing the blend's parts", Some(2));
    let withheld = std::array::from_fn(|index| index.checked_sub(1).map(|group| GROUPS[group].0));
    [
        (("cloze", "accuracy"), blanks),
        (("next-line", "top1"), next_lines),
    ]
    .map(|(task, mut gaps)| {
        gaps.retain(|gap| gap.candidates.len() > 1);
        let ranked: Vec<[Vec<f32>; GROUPS.len() + 1]> =
            ranker.scores(language, lexicon, &gaps, withheld);
        let whole: Vec<&[f32]> = ranked.iter().map(|scores| &*scores[0]).collect();
        let votes = votes(
            parts,
            lexicon,
            &gaps,
            &whole,
            &parts.hmm.fits(lexicon, &gaps),
        );
        progress.advance(1);
        Trials {
            task,
            votes,
            ranked,
        }
    })
}
