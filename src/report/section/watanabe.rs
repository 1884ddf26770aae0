//! Watanabe et al.'s Tables 1 and 2, with ours beside them.

use anyhow::Result;

use super::Facts;
use super::ordering::{Entrant, reversals};
use crate::report::catalogue::{Group, Model};
use crate::report::document::{Blocks, Exhibit};
use crate::report::format::count;
use crate::report::published::{WATANABE, WATANABE_STATES, WATANABE_TRAIN_SONGS, Watanabe};
use crate::report::record::Record;
use crate::table::Table;

const LN_PROB: &str = "metered_line_ln_prob";
const RAW: &str = "accuracy_raw";
const CHANCE_PCT: f64 = 50.0;
const SPLITS: [&str; 2] = ["dev", "test"];

/// One of the paper's measures.
struct Measure {
    metric: &'static str,
    /// The end of its columns' names.
    unit: &'static str,
    published: fn(&Watanabe) -> [f64; 2],
}

const TABLE_1: Measure = Measure {
    metric: LN_PROB,
    unit: "",
    published: |model| model.line_ln_prob,
};
const TABLE_2: Measure = Measure {
    metric: RAW,
    unit: "_pct",
    published: |model| model.accuracy_pct,
};

pub fn write(facts: &Facts, blocks: &mut Blocks) -> Result<()> {
    let is_scored_hmm =
        |model: &Model| model.unit.is_some() && model.split(&[LN_PROB, RAW]).is_some();
    let groups = facts.catalogue.groups.iter();
    let mut groups: Vec<_> = groups
        .filter(|group| group.models.iter().any(is_scored_hmm))
        .collect();
    // The paper is about Japanese, and other languages only stand in for it.
    if groups.iter().any(|group| group.language == "ja") {
        groups.retain(|group| group.language == "ja");
    }
    for group in groups {
        blocks.paragraph(format!(
            "The paper trained on {} Japanese songs that were never released, and these models on \
             {}, so the order of the models is comparable and their level is not. Each published \
             figure stands beside the model whose settings are nearest to the paper's.",
            count(WATANABE_TRAIN_SONGS),
            count(group.models[0].train_songs)
        ));
        let table = Exhibit::new(
            "watanabe-table-1",
            "Table 1, log probability of a line",
            "The mean natural logarithm, given the line's mora pattern and with no end event, so it \
             cannot be set beside a perplexity. Higher is better. The paper names no base. Its \
             HMMs are bigrams and its baseline a trigram, which confounds order with topic: a plain \
             bigram, and an HMM of order 3, tell the two apart.",
            scores(group, &TABLE_1, &[]),
        );
        blocks.table(table.of(&group.songs));
        explain(facts, group, &TABLE_1, blocks);
        let ours = [
            ("by_context_pct", "accuracy"),
            ("by_context_same_genre_pct", "accuracy_same_genre"),
        ];
        let table = Exhibit::new(
            "watanabe-table-2",
            "Table 2, fill-in-the-blank",
            &format!(
                "Dev and test rank the two lines by raw probability, as the paper does. By context \
                 ranks them, on {}, by how much the context raises their probability, which takes \
                 away the luck of a distractor made of common words. Chance is 50%.",
                group.split(RAW)
            ),
            scores(group, &TABLE_2, &ours),
        );
        blocks.table(table.of(&group.songs));
        explain(facts, group, &TABLE_2, blocks);
    }
    Ok(())
}

/// The n-grams and HMMs with the measure. Those scored only on dev belong to a sweep, if others
/// were tested.
fn contenders<'a>(group: &'a Group, metric: &'a str) -> impl Iterator<Item = &'a Model> {
    let split = group.split(metric);
    group.models.iter().filter(move |model| {
        ["ngram", "hmm"].contains(&model.kind.as_str()) && model.result(split, metric).is_some()
    })
}

/// Our model that is nearest to one of the paper's.
fn counterpart<'a>(group: &'a Group, theirs: &Watanabe, metric: &'a str) -> Option<&'a Model> {
    let order = if theirs.unit.is_some() { 2 } else { 3 };
    let is_like = |model: &&Model| {
        model.unit.as_deref() == theirs.unit && model.number("order") == Some(order)
    };
    let distance = |model: &&Model| {
        let states = model.number("states").unwrap_or(WATANABE_STATES);
        (states.abs_diff(WATANABE_STATES), departures(model))
    };
    contenders(group, metric)
        .filter(is_like)
        .min_by_key(distance)
}

/// How many of a model's settings are not the paper's.
fn departures(model: &Model) -> usize {
    let papers = serde_json::json!({
        "smoothing": "good-turing", "inference": "viterbi", "evidence": "all",
        "states": WATANABE_STATES, "features": 5000, "prior": 0.01, "stickiness": 0.0,
    });
    let departs =
        |(key, value): &(&String, _)| papers.get(key).is_some_and(|theirs| theirs != *value);
    model.settings.iter().filter(departs).count()
}

