//! How well a line fills a gap: how much likelier the lines before make it, and it the line after.

use rustc_hash::FxHashMap;

use super::Lstm;
use super::events::{Events, of_line};
use super::network::{Network, Passage, State};
use super::sampler::Sampler;
use super::simd::{add_scaled, scale};
use super::softmax::Softmax;
use crate::model::vocabulary::LINE_END;
use crate::model::{Draft, Gap, GapScore, WordId};
use crate::text::Lexicon;

/// Ranking needs no exact normaliser, so it sums the common words and a fixed sample of the rest.
const NORMALISER_WORDS: usize = 2048;
/// Songs from which the neutral state is averaged.
const NEUTRAL_SONGS: usize = 64;

/// The mean state at the start of a line: a context that says nothing. A song's start would not
/// do, since it favours lines that open songs.
pub fn neutral_state(network: &Network, songs: &[Vec<WordId>]) -> State {
    let start = network.start();
    let before_a_line = |song: &'_ [WordId], share: usize| {
        let before = song[..song.len() * share / 4]
            .iter()
            .rposition(|&event| event == LINE_END);
        before.map_or(0, |end| end + 1)
    };
    let songs = songs.iter().step_by(songs.len().div_ceil(NEUTRAL_SONGS));
    let passages: Vec<Passage> = songs
        .flat_map(|song| [1, 2, 3].map(|share| (&start, &song[..before_a_line(song, share)])))
        .collect();
    let mut mean = vec![0.0; start.values.len()];
    for state in network.read(&passages) {
        add_scaled(&mut mean, &state.values, 1.0);
    }
    scale(&mut mean, (passages.len() as f32).recip());
    State::new(&network.shape, mean)
}

/// The end that closes a line of a draft. Nothing is read after the last, so any end will do.
fn end_of(events: Events, draft: &Draft, line: usize) -> WordId {
    let next = draft.lines.get(line + 1);
    next.map_or(LINE_END, |next| {
        events.end(draft.lines[line].stanza, Some(next.stanza))
    })
}

pub fn score(lstm: &Lstm, lexicon: &Lexicon, gaps: &[Gap]) -> Vec<Vec<GapScore>> {
    let (network, events) = (&*lstm.network, lstm.network.shape.events);
    let ids = lstm.vocabulary.encode(lexicon);
    let sampler = Sampler::new(&events.counts(&lstm.vocabulary), NORMALISER_WORDS);
    let softmax = Softmax::new(network.output(), &sampler.spread(), |event| {
        sampler.boosts[event as usize]
    });
    let line_after = |gap: &Gap| -> Vec<WordId> {
        let tokens = gap.draft.lines.get(gap.at + 1).and_then(|line| line.tokens);
        tokens.map_or_default(|tokens| of_line(&ids, tokens, LINE_END).collect())
    };

    let start = network.start();
    let lines_before = |gap: &Gap| -> Vec<WordId> {
        let written = (0..gap.at).filter_map(|line| Some((line, gap.draft.lines[line].tokens?)));
        written
            .flat_map(|(line, tokens)| of_line(&ids, tokens, end_of(events, &gap.draft, line)))
            .collect()
    };
    let before: Vec<Vec<WordId>> = gaps.iter().map(lines_before).collect();
    let contexts = network.read(
        &before
            .iter()
            .map(|events| (&start, &events[..]))
            .collect::<Vec<_>>(),
    );

    // Each candidate with the line after it, and the number of the candidate's own events.
    let mut filled: Vec<(&State, Vec<WordId>, usize)> = Vec::new();
    for (gap, context) in gaps.iter().zip(&contexts) {
        let (end, after) = (end_of(events, &gap.draft, gap.at), line_after(gap));
        for tokens in &gap.candidates {
            let text = of_line(&ids, tokens, end).chain(after.iter().copied());
            filled.push((context, text.collect(), tokens.len() + 1));
        }
    }
    let passages: Vec<Passage> = filled
        .iter()
        .map(|(context, text, _)| (*context, &text[..]))
        .collect();
    let in_context = network.ln_probs(&softmax, &passages);

    // A model of single lines has no context, and must find every line as likely alone.
    let neutral = match events.unit {
        super::Unit::Song => &lstm.neutral,
        super::Unit::Line => &start,
    };
    let mut alone = FxHashMap::<&[WordId], f32>::default();
    for (_, text, own) in &filled {
        alone.extend([(&text[..*own], 0.0), (&text[*own..], 0.0)]);
    }
    let lines: Vec<Passage> = alone.keys().map(|&line| (neutral, line)).collect();
    for (&(_, line), ln_probs) in lines.iter().zip(network.ln_probs(&softmax, &lines)) {
        alone.insert(line, ln_probs.iter().sum());
    }

    let mut scores = filled
        .iter()
        .zip(&in_context)
        .map(|((_, text, own), ln_probs)| {
            let (raw, after): (f32, f32) =
                (ln_probs[..*own].iter().sum(), ln_probs[*own..].iter().sum());
            GapScore {
                raw,
                fit: (raw - alone[&text[..*own]]) + (after - alone[&text[*own..]]),
            }
        });
    gaps.iter()
        .map(|gap| scores.by_ref().take(gap.candidates.len()).collect())
        .collect()
}
