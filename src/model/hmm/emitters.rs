//! Each state's model of lines (Watanabe et al., equation 5).
//!
//! A state sees a fraction of the text, so its bigram is its own discounted counts, backing off
//! to the shared bigram tilted towards the state's words:
//!
//! P(w | v, state) = own(v, w, state) + scale(v, state) P(w | v) lift(w, state)
//!
//! Above order 2, the shared model's longer n-grams are interpolated with that bigram.

use std::ops::Range;

use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use crate::model::archive::{Archive, Array, Writer};
use crate::model::ngram::links::{ABSENT, BATCH, Node, children};
use crate::model::ngram::meter::Ensemble;
use crate::model::ngram::{Ngram, line_events};
use crate::model::vocabulary::LINE_START;
use crate::model::{Backoff, Model, Song, Vocabulary, WordId};

/// The weight of the tilted bigram against a state's own counts, in events. It is great because
/// the shared bigram has seen the same text: only a state's commonest histories can improve on it.
const SHARED_WEIGHT: f64 = 2000.0;
/// Added to a word's count in a state and to the count expected there, before they are divided.
const LIFT_PRIOR: f32 = 0.5;

/// About how many bigrams of the songs are sorted at a time, unless the corpus is vast.
const EVENTS_AT_ONCE: usize = 1 << 22;
const MOST_WAVES: usize = 12;

/// A state's own part of a bigram's probability.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Own {
    state: u32,
    prob: f32,
}

#[derive(Clone)]
pub struct Emitters {
    pub shared: Ngram,
    states: usize,
    /// `[word][state]`: how much likelier the word is in the state than in general.
    lifts: Array<f32>,
    /// `[previous word][state]`: the backoff weight over the tilted bigram's sum.
    scales: Array<f32>,
    /// By the shared model's bigram: where its entries in `own` start.
    own_starts: Array<u32>,
    own: Array<Own>,
}

impl Emitters {
    /// `paths` holds each song's lines' states. A song counts a bigram once in each state, since
    /// repeating it says little of other songs.
    pub fn fit(
        shared: Ngram,
        states: usize,
        ids: &[WordId],
        songs: &[Song],
        paths: &[Vec<u8>],
    ) -> Self {
        let (unigrams, bigrams) = (shared.levels[0].nodes(), shared.levels[1].nodes());
        let size = shared.vocabulary().size() * states;
        let (mut word_counts, mut scales) = (vec![0.0; size], vec![0.0; size]);
        let mut own = Vec::<Own>::new();
        let mut own_starts = Vec::with_capacity(shared.levels[1].size() + 1);
        for wave in waves(shared.vocabulary()) {
            let events = sorted_events(&shared, ids, songs, paths, wave.clone());
            let mut runs = events.chunk_by(|a, b| a == b).peekable();
            for previous in wave {
                let (end, first) = (u64::from(unigrams.children(previous).end), own.len());
                let (mut totals, mut kept) = (vec![SHARED_WEIGHT; states], vec![0.0; states]);
                while let Some(run) = runs.next_if(|run| run[0] >> 8 < end) {
                    let (node, state) = ((run[0] >> 8) as Node, usize::from(run[0] as u8));
                    let count = run.len() as f32;
                    word_counts[bigrams.word(node) as usize * states + state] += count;
                    totals[state] += f64::from(count);
                    // Each count is discounted by one, so a single song leaves no entry.
                    if count > 1.0 {
                        kept[state] += f64::from(count - 1.0);
                        own_starts.resize(node as usize + 1, own.len() as u32);
                        own.push(Own {
                            state: state as u32,
                            prob: count - 1.0,
                        });
                    }
                }
                for own in &mut own[first..] {
                    own.prob /= totals[own.state as usize] as f32;
                }
                for state in 0..states {
                    let backoff = 1.0 - kept[state] / totals[state];
                    scales[previous as usize * states + state] = backoff as f32;
                }
            }
        }
        let lifts = lifts(word_counts, &shared, states);
        let sums = tilted_sums(&shared, &lifts, states);
        (scales.iter_mut().zip(sums)).for_each(|(scale, sum)| *scale /= sum);
        own_starts.resize(shared.levels[1].size() + 1, own.len() as u32);
        Self {
            shared,
            states,
            lifts: lifts.into(),
            scales: scales.into(),
            own_starts: own_starts.into(),
            own: own.into(),
        }
    }

