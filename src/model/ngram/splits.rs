//! How a phrase's length is split into its words' lengths (Watanabe et al., equation 6).
//!
//! The paper's relative frequencies give an unseen split zero. Here they are interpolated, as
//! Witten and Bell do, with independent word lengths normalised over the splits of that total.

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::model::Line;
use crate::model::archive::{Archive, Array, Writer};
use crate::model::shelf::Songs;
use crate::text::{Lexicon, phrases};

const LENGTHS: usize = u8::MAX as usize + 1;
/// Longer phrases hardly ever recur, so only their words' lengths are counted.
const TOTALS: usize = 256;
/// Added to the count of every word length.
const PRIOR: f64 = 0.001;

#[derive(Clone)]
pub struct Splits {
    /// The hashes of the splits seen, sorted, and how often each was.
    hashes: Array<u64>,
    counts: Array<u32>,
    /// By total: the phrases seen, and their distinct splits.
    totals: Array<[u32; 2]>,
    /// P(a word's length).
    lengths: Array<f64>,
    /// By total: the probability that independent lengths add up to it at some point.
    reached: Vec<f64>,
}

impl Splits {
    /// Also returns the number of lines left out, since a word's length is unknown.
    pub fn count(lexicon: &Lexicon, songs: &dyn Songs) -> (Self, usize) {
        let moras: Vec<Option<u8>> = lexicon.words().iter().map(|word| word.moras).collect();
        let mut seen = FxHashMap::<u64, u32>::default();
        let (mut totals, mut lengths) = (vec![[0u32; 2]; TOTALS], [0u32; LENGTHS]);
        let (mut line_moras, mut left_out) = (Vec::new(), 0);
        let mut add = |line: Line| {
            line_moras.clear();
            line_moras.extend(line.tokens.iter().map_while(|token| moras[token.word()]));
            if line_moras.len() < line.tokens.len() {
                left_out += 1;
                return;
            }
            let mut rest = &line_moras[..];
            for phrase in phrases(line.tokens) {
                let split;
                (split, rest) = rest.split_at(phrase.len());
                split
                    .iter()
                    .for_each(|&moras| lengths[usize::from(moras)] += 1);
                if let Some([phrases, distinct]) = totals.get_mut(total(split)) {
                    let count = seen.entry(xxh3_64(split)).or_default();
                    *distinct += u32::from(*count == 0);
                    *phrases += 1;
                    *count += 1;
                }
            }
        };
        songs.each(&mut |song| song.lines().for_each(&mut add));
        let mut seen: Vec<(u64, u32)> = seen.into_iter().collect();
        seen.sort_unstable();
        let (hashes, counts): (Vec<u64>, Vec<u32>) = seen.into_iter().unzip();
        let lengths = lengths.map(|count| f64::from(count) + PRIOR);
        let words: f64 = lengths.iter().sum();
        let lengths = lengths.map(|count| count / words).to_vec();
        let splits = Self {
            hashes: hashes.into(),
            counts: counts.into(),
            totals: totals.into(),
            reached: reached(&lengths),
            lengths: lengths.into(),
        };
        (splits, left_out)
    }

    /// ln P(these word lengths | their sum).
    pub fn ln_prob(&self, split: &[u8]) -> f32 {
        let total = total(split);
        let lengths = split
            .iter()
            .map(|&moras| self.lengths[usize::from(moras)].ln());
        // The chance of reaching a total has settled long before the table ends.
        let ln_independent = lengths.sum::<f64>() - self.reached[total.min(TOTALS - 1)].ln();
        let [phrases, distinct] = self
            .totals
            .get(total)
            .map_or([0.0; 2], |n| n.map(f64::from));
        let ln_prob = match self.hashes.binary_search(&xxh3_64(split)) {
            _ if phrases == 0.0 => ln_independent,
            Ok(at) => {
                let count = f64::from(self.counts[at]) + distinct * ln_independent.exp();
                (count / (phrases + distinct)).ln()
            }
            Err(_) => ln_independent + (distinct / (phrases + distinct)).ln(),
        };
        ln_prob as f32
    }

    pub fn save<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        file.array("hashes", &self.hashes);
        file.array("counts", &self.counts);
        file.array("totals", &self.totals);
        file.array("lengths", &self.lengths);
        Ok(())
    }

    pub fn load(file: &Archive) -> Result<Self> {
        let (hashes, counts) = (file.array("hashes")?, file.array("counts")?);
        let lengths = file.array("lengths")?;
        let whole = lengths.len() == LENGTHS && hashes.len() == counts.len();
        ensure!(
            whole,
            "the model's word lengths are damaged: train it again"
        );
        Ok(Self {
            hashes,
            counts,
            totals: file.array("totals")?,
            reached: reached(&lengths),
            lengths,
        })
    }
}

fn total(split: &[u8]) -> usize {
    split.iter().map(|&moras| usize::from(moras)).sum()
}

/// For each total, the summed probability of its splits into one word or more.
fn reached(lengths: &[f64]) -> Vec<f64> {
    // Any number of words without a mora may stand at each place.
    let silent_runs = 1.0 / (1.0 - lengths[0]);
    let mut sums = vec![silent_runs];
    for total in 1..TOTALS {
        let last_word = (1..=total).map(|moras| lengths[moras] * sums[total - moras]);
        sums.push(silent_runs * last_word.sum::<f64>());
    }
    sums[0] -= 1.0;
    sums
}
