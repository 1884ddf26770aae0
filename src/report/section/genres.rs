//! The genre table, and Kucharski et al.'s beside it.

use anyhow::Result;

use super::Facts;
use crate::report::document::{Blocks, Exhibit, Layout};
use crate::report::format;
use crate::report::published::{FIGURE_5, GENRES};
use crate::report::query::{self, Row};
use crate::report::record::Record;
use crate::table::Value;

/// So many genres read best as columns.
const SIDE_BY_SIDE: usize = 6;

pub fn write(facts: &Facts, blocks: &mut Blocks) -> Result<()> {
    let mut genres = query::exhibit(facts.store, "genres", [])?;
    let rows = query::rows(&genres.table);
    let (variety, published) = (variety(&rows), beside_published(&rows));
    if rows.len() <= SIDE_BY_SIDE {
        genres.layout = Layout::Columns;
    }
    blocks.table(genres);
    if facts.genres.iter().any(|genre| genre.0.is_none()) {
        blocks.paragraph(
            "Songs without a genre count in the totals, but have no genre statistics. \
             “kashi import --genre” gives them one.",
        );
    }
    variety.into_iter().for_each(|text| blocks.paragraph(text));
    published.into_iter().for_each(|table| blocks.table(table));
    Ok(())
}

/// Whether song length decides which genre seems to have the most varied words.
fn variety(genres: &[Row]) -> Option<String> {
    let highest = |column| {
        let value = |row: &Row| Some((row.number(column)?, row.text("genre").to_owned()));
        let values = genres.iter().filter_map(value);
        values.max_by(|a, b| a.0.total_cmp(&b.0))
    };
    let (unique, by_song) = highest("unique_words_pct")?;
    let (moving, by_window) = highest("moving_ttr_pct")?;
    let with_length_held = match by_song == by_window {
        true => "it is still the most varied".to_owned(),
        false => format!("{by_window} is the most varied"),
    };
    (genres.len() > 1).then(|| {
        format!(
            "The largest share of unique words a song is in {by_song} ({unique:.2}%). \
             In windows of equal length, {with_length_held} ({moving:.2}%)."
        )
    })
}

fn beside_published(genres: &[Row]) -> Option<Exhibit> {
    let pairs: Vec<_> = GENRES
        .iter()
        .filter_map(|theirs| {
            Some((
                genres.iter().find(|row| theirs.is(row.text("genre")))?,
                theirs,
            ))
        })
        .collect();
    let measure = |(index, column): (usize, &&str)| {
        let unit = if column.ends_with("_pct") { ", %" } else { "" };
        let start = Record::default().with("measure", format::heading(column) + unit);
        pairs.iter().fold(start, |record, (row, theirs)| {
            let (ours, published) = (row.value(column), theirs.statistics[index]);
            let like_ours = match ours {
                Value::Integer(_) => Value::Integer(published as i64),
                _ => Value::Real(published),
            };
            let difference = ours.as_f64().map(|ours| 100.0 * (ours / published - 1.0));
            record
                .with(&format!("{}_here", theirs.name), ours.clone())
                .with(&format!("{}_published", theirs.name), like_ours)
                .with(&format!("{}_difference_pct", theirs.name), difference)
        })
    };
    (!pairs.is_empty()).then(|| {
        Exhibit::new(
            "kucharski-figure-5",
            "Beside Kucharski et al.'s Figure 5",
            "Genres are matched by name alone, so the songs may be other ones: the paper's gospel \
             corpus is not available. Its authors counted tokens that are not alphabetic too, and excluded \
             no song; the plain profile comes closest to it.",
            FIGURE_5.iter().enumerate().map(measure).collect(),
        )
    })
}
