//! Every model's results on held-out songs.

use anyhow::Result;

use super::Facts;
use crate::report::catalogue::{Catalogue, Group, Model};
use crate::report::document::{Blocks, Exhibit, Layout};
use crate::report::figure::{self, Bar, Figure};
use crate::report::published::{NEXT_LINE_PCT, WATANABE};
use crate::report::query;
use crate::report::record::Record;
use crate::table::Table;

/// Columns, each with the metric that it shows.
type Metrics = [(&'static str, &'static str)];

const HEADLINES: [(&str, &str); 3] = [
    ("perplexity", "perplexity"),
    ("blank_pct", "accuracy"),
    ("next_line_pct", "top1"),
];
const KINDS: [&str; 4] = ["ngram", "hmm", "lstm", "blend"];

pub fn write(facts: &Facts, blocks: &mut Blocks) -> Result<()> {
    let catalogue = &facts.catalogue;
    blocks.table(Exhibit::new(
        "models",
        "Headline results",
        "Ranges are 95% intervals. Perplexity is per word and line end, and lower is better; it \
         compares only between models of the same songs whose vocabulary has the same letter, \
         which is followed by its size. Blank is fill-in-the-blank with two candidates, and next \
         line is how often the true line comes first among up to 300.",
        headlines(catalogue),
    ));
    blocks.figures(catalogue.groups.iter().flat_map(figures));
    blocks.table(perplexity(catalogue));
    blocks.table(blanks(catalogue));
    blocks.table(next_lines(catalogue));
    blocks.table(against_the_best(facts).laid_out(Layout::Folded));
    blocks.table(settings(catalogue).laid_out(Layout::Folded));
    blocks.table(query::exhibit(facts.store, "results", [])?.laid_out(Layout::Download));
    Ok(())
}

/// One row a model, evaluated or not. The tested ones come first.
pub fn headlines(catalogue: &Catalogue) -> Table {
    let row = |(group, model): (&Group, &Model)| {
        let split = model.split(&HEADLINES.map(|column| column.1));
        let record = Record::default()
            .with("model", &*model.name)
            .with("kind", &*model.kind)
            .with("songs", &*group.songs)
            .with("vocabulary", &*model.vocabulary)
            .with("split", split);
        with_results(record, model, split.unwrap_or_default(), &HEADLINES)
    };
    let mut models: Vec<_> = catalogue.models().collect();
    models.sort_by_key(|(_, model)| !model.is_tested());
    models.into_iter().map(row).collect()
}

fn with_results(record: Record, model: &Model, split: &str, metrics: &Metrics) -> Record {
    let add = |record: Record, &(column, metric): &(&str, &str)| {
        record.with_estimate(column, model.result(split, metric))
    };
    let keys: Vec<_> = metrics.iter().map(|column| (split, column.1)).collect();
    metrics
        .iter()
        .fold(record, add)
        .with("note", model.caveats(&keys))
}

/// One row for each model with the first metric, on test if its group was tested.
fn task_table(
    catalogue: &Catalogue,
    metrics: &Metrics,
    describe: impl Fn(Record, &Model, &str) -> Record,
) -> Table {
    let row = |(group, model): (&Group, &Model)| {
        let split = group.split(metrics[0].1);
        let items = model.result(split, metrics[0].1)?.items;
        let record = Record::default()
            .with("model", &*model.name)
            .with(
                "songs",
                (catalogue.groups.len() > 1).then_some(&*group.songs),
            )
            .with("split", split)
            .with("items", items);
        Some(with_results(
            describe(record, model, split),
            model,
            split,
            metrics,
        ))
    };
    catalogue.models().filter_map(row).collect()
}

fn value(model: &Model, split: &str, metric: &str) -> Option<f64> {
    model.result(split, metric).map(|estimate| estimate.value)
}

fn perplexity(catalogue: &Catalogue) -> Exhibit {
    let metrics = [
        ("all_lines", "perplexity"),
        ("first_occurrences", "perplexity_first"),
    ];
    let describe = |record: Record, model: &Model, split: &str| {
        let sees = if model.sees_earlier_lines() {
            "yes"
        } else {
            "no"
        };
        record
            .with("sees_earlier_lines", sees)
            .with("vocabulary", &*model.vocabulary)
            .with("unknown_words_pct", value(model, split, "unknown_rate"))
    };
    Exhibit::new(
        "perplexity",
        "Perplexity",
        "First occurrences leave out the lines that repeat within a song, which a model that sees \
         earlier lines can copy. Kucharski et al.'s 23.66 for hip-hop and 13.32 for gospel are \
         artefacts, not targets: their script adds 0.01 to the log probability for an unseen event, \
         and their validation songs are also in training. A sound trigram scores about 150 on their \
         hip-hop corpus.",
        task_table(catalogue, &metrics, describe),
    )
}

fn blanks(catalogue: &Catalogue) -> Exhibit {
    let metrics = [
        ("any_song_pct", "accuracy"),
        ("same_genre_pct", "accuracy_same_genre"),
        ("same_song_pct", "accuracy_same_song"),
        ("raw_probability_pct", "accuracy_raw"),
        ("word_overlap_pct", "accuracy_overlap"),
    ];
    let describe = |record: Record, model: &Model, split: &str| {
        record.with(
            "pattern_matched_pct",
            value(model, split, "pattern_coverage"),
        )
    };
    Exhibit::new(
        "fill-in-the-blank",
        "Fill-in-the-blank",
        "Accuracy by where the distractor comes from; chance is 50%. One from any song may give \
         itself away by genre alone, which the next two columns rule out. Lines are ranked by how \
         much the context raises their probability, or by a blend's fitted score. Raw probability \
         is Watanabe et al.'s ranking, by which a model without context must be near chance. Word \
         overlap uses no model. Both use distractors from any song.",
        task_table(catalogue, &metrics, describe),
    )
}

