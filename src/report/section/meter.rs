//! How long lines and phrases are.

use anyhow::Result;

use super::{Facts, NO_GENRE};
use crate::report::document::{Blocks, Exhibit, Layout};
use crate::report::figure::{Curves, Figure, Point};
use crate::report::query::{self, Row};
use crate::report::record::Record;

/// A figure ends at the length that holds so much of the lines, and at most at `LONGEST`.
const SHOWN_PCT: f64 = 99.0;
const LONGEST: i64 = 100;

pub fn write(facts: &Facts, blocks: &mut Blocks) -> Result<()> {
    let lengths = query::exhibit(facts.store, "lengths", [])?;
    let distributions = query::runs(&lengths.table, &["genre", "unit"]);
    let (mut figures, mut records) = (Vec::new(), Vec::new());
    for (genre, language) in &facts.genres {
        let genre = genre.as_deref().unwrap_or(NO_GENRE);
        let find = |unit| {
            let is_it =
                |rows: &&Vec<Row>| rows[0].text("genre") == genre && rows[0].text("unit") == unit;
            distributions.iter().find(is_it)
        };
        let Some((lines, phrases)) = find("lines").zip(find("phrases")) else {
            continue;
        };
        let unit = if language.starts_with("ja") {
            "moras"
        } else {
            "syllables"
        };
        let end = percentile(lines, SHOWN_PCT).min(LONGEST);
        let curves = Curves {
            measures: [unit, "% of lines or phrases"],
            series: vec![
                ("lines".into(), points(lines, end)),
                ("phrases".into(), points(phrases, end)),
            ],
            from_zero: true,
            ..Curves::default()
        };
        figures.push(Figure::new("meter", "Lengths", genre, curves.draw()));
        let record = Record::default()
            .with("genre", genre)
            .with("unit", unit)
            .with("median_line", percentile(lines, 50.0))
            .with("commonest_lines", commonest(lines))
            .with("median_phrase", percentile(phrases, 50.0))
            .with("commonest_phrases", commonest(phrases));
        records.push(record);
    }
    facts.say_if_genres_are_left_out(blocks);
    blocks.figures(figures);
    blocks.table(Exhibit::new(
        "meter",
        "Typical lengths",
        "The three commonest lengths, each with its share. Lines and phrases of unknown length are \
         left out.",
        records.into_iter().collect(),
    ));
    blocks.table(lengths.laid_out(Layout::Download));
    Ok(())
}

fn share(row: &Row) -> f64 {
    row.number("share_pct").unwrap_or_default()
}

/// The rows are in order of length.
fn percentile(rows: &[Row], pct: f64) -> i64 {
    let mut sum = 0.0;
    let reached = rows.iter().find(|row| {
        sum += share(row);
        sum >= pct
    });
    reached.map_or(0, |row| row.count("moras"))
}

fn points(rows: &[Row], end: i64) -> Vec<Point> {
    let point = |length: i64| {
        let row = rows.iter().find(|row| row.count("moras") == length);
        (length as f64, row.map_or(0.0, share)).into()
    };
    (1..=end).map(point).collect()
}

fn commonest(rows: &[Row]) -> String {
    let mut rows = rows.to_vec();
    rows.sort_by_key(|row| -row.count("count"));
    let describe = |row: &Row| format!("{} ({:.0}%)", row.count("moras"), share(row));
    rows.iter()
        .take(3)
        .map(describe)
        .collect::<Vec<_>>()
        .join(", ")
}
