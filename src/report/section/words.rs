//! Each genre's commonest words, and those that set it apart.

use anyhow::Result;

use super::Facts;
use crate::report::document::{Blocks, Exhibit, Layout};
use crate::report::figure::{self, Bar, Figure};
use crate::report::query::{self, Row};
use crate::report::record::Record;
use crate::table::Table;

pub fn write(facts: &Facts, blocks: &mut Blocks) -> Result<()> {
    let Some(counts) = word_counts(facts)? else {
        return Ok(());
    };
    blocks.paragraph(
        "After Kucharski et al.'s Figures 1 and 2: each genre's fifty commonest words, stop words \
         apart. A word's size goes with the square root of its count.",
    );
    facts.say_if_genres_are_left_out(blocks);
    blocks.figures(
        query::runs(&counts.table, &["genre"])
            .iter()
            .map(|rows| cloud(rows)),
    );
    let note = "Commonest first, stop words apart.";
    let list = Exhibit::new(
        "commonest-words",
        "Commonest words",
        note,
        lists(&counts.table),
    );
    blocks.table(list.laid_out(Layout::Folded));
    blocks.table(counts.laid_out(Layout::Download));

    let shown = serde_json::to_string(&facts.genres)?;
    let keyness = query::exhibit(facts.store, "keyness", [shown])?;
    if !keyness.table.rows.is_empty() {
        blocks.heading("What sets each genre apart");
        let genres = query::runs(&keyness.table, &["genre"]);
        blocks.figures(genres.iter().map(|rows| key_bars(rows)));
        let list = Exhibit::new(
            "key-words",
            "Key words",
            &keyness.note,
            lists(&keyness.table),
        );
        blocks.table(list.laid_out(Layout::Folded));
        let note = "The counts behind the key words.".into();
        blocks.table(Exhibit { note, ..keyness }.laid_out(Layout::Download));
    }
    Ok(())
}

/// The commonest words of all the genres shown, if there are any.
fn word_counts(facts: &Facts) -> Result<Option<Exhibit>> {
    let each =
        |(genre, language): &(_, _)| query::exhibit(facts.store, "word_counts", (genre, language));
    let exhibits = facts.genres.iter().map(each).collect::<Result<Vec<_>>>()?;
    let joined = exhibits.into_iter().reduce(|mut all, more| {
        all.table.rows.extend(more.table.rows);
        all
    });
    Ok(joined.filter(|all| !all.table.rows.is_empty()))
}

/// One row a genre, with its words in order.
fn lists(table: &Table) -> Table {
    let list = |rows: &Vec<Row>| {
        let words: Vec<&str> = rows.iter().map(|row| row.text("word")).collect();
        let record = Record::default().with("genre", rows[0].text("genre"));
        record.with("words", words.join(", "))
    };
    query::runs(table, &["genre"]).iter().map(list).collect()
}

fn cloud(rows: &[Row]) -> Figure {
    let words = rows
        .iter()
        .map(|row| (row.text("word"), row.count("tokens")));
    let drawing = figure::cloud(&words.collect::<Vec<_>>());
    Figure::new("cloud", "Commonest words", rows[0].text("genre"), drawing)
}

fn key_bars(rows: &[Row]) -> Figure {
    let bar = |row: &Row| Bar {
        label: row.text("word").into(),
        value: row.number("log_likelihood").unwrap_or_default(),
        interval: None,
        colour: 0,
    };
    let bars: Vec<Bar> = rows.iter().take(10).map(bar).collect();
    let drawing = figure::bars(&bars, "log-likelihood against the other genres", &[]);
    Figure::new("keyness", "Key words", rows[0].text("genre"), drawing)
}
