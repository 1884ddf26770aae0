//! What the models write, beside what people wrote.

use anyhow::Result;

use super::Facts;
use super::ordering::{Entrant, reversals};
use crate::report::catalogue::Group;
use crate::report::document::{Block, Blocks, Exhibit};
use crate::report::figure::{Curves, Figure, Point};
use crate::report::published::{GENRES, SECTION_8_1};
use crate::report::query::{self, Row};
use crate::report::record::Record;
use crate::table::Table;

/// The writers that are measured once for all the models of a group, in the order of
/// [`SECTION_8_1`].
const OTHER_WRITERS: [&str; 3] = ["human", "kucharski bigram", "kucharski trigram"];
const DIAGNOSTIC: &str = "trigram_perplexity";
/// The distances, in lines, that the table of topics shows.
const DISTANCES: [i64; 6] = [1, 2, 3, 4, 6, 8];

/// Who wrote some songs, and the rows about them.
struct Writer<'a> {
    name: &'a str,
    /// Its row of [`SECTION_8_1`].
    published_as: Option<usize>,
    rows: Vec<Row<'a>>,
}

pub fn write(facts: &Facts, blocks: &mut Blocks) -> Result<()> {
    let measures = query::exhibit(facts.store, "writing", [])?;
    let topics = query::exhibit(facts.store, "topics", [])?;
    for group in &facts.catalogue.groups {
        let like = |model: &Exhibit, table| {
            Exhibit::new(&model.name, &model.title, &model.note, table).of(&group.songs)
        };
        let measured = writers(group, &measures.table);
        let columns = &measures.table.columns[2..];
        blocks.table(like(
            &measures,
            measured
                .iter()
                .map(|writer| record(writer, columns))
                .collect(),
        ));
        write_diagnostic(group, &measured, blocks);
        let started = writers(group, &topics.table);
        blocks.figures((!started.is_empty()).then(|| topic_figure(group, &started)));
        blocks.table(like(&topics, started.iter().map(topic_record).collect()));
    }
    if !blocks.0.is_empty() {
        blocks.paragraph("None of this says whether a song is good. For people to judge that, “kashi blind” writes a \
             sheet of human and generated lines, after Kucharski et al.'s section 8.2.");
    }
    if facts.shows_lyrics {
        write_samples(facts, blocks)?;
    }
    Ok(())
}

/// The people and the paper's generators, then each of the group's models.
fn writers<'a>(group: &'a Group, table: &'a Table) -> Vec<Writer<'a>> {
    let runs = query::runs(table, &["model", "writer"]);
    let find = |model: &str, writer: &str| {
        let is_it =
            |rows: &&Vec<Row>| rows[0].text("model") == model && rows[0].text("writer") == writer;
        runs.iter().find(is_it).cloned()
    };
    let others = OTHER_WRITERS
        .iter()
        .enumerate()
        .filter_map(|(index, writer)| {
            Some(Writer {
                name: SECTION_8_1[index],
                published_as: Some(index),
                rows: group
                    .models
                    .iter()
                    .find_map(|model| find(&model.name, writer))?,
            })
        });
    let lstms = group.models.iter().filter(|model| model.kind == "lstm");
    let lstm = lstms
        .filter(|model| find(&model.name, "model").is_some())
        .min_by_key(|model| {
            (
                !model.is_set("preset", "kucharski"),
                !model.sees_earlier_lines(),
            )
        });
    let models = group.models.iter().filter_map(|model| {
        Some(Writer {
            name: &model.name,
            published_as: lstm
                .filter(|lstm| lstm.id == model.id)
                .map(|_| OTHER_WRITERS.len()),
            rows: find(&model.name, "model")?,
        })
    });
    others.chain(models).collect()
}

fn record(writer: &Writer, columns: &[String]) -> Record {
    let add =
        |record: Record, column: &String| record.with(column, writer.rows[0].value(column).clone());
    let columns = columns.iter().filter(|column| *column != DIAGNOSTIC);
    columns.fold(Record::default().with("writer", writer.name), add)
}

