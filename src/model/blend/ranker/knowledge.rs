//! What the training songs say about words: how rare, how bursty, and in what company.

use std::cmp::Reverse;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::pairs::Pairs;
use super::topics::{self, Vector};
use crate::model::Song;
use crate::model::archive::{Archive, Array, Writer};
use crate::model::blend::lists::Lists;
use crate::model::blend::spelling::{NO_KEY, Spelling, TERMS};

/// The number of a spelling, stem or piece that two songs or more hold.
pub type Term = u16;

const MAX_TERMS: usize = 50_000;
const PASSAGE_LINES: usize = 4;
/// How many of the training songs most like a draft lend it their words.
const SIMILAR_SONGS: usize = 50;

#[derive(Clone)]
pub struct Knowledge {
    /// By term, ascending.
    keys: Array<u64>,
    /// By term: the songs that hold it, and those that hold it in two lines.
    counts: Array<[u32; 2]>,
    /// By term: its direction among songs, and among passages of a few lines.
    pub song_topics: Array<Vector>,
    pub passage_topics: Array<Vector>,
    song_terms: Lists<Term>,
    /// The songs that hold each term; none for the commonest, which tell no song from another.
    holders: Lists<u32>,
    /// By song: the length of its vector of rarities.
    norms: Array<f32>,
    pub pairs: Pairs,
}

/// What is known of one word's terms.
pub struct Facts {
    pub terms: [Option<Term>; TERMS],
    /// From 0 for a term of every song, to 1 for one of none.
    pub rarities: [f32; TERMS],
    /// The share of songs that hold each term.
    pub shares: [f32; TERMS],
    /// How likely a song that holds the word is to hold it twice.
    pub burstiness: f32,
}

fn rarity(holders: u32, songs: usize) -> f32 {
    1.0 - (holders as f32).ln_1p() / ((songs + 1) as f32).ln_1p()
}

/// The sorted keys of each line that is not a repeat.
fn line_keys(spellings: &[Spelling], song: &Song) -> Vec<Vec<u64>> {
    let keys = |line: crate::model::Line| {
        let keys = line
            .tokens
            .iter()
            .flat_map(|token| spellings[token.word()].keys);
        distinct(keys.filter(|&key| key != NO_KEY).collect())
    };
    song.lines()
        .filter(|line| !line.repeated)
        .map(keys)
        .collect()
}

fn distinct<T: Ord>(mut values: Vec<T>) -> Vec<T> {
    values.sort_unstable();
    values.dedup();
    values.shrink_to_fit();
    values
}

/// The commonest keys, ascending, with their counts.
fn count_terms(spellings: &[Spelling], songs: &[&Song]) -> (Vec<u64>, Vec<[u32; 2]>) {
    let mut tallies = FxHashMap::<u64, [u32; 2]>::default();
    for song in songs {
        let mut keys = line_keys(spellings, song).concat();
        keys.sort_unstable();
        for lines in keys.chunk_by(|a, b| a == b) {
            let tally = tallies.entry(lines[0]).or_default();
            *tally = [tally[0] + 1, tally[1] + u32::from(lines.len() > 1)];
        }
    }
    let mut terms: Vec<_> = tallies
        .into_iter()
        .filter(|(_, tally)| tally[0] >= 2)
        .collect();
    terms.sort_unstable_by_key(|&(key, tally)| (Reverse(tally[0]), key));
    terms.truncate(MAX_TERMS);
    terms.sort_unstable();
    terms.into_iter().unzip()
}

