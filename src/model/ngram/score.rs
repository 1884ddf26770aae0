//! Scores words, lines and gaps with an n-gram model.

use std::hint::select_unpredictable;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Ngram;
use super::links::{ABSENT, BATCH, Batch, Links, Lookup, Node};
use super::meter::ln_conditioning;
use crate::model::vocabulary::{LINE_END, LINE_START};
use crate::model::{Backoff, Gap, GapScore, Model, Song, Vocabulary, WordId};
use crate::text::{Lexicon, Token};

/// Lines whose look-ups are made together.
const LINES_AT_ONCE: usize = 64;

/// A line's words and its end. `ids` is from `Vocabulary::encode`.
pub fn line_events<'a>(ids: &'a [WordId], line: &'a [Token]) -> impl Iterator<Item = WordId> + 'a {
    line.iter().map(|token| ids[token.word()]).chain([LINE_END])
}

/// Every line's words and end.
pub fn song_events(ids: &[WordId], song: &Song) -> Vec<WordId> {
    let mut events = Vec::with_capacity(song.events());
    for line in song.lines() {
        events.extend(line_events(ids, line.tokens));
    }
    events
}

/// The distinct candidates of some gaps, and each gap's candidates as places among them.
pub fn distinct_candidates<'a>(gaps: &[Gap<'a>]) -> (Vec<&'a [Token]>, Vec<Vec<usize>>) {
    let (mut lines, mut known) = (Vec::new(), FxHashMap::default());
    let mut place = |&line: &&'a [Token]| {
        *known.entry(line).or_insert_with(|| {
            lines.push(line);
            lines.len() - 1
        })
    };
    let places = gaps
        .iter()
        .map(|gap| gap.candidates.iter().map(&mut place).collect())
        .collect();
    (lines, places)
}

impl Ngram {
    /// ln P of each event of whole lines, each line closed by `LINE_END`, on this thread.
    ///
    /// A batch is matched one order at a time, so that its look-ups wait for memory together.
    pub fn event_ln_probs(&self, events: &[WordId]) -> Vec<f32> {
        let unigrams = self.levels[0].nodes();
        events.iter().for_each(|&word| unigrams.prefetch(word));
        let mut scores: Vec<f32> = events.iter().map(|&word| unigrams.ln_prob(word)).collect();
        // For each event, the order of the longest n-gram found to end with it.
        let mut matched = vec![1u8; events.len()];
        // The events whose history is stored at this order, each with that history's node.
        let mut before = LINE_START;
        let history = |(&word, place): (&WordId, u32)| {
            (place, std::mem::replace(&mut before, word.max(LINE_START)))
        };
        let mut histories: Vec<(u32, Node)> = events.iter().zip(0..).map(history).collect();
        let mut room = [Lookup::default(); BATCH];
        // Whether an n-gram is stored is a toss-up, so none of this branches on it.
        for below in 1..self.levels.len() {
            let (parents, nodes) = (self.levels[below - 1].nodes(), self.levels[below].nodes());
            let (links, mut kept) = (self.links(below), 0);
            let (scores, matched) = (&mut scores[..events.len()], &mut matched[..events.len()]);
            let listed = &mut histories[..];
            for first in (0..listed.len()).step_by(BATCH) {
                let lookups = listed[first..listed.len().min(first + BATCH)].iter().map(
                    |&(place, parent)| {
                        let children = parents.children(parent);
                        scores[place as usize] += parents.ln_backoff(parent);
                        // An n-gram is stored only if its suffix is.
                        let wanted = usize::from(matched[place as usize]) == below;
                        (
                            Lookup::new(place, parent, children, events[place as usize]),
                            wanted,
                        )
                    },
                );
                links.answer(
                    Batch::sort(&mut room, lookups),
                    #[inline(always)]
                    |place, node, stored| {
                        let at = place as usize;
                        let (new, old) = (nodes.ln_prob(node).to_bits(), scores[at].to_bits());
                        scores[at] = f32::from_bits(select_unpredictable(stored, new, old));
                        matched[at] += u8::from(stored);
                        listed[kept] = (place + 1, node);
                        kept += usize::from(stored & (events[at] != LINE_END));
                    },
                );
            }
            histories.truncate(kept);
        }
        scores
    }

    /// ln of the weight of the words that are not stored after exactly this history.
    pub fn ln_backoff(&self, history: &[WordId]) -> f32 {
        let ln_backoff = |node| self.levels[history.len() - 1].nodes().ln_backoff(node);
        self.history_node(history).map_or(0.0, ln_backoff)
    }

