//! Which words may stand side by side, and how often writers pause between them.
//!
//! Both are learnt for classes: a common word is a class by itself, and the others are grouped by
//! part of speech and inflection.

use std::cmp::Reverse;

use anyhow::Result;
use rustc_hash::FxHashMap;

use crate::model::archive::{Archive, Array, Writer};
use crate::model::vocabulary::{LINE_END, LINE_START};
use crate::model::{Song, Vocabulary, WordId};
use crate::text::{Language, Lexicon, Word};

const WORD_CLASSES: usize = 300;
const GROUP_CLASSES: usize = 200;
/// A pair that chance would have made so often, but no writer did, is ungrammatical.
const TELLING_ABSENCE: f32 = 3.0;
/// A pair so much rarer than chance is a slip of the writer or of the analysis.
const SLIP: f32 = 0.02;
/// The weight, in pairs seen, of what two classes suggest by themselves.
const PRIOR_PAIRS: f32 = 3.0;
/// The share of gaps with a pause that a corpus without commas or spaces is taken to have.
const LEAST_PAUSES: f32 = 0.02;
/// A pause's probability is stored as a multiple of this, above zero and below one.
const PAUSE_STEP: f32 = 1.0 / 65536.0;
const NEVER: u16 = 0;

pub struct Joins {
    classes: Array<u16>,
    /// P(pause | class, next class), or `NEVER`, by rows.
    pauses: Array<u16>,
    /// For each class, its odds of closing a phrase over any word's odds.
    closings: Array<f32>,
    /// P(pause) between any two words.
    usual: Array<f32>,
}

impl Joins {
    pub fn build(
        vocabulary: &Vocabulary,
        lexicon: &Lexicon,
        ids: &[WordId],
        songs: &[Song],
    ) -> Self {
        let classes = classes(vocabulary, lexicon, ids, songs);
        let count = classes
            .iter()
            .max()
            .map_or(0, |&last| usize::from(last) + 1);
        let class = |word: WordId| usize::from(classes[word as usize]);
        let (mut seen, mut paused) = (vec![0f32; count * count], vec![0f32; count * count]);
        // By class: its tokens, those before a pause or a line's end, and those after one.
        let mut tallies = vec![[0f32; 3]; count];
        let mut bound = vec![[false; 2]; count];
        for line in songs
            .iter()
            .flat_map(|song| song.lines())
            .filter(|line| !line.repeated)
        {
            let (mut before, mut pause) = (class(LINE_START), true);
            tallies[before][0] += 1.0;
            tallies[class(LINE_END)][0] += 1.0;
            for token in line.tokens {
                let this = class(ids[token.word()]);
                seen[before * count + this] += 1.0;
                paused[before * count + this] += f32::from(pause);
                tallies[this][0] += 1.0;
                tallies[this][1] += f32::from(token.ends_phrase());
                tallies[this][2] += f32::from(pause);
                (before, pause) = (this, token.ends_phrase());
            }
            seen[before * count + class(LINE_END)] += 1.0;
        }
        if *vocabulary.language() == Language::Japanese {
            for word in (0..vocabulary.size() as WordId).rev() {
                bound[class(word)] = [vocabulary.binds_right(word), vocabulary.binds_left(word)];
            }
        }

        let lines = tallies[class(LINE_START)][0];
        let events = tallies.iter().map(|tally| tally[0]).sum::<f32>() - lines;
        let edges: f32 = tallies.iter().map(|tally| tally[1]).sum();
        let usual = ((edges - lines) / (events - 2.0 * lines).max(1.0)).clamp(LEAST_PAUSES, 0.5);
        let edge_share = (edges / (events - lines).max(1.0)).clamp(LEAST_PAUSES, 0.9);
        let odds = |share: f32| share / (1.0 - share);
        let leaning =
            |edges: f32, all: f32| odds((edges + edge_share) / (all + 1.0)) / odds(edge_share);
        let leanings: Vec<[f32; 2]> = tallies
            .iter()
            .map(|&[all, closes, opens]| [leaning(closes, all), leaning(opens, all)])
            .collect();
        let pause = |cell: usize| {
            let (left, right) = (cell / count, cell % count);
            let chance = tallies[left][0] * tallies[right][0] / events;
            // Within a Japanese bunsetsu, a form takes only the endings that it was seen with.
            let needs_witness = chance >= TELLING_ABSENCE || bound[left][0] || bound[right][1];
            if needs_witness && seen[cell] <= chance * SLIP {
                return NEVER;
            }
            let prior = odds(usual) * leanings[left][0] * leanings[right][1];
            let paused = paused[cell] + PRIOR_PAIRS * prior / (1.0 + prior);
            (paused / (seen[cell] + PRIOR_PAIRS) / PAUSE_STEP)
                .round()
                .max(1.0) as u16
        };
        Self {
            pauses: (0..count * count).map(pause).collect::<Vec<_>>().into(),
            classes: classes.into(),
            closings: leanings
                .iter()
                .map(|leaning| leaning[0])
                .collect::<Vec<_>>()
                .into(),
            usual: vec![usual].into(),
        }
    }