fn write_diagnostic(group: &Group, writers: &[Writer], blocks: &mut Blocks) {
    let genre = group.genre.as_deref().unwrap_or_default();
    let theirs = GENRES.iter().find(|theirs| theirs.is(genre));
    let (mut records, mut entrants) = (Vec::new(), Vec::new());
    for writer in writers {
        let Some(here) = writer.rows[0].number(DIAGNOSTIC) else {
            continue;
        };
        let entrant = theirs
            .zip(writer.published_as)
            .map(|(theirs, index)| Entrant {
                name: SECTION_8_1[index],
                here,
                published: theirs.perplexities[index],
                ours: (),
            });
        let record = Record::default()
            .with("writer", writer.name)
            .with(DIAGNOSTIC, here);
        records.push(record.with(
            "published",
            entrant.as_ref().map(|entrant| entrant.published),
        ));
        entrants.extend(entrant);
    }
    let table = Exhibit::new(
        "kucharski-8-1",
        "A diagnostic, after Kucharski et al.'s section 8.1",
        "One trigram scores every writer's songs. It favours its own kind, so this says how like a \
         trigram a writer is, and not how good: compare models by their held-out perplexity. The \
         paper's figures are low because its script rewards unseen events, and its \
         validation songs were in training.",
        records.into_iter().collect(),
    );
    blocks.table(table.of(&group.songs));
    let sentences = reversals(&entrants, |_, _| None);
    if !sentences.is_empty() {
        blocks.paragraph(format!(
            "{} Here the corpus's songs are truly held out, and unseen events cost what they should.",
            sentences.join(" ")
        ));
    }
}

fn topic_figure(group: &Group, writers: &[Writer]) -> Figure {
    let point = |row: &Row| {
        let excess = row.number("on_topic_pct")? - row.number("chance_pct")?;
        Some(Point::from((row.number("distance")?, excess)))
    };
    let series = |writer: &Writer| {
        (
            writer.name.into(),
            writer.rows.iter().filter_map(point).collect(),
        )
    };
    let curves = Curves {
        measures: ["lines after the start word", "% on topic, above chance"],
        series: writers.iter().map(series).collect(),
        from_zero: true,
        ..Curves::default()
    };
    Figure::new(
        "topic",
        "How long a topic lasts",
        &group.songs,
        curves.draw(),
    )
}

fn topic_record(writer: &Writer) -> Record {
    let add = |record: Record, distance: &i64| {
        let row = writer
            .rows
            .iter()
            .find(|row| row.count("distance") == *distance);
        record.with(
            &format!("after_{distance}_pct"),
            row.and_then(|row| row.number("on_topic_pct")),
        )
    };
    let lines = |row: &Row| row.count("lines") as f64;
    let by_chance = |row: &Row| lines(row) * row.number("chance_pct").unwrap_or_default();
    let chance =
        writer.rows.iter().map(by_chance).sum::<f64>() / writer.rows.iter().map(lines).sum::<f64>();
    let record = DISTANCES
        .iter()
        .fold(Record::default().with("writer", writer.name), add);
    record.with("chance_pct", chance.is_finite().then_some(chance))
}

fn write_samples(facts: &Facts, blocks: &mut Blocks) -> Result<()> {
    let samples = query::table(facts.store, "samples", [])?;
    let verse = |rows: &Vec<Row>| {
        let writer = format!("{}, seed {}", rows[0].text("model"), rows[0].count("seed"));
        (
            writer,
            rows.iter().map(|row| row.text("text").into()).collect(),
        )
    };
    let verses: Vec<_> = query::runs(&samples, &["model"])
        .iter()
        .map(verse)
        .collect();
    if !verses.is_empty() {
        blocks.heading("Generated lyrics");
        blocks.paragraph("Each model's first sample under its default settings. None was picked.");
        blocks.0.push(Block::Verses(verses));
    }
    Ok(())
}
