//! What the rest of a song asks of one line: its rhyme and its length.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use rand::RngExt;

use super::Composer;
use crate::generate::meter::MAX_MORAS;
use crate::generate::plan::Ending;
use crate::generate::rhyme::{Demand, Rhymes, spans_words};
use crate::generate::{Random, Slot};
use crate::text::rhyme_key;

/// Lines back in which a rhyme is too fresh to open again.
const RECENT_LINES: usize = 16;

impl Composer<'_> {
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
    pub(super) fn answer(&self, slots: &[Slot], lines: impl IntoIterator<Item = usize>) -> Demand {
        let mut demand = Demand::default();
        let mut keys = Vec::new();
        for slot in lines.into_iter().map(|other| &slots[other]) {
            if let Some(&last) = slot.tokens().last() {
                keys.extend(self.key(slot));
                demand.partners.push(self.lexicon()[last].clone());
                demand.moras = self.lexicon().moras(slot.tokens());
            }
        }
        // A line of one mora gives only half of a Japanese rhyme.
        if spans_words(self.lyricist.language()) {
            keys.sort_by_key(|key| Reverse(key.len()));
        }
        demand.key = keys.into_iter().next();
        demand
    }

    /// The rhyme of a written line.
    pub(in crate::generate) fn key(&self, slot: &Slot) -> Option<String> {
        let words = slot.tokens().iter().map(|&token| &self.lexicon()[token]);
        rhyme_key(self.lyricist.language(), words)
    }

    pub(super) fn ending(&self, demand: &Demand, polished: bool) -> Ending {
        match (&demand.key, spans_words(self.lyricist.language())) {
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

    /// How long a line without a pattern may be. One that answers a rhyme is about as long as its
    /// partner, give or take `leeway`.
    pub(super) fn moras(
        &self,
        slots: &[Slot],
        at: usize,
        demand: &Demand,
        leeway: usize,
        random: &mut Random,
    ) -> RangeInclusive<usize> {
        let (least, most) = match (demand.moras.map(|moras| moras as usize), &slots[at].moras) {
            (Some(moras), _) => (moras.saturating_sub(leeway), moras + leeway),
            (None, Some(moras)) => moras.clone().into_inner(),
            (None, None) => self.usual_moras(slots, at, leeway),
        };
        // The user's words leave room for some of the model's.
        let given = slots[at].given_moras();
        let most = most.max(given + least.min(6)).min(MAX_MORAS);
        let least = least.max(given + 1).min(most);
        if demand.key.is_some() && spans_words(self.lyricist.language()) {
            let moras = random.random_range(least..=most);
            return moras..=moras;
        }
        least..=most
    }

    /// The least and the most that training lines usually have. Cooling and the guards favour short
    /// lines, which a model with a memory then imitates, so the least rises by what the song owes.
    fn usual_moras(&self, slots: &[Slot], at: usize, leeway: usize) -> (usize, usize) {
        let chorus = slots[at].chorus;
        let style = match chorus {
            true => self.lyricist.repertoire.styles.chorus(),
            false => self.genre,
        };
        let (least, most) = style.moras.clone().into_inner();
        let (lowest, middle) = (least as f32, (least + most) as f32 / 2.0);
        let alike = |slot: &&Slot| slot.chorus == chorus && slot.pattern.is_none();
        let shortfall = |slot: &Slot| Some(middle - self.lexicon().moras(slot.tokens())? as f32);
        let owed: f32 = slots[..at].iter().filter(alike).filter_map(shortfall).sum();
        let raised = ((lowest + middle) / 2.0 + owed).min(middle) as usize;
        (least.max((raised + 1).saturating_sub(leeway)), most)
    }
}
