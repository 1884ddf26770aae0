//! A song's analysis as text, so that one machine can analyse and another store.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::text::{Analyser, Language, Lexicon, Lyrics, Word, Worker};

#[derive(Serialize, Deserialize)]
struct Portable {
    /// Stands for the analyser, the text and the language asked for.
    made_from: u64,
    words: Vec<Word>,
    lyrics: Lyrics,
}

fn made_from(analyser: &Analyser, text: &str, language: Option<&Language>) -> u64 {
    let seed = xxh3_64_with_seed(
        language.map_or("", Language::code).as_bytes(),
        analyser.fingerprint(),
    );
    xxh3_64_with_seed(text.as_bytes(), seed)
}

/// Analyses a song, giving the value for [`RawSong::analysis`](crate::source::RawSong::analysis).
pub fn portable_analysis(
    analyser: &Analyser,
    worker: &mut Worker,
    text: &str,
    language: Option<&Language>,
) -> Result<String> {
    let mut lyrics = worker.song(text, language);
    let mut own = Lexicon::default();
    for token in lyrics.lines.iter_mut().flat_map(|line| &mut line.tokens) {
        *token = token.with_word(own.intern(worker.lexicon()[*token].clone()));
    }
    let made_from = made_from(analyser, text, language);
    Ok(serde_json::to_string(&Portable {
        made_from,
        words: own.words().to_vec(),
        lyrics,
    })?)
}

/// The analysis, with its words added to `lexicon`, if it is what `analyser` would make of the text.
pub(super) fn adopt(
    analysis: &str,
    analyser: &Analyser,
    text: &str,
    language: Option<&Language>,
    lexicon: &mut Lexicon,
) -> Option<Lyrics> {
    let Portable {
        made_from: theirs,
        words,
        mut lyrics,
    } = serde_json::from_str(analysis).ok()?;
    if theirs != made_from(analyser, text, language) {
        return None;
    }
    let indices: Vec<usize> = words.into_iter().map(|word| lexicon.intern(word)).collect();
    for token in lyrics.lines.iter_mut().flat_map(|line| &mut line.tokens) {
        *token = token.with_word(*indices.get(token.word())?);
    }
    Some(lyrics)
}