    /// Sets `probs` to P(word | history, state), for the states from `first`.
    pub fn probs(&self, history: &[WordId], word: WordId, first: usize, probs: &mut [f32]) {
        let Some(&previous) = history.last() else {
            let lifts = &self.lifts[word as usize * self.states + first..];
            let prob = self.shared.ln_prob(&[], word).exp();
            return probs
                .iter_mut()
                .zip(lifts)
                .for_each(|(out, lift)| *out = prob * lift);
        };
        let levels = &self.shared.levels;
        let (unigrams, bigrams) = (levels[0].nodes(), levels[1].nodes());
        let (ln_bigram, own) = match self.shared.links(1).find(previous, word) {
            ABSENT => (
                unigrams.ln_backoff(previous) + unigrams.ln_prob(word),
                &[][..],
            ),
            node => (bigrams.ln_prob(node), self.own_of(node)),
        };
        let bigram = ln_bigram.exp();
        self.tilt(previous, word, bigram, own, first, probs);
        let longest = history.len().min(self.shared.order() - 1);
        if longest > 1 {
            let suffixes = (2..=longest).map(|length| &history[history.len() - length..]);
            let backoff = suffixes
                .map(|suffix| self.shared.ln_backoff(suffix))
                .sum::<f32>()
                .exp();
            let longer = (self.shared.ln_prob(history, word).exp() - backoff * bigram).max(0.0);
            probs
                .iter_mut()
                .for_each(|prob| *prob = longer + backoff * *prob);
        }
    }

    /// [`Backoff::successors`] for the states from `first`, one for each of `backoffs`.
    #[inline]
    fn sweep_states(
        &self,
        history: &[WordId],
        first: usize,
        backoffs: &mut [f32],
        probs: &mut [f32],
        mut seen: impl FnMut(WordId, &[f32]),
    ) {
        let &[previous] = history else {
            return backoffs.fill(self.shared.each_successor(history, |_, word, _| {
                self.probs(history, word, first, probs);
                seen(word, probs);
            }));
        };
        let backoff = self.shared.each_successor(history, |node, word, bigram| {
            self.tilt(previous, word, bigram, self.own_of(node), first, probs);
            seen(word, probs);
        });
        let scales = &self.scales[previous as usize * self.states + first..];
        (backoffs.iter_mut().zip(scales)).for_each(|(out, scale)| *out = scale * backoff);
    }

    /// Sets `probs` to P(word | previous, state), given the shared bigram's probability.
    #[inline(always)]
    fn tilt(
        &self,
        previous: WordId,
        word: WordId,
        bigram: f32,
        own: &[Own],
        first: usize,
        probs: &mut [f32],
    ) {
        let lifts = &self.lifts[word as usize * self.states + first..];
        let scales = &self.scales[previous as usize * self.states + first..];
        for ((prob, lift), scale) in probs.iter_mut().zip(lifts).zip(scales) {
            *prob = scale * bigram * lift;
        }
        for own in own {
            if let Some(prob) = probs.get_mut((own.state as usize).wrapping_sub(first)) {
                *prob += own.prob;
            }
        }
    }

    #[inline]
    fn own_of(&self, node: Node) -> &[Own] {
        &self.own[children(&self.own_starts, node)]
    }

    /// How much likelier a word is in a state than in general.
    pub fn lift(&self, word: WordId, state: usize) -> f32 {
        self.lifts[word as usize * self.states + state]
    }

    pub fn save<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        file.array("lifts", &self.lifts);
        file.array("scales", &self.scales);
        file.array("own_starts", &self.own_starts);
        file.array("own", &self.own);
        file.part("shared", |file| self.shared.save(file))
    }

    pub fn load(file: &Archive, vocabulary: Vocabulary, states: usize) -> Result<Self> {
        let size = vocabulary.size() * states;
        let loaded = Self {
            shared: Ngram::load(&file.part("shared"), vocabulary)?,
            states,
            lifts: file.array("lifts")?,
            scales: file.array("scales")?,
            own_starts: file.array("own_starts")?,
            own: file.array("own")?,
        };
        let bigrams = loaded.shared.levels.get(1).map(|level| level.size() + 1);
        let whole = bigrams == Some(loaded.own_starts.len())
            && [loaded.lifts.len(), loaded.scales.len()] == [size; 2];
        ensure!(
            whole,
            "the model's state bigrams are damaged: train it again"
        );
        Ok(loaded)
    }
}

impl Ensemble for Emitters {
    fn shape(&self) -> &Ngram {
        &self.shared
    }

    fn members(&self) -> usize {
        self.states
    }

    fn sweep(&self, history: &[WordId], backoffs: &mut [f32], seen: impl FnMut(WordId, &[f32])) {
        self.sweep_states(history, 0, backoffs, &mut vec![0.0; self.states], seen);
    }
}

/// Runs of words that are each followed about equally often.
fn waves(vocabulary: &Vocabulary) -> Vec<Range<WordId>> {
    let words = 0..vocabulary.size() as WordId;
    // The count of lines is that of `LINE_END`, but it is `LINE_START` that words follow.
    let count = |word: WordId| vocabulary.count(word) as usize;
    let at_once = EVENTS_AT_ONCE.max(words.clone().map(count).sum::<usize>() / MOST_WAVES);
    let (mut waves, mut start, mut events) = (Vec::new(), 0, 0);
    for word in words.clone() {
        events += count(word);
        if (events >= at_once && word >= LINE_START) || word + 1 == words.end {
            waves.push(start..word + 1);
            (start, events) = (word + 1, 0);
        }
    }
    waves
}

