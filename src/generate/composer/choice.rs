//! Writes a line several times, and keeps the one that fits and reads best.

use super::Composer;
use crate::generate::judge::Fault;
use crate::generate::rhyme::Demand;
use crate::generate::slot::draft;
use crate::generate::{Random, Slot, Written};
use crate::model::{AnyModel, Gap, Model};

/// What a rhyme with a neighbour adds to a line's score, in a draft that rhymes.
const RHYME_BONUS: f32 = 1.5;
/// The weight of a line's mean log probability. Fit alone would choose rare words in any order.
const FLUENCY: f32 = 2.0;

impl Composer<'_> {
    /// The best of the lines written for a slot.
    pub(super) fn best_line(
        &mut self,
        slots: &[Slot],
        at: usize,
        random: &mut Random,
    ) -> Result<Written, Fault> {
        let (lyricist, demand) = (self.lyricist, self.demand(slots, at));
        let fresh = &self.worker.lexicon().words()[self.ids.len()..];
        self.ids
            .extend(fresh.iter().map(|word| lyricist.vocabulary().id(word)));
        self.voice.listen(&self.ids, &draft(slots), at);
        let written = slots.iter().flat_map(|slot| &slot.line);
        let mut taken: Vec<String> = written
            .map(|line| lyricist.print(self.lexicon(), &line.tokens))
            .collect();
        let first = self.line(slots, at, &demand, &taken, random)?;
        if self.best_of == 1 {
            return Ok(first);
        }

        let neighbours = slots[at].neighbours.iter().filter(|_| demand.is_free());
        let wishes: Vec<Demand> = neighbours
            .map(|&other| self.answer(slots, [other]))
            .collect();
        let mut wishes = wishes.iter().cycle();
        taken.push(lyricist.print(self.lexicon(), &first.tokens));
        let mut lines = vec![(first, false)];
        for round in 1..self.best_of {
            let wish = if round % 2 == 1 { wishes.next() } else { None };
            if let Ok(line) = self.line(slots, at, wish.unwrap_or(&demand), &taken, random) {
                taken.push(lyricist.print(self.lexicon(), &line.tokens));
                lines.push((line, wish.is_some()));
            }
        }
        let scores = self.scores(slots, at, &lines);
        let mut ranked: Vec<_> = scores.into_iter().zip(lines).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let alternatives = ranked
            .iter()
            .map(|(score, (line, _))| (*score, line.text.clone()))
            .collect();
        let (_, (best, _)) = ranked.swap_remove(0);
        Ok(Written {
            alternatives,
            exact: false,
            ..best
        })
    }

    /// How well each line fits, and how fluent it is. Each says whether it rhymes with a neighbour.
    fn scores(&self, slots: &[Slot], at: usize, lines: &[(Written, bool)]) -> Vec<f32> {
        let gaps = [Gap {
            draft: draft(slots),
            at,
            candidates: lines.iter().map(|(line, _)| &line.tokens[..]).collect(),
        }];
        let score = |model: &dyn Model| model.score_gaps(self.lexicon(), &gaps).concat();
        let own = score(self.lyricist.model.as_model());
        let (fluent, bonus) = match self.lyricist.model {
            // Its fit hears rhymes by itself, but its raw score is only its HMM's.
            AnyModel::Blend(blend) => (score(&blend.parts().lstm), 0.0),
            _ => (own.clone(), RHYME_BONUS),
        };
        let total = |index: usize| {
            let (line, rhymes) = &lines[index];
            let fluency = fluent[index].raw / (line.tokens.len() + 1) as f32;
            own[index].fit + FLUENCY * fluency + bonus * f32::from(*rhymes)
        };
        (0..lines.len()).map(total).collect()
    }
}
