//! What the mixer looks up about each word of the vocabulary.

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::model::archive::{Archive, Array, Writer};
use crate::model::blend::Parts;
use crate::model::blend::lists::Lists;
use crate::model::blend::spelling::Spelling;
use crate::model::vocabulary::FIRST_WORD;
use crate::model::{Training, Vocabulary, WordId};

/// The most training songs in which each state's words are counted.
const TOPIC_SONGS: usize = 5000;
/// A word's leaning to a state is trusted once it is expected there about so often.
const TOPIC_PRIOR: f32 = 4.0;

/// How closely words sound alike at their ends.
#[derive(Clone, Copy)]
pub enum Likeness {
    Rhyme,
    Vowel,
}

#[derive(Clone)]
pub struct Tables {
    /// One over each word's relative frequency.
    pub rarity: Array<f32>,
    pub moras: Array<u8>,
    /// [state, word]: how much likelier the word is where the HMM expects the state.
    pub leanings: Array<f32>,
    /// Each word's class of each [`Likeness`]; 0, which has no members, for the markers.
    classes: Array<[u32; 2]>,
    members: Lists<WordId>,
    /// Each id in order, to stand as a lexicon's encoding.
    pub ids: Vec<WordId>,
}

impl Tables {
    pub fn new(training: Training, parts: &Parts) -> Self {
        let vocabulary = training.vocabulary;
        let ids: Vec<WordId> = (0..vocabulary.size() as WordId).collect();
        let count = |&id: &WordId| vocabulary.count(id) as f32 + 1.0;
        let total: f32 = ids.iter().map(count).sum();
        let (classes, members) = classes(vocabulary);
        let moras = |&id: &WordId| vocabulary.moras(id).unwrap_or(2);
        Self {
            rarity: ids
                .iter()
                .map(|id| total / count(id))
                .collect::<Vec<_>>()
                .into(),
            moras: ids.iter().map(moras).collect::<Vec<_>>().into(),
            leanings: leanings(training, parts).into(),
            classes: classes.into(),
            members: Lists::new(&members),
            ids,
        }
    }

    /// The words that sound like this one, itself among them.
    pub fn like(&self, word: WordId, likeness: Likeness) -> &[WordId] {
        self.members
            .get(self.classes[word as usize][likeness as usize] as usize)
    }

    /// 1 for a rhyme, a half for the same vowel, else 0.
    pub fn rhymes(&self, a: WordId, b: WordId) -> f32 {
        let [a, b] = [a, b].map(|word| self.classes[word as usize]);
        let same = |likeness: usize| f32::from(a[likeness] != 0 && a[likeness] == b[likeness]);
        same(0).max(0.5 * same(1))
    }

    pub fn save<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        file.array("rarity", &self.rarity);
        file.array("moras", &self.moras);
        file.array("leanings", &self.leanings);
        file.array("classes", &self.classes);
        file.part("members", |file| self.members.save(file))
    }

    pub fn load(file: &Archive, vocabulary: &Vocabulary) -> Result<Self> {
        Ok(Self {
            rarity: file.array("rarity")?,
            moras: file.array("moras")?,
            leanings: file.array("leanings")?,
            classes: file.array("classes")?,
            members: Lists::load(&file.part("members"))?,
            ids: (0..vocabulary.size() as WordId).collect(),
        })
    }
}

fn classes(vocabulary: &Vocabulary) -> (Vec<[u32; 2]>, Vec<Vec<WordId>>) {
    let (mut classes, mut members) = (vec![[0; 2]; FIRST_WORD as usize], vec![Vec::new()]);
    let mut numbers = FxHashMap::default();
    for id in FIRST_WORD..vocabulary.size() as WordId {
        let word = Spelling::new(vocabulary.language(), &vocabulary.word(id));
        classes.push([(0, word.rhyme), (1, word.vowel)].map(|sound| {
            let class = *numbers.entry(sound).or_insert_with(|| {
                members.push(Vec::new());
                members.len() - 1
            });
            members[class].push(id);
            class as u32
        }));
    }
    (classes, members)
}

fn leanings(training: Training, parts: &Parts) -> Vec<f32> {
    let (ids, words) = (
        training.vocabulary.encode(training.lexicon),
        training.vocabulary.size(),
    );
    let songs: Vec<_> = training
        .train
        .iter()
        .step_by(training.train.len().div_ceil(TOPIC_SONGS))
        .collect();
    let expected: Vec<_> = songs
        .par_iter()
        .map(|song| parts.hmm.predictions(&ids, song))
        .collect();
    let (mut counts, mut totals) = (
        vec![0.0f32; parts.hmm.states() * words],
        vec![0.0f32; words],
    );
    for (song, expected) in songs.iter().zip(expected) {
        for (line, states) in song
            .lines()
            .zip(expected)
            .filter(|(line, _)| !line.repeated)
        {
            for word in line.tokens.iter().map(|token| ids[token.word()] as usize) {
                totals[word] += 1.0;
                states
                    .iter()
                    .enumerate()
                    .for_each(|(state, share)| counts[state * words + word] += share);
            }
        }
    }
    let tokens: f32 = totals.iter().sum();
    for state in counts.chunks_mut(words) {
        let share = state.iter().sum::<f32>() / tokens;
        for (count, total) in state.iter_mut().zip(&totals) {
            *count = (*count + TOPIC_PRIOR) / (share * total + TOPIC_PRIOR);
        }
    }
    counts
}