impl Knowledge {
    /// Pairs seen fewer than `least_pairs` times are forgotten.
    pub fn gather(spellings: &[Spelling], songs: &[&Song], least_pairs: u32) -> Self {
        let ((keys, counts), pairs) = rayon::join(
            || count_terms(spellings, songs),
            || Pairs::count(spellings, songs, least_pairs),
        );
        let terms: Vec<_> = spellings.par_iter().map(|word| find(&keys, word)).collect();
        let (documents, passages): (Vec<_>, Vec<Vec<_>>) = songs
            .par_iter()
            .map(|song| {
                let lines: Vec<_> = song.lines().filter(|line| !line.repeated).collect();
                let document = |lines: &[crate::model::Line]| {
                    let tokens = lines.iter().flat_map(|line| line.tokens);
                    distinct(
                        tokens
                            .flat_map(|token| terms[token.word()])
                            .flatten()
                            .collect(),
                    )
                };
                (
                    document(&lines),
                    lines.chunks(PASSAGE_LINES).map(document).collect(),
                )
            })
            .unzip();
        let passages: Vec<Vec<Term>> = passages.into_iter().flatten().collect();
        let rarities: Vec<f32> = counts
            .iter()
            .map(|count| rarity(count[0], songs.len()))
            .collect();
        let (song_topics, passage_topics) = rayon::join(
            || topics::directions(&documents, &rarities),
            || topics::directions(&passages, &rarities),
        );
        let mut holders = vec![Vec::new(); keys.len()];
        let mut norms = vec![1.0f32; songs.len()];
        for (song, terms) in documents.iter().enumerate() {
            for term in terms.iter().map(|&term| usize::from(term)) {
                if counts[term][0] as usize <= (songs.len() / 4).min(1500) {
                    holders[term].push(song as u32);
                    norms[song] += rarities[term] * rarities[term];
                }
            }
        }
        Self {
            keys: keys.into(),
            counts: counts.into(),
            song_topics: song_topics.into(),
            passage_topics: passage_topics.into(),
            song_terms: Lists::new(&documents),
            holders: Lists::new(&holders),
            norms: norms.into_iter().map(f32::sqrt).collect::<Vec<_>>().into(),
            pairs,
        }
    }

    /// One for each spelling.
    pub fn facts(&self, spellings: &[Spelling]) -> Vec<Facts> {
        let facts = |word| {
            let terms = find(&self.keys, word);
            let counts =
                terms.map(|term| term.map_or([0, 0], |term| self.counts[usize::from(term)]));
            Facts {
                terms,
                rarities: counts.map(|count| rarity(count[0], self.norms.len())),
                shares: counts.map(|count| count[0] as f32 / self.norms.len() as f32),
                burstiness: (counts[0][1] as f32 + 0.5) / (counts[0][0] as f32 + 4.0),
            }
        };
        spellings.par_iter().with_min_len(1024).map(facts).collect()
    }

    /// By term: its share among the training songs that are most like a draft, the closer
    /// weighing more. Also the closest one's cosine.
    pub fn among_similar_songs(&self, draft: &[(Term, f32)]) -> (Vec<f32>, f32) {
        let mut shared = vec![0.0f32; self.norms.len()];
        let mut square = 1.0;
        for &(term, rarity) in draft {
            let holders = self.holders.get(term.into());
            let weight = rarity * rarity;
            square += if holders.is_empty() { 0.0 } else { weight };
            for &song in holders {
                shared[song as usize] += weight;
            }
        }
        let cosines = shared
            .iter()
            .zip(&*self.norms)
            .map(|(shared, norm)| shared / norm);
        // The bits of floats that are not negative sort as the floats do.
        let mut songs: Vec<_> = cosines
            .map(|cosine| Reverse(cosine.to_bits()))
            .zip(0u32..)
            .collect();
        if songs.len() > SIMILAR_SONGS {
            songs.select_nth_unstable(SIMILAR_SONGS);
            songs.truncate(SIMILAR_SONGS);
        }
        songs.sort_unstable();
        let cosine = |bits: Reverse<u32>| f32::from_bits(bits.0) / square.sqrt();
        let total: f32 = songs.iter().map(|song| cosine(song.0).powi(4)).sum();
        let mut shares = vec![0.0; self.keys.len()];
        for &(bits, song) in &songs {
            let weight = cosine(bits).powi(4) / total.max(1e-20);
            let terms = self.song_terms.get(song as usize);
            terms
                .iter()
                .for_each(|&term| shares[usize::from(term)] += weight);
        }
        (shares, songs.first().map_or(0.0, |song| cosine(song.0)))
    }

    pub fn save<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        file.array("keys", &self.keys);
        file.array("counts", &self.counts);
        file.array("song_topics", &self.song_topics);
        file.array("passage_topics", &self.passage_topics);
        file.array("norms", &self.norms);
        file.array("pairs", &self.pairs.0);
        file.part("song_terms", |file| self.song_terms.save(file))?;
        file.part("holders", |file| self.holders.save(file))
    }

    pub fn load(file: &Archive) -> Result<Self> {
        Ok(Self {
            keys: file.array("keys")?,
            counts: file.array("counts")?,
            song_topics: file.array("song_topics")?,
            passage_topics: file.array("passage_topics")?,
            song_terms: Lists::load(&file.part("song_terms"))?,
            holders: Lists::load(&file.part("holders"))?,
            norms: file.array("norms")?,
            pairs: Pairs(file.array("pairs")?),
        })
    }
}

fn find(keys: &[u64], word: &Spelling) -> [Option<Term>; TERMS] {
    word.keys
        .map(|key| keys.binary_search(&key).ok().map(|term| term as Term))
}
