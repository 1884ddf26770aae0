//! The written lines that each candidate is compared with: those near the gap, and its parallels.

use rustc_hash::FxHashSet;

use super::context::Context;
use super::reader::Topic;

/// Lines this near are each compared with the candidate.
pub const NEAR: usize = 4;
/// So are this many lines that stand in their surroundings as the gap does in its own.
const PARALLELS: usize = 3;
/// A written line that each candidate is compared with.
pub struct Neighbour {
    pub index: usize,
    pub topic: Topic,
    /// How far the lines around it repeat those around the gap, in words and in lengths.
    pub echo: [f32; 2],
    /// Its best rhyme with the written lines near it.
    pub rhymed: f32,
    /// How the lines at this distance rhyme: in the gap's place in other stanzas, and anywhere.
    pub scheme: [f32; 2],
}

impl Context<'_> {
    pub(super) fn choose_neighbours(&mut self) {
        let at = self.at;
        let is_written = |index: &usize| self.line(*index, 0).is_some();
        let near = (at.saturating_sub(NEAR)..=at + NEAR).filter(is_written);
        let near = near.map(|index| self.neighbour(index)).collect();
        let mut ranked: Vec<(f32, usize)> = (0..self.lines.len())
            .filter(|index| is_written(index) && index.abs_diff(at) > 1)
            .map(|index| {
                let [words, lengths] = self.echo(index);
                let [before, after] = self.seated_alike(index).map(f32::from);
                (2.0 * words + lengths + 0.25 * before + 0.15 * after, index)
            })
            .collect();
        ranked.sort_by(|a, b| {
            b.0.total_cmp(&a.0)
                .then(a.1.abs_diff(at).cmp(&b.1.abs_diff(at)))
        });
        let mut texts = FxHashSet::default();
        let different = ranked
            .iter()
            .filter(|(_, index)| texts.insert(self.line(*index, 0).map(|line| line.text)));
        self.parallel = different
            .take(PARALLELS)
            .map(|&(_, index)| self.neighbour(index))
            .collect();
        self.near = near;
    }

    /// Whether a line is as far from its stanza's start as the gap is, and from its end.
    pub fn seated_alike(&self, index: usize) -> [bool; 2] {
        self.seats.get(index).map_or([false; 2], |seat| {
            let own = self.seats[self.at];
            [
                seat.before == own.before,
                self.goes_on() && seat.after == own.after,
            ]
        })
    }

    fn echo(&self, index: usize) -> [f32; 2] {
        let (mut words, mut lengths, mut weights) = (0.0, 0.0, [0.3, 0.3]);
        for offset in [-1, 1, -2, 2, -3, 3, -4, 4, -5, 5] {
            let Some(own) = self.line(self.at, offset) else {
                continue;
            };
            let weight = (offset.abs() as f32).recip();
            let compares_words = offset.abs() <= 2;
            weights = [
                weights[0] + f32::from(compares_words) * weight,
                weights[1] + weight.sqrt(),
            ];
            let Some(other) = self.line(index, offset) else {
                continue;
            };
            lengths += weight.sqrt() / (1 + own.moras.abs_diff(other.moras).pow(2)) as f32;
            if compares_words {
                let (shared, all) = self.reader.overlap(own.tokens, other.tokens);
                words += weight * shared / all;
            }
        }
        [words / weights[0], lengths / weights[1]]
    }

    pub fn neighbour(&self, index: usize) -> Neighbour {
        let offset = index as isize - self.at as isize;
        let rhyme =
            |from: usize, offset| Some(self.line(from, 0)?.rhymes(self.line(from, offset)?));
        let usual = |wanted: &dyn Fn(usize) -> bool| {
            let rhymes = (0..self.lines.len())
                .filter(|&from| wanted(from))
                .filter_map(|from| rhyme(from, offset));
            let (sum, count) =
                rhymes.fold((0.0, 0.0), |(sum, count), rhyme| (sum + rhyme, count + 1.0));
            (sum + 0.1) / (count + 0.5)
        };
        let in_step = |from: usize| match self.seats.is_empty() {
            true => from.abs_diff(self.at) <= 8 && from.abs_diff(self.at).is_multiple_of(2),
            false => self.seated_alike(from)[0],
        };
        let rhymes_near = [-2, -1, 1, 2]
            .into_iter()
            .filter_map(|offset| rhyme(index, offset));
        Neighbour {
            index,
            topic: self
                .line(index, 0)
                .map_or(Topic::NONE, |line| self.reader.topic(line.tokens)),
            echo: self.echo(index),
            rhymed: rhymes_near.fold(0.0, f32::max),
            scheme: match offset.unsigned_abs() <= NEAR {
                true => [usual(&in_step), usual(&|_| true)],
                false => [0.0; 2],
            },
        }
    }
}
