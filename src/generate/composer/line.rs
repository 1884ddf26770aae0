//! Writes one line of a song: plans it, asks the voice, and tries harder if that fails.

use std::ops::RangeInclusive;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Composer, Slot, Written, draft};
use crate::generate::guide::Guide;
use crate::generate::judge::{Fault, Judge};
use crate::generate::meter::MAX_MORAS;
use crate::generate::particles::{Search, pick};
use crate::generate::plan::{Ending, Plan};
use crate::generate::rhyme::{Demand, Rhymes};
use crate::generate::wording::Wording;
use crate::generate::{COPIED_SPAN, Random};
use crate::model::{AnyModel, Gap};
use crate::text::rhyme_key;

/// The particles of each try, and whether it is polished. An awkward line is better than none.
const TRIES: [(usize, bool); 6] = [
    (10, true),
    (10, true),
    (20, true),
    (40, true),
    (20, false),
    (40, false),
];
const COOLED_TRIES: usize = 2;
const TEMPERATURE: f32 = 0.85;
const TOP_P: f32 = 0.95;
/// Lines back in which a rhyme is too fresh to open again.
const RECENT_LINES: usize = 16;
/// Words on either side in which a phrase is still heard as repeated.
const RECENT_WORDS: usize = 160;
/// Places tried for the words to include, and how many workable ones to choose from.
const PLACINGS: (usize, usize) = (24, 4);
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
        let written = slots.iter().filter_map(|slot| slot.line.as_ref());
        let mut taken: Vec<String> = written
            .map(|line| lyricist.print(self.lexicon(), &line.tokens))
            .collect();
        let first = self.line(slots, at, &demand, &taken, random)?;
        if self.best_of == 1 {
            return Ok(first);
        }

        let wishes: Vec<Demand> = slots[at]
            .neighbours
            .iter()
            .map(|&other| self.answer(slots, [other]))
            .collect();
        // A blend's fit hears rhymes by itself.
        let bonus = if matches!(lyricist.model, AnyModel::Blend(_)) {
            0.0
        } else {
            RHYME_BONUS
        };
        let mut lines = vec![(first, 0.0)];
        for round in 1..self.best_of {
            taken.push(lines[lines.len() - 1].0.text.clone());
            let wish = wishes
                .get(round / 2 % wishes.len().max(1))
                .filter(|_| demand.is_free() && round % 2 == 1);
            if let Ok(line) = self.line(slots, at, wish.unwrap_or(&demand), &taken, random) {
                lines.push((line, if wish.is_some() { bonus } else { 0.0 }));
            }
        }
        let candidates = lines.iter().map(|(line, _)| &line.tokens[..]).collect();
        let gaps = [Gap {
            draft: draft(slots),
            at,
            candidates,
        }];
        let scores = lyricist
            .model
            .as_model()
            .score_gaps(self.lexicon(), &gaps)
            .concat();
        for ((line, total), score) in lines.iter_mut().zip(scores) {
            // How well it fits, and how fluent it is for its length.
            *total += score.fit + FLUENCY * score.raw / (line.tokens.len() + 1) as f32;
        }
        lines.sort_by(|a, b| b.1.total_cmp(&a.1));
        let alternatives = lines
            .iter()
            .map(|(line, score)| (*score, line.text.clone()))
            .collect();
        Ok(Written {
            alternatives,
            exact: false,
            ..lines.swap_remove(0).0
        })
    }

    /// What the rhyme scheme asks of a line.
    pub(super) fn demand(&self, slots: &[Slot], at: usize) -> Demand {
        let Some(rhyme) = slots[at].rhyme else {
            return Demand::default();
        };
        let others = (0..slots.len()).filter(|&other| other != at);
        let partners = others
            .clone()
            .filter(|&other| slots[other].rhyme == Some(rhyme));
        let rivals = others.filter(|&other| {
            slots[other].rhyme.is_some_and(|its| {
                its.stanza == rhyme.stanza && its.round == rhyme.round && its != rhyme
            })
        });
        Demand {
            awaited: partners
                .clone()
                .filter(|&other| slots[other].line.is_none())
                .count(),
            taken: rivals.filter_map(|other| self.key(&slots[other])).collect(),
            worn: slots[at.saturating_sub(RECENT_LINES)..at]
                .iter()
                .filter_map(|slot| self.key(slot))
                .collect(),
            ..self.answer(slots, partners)
        }
    }

    /// The demand to rhyme with those of some lines that are written.
    fn answer(&self, slots: &[Slot], lines: impl IntoIterator<Item = usize>) -> Demand {
        let mut demand = Demand::default();
        for slot in lines.into_iter().map(|other| &slots[other]) {
            if let Some(&last) = slot.line.as_ref().and_then(|line| line.tokens.last()) {
                demand.key = demand.key.or_else(|| self.key(slot));
                demand.partners.push(self.lexicon()[last].clone());
                demand.moras = slot
                    .line
                    .as_ref()
                    .and_then(|line| self.lexicon().moras(&line.tokens));
            }
        }
        demand
    }

    /// The rhyme of a written line.
    pub(in crate::generate) fn key(&self, slot: &Slot) -> Option<String> {
        let words = slot
            .line
            .as_ref()?
            .tokens
            .iter()
            .map(|&token| &self.lexicon()[token]);
        rhyme_key(self.lyricist.language(), words)
    }

    fn line(
        &mut self,
        slots: &[Slot],
        at: usize,
        demand: &Demand,
        taken: &[String],
        random: &mut Random,
    ) -> Result<Written, Fault> {
        let (lyricist, options, slot) = (self.lyricist, self.options, &slots[at]);
        let (repertoire, vocabulary) = (lyricist.repertoire, lyricist.vocabulary());
        if demand.key.is_none() && !demand.partners.is_empty() {
            return Err(Fault::Rhyme);
        }
        let counted = matches!(lyricist.model, AnyModel::Ngram(_) | AnyModel::Hmm(_));
        let bias = self.biases[usize::from(slot.chorus)].as_deref();
        let rejectable =
            counted && demand.key.is_none() && slot.include.is_empty() && bias.is_none();
        // A meter alone asks for the model's own distribution. Anything else reads better a little cooler.
        let as_trained =
            rejectable && slot.pattern.is_some() && options.rhyme.is_none() && self.best_of == 1;
        let temperature = options
            .temperature
            .unwrap_or(if as_trained { 1.0 } else { TEMPERATURE });
        let top_p = options
            .top_p
            .unwrap_or(if as_trained { 1.0 } else { TOP_P });
        let earlier = slots[..at]
            .iter()
            .rev()
            .filter_map(|slot| slot.line.as_ref());
        let mut before: Vec<_> = earlier
            .flat_map(|line| line.tokens.iter().rev().copied())
            .take(RECENT_WORDS)
            .collect();
        before.reverse();
        let later = slots[at..]
            .iter()
            .flat_map(|slot| &slot.line)
            .flat_map(|line| &line.tokens);
        let sung: Vec<_> = before
            .iter()
            .chain(later.take(RECENT_WORDS))
            .map(|token| self.ids[token.word()])
            .collect();
        let before = lyricist.codes(
            self.lexicon(),
            &before[before.len().saturating_sub(COPIED_SPAN)..],
        );

        let (mut faults, mut unplannable) = (Vec::new(), None);
        for (round, &(particles, polished)) in TRIES.iter().enumerate() {
            let polished = polished && !options.unpolished;
            let (ending, moras) = (
                self.ending(demand, polished),
                self.moras(slot, demand, round, random),
            );
            let lengths = &self.lengths[usize::from(polished)];
            let plan = |ending| {
                let joins = polished.then_some(&repertoire.joins);
                let mut plan = Plan::new(
                    vocabulary,
                    joins,
                    lengths,
                    slot.pattern.as_ref(),
                    moras.clone(),
                    ending,
                );
                plan.start = slot.start.as_ref().inspect(|start| plan.pin(start, 0));
                plan
            };
            let mut judge = Judge {
                lyricist,
                options,
                worker: &mut self.worker,
                avoid: &self.avoid,
                demand,
                sung: &sung,
                before: &before,
                taken,
                faults,
            };
            if round == 0
                && rejectable
                && (temperature, top_p) == (1.0, 1.0)
                && let Some(line) = self.voice.sample(&plan(&ending), &mut judge, random)
            {
                return Ok(line);
            }
            let course = |ending, include, random: &mut Random| {
                steer(&|| plan(ending), include, repertoire, random)
            };
            if let Some((plan, guide)) = course(&ending, &slot.include, random) {
                let free = slot.pattern.is_none() && demand.is_free() && slot.include.is_empty();
                let particles = if free && round == 0 {
                    particles / 3
                } else {
                    particles
                };
                // Cooling may leave only words that the guards refuse, and demands come first.
                let (temperature, top_p) = if round < COOLED_TRIES {
                    (temperature, top_p)
                } else {
                    (temperature.max(1.0), 1.0)
                };
                let search = Search {
                    particles,
                    temperature,
                    top_p,
                    bias,
                };
                if let Some(line) = self
                    .voice
                    .search((&plan, &guide), search, &mut judge, random)
                {
                    return Ok(line);
                }
            } else if round + 1 == TRIES.len() {
                // No line can meet the plan: blame the first demand without which one could.
                unplannable = Some(match () {
                    () if course(&Ending::Free, &slot.include, random).is_some() => Fault::Rhyme,
                    () if course(&Ending::Free, &[], random).is_some() => Fault::Include,
                    () if self.avoid.is_empty() => Fault::Meter,
                    () => Fault::Avoid,
                });
            }
            faults = judge.faults;
        }
        faults.retain(|&fault| fault != Fault::Polish);
        faults.sort_unstable_by_key(|&fault| fault as u8);
        let commonest = faults
            .chunk_by(Fault::eq)
            .max_by_key(|run| run.len())
            .map(|run| run[0]);
        Err(unplannable.or(commonest).unwrap_or(Fault::Meter))
    }

    fn ending(&self, demand: &Demand, polished: bool) -> Ending {
        match (&demand.key, Rhymes::span_words(self.lyricist.language())) {
            (Some(key), true) => Ending::Vowels(key.clone()),
            (_, false) if !demand.is_free() => {
                let lengths = &self.lengths[usize::from(!self.options.unpolished)];
                let rhymes = self
                    .rhymes
                    .get_or_init(|| Rhymes::new(self.lyricist, lengths));
                Ending::Words(rhymes.last_words(self.lyricist, demand, polished))
            }
            _ => Ending::Free,
        }
    }

    /// How long a line without a pattern may be. One that answers a rhyme is about as long as its partner.
    fn moras(
        &self,
        slot: &Slot,
        demand: &Demand,
        round: usize,
        random: &mut Random,
    ) -> RangeInclusive<usize> {
        let style = if slot.chorus {
            self.lyricist.repertoire.styles.chorus()
        } else {
            self.genre
        };
        let (least, most) = match demand.moras.map(|moras| moras as usize) {
            Some(moras) => (moras.saturating_sub(1 + round), moras + 1 + round),
            None => slot
                .moras
                .clone()
                .unwrap_or(style.moras.clone())
                .into_inner(),
        };
        // The user's words leave room for some of the model's.
        let given: usize = slot
            .start
            .iter()
            .chain(&slot.include)
            .map(Wording::moras)
            .sum();
        let most = most.max(given + least.min(6)).min(MAX_MORAS);
        let least = least.max(given + 1).min(most);
        match demand.key.is_some() && Rhymes::span_words(self.lyricist.language()) {
            true => {
                let moras = random.random_range(least..=most);
                moras..=moras
            }
            false => least..=most,
        }
    }
}

/// A plan that some line can meet, with its guide. Words to include go where they are likeliest.
fn steer<'a>(
    plan: &dyn Fn() -> Plan<'a>,
    include: &'a [Wording],
    repertoire: &crate::generate::Repertoire,
    random: &mut Random,
) -> Option<(Plan<'a>, Guide)> {
    let place = |_| {
        let mut plan = plan();
        for wording in include {
            plan.pin(wording, *plan.places(wording).choose(random)?);
        }
        let guide = Guide::new(&plan, &repertoire.pairs);
        (guide.mass > 0.0).then_some((plan, guide))
    };
    let (tries, wanted) = if include.is_empty() { (1, 1) } else { PLACINGS };
    let mut courses: Vec<_> = (0..tries).filter_map(place).take(wanted).collect();
    let masses: Vec<f64> = courses
        .iter()
        .map(|(_, guide)| f64::from(guide.mass))
        .collect();
    Some(courses.swap_remove(pick(&masses, random)?))
}
