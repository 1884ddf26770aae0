//! The experts that expect a line to rhyme with those before it, and to be as long.

use super::{Forecast, Source};
use crate::model::WordId;
use crate::model::blend::mixer::memory::SungLine;
use crate::model::blend::mixer::tables::Likeness;
use crate::model::blend::network::flag;
use crate::model::vocabulary::LINE_END;

/// The lines back over which a song's rhyme scheme is judged.
const SCHEME_LINES: usize = 12;
/// So many of the commonest words are offered to fill a line up.
const COMMON_WORDS: usize = 1500;

impl Forecast<'_> {
    /// For each of the last two lines: its rhymes, its assonances, and those of its rhymes that
    /// would bring this line to the right length.
    pub(super) fn keep_rhyme(&mut self) {
        let (tables, memory) = (self.tables, self.memory);
        let (moras, line, parallel) = (&*tables.moras, &memory.line, memory.parallel());
        for back in [1, 2] {
            let end = memory.back(back).map_or(LINE_END, SungLine::last);
            let [rhymes, assonances] =
                [Likeness::Rhyme, Likeness::Vowel].map(|likeness| tables.like(end, likeness));
            let model = memory.back(parallel.unwrap_or(back));
            let room = model.map_or(0, |model| model.moras - line.moras);
            let other = |&word: &WordId| flag(word != end);
            let fills =
                |word: &WordId| other(word) * flag(room == i32::from(moras[*word as usize]));
            self.add_reweighted(rhymes, rhymes.iter().map(other));
            self.add_reweighted(assonances, assonances.iter().map(other));
            self.add_reweighted(rhymes, rhymes.iter().map(fills));
        }

        let between = |near: usize, by: usize| {
            Some(tables.rhymes(memory.back(near)?.last(), memory.back(near + by)?.last()))
        };
        let usual = |by| {
            let rhymes = (1..=SCHEME_LINES).filter_map(|near| between(near, by));
            rhymes.sum::<f32>() / memory.lines.len().clamp(1, SCHEME_LINES) as f32
        };
        let in_parallel = |by| {
            let rhyme = parallel.and_then(|near| between(near, by));
            rhyme.map_or(0.0, |rhyme| 2.0 * rhyme - 0.5)
        };
        let so_far = |back| {
            let other = memory.back(back);
            other.map_or(0.0, |other| tables.rhymes(line.last(), other.last()))
        };
        self.sign(
            Source::Rhyme,
            [
                so_far(1),
                so_far(2),
                so_far(3),
                flag(memory.lines.iter().any(|other| other.last() == line.last())),
                between(1, 1).unwrap_or(0.0),
                between(1, 2).unwrap_or(0.0),
                between(2, 1).unwrap_or(0.0),
                between(2, 2).unwrap_or(0.0),
                2.0 * usual(1),
                2.0 * usual(2),
                in_parallel(1),
                in_parallel(2),
                flag(line.seat % 2 == 1),
                flag(line.seat >= 2),
            ],
        );
    }

    /// Common words that fill the line up; and, as signs, how its length stands to the others'.
    pub(super) fn keep_meter(&mut self) {
        let (memory, lines) = (self.memory, &self.memory.lines);
        let own = memory.line.moras;
        let room = |back: usize| Some(memory.back(back)?.moras - own);
        let (parallel, first, second) = (memory.parallel().and_then(room), room(1), room(2));
        let mut words = Vec::new();
        if let Some(wanted @ 1..=4) = parallel.or(second) {
            let common = (0..).zip(&*self.tables.moras).take(COMMON_WORDS);
            let fitting = common.filter(|&(_, &moras)| wanted == i32::from(moras));
            words.extend(fitting.map(|(word, _)| word));
        }
        self.add_reweighted(&words, words.iter().map(|_| 1.0));

        let slack = |room: Option<i32>| room.map_or(0.0, |room| (room as f32 / 3.0).tanh());
        let longer_by = |most: i32| {
            let within = |line: &&SungLine| (0..=most).contains(&(line.moras - own));
            lines.iter().filter(within).count() as f32
        };
        let longer = longer_by(i32::MAX) + 1.0;
        let period = memory.parallel().unwrap_or(2);
        let pairs = lines.iter().zip(lines.iter().skip(period));
        let twins = pairs.filter(|(a, b)| a.moras == b.moras).count() as f32;
        self.sign(
            Source::Meter,
            [
                (own as f32).ln_1p() - 1.5,
                flag(own == 0),
                flag(memory.line.seat == 0),
                flag(parallel == Some(0)),
                flag(second == Some(0)),
                flag(first == Some(0)),
                flag(parallel.is_some_and(|room| room > 0)),
                slack(parallel),
                slack(second),
                slack(first),
                2.0 * longer_by(0) / longer,
                2.0 * longer_by(2) / longer,
                longer / (lines.len() + 1) as f32,
                2.0 * twins / (lines.len() + 1) as f32,
            ],
        );
    }
}
