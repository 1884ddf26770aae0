//! Scores words, lines and gaps with an n-gram model.

use std::hint::select_unpredictable;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Ngram;
use super::meter::{MeteredLine, ln_conditioning};
use super::trie::{ABSENT, BATCH, Node, children, prefetch};
use crate::model::vocabulary::{LINE_END, LINE_START};
use crate::model::{Backoff, Gap, GapScore, Model, Song, Vocabulary, WordId};
use crate::text::{Lexicon, Token};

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
        let unigrams = &*self.levels[0].ln_probs;
        let mut scores: Vec<f32> = events.iter().map(|&word| unigrams[word as usize]).collect();
        // The events whose history is stored at this order, and that history's node.
        let mut places: Vec<u32> = (0..events.len() as u32).collect();
        let before = [LINE_END].iter().chain(events).take(events.len());
        let mut parents: Vec<Node> = before.map(|&word| word.max(LINE_START)).collect();
        let (mut words, mut found) = ([0; BATCH], [ABSENT; BATCH]);
        for (order, level) in (2..).zip(&self.levels[1..]) {
            let (links, ln_probs, ln_backoffs) =
                (level.links(), &*level.ln_probs, &*level.ln_backoffs);
            let longer = self.levels.get(order).map(|level| &*level.starts);
            let mut kept = 0;
            for first in (0..places.len()).step_by(BATCH) {
                let batch = first..places.len().min(first + BATCH);
                let size = batch.len();
                for (word, &place) in words.iter_mut().zip(&places[batch.clone()]) {
                    *word = events[place as usize];
                }
                links.find_batch(&parents[batch.clone()], &words[..size], &mut found[..size]);
                // Whether an n-gram is stored is a toss-up, so none of this branches on it.
                let source = |node: Node, parent: Node| {
                    let (stored, backed_off) = ((ln_probs, node), (ln_backoffs, parent));
                    select_unpredictable(node != ABSENT, stored, backed_off)
                };
                for (&node, &parent) in found.iter().zip(&parents[batch.clone()]) {
                    let (values, index) = source(node, parent);
                    prefetch(values, index as usize);
                    if let Some(starts) = longer {
                        prefetch(
                            starts,
                            select_unpredictable(node != ABSENT, node, 0) as usize,
                        );
                    }
                }
                for (at, (&node, &word)) in batch.zip(found.iter().zip(&words)) {
                    let (place, (values, index)) = (places[at], source(node, parents[at]));
                    let score = &mut scores[place as usize];
                    let shorter = select_unpredictable(node != ABSENT, 0, score.to_bits());
                    *score = f32::from_bits(shorter) + values[index as usize];
                    (places[kept], parents[kept]) = (place + 1, node);
                    kept += usize::from((node != ABSENT) & (word != LINE_END));
                }
            }
            places.truncate(kept);
        }
        scores
    }

    /// ln of the weight of the words that are not stored after exactly this history.
    pub fn ln_backoff(&self, history: &[WordId]) -> f32 {
        let stored = self.levels.get(history.len()).zip(self.node(history));
        stored.map_or(0.0, |(level, parent)| level.ln_backoffs[parent as usize])
    }

    /// The node of these words, in the level of their number.
    fn node(&self, words: &[WordId]) -> Option<Node> {
        let Some((&first, rest)) = words.split_first() else {
            return Some(0);
        };
        let levels = self.levels.get(1..words.len())?;
        levels
            .iter()
            .zip(rest)
            .try_fold(first, |parent, (level, &word)| {
                Some(level.links().find(parent, word)).filter(|&node| node != ABSENT)
            })
    }

    /// For each line, ln P with its end, and ln P given its mora pattern.
    fn line_scores(&self, lexicon: &Lexicon, lines: &[&[Token]]) -> Vec<(f32, Option<f32>)> {
        let ids = self.vocabulary.encode(lexicon);
        let metered = self.metered_lines(lexicon, &ids, lines);
        let conditioning = ln_conditioning(&[self], &self.vocabulary, &metered);
        let scored = lines
            .par_iter()
            .zip(conditioning)
            .map(|(line, conditioning)| {
                let scores = self.event_ln_probs(&line_events(&ids, line).collect::<Vec<_>>());
                let words: f32 = scores[..line.len()].iter().sum();
                (
                    words + scores[line.len()],
                    conditioning.map(|by_model| words + by_model[0]),
                )
            });
        scored.collect()
    }

    pub(crate) fn metered_lines(
        &self,
        lexicon: &Lexicon,
        ids: &[WordId],
        lines: &[&[Token]],
    ) -> Vec<Option<MeteredLine>> {
        let metered =
            |line: &&[Token]| MeteredLine::new(line, lexicon, ids, &self.vocabulary, &self.splits);
        lines.par_iter().map(metered).collect()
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
            if let Some(parent) = self.node(&history[history.len() - length..]) {
                let level = &self.levels[length];
                match level.links().find(parent, word) {
                    ABSENT => ln_backoff += level.ln_backoffs[parent as usize],
                    node => return ln_backoff + level.ln_probs[node as usize],
                }
            }
        }
        ln_backoff + self.levels[0].ln_probs[word as usize]
    }

    fn successors(&self, history: &[WordId], seen: &mut dyn FnMut(WordId, f32)) -> f32 {
        let Some((level, parent)) = self.levels.get(history.len()).zip(self.node(history)) else {
            return 1.0;
        };
        let nodes = children(&level.starts, parent);
        for (&word, ln_prob) in level.words[nodes.clone()]
            .iter()
            .zip(&level.ln_probs[nodes])
        {
            seen(word, ln_prob.exp());
        }
        level.ln_backoffs[parent as usize].exp()
    }
}
