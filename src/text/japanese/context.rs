//! Spellings whose reading depends on the words around them: 穴が開く, 花が開く.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::grammar::Class;
use super::kana;
use super::phrase::Phrase;
use super::reading::Reading;
use crate::text::script::{is_hiragana, is_kanji, is_katakana};
use crate::text::{ReadingSource, Word, rows};

/// How far a cue that may stand anywhere is looked for on each side: twelve characters.
const NEARBY_BYTES: usize = 36;

/// A reading of a lemma or of one form, and its cues as the table writes them.
pub struct Sense {
    reading: &'static str,
    cues: &'static str,
}

/// Those of one form if it has its own, and else its lemma's, in the order in which they are tried.
pub fn senses(form: &str, lemma: &str) -> &'static [Sense] {
    static TABLE: LazyLock<FxHashMap<&str, Vec<Sense>>> = LazyLock::new(|| {
        let mut table: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let rows = rows(include_str!("../../../corpora/readings/contexts.txt"));
        for (words, cues) in rows.filter_map(|row| row.split_once(" : ")) {
            for (lemma, reading) in words.split(' ').filter_map(|word| word.split_once('=')) {
                table
                    .entry(lemma)
                    .or_default()
                    .push(Sense { reading, cues });
            }
        }
        table
    });
    let own = TABLE.get(&*format!("「{form}」")).filter(|_| form != lemma);
    own.or(TABLE.get(lemma)).map_or(&[], Vec::as_slice)
}

/// The word here and its end, if a cue gives it another reading than its entry has.
pub fn read(phrase: &Phrase, at: usize) -> Option<(usize, Word)> {
    let piece = &phrase.pieces[at];
    let is_cued = |sense: &&Sense| sense.cues.split(' ').any(|cue| holds(cue, phrase, at));
    let sense = piece.senses.iter().find(is_cued)?;
    let entry = phrase.sources.dictionary.entry(piece.id);
    let (listed, respelt) = (entry.reading?, phrase.respelt(at..at + 1));
    // The kana that end the lemma give way to those of this form. All kana are equally long.
    let ending = |text: &str| text.len() - text.trim_end_matches(is_hiragana).len();
    let stem = &sense.reading[..sense.reading.len().checked_sub(ending(entry.lemma?))?];
    let kana = kana::katakana(stem) + listed.get(listed.len().checked_sub(ending(respelt))?..)?;
    let is_as_listed = kana == listed;
    // A suffix is kept even so, since a later rule would read it otherwise.
    if is_as_listed && !piece.grammar.binds_left() || phrase.whole_moras(at + 1) > at + 1 {
        return None;
    }
    let mut reading = Reading::new(kana, ReadingSource::Dictionary);
    reading.sound = match entry.grammar.class {
        _ if is_as_listed => entry.sound.map(String::from),
        // A verb's final ウ is no long vowel.
        Class::Verb => Some(reading.kana.clone()),
        _ => None,
    };
    reading.draw_out(phrase.written(at..at + 1), respelt);
    Some((at + 1, phrase.word(at..at + 1, Some(reading))))
}

fn holds(cue: &str, phrase: &Phrase, at: usize) -> bool {
    let (text, span) = (&phrase.shadow.text, &phrase.pieces[at].respelt);
    let start = text.floor_char_boundary(span.start.saturating_sub(NEARBY_BYTES));
    let end = text.floor_char_boundary(span.end + NEARBY_BYTES);
    let (before, after) = (&text[start..span.start], &text[span.end..end]);
    let Some((left, right)) = cue.split_once('_') else {
        return cue
            .split('|')
            .any(|it| before.contains(it) || after.contains(it));
    };
    let fits_left = |it| {
        is_of_kind(it, before.chars().next_back(), phrase, at.checked_sub(1))
            .unwrap_or_else(|| before.ends_with(it))
    };
    let fits_right = |it| {
        is_of_kind(it, after.chars().next(), phrase, Some(at + 1))
            .unwrap_or_else(|| after.starts_with(it))
    };
    left.split('|').any(fits_left) && right.split('|').any(fits_right)
}

/// Whether a neighbour, given by its nearest character and its piece, is of the kind that a
/// letter names. `None` if the cue is no such letter.
fn is_of_kind(
    letter: &str,
    near: Option<char>,
    phrase: &Phrase,
    at: Option<usize>,
) -> Option<bool> {
    let noun = || {
        at.filter(|&at| {
            let class = phrase.pieces.get(at).map(|piece| piece.grammar.class);
            matches!(class, Some(Class::Noun | Class::VerbalNoun))
        })
    };
    let is_sino_word = |at| {
        let spelling = phrase.respelt(at..at + 1);
        spelling.chars().count() > 1 && spelling.chars().all(is_kanji) && phrase.sino_ends(at)[0]
    };
    let is_native_word = |at| at < phrase.pieces.len() && phrase.sino_ends(at) == [false; 2];
    Some(match letter {
        "B" => !near.is_some_and(char::is_alphanumeric),
        "H" => near.is_some_and(is_hiragana),
        "K" => near.is_some_and(is_katakana),
        "N" => noun().is_some(),
        "S" => near.is_some_and(is_kanji) && noun().is_some_and(is_sino_word),
        "W" => near.is_some_and(is_kanji) && at.is_some_and(is_native_word),
        _ => return None,
    })
}
