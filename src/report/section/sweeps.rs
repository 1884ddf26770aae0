//! HMMs that differ only in their number of states: Watanabe et al.'s Figures 5 and 6.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Facts;
use crate::report::catalogue::{Group, Model};
use crate::report::document::{Blocks, Exhibit};
use crate::report::figure::{Curves, Figure, Point};
use crate::report::published::{WATANABE, WATANABE_STATES};
use crate::report::record::Record;

const LN_PROB: &str = "metered_line_ln_prob";
const COLUMNS: [(&str, &str); 3] = [
    ("log_probability", LN_PROB),
    ("by_raw_probability_pct", "accuracy_raw"),
    ("by_context_pct", "accuracy"),
];

pub fn write(facts: &Facts, blocks: &mut Blocks) -> Result<()> {
    let groups = facts.catalogue.groups.iter();
    let sweeps: Vec<_> = groups
        .flat_map(|group| sweeps(group).map(move |sweep| (group, sweep)))
        .collect();
    if !sweeps.is_empty() {
        blocks.paragraph(format!(
            "After Watanabe et al.'s Figures 5 and 6, on dev. In the paper, log probability falls \
             as states are added, while accuracy rises and levels off at {WATANABE_STATES}. It sums \
             log probability over a song or a verse; here it is the mean of a line."
        ));
    }
    for (group, sweep) in sweeps {
        let unit = sweep[0].unit.as_deref().unwrap_or_default();
        let subject = format!("{unit} HMM, {}", group.songs);
        blocks.figures(figures(&sweep, &subject));
        blocks.table(table(&sweep).of(&subject));
    }
    Ok(())
}

/// Each in order of states, as the group's models are.
fn sweeps(group: &Group) -> impl Iterator<Item = Vec<&Model>> {
    let mut alike: BTreeMap<_, Vec<&Model>> = BTreeMap::new();
    let on_dev = |model: &&Model| {
        COLUMNS
            .iter()
            .any(|column| model.result("dev", column.1).is_some())
    };
    for model in group
        .models
        .iter()
        .filter(|model| model.unit.is_some())
        .filter(on_dev)
    {
        let mut settings = model.settings.clone();
        settings.retain(|key, _| {
            !["name", "states", "unit", "genre", "view", "language"].contains(&key.as_str())
        });
        let key = (&model.unit, serde_json::Value::from(settings).to_string());
        alike.entry(key).or_default().push(model);
    }
    let sweeps = alike.into_values().map(|mut sweep| {
        sweep.dedup_by_key(|model| model.number("states"));
        sweep
    });
    sweeps.filter(|sweep| sweep.len() > 1)
}

fn points(sweep: &[&Model], metric: &str) -> Vec<Point> {
    let point = |model: &&Model| {
        let estimate = model.result("dev", metric)?;
        Some(Point {
            x: model.number("states")? as f64,
            y: estimate.value,
            // Models' log probabilities move together over songs, so their intervals would mislead.
            interval: estimate.interval.filter(|_| metric != LN_PROB),
        })
    };
    sweep.iter().filter_map(point).collect()
}

fn figures(sweep: &[&Model], subject: &str) -> Vec<Figure> {
    let chart = |name, title, measure, series: &[(&str, &str)], marks| {
        let series = series
            .iter()
            .map(|&(label, metric)| (label.into(), points(sweep, metric)));
        let curves = Curves {
            measures: ["states", measure],
            series: series.collect(),
            marks,
            from_zero: false,
        };
        let has_points = !curves.series[0].1.is_empty();
        has_points.then(|| Figure::new(name, title, subject, curves.draw()))
    };
    let theirs = WATANABE
        .iter()
        .filter(|theirs| theirs.unit == sweep[0].unit.as_deref());
    let marks = theirs.map(|theirs| ("published, 10 states", theirs.accuracy_pct[0]));
    let ln_probs = [("given its mora pattern", LN_PROB)];
    let accuracies = [
        ("by raw probability", "accuracy_raw"),
        ("by context", "accuracy"),
    ];
    let charts = [
        chart(
            "sweep-log-probability",
            "Log probability",
            "mean of a line",
            &ln_probs,
            Vec::new(),
        ),
        chart(
            "sweep-accuracy",
            "Fill-in-the-blank",
            "% right",
            &accuracies,
            marks.collect(),
        ),
    ];
    charts.into_iter().flatten().collect()
}

fn table(sweep: &[&Model]) -> Exhibit {
    let row = |model: &&Model| {
        let record = Record::default()
            .with("model", &*model.name)
            .with("states", model.number("states"));
        let add = |record: Record, &(column, metric): &(&str, &str)| {
            record.with_estimate(column, model.result("dev", metric))
        };
        let caveats = model.caveats(&COLUMNS.map(|column| ("dev", column.1)));
        COLUMNS.iter().fold(record, add).with("note", caveats)
    };
    let best = |(measure, metric): (&str, &str)| {
        let best = points(sweep, metric)
            .into_iter()
            .max_by(|a, b| a.y.total_cmp(&b.y))?;
        Some(format!(" {measure} is highest at {} states.", best.x))
    };
    let measures = [
        ("Log probability", LN_PROB),
        ("Accuracy by raw probability", "accuracy_raw"),
        ("Accuracy by context", "accuracy"),
    ];
    let bests: String = measures.into_iter().filter_map(best).collect();
    let note = format!("On dev; the other settings are equal.{bests}");
    Exhibit::new("sweep", "Sweep", &note, sweep.iter().map(row).collect())
}
