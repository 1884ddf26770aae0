//! Each state's model of lines (Watanabe et al., equation 5).
//!
//! A state sees a fraction of the text, so its bigram is its own discounted counts, backing off
//! to the shared bigram tilted towards the state's words:
//!
//! P(w | v, state) = own(v, w, state) + scale(v, state) P(w | v) lift(w, state)
//!
//! Above order 2, the shared model's longer n-grams are interpolated with that bigram.

use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use crate::model::archive::{Archive, Array, Writer};
use crate::model::ngram::links::{ABSENT, Node, children};
use crate::model::ngram::{Ngram, line_events};
use crate::model::vocabulary::LINE_START;
use crate::model::{Backoff, Model, Song, Vocabulary, WordId};

/// The weight of the tilted bigram against a state's own counts, in events. It is great because
/// the shared bigram has seen the same text: only a state's commonest histories can improve on it.
const SHARED_WEIGHT: f64 = 2000.0;
/// Added to a word's count in a state and to the count expected there, before they are divided.
const LIFT_PRIOR: f32 = 0.5;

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
        let links = shared.links(1);
        // Each bigram's node, above its state.
        let of_song = |(song, path): (&Song, &Vec<u8>)| {
            let mut events = Vec::with_capacity(song.events());
            for (line, &state) in song.lines().zip(path).filter(|(line, _)| !line.repeated) {
                let before = [LINE_START]
                    .into_iter()
                    .chain(line_events(ids, line.tokens));
                let nodes = before
                    .zip(line_events(ids, line.tokens))
                    .map(|(v, w)| links.find(v, w));
                events.extend(nodes.map(|node| u64::from(node) << 8 | u64::from(state)));
            }
            events.sort_unstable();
            events.dedup();
            events
        };
        let mut events: Vec<u64> = songs.par_iter().zip(paths).flat_map_iter(of_song).collect();
        events.par_sort_unstable();
        let counts = || {
            let runs = events.chunk_by(|a, b| a == b);
            runs.map(|run| {
                (
                    (run[0] >> 8) as Node,
                    usize::from(run[0] as u8),
                    run.len() as f32,
                )
            })
        };

        let mut word_counts = vec![0.0; shared.vocabulary().size() * states];
        for (node, state, count) in counts() {
            word_counts[bigrams.word(node) as usize * states + state] += count;
        }
        let lifts = lifts(word_counts, &shared, states);
        let mut scales = tilted_sums(&shared, &lifts, states);

        let (mut own, mut own_starts) = (Vec::<Own>::new(), Vec::new());
        let mut counts = counts().peekable();
        for (previous, scales) in (0..).zip(scales.chunks_mut(states)) {
            let (end, first) = (unigrams.children(previous).end, own.len());
            let (mut totals, mut kept) = (vec![SHARED_WEIGHT; states], vec![0.0; states]);
            while let Some((node, state, count)) = counts.next_if(|&(node, ..)| node < end) {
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
            for (state, scale) in scales.iter_mut().enumerate() {
                *scale = (1.0 - kept[state] / totals[state]) as f32 / *scale;
            }
        }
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
        let lifts = &self.lifts[word as usize * self.states + first..];
        let Some(&previous) = history.last() else {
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
        let (bigram, scales) = (
            ln_bigram.exp(),
            &self.scales[previous as usize * self.states + first..],
        );
        for ((prob, lift), scale) in probs.iter_mut().zip(lifts).zip(scales) {
            *prob = scale * bigram * lift;
        }
        for own in own {
            if let Some(prob) = probs.get_mut((own.state as usize).wrapping_sub(first)) {
                *prob += own.prob;
            }
        }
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

impl StateModel<'_> {
    fn prob(&self, history: &[WordId], word: WordId) -> f32 {
        let mut prob = [0.0];
        self.emitters.probs(history, word, self.state, &mut prob);
        prob[0]
    }
}

impl Backoff for StateModel<'_> {
    fn order(&self) -> usize {
        self.emitters.shared.order()
    }

    fn ln_prob(&self, history: &[WordId], word: WordId) -> f32 {
        self.prob(history, word).ln()
    }

    fn successors(&self, history: &[WordId], seen: &mut dyn FnMut(WordId, f32)) -> f32 {
        let Self { emitters, state } = *self;
        let shared = &emitters.shared;
        let &[previous] = history else {
            return shared.successors(history, &mut |word, _| seen(word, self.prob(history, word)));
        };
        // The same as `prob`, without finding each bigram again.
        let scale = emitters.scales[previous as usize * emitters.states + state];
        let mut node = shared.levels[0].nodes().first_child(previous);
        let backoff = shared.successors(history, &mut |word, prob| {
            let own = emitters
                .own_of(node)
                .iter()
                .find(|own| own.state as usize == state);
            seen(
                word,
                scale * prob * emitters.lift(word, state) + own.map_or(0.0, |own| own.prob),
            );
            node += 1;
        });
        scale * backoff
    }
}
