//! How well a model predicts held-out text, word by word.

use super::measure::Sheet;
use crate::model::Model;
use crate::model::vocabulary::UNKNOWN;
use crate::text::Lexicon;

pub fn run(model: &dyn Model, lexicon: &Lexicon, sheet: &mut Sheet) {
    let songs = sheet.songs;
    let ids = model.vocabulary().encode(lexicon);
    for (index, (song, ln_probs)) in songs.iter().zip(model.ln_probs(lexicon, songs)).enumerate() {
        assert_eq!(ln_probs.len(), song.events(), "one score for each event");
        let mut ln_probs = ln_probs.into_iter();
        for line in song.lines() {
            let events = line.tokens.len() + 1;
            let ln_prob = ln_probs.by_ref().take(events).map(f64::from).sum();
            let is_unknown = |token: &&crate::text::Token| ids[token.word()] == UNKNOWN;
            let unknown = line.tokens.iter().filter(is_unknown).count();
            sheet.add("perplexity", index, ln_prob, events);
            if !line.repeated {
                sheet.add("perplexity_first", index, ln_prob, events);
            }
            sheet.add("unknown_rate", index, unknown as f64, line.tokens.len());
            sheet.add("line_ln_prob", index, ln_prob, 1);
        }
    }
    let metered = model.metered_ln_probs(lexicon, songs).unwrap_or_default();
    for (index, lines) in metered.into_iter().enumerate() {
        for ln_prob in lines.into_iter().flatten() {
            sheet.add("metered_line_ln_prob", index, ln_prob.into(), 1);
        }
    }
}
