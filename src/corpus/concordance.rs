//! Keyword in context.

use anyhow::{Result, ensure};

use crate::store::{Selection, Store};
use crate::table::{Table, Value};
use crate::text::{Analyser, Language, Word, spell_words};

/// What to look for.
pub struct Search<'a> {
    /// A word, or several in a row.
    pub text: &'a str,
    /// Match every form of the words.
    pub by_lemma: bool,
    /// The words to show on each side.
    pub context: usize,
    pub limit: usize,
}

/// The places where the words stand in the selected songs.
pub fn concordance(store: &Store, selection: &Selection, search: &Search) -> Result<Table> {
    let form = |word: &Word| {
        if search.by_lemma {
            word.lemma.clone()
        } else {
            word.surface.clone()
        }
    };
    let analyser = Analyser::new(store.usual_analysis(selection)?)?;
    let mut worker = analyser.worker();
    let language = Language::of_line(search.text);
    let tokens = worker.line(search.text, &language).tokens;
    let mut wanted: Vec<String> = tokens
        .iter()
        .map(|&token| form(&worker.lexicon()[token]))
        .collect();
    ensure!(
        !wanted.is_empty(),
        "{:?} holds no word to look for",
        search.text
    );
    // Out of context a word may be cut otherwise than in any song.
    if store.has_spelling(search.text)? && (wanted.len() > 1 || !search.by_lemma) {
        wanted = vec![search.text.into()];
    }

    let mut table = Table::new(&[
        "before", "word", "after", "artist", "title", "song_id", "line_no",
    ]);
    store.each_line_with(selection, &wanted, search.by_lemma, |line| {
        let join = |words: &[Word]| -> Value {
            spell_words(&line.language, words.iter().map(|word| (word, false))).into()
        };
        for (start, run) in line.words.windows(wanted.len()).enumerate() {
            if run.iter().map(form).eq(wanted.iter().cloned()) && table.rows.len() < search.limit {
                let end = start + run.len();
                let before = &line.words[start.saturating_sub(search.context)..start];
                let after =
                    &line.words[end..line.words.len().min(end.saturating_add(search.context))];
                table.push(
                    [
                        [join(before), join(run), join(after)].as_slice(),
                        &line.place,
                    ]
                    .concat(),
                );
            }
        }
        table.rows.len() < search.limit
    })?;
    Ok(table)
}
