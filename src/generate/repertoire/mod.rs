//! What writing needs to know of the training songs, stored in each model's file.

mod joins;
mod pairs;
mod styles;
mod transcript;

use anyhow::Result;

use super::slurs::is_slur;
use crate::model::archive::{Archive, Array, Writer};
use crate::model::scratch::return_freed_memory;
use crate::model::vocabulary::{FIRST_WORD, UNKNOWN};
use crate::model::{Text, Vocabulary, WordId};
use crate::text::{Language, is_stop_word};
pub(super) use joins::Joins;
pub(super) use pairs::Pairs;
pub(super) use styles::{Style, Styles};
pub use transcript::{COPIED_SPAN, copied_line};
pub(super) use transcript::{Code, Transcript, code};

/// Statistics of neighbouring words settle long before a large corpus ends.
const SAMPLED_TOKENS: usize = 1_500_000;

/// What sets a word apart for a writer: a bit of [`Repertoire::is`].
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Slur = 1,
    /// A figure, a stray letter, a word of another script, or a transcriber's note.
    Odd = 2,
    Filler = 4,
    Stop = 8,
}

const FILLERS: &[&str] = &[
    "ah",
    "aah",
    "ahh",
    "aw",
    "ay",
    "aye",
    "ayy",
    "da",
    "doo",
    "eh",
    "ha",
    "hah",
    "haha",
    "hey",
    "hmm",
    "huh",
    "la",
    "mm",
    "mmm",
    "na",
    "oh",
    "ohh",
    "ooh",
    "oooh",
    "uh",
    "uhh",
    "um",
    "whoa",
    "woah",
    "woo",
    "ya",
    "yea",
    "yeah",
    "yeh",
    "yo",
    "yuh",
    "あ",
    "あぁ",
    "ああ",
    "あー",
    "あゝ",
    "嗚呼",
    "おお",
    "ねえ",
    "ねぇ",
    "さあ",
    "さぁ",
    "ほら",
    "ら",
    "ラ",
    "ララ",
    "ラララ",
    "ららら",
];
const NOTES: &[&str] = &[
    "chorus", "verse", "refrain", "repeat", "intro", "outro", "hook", "feat", "ft", "lyrics",
];

/// What writing needs to know of the training songs.
pub struct Repertoire {
    kinds: Array<u8>,
    pub(super) transcript: Transcript,
    pub(super) joins: Joins,
    pub(super) pairs: Pairs,
    pub(super) styles: Styles,
}

impl Repertoire {
    /// The text's vocabulary was built from its songs.
    pub fn build(text: Text) -> Result<Self> {
        let words = 0..text.vocabulary.size() as WordId;
        let counts = (UNKNOWN..words.end).map(|word| text.vocabulary.count(word) as usize);
        let tokens: usize = counts.sum();
        let (joins, pairs) = neighbours(text, tokens.div_ceil(SAMPLED_TOKENS).max(1));
        let kinds: Vec<u8> = words.map(|word| kinds(text.vocabulary, word)).collect();
        return_freed_memory();
        let styles = Styles::build(text)?;
        return_freed_memory();
        let transcript = Transcript::build(text, tokens)?;
        return_freed_memory();
        Ok(Self {
            kinds: kinds.into(),
            transcript,
            joins,
            pairs,
            styles,
        })
    }

    pub fn save<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        file.array("kinds", &self.kinds);
        self.transcript.save(file);
        self.joins.save(file);
        self.pairs.save(file);
        self.styles.save(file)
    }

    pub fn load(file: &Archive) -> Result<Self> {
        Ok(Self {
            kinds: file.array("kinds")?,
            transcript: Transcript::load(file)?,
            joins: Joins::load(file)?,
            pairs: Pairs::load(file)?,
            styles: Styles::load(file)?,
        })
    }

    pub(super) fn is(&self, word: WordId, kind: Kind) -> bool {
        self.kinds[word as usize] & kind as u8 != 0
    }

    /// Whether a word says something: it is no function word, filler or marker.
    pub(super) fn is_content(&self, word: WordId) -> bool {
        word >= FIRST_WORD && !self.is(word, Kind::Stop) && !self.is(word, Kind::Filler)
    }
}

/// What is learnt from one song in every `step`.
fn neighbours(text: Text, step: usize) -> (Joins, Pairs) {
    let (mut sample, mut seen) = (Vec::new(), 0usize);
    text.songs.each(&mut |song| {
        sample.extend(seen.is_multiple_of(step).then(|| song.clone()));
        seen += 1;
    });
    (
        Joins::build(text.vocabulary, text.lexicon, text.ids, &sample),
        Pairs::build(text.vocabulary, text.ids, &sample),
    )
}

/// Whether a spelling is of [`Kind::Odd`].
pub(super) fn is_odd(language: &Language, surface: &str) -> bool {
    match language {
        Language::Japanese => surface.contains(|c: char| c.is_ascii() || !c.is_alphabetic()),
        Language::English => {
            surface.contains(|c: char| !c.is_ascii_alphabetic() && !matches!(c, '\'' | '-'))
                || (surface.len() == 1 && !matches!(surface, "a" | "i" | "o"))
                || NOTES.contains(&surface)
        }
        Language::Other(_) => surface.contains(char::is_numeric),
    }
}

fn kinds(vocabulary: &Vocabulary, word: WordId) -> u8 {
    let (language, surface) = (vocabulary.language(), vocabulary.surface(word));
    [
        (is_slur(surface), Kind::Slur),
        (is_odd(language, surface), Kind::Odd),
        (FILLERS.contains(&surface), Kind::Filler),
        (is_stop_word(language, surface), Kind::Stop),
    ]
    .into_iter()
    .map(|(holds, kind)| u8::from(holds) * kind as u8)
    .sum()
}