fn scores(group: &Group, measure: &Measure, more: &[(&str, &str)]) -> Table {
    let Measure { metric, unit, .. } = measure;
    let row = |model: &Model| {
        let stands_for = |theirs: &&Watanabe| {
            counterpart(group, theirs, metric).is_some_and(|ours| ours.id == model.id)
        };
        let theirs = WATANABE.iter().find(stands_for);
        let role = theirs.map(|theirs| match departures(model) {
            0 => format!("{}, as published", theirs.name),
            _ => format!("{}, other settings", theirs.name),
        });
        let mut record = Record::default()
            .with("model", &*model.name)
            .with("stands_for", role);
        if *metric == LN_PROB {
            let differ =
                contenders(group, metric).any(|other| other.vocabulary != model.vocabulary);
            record = record.with("vocabulary", differ.then_some(&*model.vocabulary));
        }
        for split in SPLITS {
            record = record.with_estimate(&format!("{split}{unit}"), model.result(split, metric));
        }
        for (index, split) in SPLITS.iter().enumerate() {
            let published = theirs.map(|theirs| (measure.published)(theirs)[index]);
            record = record.with(&format!("published_{split}{unit}"), published);
        }
        for (column, other) in more {
            record = record.with_estimate(column, model.result(group.split(metric), other));
        }
        record.with("note", model.caveats(&SPLITS.map(|split| (split, *metric))))
    };
    contenders(group, metric).map(row).collect()
}

/// Says how our order of the paper's models differs from its own, and what the data say of why.
fn explain(facts: &Facts, group: &Group, measure: &Measure, blocks: &mut Blocks) {
    let (metric, split) = (measure.metric, group.split(measure.metric));
    let entrant = |theirs: &Watanabe| {
        let ours = counterpart(group, theirs, metric)?;
        Some(Entrant {
            name: theirs.name,
            here: ours.result(split, metric)?.value,
            published: (measure.published)(theirs)[usize::from(split == "test")],
            ours,
        })
    };
    let entrants: Vec<_> = WATANABE.iter().filter_map(entrant).collect();
    let is_mixed = entrants
        .array_windows()
        .any(|[a, b]| a.ours.vocabulary != b.ours.vocabulary);
    if entrants.len() < 2 || metric == LN_PROB && is_mixed {
        return;
    }
    let sentences = reversals(&entrants, |a, b| {
        let (low, high) = facts.comparisons.get(a, b, split, metric)?.0.interval?;
        let verdict = if low > 0.0 {
            "is unlikely to be chance"
        } else {
            "may be chance"
        };
        Some(format!(
            "The gap {verdict}: its paired interval is {low:.2} to {high:.2}."
        ))
    });
    blocks.paragraph(match sentences.is_empty() {
        true => format!("On {split}, these models come in the paper's order."),
        false => sentences.join(" "),
    });
    match metric {
        LN_PROB if sentences.is_empty() => {}
        LN_PROB => blocks.paragraph(cause_in_table_1(group, split, &entrants)),
        _ => blocks.paragraph(against_chance(split, &entrants)),
    }
}

fn against_chance(split: &str, entrants: &[Entrant<&Model>]) -> String {
    let verdict = |entrant: &Entrant<&Model>| {
        let verdict = match entrant.ours.result(split, RAW).and_then(|raw| raw.interval) {
            Some((low, _)) if low > CHANCE_PCT => "is above chance",
            Some((_, high)) if high < CHANCE_PCT => "is below chance",
            _ => "cannot be told from chance",
        };
        format!("the {} {verdict}", entrant.name)
    };
    format!(
        "By the intervals of raw probability on {split}: {}. Raw probability mostly measures how \
         common a line's words are, which can drown what a state says of them; the columns by \
         context leave that out.",
        entrants.iter().map(verdict).collect::<Vec<_>>().join("; ")
    )
}

fn cause_in_table_1(group: &Group, split: &str, entrants: &[Entrant<&Model>]) -> String {
    let cause = "The paper's HMMs, whose bigrams are sparse, lose 5 to 10 to its trigram. Here each \
                 state's bigram backs off to the shared one, so an HMM stays near a plain bigram";
    let is_bigram = |model: &&Model| {
        model.kind == "ngram"
            && model.number("order") == Some(2)
            && model.vocabulary == entrants[0].ours.vocabulary
    };
    let bigram = contenders(group, LN_PROB)
        .filter(is_bigram)
        .min_by_key(|model| departures(model));
    let score = bigram.and_then(|model| Some((&model.name, model.result(split, LN_PROB)?.value)));
    match score {
        Some((name, score)) => format!("{cause} ({name} scores {score:.2})."),
        None => format!("{cause}."),
    }
}
