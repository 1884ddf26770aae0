//! The words that users give: to start with, to include or to avoid.

use anyhow::{Result, ensure};

use crate::model::{Vocabulary, WordId};
use crate::text::{Language, Word, Worker, spell};

/// Whether printed text holds a wording: as whole words, or in Japanese anywhere.
pub fn mentions(language: &Language, text: &str, wording: &str) -> bool {
    text.match_indices(wording).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + wording.len()..]);
        *language == Language::Japanese
            || !(before.ends_with(char::is_alphanumeric)
                || after.starts_with(char::is_alphanumeric))
    })
}

/// A word that the user gave, which the model may not know.
#[derive(Clone, Debug)]
pub struct Pin {
    pub id: WordId,
    pub word: Word,
    /// The user set it apart from the next.
    pub pause: bool,
}

impl Pin {
    /// The room that it takes in a line. Without a meter, any word may count as one mora.
    pub fn moras(&self) -> usize {
        usize::from(self.word.moras.unwrap_or(1).max(1))
    }
}

/// Words that the user gave together.
#[derive(Clone, Debug)]
pub struct Wording {
    pub typed: String,
    pub pins: Vec<Pin>,
    /// As the model would print it.
    pub printed: String,
}

impl Wording {
    pub fn read(
        flag: &str,
        typed: &str,
        worker: &mut Worker,
        vocabulary: &Vocabulary,
    ) -> Result<Self> {
        let typed = crate::table::printable(typed)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        let tokens = worker.line(&typed, vocabulary.language()).tokens;
        ensure!(
            !tokens.is_empty(),
            "{flag} {typed:?} holds no word; give one or more"
        );
        let pin = |(index, &token): (usize, _)| {
            let word: &Word = &worker.lexicon()[token];
            let pause = index + 1 < tokens.len() && tokens[index].ends_phrase();
            Pin {
                id: vocabulary.id(word),
                word: word.clone(),
                pause,
            }
        };
        let pins: Vec<Pin> = tokens.iter().enumerate().map(pin).collect();
        let printed = spell(vocabulary.language(), worker.lexicon(), &tokens);
        Ok(Self {
            typed,
            pins,
            printed,
        })
    }

    pub fn moras(&self) -> usize {
        self.pins.iter().map(Pin::moras).sum()
    }
}