    /// The way from the n-grams of this length to those of one word more.
    pub(crate) fn links(&self, length: usize) -> Links<'_> {
        self.levels[length].links(&self.levels[length - 1])
    }

    /// `None` unless the history is stored, below the top order.
    fn history_node(&self, history: &[WordId]) -> Option<Node> {
        let (&first, rest) = history
            .split_first()
            .filter(|_| history.len() < self.levels.len())?;
        (1..).zip(rest).try_fold(first, |parent, (length, &word)| {
            Some(self.links(length).find(parent, word)).filter(|&node| node != ABSENT)
        })
    }

    /// [`Backoff::successors`], with each one's node too.
    #[inline]
    pub(crate) fn each_successor(
        &self,
        history: &[WordId],
        mut seen: impl FnMut(Node, WordId, f32),
    ) -> f32 {
        let (children, ln_backoff) = match self.history_node(history) {
            Some(parent) => {
                let parents = self.levels[history.len() - 1].nodes();
                (parents.children(parent), parents.ln_backoff(parent))
            }
            None if history.is_empty() => (0..self.levels[0].size() as Node, f32::NEG_INFINITY),
            None => return 1.0,
        };
        let nodes = self.levels[history.len()].nodes();
        for node in children {
            seen(node, nodes.word(node), nodes.ln_prob(node).exp());
        }
        ln_backoff.exp()
    }

    /// For each line, ln P with its end, and ln P given its mora pattern.
    fn line_scores(&self, lexicon: &Lexicon, lines: &[&[Token]]) -> Vec<(f32, Option<f32>)> {
        let ids = self.vocabulary.encode(lexicon);
        let conditioning = ln_conditioning(self, lexicon, &ids, lines);
        let score = |(lines, conditioning): (&[&[Token]], &[Option<Vec<f32>>])| {
            let events = lines.iter().flat_map(|line| line_events(&ids, line));
            let mut scores = self.event_ln_probs(&events.collect::<Vec<_>>()).into_iter();
            let score = |(line, conditioning): (&&[Token], &Option<Vec<f32>>)| {
                let words: f32 = scores.by_ref().take(line.len()).sum();
                let metered = conditioning.as_ref().map(|by_member| words + by_member[0]);
                (words + scores.next().unwrap_or_default(), metered)
            };
            Vec::from_iter(lines.iter().zip(conditioning).map(score))
        };
        let batches = (lines.par_chunks(LINES_AT_ONCE)).zip(conditioning.par_chunks(LINES_AT_ONCE));
        batches.flat_map_iter(score).collect()
    }
}

impl Model for Ngram {
    fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    fn ln_probs(&self, lexicon: &Lexicon, songs: &[Song]) -> Vec<Vec<f32>> {
        let ids = self.vocabulary.encode(lexicon);
        songs
            .par_iter()
            .map(|song| self.event_ln_probs(&song_events(&ids, song)))
            .collect()
    }

    fn gaps_at_once(&self, usual: usize) -> usize {
        // Each call sweeps most of the n-grams, however few its gaps are.
        20 * usual
    }

    /// An n-gram sees no other line, so every candidate fits alike.
    fn score_gaps(&self, lexicon: &Lexicon, gaps: &[Gap]) -> Vec<Vec<GapScore>> {
        let (lines, places) = distinct_candidates(gaps);
        let scores = self.line_scores(lexicon, &lines);
        let score_gap = |places: Vec<usize>| {
            let all_metered = places.iter().all(|&place| scores[place].1.is_some());
            let scores = places.iter().map(|&place| scores[place]);
            let raw =
                scores.map(|(plain, metered)| metered.filter(|_| all_metered).unwrap_or(plain));
            raw.map(|raw| GapScore { raw, fit: 0.0 }).collect()
        };
        places.into_iter().map(score_gap).collect()
    }

    fn metered_ln_probs(&self, lexicon: &Lexicon, songs: &[Song]) -> Option<Vec<Vec<Option<f32>>>> {
        let lines: Vec<_> = songs
            .iter()
            .flat_map(Song::lines)
            .map(|line| line.tokens)
            .collect();
        let mut scores = self
            .line_scores(lexicon, &lines)
            .into_iter()
            .map(|(_, metered)| metered);
        let of_song = |song: &Song| scores.by_ref().take(song.lines().len()).collect();
        Some(songs.iter().map(of_song).collect())
    }
}

impl Backoff for Ngram {
    fn order(&self) -> usize {
        self.levels.len()
    }

    fn ln_prob(&self, history: &[WordId], word: WordId) -> f32 {
        let mut ln_backoff = 0.0;
        for length in (1..=history.len().min(self.levels.len() - 1)).rev() {
            if let Some(parent) = self.history_node(&history[history.len() - length..]) {
                match self.links(length).find(parent, word) {
                    ABSENT => ln_backoff += self.levels[length - 1].nodes().ln_backoff(parent),
                    node => return ln_backoff + self.levels[length].nodes().ln_prob(node),
                }
            }
        }
        ln_backoff + self.levels[0].nodes().ln_prob(word)
    }

    fn successors(&self, history: &[WordId], seen: &mut dyn FnMut(WordId, f32)) -> f32 {
        self.each_successor(history, |_, word, prob| seen(word, prob))
    }
}
