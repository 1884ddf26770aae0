//! Writes the missing lines of a draft.

use anyhow::{Result, ensure};

use super::draft::{Sheet, SheetLine, rows};
use super::{Composer, Lyricist, Options, Random, Slot, Written};
use crate::model::AnyModel;

/// Lines written for each blank unless more are asked for.
const CANDIDATES: usize = 8;
/// How much likelier the draft's own words become, for a model that would not see them.
const OWN_WORDS: f32 = 4.0;
/// A draft rhymes if this share of its lines have a rhyme nearby.
const RHYMING: f32 = 0.35;
/// How many lines apart rhymes are heard.
const EARSHOT: usize = 2;

/// A draft with every line written.
pub struct Filled<'a> {
    /// The draft's own rows as they were, with each blank's row replaced.
    pub rows: Vec<String>,
    /// The lines of lyrics, the user's too.
    pub slots: Vec<Slot>,
    pub composer: Composer<'a>,
}

/// Fills each blank in turn with the best of at least `alternatives` lines.
pub fn fill<'a>(
    lyricist: Lyricist<'a>,
    options: &'a Options,
    text: &str,
    alternatives: usize,
    random: &mut Random,
) -> Result<Filled<'a>> {
    let mut composer = Composer::new(lyricist, options)?;
    composer.best_of = options
        .best_of
        .map_or(CANDIDATES, usize::from)
        .max(2 * alternatives);
    let sheet = Sheet::parse(text, &mut composer.worker, lyricist.language())?;
    ensure!(
        !sheet.blanks().is_empty(),
        "the draft has no line to write; put ___ on a line of its own, or ___ 7,5 to give its meter"
    );
    let typed: Vec<&str> = rows(text).collect();
    let slot = |line: &SheetLine| Slot {
        stanza: line.stanza,
        section: if line.chorus { "chorus" } else { "verse" },
        chorus: line.chorus,
        pattern: line.pattern.clone(),
        given: line.tokens.is_some(),
        line: line
            .tokens
            .clone()
            .map(|tokens| Written::new(typed[line.row].into(), tokens)),
        ..Slot::default()
    };
    let mut slots: Vec<Slot> = sheet.lines.iter().map(slot).collect();
    suit_lengths(&composer, &mut slots);
    suit_rhymes(&composer, &mut slots);
    if !matches!(lyricist.model, AnyModel::Blend(_)) {
        favour_own_words(&mut composer, &slots);
    }
    composer.complete(&mut slots, random)?;

    let mut rows: Vec<String> = typed.iter().map(|&row| row.into()).collect();
    let mut previous: Option<&SheetLine> = None;
    for (line, slot) in sheet.lines.iter().zip(&slots) {
        let text = slot.line.as_ref().map_or("", |line| &line.text);
        match previous
            .replace(line)
            .filter(|previous| previous.row == line.row)
        {
            Some(previous) if previous.stanza == line.stanza => {
                rows[line.row] += &format!("\n{text}")
            }
            Some(_) => rows[line.row] += &format!("\n\n{text}"),
            None => rows[line.row] = text.into(),
        }
    }
    Ok(Filled {
        rows,
        slots,
        composer,
    })
}

/// A blank without a meter is about as long as the lines of its stanza, or else of the song.
fn suit_lengths(composer: &Composer, slots: &mut [Slot]) {
    let range = |slots: &[Slot]| {
        let written = slots.iter().filter(|slot| slot.given);
        let mut lengths: Vec<u32> = written
            .filter_map(|slot| composer.lexicon().moras(slot.tokens()))
            .collect();
        lengths.sort_unstable();
        let trim = lengths.len() / 5;
        (lengths.len() >= 2)
            .then(|| lengths[trim] as usize..=lengths[lengths.len() - 1 - trim] as usize + 1)
    };
    let song = range(slots);
    for stanza in slots.chunk_by_mut(|a, b| a.stanza == b.stanza) {
        let moras = range(stanza).or(song.clone());
        stanza
            .iter_mut()
            .for_each(|slot| slot.moras = moras.clone());
    }
}

/// In a draft that rhymes, a blank may answer a nearby line that has no rhyme yet.
fn suit_rhymes(composer: &Composer, slots: &mut [Slot]) {
    let keys: Vec<Option<String>> = slots.iter().map(|slot| composer.key(slot)).collect();
    let stanzas: Vec<u32> = slots.iter().map(|slot| slot.stanza).collect();
    let near = |at: usize| {
        let lines = at.saturating_sub(EARSHOT)..stanzas.len().min(at + EARSHOT + 1);
        lines
            .filter(|&other| other != at && stanzas[other] == stanzas[at])
            .collect::<Vec<_>>()
    };
    let answered =
        |at: usize| keys[at].is_some() && near(at).iter().any(|&other| keys[other] == keys[at]);
    let rhymed = (0..keys.len()).filter(|&at| answered(at)).count();
    if rhymed > 0 && rhymed as f32 >= RHYMING * keys.iter().flatten().count() as f32 {
        for (at, slot) in slots.iter_mut().enumerate() {
            slot.neighbours = near(at)
                .into_iter()
                .filter(|&other| !answered(other))
                .collect();
        }
    }
}

fn favour_own_words(composer: &mut Composer, slots: &[Slot]) {
    let (vocabulary, repertoire) = (composer.lyricist.vocabulary(), composer.lyricist.repertoire);
    let mut words: Vec<_> = slots
        .iter()
        .flat_map(Slot::tokens)
        .map(|&token| vocabulary.id(&composer.lexicon()[token]))
        .collect();
    words.sort_unstable();
    words.dedup();
    for word in words
        .into_iter()
        .filter(|&word| repertoire.is_content(word))
    {
        for bias in &mut composer.biases {
            bias.get_or_insert_with(|| vec![1.0; vocabulary.size()])[word as usize] *= OWN_WORDS;
        }
    }
}