fn next_lines(catalogue: &Catalogue) -> Exhibit {
    let metrics = [
        ("first_pct", "top1"),
        ("in_top_5_pct", "top5"),
        ("mean_rank", "mean_rank"),
        ("word_overlap_first_pct", "top1_overlap"),
        ("first_at_any_length_pct", "top1_any_length"),
    ];
    let describe = |record: Record, model: &Model, split: &str| {
        let mean = value(model, split, "candidates");
        record.with("candidates", mean.map(|mean| mean.round() as i64))
    };
    Exhibit::new(
        "next-line",
        "Next line",
        &format!(
            "Distractors match the true line's length as nearly as they can, except in the column \
             for any length. That is Malmi et al.'s protocol, for which they published \
             {NEXT_LINE_PCT}% among 300 candidates, on their own rap corpus. Fewer candidates make \
             the task easier. Word overlap uses no model."
        ),
        task_table(catalogue, &metrics, describe),
    )
}

fn against_the_best(facts: &Facts) -> Exhibit {
    let measures = [
        ("perplexity", "perplexity", -1.0),
        ("fill-in-the-blank, %", "accuracy", 1.0),
        ("next line first, %", "top1", 1.0),
    ];
    let mut records = Vec::new();
    for group in &facts.catalogue.groups {
        for (measure, metric, sign) in measures {
            let split = group.split(metric);
            let scored = |model| Some((model, sign * value(model, split, metric)?));
            let scored = group.models.iter().filter_map(scored);
            let Some((best, _)) = scored.max_by(|a, b| a.1.total_cmp(&b.1)) else {
                continue;
            };
            records.extend(group.models.iter().filter_map(|model| {
                let (difference, p_value) = facts.comparisons.get(model, best, split, metric)?;
                let record = Record::default()
                    .with("measure", measure)
                    .with("split", split)
                    .with("model", &*model.name)
                    .with("best", &*best.name)
                    .with_estimate("difference", Some(difference));
                Some(record.with("p_value", *p_value))
            }));
        }
    }
    Exhibit::new(
        "comparisons",
        "Each model against the best",
        "Differences on the same items, with 95% intervals from a paired bootstrap, for models that \
         were evaluated together. The p values are two-sided, and not corrected for their number.",
        records.into_iter().collect(),
    )
}

fn settings(catalogue: &Catalogue) -> Exhibit {
    let row = |(_, model): (&Group, &Model)| {
        let is_given = |(key, value): &(&String, &serde_json::Value)| {
            !["name", "kind"].contains(&key.as_str())
                && !value.is_null()
                && value.as_array().is_none_or(|list| !list.is_empty())
        };
        let settings = model.settings.iter().filter(is_given);
        let settings = settings.map(|(key, value)| format!("{key} {value}").replace('"', ""));
        Record::default()
            .with("model", &*model.name)
            .with("train_songs", model.train_songs)
            .with("train_words", model.train_words)
            .with("settings", settings.collect::<Vec<_>>().join(", "))
            .with("notes", model.training_notes.as_deref())
    };
    Exhibit::new(
        "training",
        "How each model was trained",
        "Settings are keys of a recipe's model, and flags of “kashi train”.",
        catalogue.models().map(row).collect(),
    )
}

fn figures(group: &Group) -> Vec<Figure> {
    let chart = |name, title, metric, measure: &str, marks: &[(&str, f64)]| {
        let split = group.split(metric);
        let scored = |model| Some((model, Model::result(model, split, metric)?));
        let mut scored: Vec<_> = group.models.iter().filter_map(scored).collect();
        let vocabularies: Vec<&String> =
            scored.iter().map(|(model, _)| &model.vocabulary).collect();
        let models_with = |one: &&&String| vocabularies.iter().filter(|other| other == one).count();
        let commonest = *vocabularies.iter().max_by_key(models_with)?;
        scored.retain(|(model, estimate)| {
            let is_comparable = metric != "perplexity" || model.vocabulary == *commonest;
            is_comparable && estimate.value.is_finite()
        });
        let bars = scored.iter().map(|(model, estimate)| Bar {
            label: model.name.clone(),
            value: estimate.value,
            interval: estimate.interval,
            colour: KINDS
                .iter()
                .position(|kind| *kind == model.kind)
                .unwrap_or(0),
        });
        let drawing = figure::bars(
            &bars.collect::<Vec<_>>(),
            &format!("{measure}, on {split}"),
            marks,
        );
        (scored.len() > 1).then(|| Figure::new(name, title, &group.songs, drawing))
    };
    let blank_marks = [
        ("chance", 50.0),
        ("Watanabe et al.'s best", WATANABE[2].accuracy_pct[1]),
    ];
    let blank_marks = &blank_marks[..if group.language == "ja" { 2 } else { 1 }];
    let charts = [
        chart(
            "perplexity",
            "Perplexity",
            "perplexity",
            "lower is better",
            &[],
        ),
        chart(
            "blank",
            "Fill-in-the-blank",
            "accuracy",
            "% right",
            blank_marks,
        ),
        chart("next-line", "Next line", "top1", "% first", &[]),
    ];
    charts.into_iter().flatten().collect()
}
