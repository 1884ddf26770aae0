//! Writes one line of a song: plans it, asks the voice, and tries harder if that fails.

use rand::seq::IndexedRandom;

use super::Composer;
use crate::generate::guide::Guide;
use crate::generate::judge::{Fault, Judge};
use crate::generate::particles::pick;
use crate::generate::plan::{Ending, Plan};
use crate::generate::proposal::Search;
use crate::generate::rhyme::Demand;
use crate::generate::surroundings::Surroundings;
use crate::generate::wording::Wording;
use crate::generate::{Random, Repertoire, Slot, Written};
use crate::model::AnyModel;

/// How much a try asks of a line beyond the user's demands. Each asks all that the next does.
#[derive(Clone, Copy, PartialEq)]
enum Care {
    /// With no word or end that the model finds out of place.
    Choosy,
    /// Polished, at the temperature and top-p that are set.
    Cooled,
    /// Not cooled, since that may leave only words that the guards refuse.
    Polished,
    /// An awkward line is better than none.
    Unpolished,
}

/// Each with its number of particles.
const TRIES: [(Care, usize); 6] = [
    (Care::Choosy, 16),
    (Care::Cooled, 16),
    (Care::Polished, 24),
    (Care::Polished, 40),
    (Care::Unpolished, 20),
    (Care::Unpolished, 40),
];
/// The particles of the first try at a line without a meter, a rhyme or words to include.
const FREE_PARTICLES: usize = 6;
const TEMPERATURE: f32 = 0.9;
const TOP_P: f32 = 0.95;
/// Places tried for the words to include, and how many workable ones to choose from.
const PLACINGS: (usize, usize) = (24, 4);

impl Composer<'_> {
    /// A line for a slot, other than those `taken`.
    pub(super) fn line(
        &mut self,
        slots: &[Slot],
        at: usize,
        demand: &Demand,
        taken: &[String],
        random: &mut Random,
    ) -> Result<Written, Fault> {
        let (lyricist, options, slot) = (self.lyricist, self.options, &slots[at]);
        let repertoire = lyricist.repertoire;
        if demand.key.is_none() && !demand.partners.is_empty() {
            return Err(Fault::Rhyme);
        }
        let (temperature, top_p, exact) = self.sampling(slot, demand);
        let free = slot.pattern.is_none() && demand.is_free() && slot.include.is_empty();
        let surroundings = Surroundings::new(lyricist, self.lexicon(), &self.ids, slots, at);

        let (mut faults, mut unplannable) = (Vec::new(), None);
        for (round, (care, particles)) in TRIES.into_iter().enumerate() {
            let polished = care != Care::Unpolished && !options.unpolished;
            let ending = self.ending(demand, polished);
            let moras = self.moras(slots, at, demand, round + 1, random);
            let lengths = &self.lengths[usize::from(polished)];
            let plan = |ending| {
                let mut plan = Plan::new(
                    lyricist.vocabulary(),
                    polished.then_some(&repertoire.joins),
                    lengths,
                    slot.pattern.as_ref(),
                    moras.clone(),
                    ending,
                );
                plan.start = slot.start.as_ref().inspect(|start| plan.pin(start, 0));
                plan
            };
            let course = |ending, include, random: &mut Random| {
                steer(&|| plan(ending), include, repertoire, random)
            };
            let mut judge = Judge {
                lyricist,
                options,
                worker: &mut self.worker,
                avoid: &self.avoid,
                demand,
                surroundings: &surroundings,
                taken,
                faults: &mut faults,
            };
            if round == 0
                && exact
                && let Some(line) = self.voice.sample(&plan(&ending), &mut judge, random)
            {
                return Ok(line);
            }
            let cooled = matches!(care, Care::Choosy | Care::Cooled);
            let search = Search {
                particles: if free && round == 0 {
                    FREE_PARTICLES
                } else {
                    particles
                },
                temperature: if cooled {
                    temperature
                } else {
                    temperature.max(1.0)
                },
                top_p: if cooled { top_p } else { 1.0 },
                bias: self.biases[usize::from(slot.chorus)].as_deref(),
                unigram: (care == Care::Choosy && polished).then(|| repertoire.pairs.unigram()),
            };
            if let Some((plan, guide)) = course(&ending, &slot.include, random) {
                if let Some(line) = self
                    .voice
                    .search((&plan, &guide), search, &mut judge, random)
                {
                    return Ok(line);
                }
            } else if round + 1 == TRIES.len() {
                // No line can meet the plan: blame the first demand without which one could.
                unplannable = Some(if course(&Ending::Free, &slot.include, random).is_some() {
                    Fault::Rhyme
                } else if course(&Ending::Free, &[], random).is_some() {
                    Fault::Include
                } else if self.avoid.is_empty() {
                    Fault::Meter
                } else {
                    Fault::Avoid
                });
            }
        }
        Err(unplannable.unwrap_or_else(|| commonest(faults)))
    }

    /// The temperature and top-p of a line, and whether it can be sampled exactly.
    fn sampling(&self, slot: &Slot, demand: &Demand) -> (f32, f32, bool) {
        let options = self.options;
        let rejectable = matches!(self.lyricist.model, AnyModel::Ngram(_) | AnyModel::Hmm(_))
            && demand.key.is_none()
            && slot.include.is_empty()
            && self.biases[usize::from(slot.chorus)].is_none();
        // A meter alone asks for the model's own distribution. Anything else reads better a little cooler.
        let as_trained =
            rejectable && slot.pattern.is_some() && options.rhyme.is_none() && self.best_of == 1;
        let usual = if as_trained {
            (1.0, 1.0)
        } else {
            (TEMPERATURE, TOP_P)
        };
        let temperature = options.temperature.unwrap_or(usual.0);
        let top_p = options.top_p.unwrap_or(usual.1);
        (
            temperature,
            top_p,
            rejectable && (temperature, top_p) == (1.0, 1.0),
        )
    }
}

/// Polish is never to blame, since the last tries do without it.
fn commonest(mut faults: Vec<Fault>) -> Fault {
    faults.retain(|&fault| fault != Fault::Polish);
    faults.sort_unstable_by_key(|&fault| fault as u8);
    let longest = faults.chunk_by(Fault::eq).max_by_key(|run| run.len());
    longest.map_or(Fault::Meter, |run| run[0])
}

/// A plan that some line can meet, with its guide. Words to include go where they are likeliest.
fn steer<'a>(
    plan: &dyn Fn() -> Plan<'a>,
    include: &'a [Wording],
    repertoire: &Repertoire,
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