/// The bigrams that start with some words, each once a song and state: its node above the state.
fn sorted_events(
    shared: &Ngram,
    ids: &[WordId],
    songs: &[Song],
    paths: &[Vec<u8>],
    starting: Range<WordId>,
) -> Vec<u64> {
    let links = shared.links(1);
    let of_song = |(song, path): (&Song, &Vec<u8>)| {
        let mut bigrams = vec![(0, 0, 0); song.events() + 1];
        let mut kept = 0;
        for (line, &state) in song.lines().zip(path).filter(|(line, _)| !line.repeated) {
            let mut previous = LINE_START;
            line_events(ids, line.tokens).for_each(|word| {
                // Written always and kept sometimes, since a branch here is hard to predict.
                bigrams[kept] = (previous, word, state);
                kept += usize::from(previous.wrapping_sub(starting.start) < starting.len() as u32);
                previous = word;
            });
        }
        let (mut events, mut nodes) = (Vec::with_capacity(kept), [ABSENT; BATCH]);
        for batch in bigrams[..kept].chunks(BATCH) {
            let (previous, words): (Vec<_>, Vec<_>) = batch.iter().map(|it| (it.0, it.1)).unzip();
            links.find_many(&previous, &words, &mut nodes);
            let found = nodes.iter().zip(batch);
            events.extend(found.map(|(&node, it)| u64::from(node) << 8 | u64::from(it.2)));
        }
        events.sort_unstable();
        events.dedup();
        events
    };
    let mut events: Vec<u64> = songs.par_iter().zip(paths).flat_map_iter(of_song).collect();
    events.par_sort_unstable();
    events
}

/// Turns `[word][state]` counts into lifts, under which each state's unigrams sum to one.
fn lifts(mut counts: Vec<f32>, shared: &Ngram, states: usize) -> Vec<f32> {
    let column_sums = |values: &[f32], weight: &dyn Fn(usize) -> f64| {
        let mut sums = vec![0.0; states];
        for (word, row) in values.chunks(states).enumerate() {
            let weight = weight(word);
            sums.iter_mut()
                .zip(row)
                .for_each(|(sum, &value)| *sum += weight * f64::from(value));
        }
        sums
    };
    let totals = column_sums(&counts, &|_| 1.0);
    let total: f64 = totals.iter().sum();
    for row in counts.chunks_mut(states) {
        let share = f64::from(row.iter().sum::<f32>()) / total.max(1.0);
        for (count, state_total) in row.iter_mut().zip(&totals) {
            *count = (*count + LIFT_PRIOR) / ((share * state_total) as f32 + LIFT_PRIOR);
        }
    }
    let sums = column_sums(&counts, &|word| {
        shared.ln_prob(&[], word as WordId).exp().into()
    });
    for row in counts.chunks_mut(states) {
        row.iter_mut()
            .zip(&sums)
            .for_each(|(lift, &sum)| *lift /= sum as f32);
    }
    counts
}

/// `[previous word][state]`: the sum over all words of P(word | previous) lift(word, state).
fn tilted_sums(shared: &Ngram, lifts: &[f32], states: usize) -> Vec<f32> {
    let mut tilted = vec![0.0; lifts.len()];
    tilted
        .par_chunks_mut(states)
        .enumerate()
        .for_each(|(previous, row)| {
            let history = [previous as WordId];
            let backoff = shared.ln_backoff(&history).exp();
            let mut sums = vec![f64::from(backoff); states];
            shared.successors(&history, &mut |word, prob| {
                let surplus = prob - backoff * shared.ln_prob(&[], word).exp();
                for (sum, lift) in sums.iter_mut().zip(&lifts[word as usize * states..]) {
                    *sum += f64::from(surplus * lift);
                }
            });
            row.iter_mut()
                .zip(sums)
                .for_each(|(out, sum)| *out = sum as f32);
        });
    tilted
}

/// One state's model.
pub struct StateModel<'a> {
    pub emitters: &'a Emitters,
    pub state: usize,
}

impl Backoff for StateModel<'_> {
    fn order(&self) -> usize {
        self.emitters.shared.order()
    }

    fn ln_prob(&self, history: &[WordId], word: WordId) -> f32 {
        let mut prob = [0.0];
        self.emitters.probs(history, word, self.state, &mut prob);
        prob[0].ln()
    }

    fn successors(&self, history: &[WordId], seen: &mut dyn FnMut(WordId, f32)) -> f32 {
        let (mut backoff, seen) = ([0.0], |word, probs: &[f32]| seen(word, probs[0]));
        (self.emitters).sweep_states(history, self.state, &mut backoff, &mut [0.0], seen);
        backoff[0]
    }
}
