//! Which words can end a rhymed line.

use rustc_hash::FxHashMap;

use super::Lyricist;
use crate::model::WordId;
use crate::text::{Language, Word, rhyme_key};

/// A rhyme is worth opening if other words with it end this share of lines.
const WORKABLE: f32 = 1e-3;

/// Two words that share one of these rhyme on the same word: "myself" and "yourself".
const COMPOUND_ENDS: [&str; 9] = [
    "self", "selves", "friend", "thing", "body", "where", "side", "time", "ever",
];

/// Whether rhymes may reach across words, and so are planned as vowels.
pub fn spans_words(language: &Language) -> bool {
    *language == Language::Japanese
}

/// What the other lines of a stanza ask of a line's end.
#[derive(Clone, Default)]
pub struct Demand {
    /// The rhyme that a written line has set.
    pub key: Option<String>,
    /// The last words of the written lines that it rhymes with.
    pub partners: Vec<Word>,
    /// The length of the latest of those lines.
    pub moras: Option<u32>,
    /// How many unwritten lines must rhyme with it.
    pub awaited: usize,
    /// The rhymes of the scheme's other letters.
    pub taken: Vec<String>,
    /// The rhymes of recent lines, which it had better not open again.
    pub worn: Vec<String>,
}

impl Demand {
    pub fn is_free(&self) -> bool {
        self.key.is_none() && self.awaited == 0
    }

    /// Whether a line may end on this word, if that gives it this rhyme.
    pub fn is_met(&self, language: &Language, key: Option<String>, last: &Word) -> bool {
        match (&self.key, key) {
            (Some(wanted), Some(key)) => {
                // A Japanese line of one mora rhymes on its one vowel.
                let overlap = wanted.ends_with(&key) || key.ends_with(wanted);
                (*wanted == key || (spans_words(language) && overlap))
                    && !self.echoes(&last.surface, last.reading.as_deref(), last.moras)
            }
            (None, Some(key)) => !self.taken.contains(&key),
            (_, None) => self.is_free(),
        }
    }

    /// Whether ending on this word would only say a partner again: "day" and "today", "to" and "two".
    fn echoes(&self, surface: &str, reading: Option<&str>, moras: Option<u8>) -> bool {
        self.partners.iter().any(|partner| {
            let letters = surface.bytes().rev().zip(partner.surface.bytes().rev());
            let shared = letters.take_while(|(ours, theirs)| ours == theirs).count();
            let inside = shared == surface.len().min(partner.surface.len());
            let ending = &surface.as_bytes()[surface.len() - shared..];
            surface == partner.surface
                || (reading.is_some() && reading == partner.reading.as_deref())
                || (inside && moras != partner.moras)
                || COMPOUND_ENDS
                    .iter()
                    .any(|end| ending.ends_with(end.as_bytes()))
        })
    }
}

/// The words of a language in which the last word alone makes the rhyme, by rhyme.
pub struct Rhymes {
    /// Each word with the share of lines that it ends.
    by_key: FxHashMap<String, Vec<(WordId, f32)>>,
    words: usize,
}

impl Rhymes {
    /// `lengths` is zero for a word that may not be written.
    pub fn new(lyricist: Lyricist, lengths: &[u8]) -> Self {
        let (vocabulary, pairs) = (lyricist.vocabulary(), &lyricist.repertoire.pairs);
        let endings = pairs.endings();
        let (unigram, mut by_key) = (pairs.unigram(), FxHashMap::<_, Vec<_>>::default());
        for id in (0..lengths.len() as WordId).filter(|&id| lengths[id as usize] > 0) {
            let key = rhyme_key(vocabulary.language(), std::iter::once(&vocabulary.word(id)));
            if let Some(key) = key.filter(|_| !vocabulary.binds_right(id)) {
                let share = unigram[id as usize] * endings[id as usize] / unigram[0];
                by_key.entry(key).or_default().push((id, share));
            }
        }
        Self {
            by_key,
            words: lengths.len(),
        }
    }

    /// The words that answer a rhyme, or else those that open one which others can answer.
    pub fn last_words(&self, lyricist: Lyricist, demand: &Demand, choosy: bool) -> Vec<bool> {
        let (vocabulary, mut allowed) = (lyricist.vocabulary(), vec![false; self.words]);
        if let Some(key) = &demand.key {
            for &(id, _) in self.by_key.get(key).into_iter().flatten() {
                allowed[id as usize] = !demand.echoes(
                    vocabulary.surface(id),
                    vocabulary.reading(id),
                    vocabulary.moras(id),
                );
            }
            return allowed;
        }
        let least = if choosy {
            WORKABLE * demand.awaited as f32
        } else {
            0.0
        };
        for (key, words) in &self.by_key {
            let stale = demand.taken.contains(key) || (choosy && demand.worn.contains(key));
            if words.len() > demand.awaited && !stale {
                let total: f32 = words.iter().map(|word| word.1).sum();
                for &(id, share) in words {
                    allowed[id as usize] = total - share >= least;
                }
            }
        }
        allowed
    }
}
