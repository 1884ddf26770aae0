//! A small bigram, cheap enough to look ahead with over a whole line.

use anyhow::Result;

use crate::model::archive::{Archive, Array, Writer};
use crate::model::vocabulary::{LINE_END, LINE_START};
use crate::model::{Song, Vocabulary, WordId};

const DISCOUNT: f32 = 0.75;
/// Beyond so many distinct pairs, those seen once are left to the unigram.
const MOST_PAIRS: usize = 150_000;

/// P(next | word) = the pair's share + the word's rest × the unigram.
pub struct Pairs {
    /// Where each word's pairs start, and where the last word's end.
    starts: Array<u32>,
    nexts: Array<WordId>,
    shares: Array<f32>,
    rests: Array<f32>,
    unigram: Array<f32>,
}

impl Pairs {
    pub fn build(vocabulary: &Vocabulary, ids: &[WordId], songs: &[Song]) -> Self {
        let mut pairs: Vec<u64> = Vec::with_capacity(songs.iter().map(|song| song.events()).sum());
        for line in songs
            .iter()
            .flat_map(|song| song.lines())
            .filter(|line| !line.repeated)
        {
            let mut word = LINE_START;
            for next in line
                .tokens
                .iter()
                .map(|token| ids[token.word()])
                .chain([LINE_END])
            {
                pairs.push(u64::from(word) << 32 | u64::from(next));
                word = next;
            }
        }
        pairs.sort_unstable();
        let least = 1 + usize::from(pairs.chunk_by(u64::eq).count() > MOST_PAIRS);

        let (mut starts, mut nexts, mut shares, mut rests) = (vec![0], vec![], vec![], vec![]);
        let mut unread = &pairs[..];
        for word in 0..vocabulary.size() as u64 {
            let after;
            (after, unread) = unread.split_at(unread.partition_point(|pair| pair >> 32 == word));
            let mut rest = 1.0;
            for run in after.chunk_by(u64::eq).filter(|run| run.len() >= least) {
                let share = (run.len() as f32 - DISCOUNT) / after.len() as f32;
                nexts.push(run[0] as WordId);
                shares.push(share);
                rest -= share;
            }
            starts.push(nexts.len() as u32);
            rests.push(f32::max(rest, 1e-6));
        }
        let counts =
            (0..vocabulary.size() as WordId).map(|word| f64::from(vocabulary.count(word).max(1)));
        let total: f64 = counts.clone().sum();
        Self {
            starts: starts.into(),
            nexts: nexts.into(),
            shares: shares.into(),
            rests: rests.into(),
            unigram: counts
                .map(|count| (count / total) as f32)
                .collect::<Vec<_>>()
                .into(),
        }
    }

    pub fn save<'a>(&'a self, file: &mut Writer<'a>) {
        file.array("pair_starts", &self.starts);
        file.array("pair_nexts", &self.nexts);
        file.array("pair_shares", &self.shares);
        file.array("pair_rests", &self.rests);
        file.array("unigram", &self.unigram);
    }

    pub fn load(file: &Archive) -> Result<Self> {
        Ok(Self {
            starts: file.array("pair_starts")?,
            nexts: file.array("pair_nexts")?,
            shares: file.array("pair_shares")?,
            rests: file.array("pair_rests")?,
            unigram: file.array("unigram")?,
        })
    }

    pub fn unigram(&self) -> &[f32] {
        &self.unigram
    }

    /// For each word, Σ P(next | word) × `values[next]`.
    pub fn expectations(&self, values: &[f32]) -> Vec<f32> {
        let (nexts, shares) = (&*self.nexts, &*self.shares);
        let unseen: f32 = self
            .unigram
            .iter()
            .zip(values)
            .map(|(prob, value)| prob * value)
            .sum();
        let expect = |(bounds, rest): (&[u32], &f32)| {
            let pairs = bounds[0] as usize..bounds[1] as usize;
            let seen = nexts[pairs.clone()].iter().zip(&shares[pairs]);
            seen.fold(rest * unseen, |sum, (&next, share)| {
                sum + share * values[next as usize]
            })
        };
        self.starts
            .windows(2)
            .zip(self.rests.iter())
            .map(expect)
            .collect()
    }

    /// For each word, P(the line ends | word).
    pub fn endings(&self) -> Vec<f32> {
        let mut values = vec![0.0; self.unigram.len()];
        values[LINE_END as usize] = 1.0;
        self.expectations(&values)
    }
}
