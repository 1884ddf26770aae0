//! Says which demand could not be met, and what to do about it.

use anyhow::anyhow;

use super::Composer;
use crate::generate::Slot;
use crate::generate::judge::Fault;
use crate::generate::wording::{Pin, Wording};

impl Composer<'_> {
    pub(super) fn explain(&self, fault: Fault, slots: &[Slot], at: usize) -> anyhow::Error {
        let slot = &slots[at];
        let typed: Vec<&str> = slot
            .include
            .iter()
            .map(|wording| wording.typed.as_str())
            .collect();
        let cause = match (fault, &slot.pattern) {
            (Fault::Rhyme, _) => {
                let partners = self.demand(slots, at).partners;
                let rhyme = partners.first().map_or("a rhyme".into(), |word| format!("a rhyme for {:?}", word.surface));
                format!("--rhyme failed: the model found no line with {rhyme}; loosen the scheme or the meter")
            }
            (Fault::Include, _) => format!("--include failed: no line held {typed:?}; allow more or longer lines"),
            (Fault::Avoid, _) => "--avoid failed: it leaves the model too few words; avoid fewer".into(),
            (Fault::Copy, _) => "the copy guard failed: the model only repeats its training songs; train it on more, or pass --allow-copies".into(),
            (Fault::Slur, _) => "every line held a slur; pass --allow-slurs to keep them".into(),
            (Fault::Repeat, _) => "the model only repeats lines that the song has; ask for fewer, or train it on more songs".into(),
            (Fault::Meter | Fault::Polish, Some(pattern)) => format!("the meter failed: the model's words make no line of {pattern} moras; change the pattern, or train on more songs"),
            (Fault::Meter | Fault::Polish, None) => "the model's words make no line; train it on more songs".into(),
        };
        anyhow!("cannot write line {}: {cause}", at + 1)
    }
}

/// Why the user's words have no room in some place.
pub(super) fn misfit(flag: &str, wording: &Wording, place: &str) -> String {
    let length = |pin: &Pin| {
        pin.word
            .moras
            .map_or("unknown".into(), |moras| moras.to_string())
    };
    let words: Vec<String> = wording
        .pins
        .iter()
        .map(|pin| format!("{} {}", pin.word.surface, length(pin)))
        .collect();
    format!(
        "{flag} {:?} does not fit {place} (its lengths: {}); no word may cross a phrase's end, so change the words or the lines",
        wording.typed,
        words.join(", ")
    )
}
