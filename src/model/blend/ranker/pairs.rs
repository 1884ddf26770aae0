//! What tends to stand next to what in the training songs, within lines and across them.

use rustc_hash::FxHashMap;

use crate::model::Song;
use crate::model::archive::Array;
use crate::model::blend::spelling::{Outline, Spelling, join};

/// The low bits of a slot hold a count; the others, most of its key.
const COUNT: u64 = (1 << 24) - 1;
const ANY: u64 = 1;

/// What the two sides of a pair are.
#[derive(Clone, Copy)]
pub enum Link {
    /// Two words of a line.
    Bigram,
    /// The last words of lines one or two apart; their rhymes.
    Ends,
    Rhymes,
    /// A line's last word and the next line's first; their parts of speech.
    Turn,
    TurnGrammar,
    /// The first words of two lines in a row.
    Openings,
    /// A line's place in its stanza, and its first word.
    Opens,
    /// The lines left in its stanza, and a line's last word; its part of speech.
    Closes,
    ClosesGrammar,
}

fn key(link: Link, a: u64, b: u64) -> u64 {
    join(join(link as u64, a), b) & !COUNT
}

/// A hash table that can be mapped from a file.
#[derive(Clone)]
pub struct Pairs(pub Array<u64>);

impl Pairs {
    /// Keeps the pairs that occur at least `least` times in lines that are not repeats.
    pub fn count(spellings: &[Spelling], songs: &[&Song], least: u32) -> Self {
        let mut counts = FxHashMap::<u64, u32>::default();
        for song in songs {
            each_pair(spellings, song, |link, a, b| {
                let margins = [(a, b), (a, ANY), (ANY, b), (ANY, ANY)];
                let wanted = if matches!(link, Link::Bigram) { 1 } else { 4 };
                for &(a, b) in &margins[..wanted] {
                    *counts.entry(key(link, a, b)).or_default() += 1;
                }
            });
        }
        let kept = counts.into_iter().filter(|&(_, count)| count >= least);
        let mut entries: Vec<u64> = kept
            .map(|(key, count)| key | u64::from(count).min(COUNT))
            .collect();
        entries.sort_unstable();
        let mut slots = vec![0; entries.len() * 3 / 2 + 1];
        for entry in entries {
            let slot = find(&slots, entry & !COUNT);
            slots[slot] = entry;
        }
        Self(slots.into())
    }

    pub fn seen(&self, link: Link, a: u64, b: u64) -> f32 {
        let slots = &*self.0;
        (slots[find(slots, key(link, a, b))] & COUNT) as f32
    }

    /// ln of how much more often the two stand together than by chance; near 0 if little is known.
    pub fn affinity(&self, link: Link, a: u64, b: u64) -> f32 {
        let expected = self.seen(link, a, ANY) * self.share(link, b);
        ((self.seen(link, a, b) + 0.5) / (expected + 0.5)).ln()
    }

    /// How often `b` is the second of a pair.
    pub fn share(&self, link: Link, b: u64) -> f32 {
        (self.seen(link, ANY, b) + 0.5) / (self.seen(link, ANY, ANY) + 1.0)
    }
}

/// The slot that holds a key, or the empty one where it would be.
fn find(slots: &[u64], key: u64) -> usize {
    let home = ((u128::from(key) * slots.len() as u128) >> 64) as usize;
    let fits = |&slot: &usize| slots[slot] == 0 || slots[slot] & !COUNT == key;
    (home..slots.len())
        .chain(0..home)
        .find(fits)
        .unwrap_or(home)
}

/// A place in a stanza as one side of a pair. Later places are all alike.
pub fn place_key(place: usize) -> u64 {
    place.min(4) as u64 + 2
}

/// A part of speech as one side of a pair.
pub fn grammar_key(word: &Spelling) -> u64 {
    join(
        word.pos,
        u64::from(word.binds_left) * 2 + u64::from(word.binds_right),
    )
}

fn each_pair(spellings: &[Spelling], song: &Song, mut add: impl FnMut(Link, u64, u64)) {
    let lines: Vec<_> = song
        .lines()
        .filter_map(|line| Some((line, Outline::new(spellings, line.tokens)?)))
        .collect();
    let mut at = 0;
    for stanza in lines.chunk_by(|a, b| a.0.stanza == b.0.stanza) {
        for (place, (line, own)) in stanza
            .iter()
            .enumerate()
            .filter(|(_, line)| !line.0.repeated)
        {
            let [first, last] = [own.first.keys[0], own.last.keys[0]];
            for pair in line.tokens.windows(2) {
                let [a, b] = [0, 1].map(|side| spellings[pair[side].word()].keys[0]);
                add(Link::Bigram, a, b);
            }
            for (back, (_, before)) in lines[..at + place].iter().rev().take(2).enumerate() {
                for (a, b) in [(before.last, own.last), (own.last, before.last)] {
                    add(Link::Ends, a.keys[0], b.keys[0]);
                    add(Link::Rhymes, a.rhyme, b.rhyme);
                }
                if back == 0 {
                    add(Link::Turn, before.last.keys[0], first);
                    add(
                        Link::TurnGrammar,
                        grammar_key(before.last),
                        grammar_key(own.first),
                    );
                    add(Link::Openings, before.first.keys[0], first);
                }
            }
            if song.has_stanzas {
                let left = place_key(stanza.len() - 1 - place);
                add(Link::Opens, place_key(place), first);
                add(Link::Closes, left, last);
                add(Link::ClosesGrammar, left, grammar_key(own.last));
            }
        }
        at += stanza.len();
    }
}