    pub fn save<'a>(&'a self, file: &mut Writer<'a>) {
        file.array("classes", &self.classes);
        file.array("pauses", &self.pauses);
        file.array("closings", &self.closings);
        file.array("usual_pause", &self.usual);
    }

    pub fn load(file: &Archive) -> Result<Self> {
        Ok(Self {
            classes: file.array("classes")?,
            pauses: file.array("pauses")?,
            closings: file.array("closings")?,
            usual: file.array("usual_pause")?,
        })
    }

    /// Each word's class.
    pub fn classes(&self) -> &[u16] {
        &self.classes
    }

    pub fn class_count(&self) -> usize {
        self.closings.len()
    }

    /// P(pause) between a word and one of a class; `None` if that class never follows it.
    pub fn pause(&self, word: WordId, next_class: u16) -> Option<f32> {
        let row = usize::from(self.classes[word as usize]) * self.class_count();
        let steps = self.pauses[row + usize::from(next_class)];
        (steps != NEVER).then(|| f32::from(steps) * PAUSE_STEP)
    }

    /// P(pause) between any two words.
    pub fn usual_pause(&self) -> f32 {
        self.usual[0]
    }

    /// How much likelier than others a word is to close a phrase.
    pub fn closing(&self, word: WordId) -> f32 {
        self.closings[usize::from(self.classes[word as usize])]
    }
}

fn classes(vocabulary: &Vocabulary, lexicon: &Lexicon, ids: &[WordId], songs: &[Song]) -> Vec<u16> {
    let mut counts = vec![0u32; ids.len()];
    for token in songs.iter().flat_map(|song| song.tokens()) {
        counts[token.word()] += 1;
    }
    let mut usual = vec![None; vocabulary.size()];
    for ((word, &id), count) in lexicon.words().iter().zip(ids).zip(counts) {
        if id as usize >= WORD_CLASSES
            && (count > 0 || usual[id as usize].is_none_or(|(most, _)| most == 0))
        {
            usual[id as usize] = usual[id as usize].max(Some((count, group(word))));
        }
    }
    let mut sizes = FxHashMap::<_, u32>::default();
    for &(count, group) in usual.iter().flatten() {
        *sizes.entry(group).or_default() += count;
    }
    let mut groups: Vec<_> = sizes.into_iter().filter(|&(_, size)| size > 0).collect();
    groups.sort_unstable_by_key(|&(group, size)| (Reverse(size), group));
    groups.truncate(GROUP_CLASSES);
    let ranks: FxHashMap<_, _> = groups
        .iter()
        .zip(0..)
        .map(|(&(group, _), rank)| (group, rank))
        .collect();
    let class = |(id, usual): (usize, &Option<(u32, Group)>)| {
        let rank = usual.and_then(|(_, group)| ranks.get(&group).copied());
        if id < WORD_CLASSES {
            id
        } else {
            WORD_CLASSES + rank.unwrap_or(groups.len())
        }
    };
    usual
        .iter()
        .enumerate()
        .map(class)
        .map(|class| class as u16)
        .collect()
}

/// A part of speech, how it binds, and the endings of the form and of its lemma.
type Group<'a> = (Option<&'a str>, bool, bool, &'a str, &'a str);

fn group(word: &Word) -> Group<'_> {
    let (surface, lemma) = (word.surface.as_str(), word.lemma.as_str());
    let shared = surface
        .chars()
        .zip(lemma.chars())
        .take_while(|(a, b)| a == b);
    let stem: usize = shared.map(|(c, _)| c.len_utf8()).sum();
    let (ending, lemma_ending) = match surface.is_ascii() {
        // In English the last two letters are the best sign of a word's part of speech.
        true => (&surface[surface.len().saturating_sub(2)..], ""),
        false => (&surface[stem..], &lemma[stem..]),
    };
    (
        word.pos.as_deref(),
        word.binds_left,
        word.binds_right,
        ending,
        lemma_ending,
    )
}
