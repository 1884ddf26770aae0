//! The baseline that needs no model: a line fits if its rarer words are in the draft.

use rustc_hash::FxHashSet;

use crate::model::{Gap, Song};
use crate::text::{Lexicon, Token};

pub struct Overlap {
    /// By word of the lexicon: ln(songs / songs that hold it).
    rarities: Vec<f32>,
}

impl Overlap {
    pub fn new(lexicon: &Lexicon, songs: &[Song]) -> Self {
        let mut holders = vec![0u32; lexicon.words().len()];
        for song in songs {
            words(song.tokens()).for_each(|word| holders[word] += 1);
        }
        let rarity = |holders: u32| ((songs.len() + 1) as f32 / holders.max(1) as f32).ln();
        let rarities = holders.into_iter().map(rarity).collect();
        Self { rarities }
    }

    /// For each candidate, the mean over its tokens of the rarity of those in the draft.
    pub fn scores(&self, gap: &Gap) -> Vec<f32> {
        let lines = gap.draft.lines.iter().filter_map(|line| line.tokens);
        let written: FxHashSet<usize> = lines.flatten().map(|token| token.word()).collect();
        let score = |line: &&[Token]| {
            let shared = line.iter().filter(|token| written.contains(&token.word()));
            shared.map(|token| self.rarities[token.word()]).sum::<f32>() / line.len() as f32
        };
        gap.candidates.iter().map(score).collect()
    }
}

fn words(tokens: &[Token]) -> impl Iterator<Item = usize> {
    let distinct: FxHashSet<usize> = tokens.iter().map(|token| token.word()).collect();
    distinct.into_iter()
}
