//! What the HMMs' states are, how they follow one another, and where they occur.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;

use super::{Facts, NO_GENRE};
use crate::report::catalogue::{Group, Model};
use crate::report::document::{Blocks, Exhibit, Layout};
use crate::report::figure::{self, Figure, Heat};
use crate::report::published::{Theme, WATANABE_STATES, WATANABE_THEMES};
use crate::report::query::{self, Row};
use crate::report::record::Record;
use crate::report::safe;
use crate::table::Table;

/// So many states, the largest, fit across a figure or a table.
const MOST_STATES: usize = 20;
/// A larger corpus is sampled down to about so many songs.
const MOST_SONGS: i64 = 30_000;
const SONGS_SHOWN: usize = 12;
/// A title may be a song's first line, so a long one is clipped.
const TITLE_COLUMNS: usize = 20;
const TRANSITIONS: &str = "% chance of the column's state after the row's";

/// A song, with the state of each of its lines.
type Path<'a> = (Row<'a>, Vec<usize>);

pub fn write(facts: &Facts, blocks: &mut Blocks) -> Result<()> {
    let groups = facts.catalogue.groups.iter();
    let shown = groups.flat_map(|group| ["stanza", "line"].map(|unit| main_model(group, unit)));
    let shown: Vec<&Model> = shown.flatten().collect();
    if shown.is_empty() {
        return Ok(());
    }
    blocks.paragraph(
        "A content HMM gives each stanza or line a hidden state, learnt from its words alone. States \
         stand in for the themes that Kucharski et al. name in their Figures 6 and 7, though one \
         may as well be a style or a language. One HMM is shown for each set of songs and unit.",
    );
    for model in shown {
        write_model(facts, model, blocks)?;
    }
    write_published(blocks);
    Ok(())
}

fn main_model<'a>(group: &'a Group, unit: &str) -> Option<&'a Model> {
    let hmms = group
        .models
        .iter()
        .filter(|model| model.unit.as_deref() == Some(unit));
    hmms.min_by_key(|model| {
        let states = model.number("states").unwrap_or_default();
        // Floats that are not negative order as their bits do.
        let accuracy = model
            .result("dev", "accuracy")
            .map(|estimate| estimate.value.to_bits());
        (
            !model.is_tested(),
            states.abs_diff(WATANABE_STATES),
            model.number("order"),
            Reverse(accuracy),
        )
    })
}

fn write_model(facts: &Facts, model: &Model, blocks: &mut Blocks) -> Result<()> {
    let (name, unit) = (&model.name, model.unit.as_deref().unwrap_or_default());
    let states = query::exhibit(facts.store, "states", [model.id])?;
    let count = states.table.rows.len();
    blocks.heading(format!("{name}: {count} states, one for each {unit}"));
    blocks.table(states.of(name));
    if count > MOST_STATES {
        blocks.paragraph(format!(
            "Transitions and genres are shown for the {MOST_STATES} largest states."
        ));
    }
    let numbers: Vec<String> = (1..=count.min(MOST_STATES))
        .map(|state| state.to_string())
        .collect();

    let chances = query::exhibit(facts.store, "transitions", [model.id])?;
    let transitions = transitions(&chances.table, &numbers);
    let stride = 1 + model.train_songs / MOST_SONGS;
    let paths = query::table(facts.store, "paths", [model.id, stride])?;
    let genres = paths_by_genre(facts, &paths)?;
    let shares = Heat {
        measure: "% of the genre's lines in each state",
        columns: numbers,
        rows: genres
            .iter()
            .map(|paths| genre_shares(paths, count))
            .collect(),
    };
    let each = SONGS_SHOWN.div_ceil(genres.len().max(1));
    let songs: Vec<&Path> = genres
        .iter()
        .flat_map(|paths| paths.iter().take(each))
        .collect();

    let mut figures = vec![Figure::new(
        "transitions",
        "Transitions",
        name,
        transitions.draw(),
    )];
    if !songs.is_empty() {
        let titles: Vec<String> = songs.iter().map(|song| title(song)).collect();
        let bands = titles
            .iter()
            .zip(&songs)
            .map(|(title, song)| (title.as_str(), &song.1[..]));
        let drawing = figure::ribbons(&bands.collect::<Vec<_>>(), count);
        figures.push(Figure::new(
            "song-states",
            "States through a song",
            name,
            drawing,
        ));
        figures.push(Figure::new(
            "genre-states",
            "States by genre",
            name,
            shares.draw(),
        ));
    }
    blocks.figures(figures);
    let sampled = match stride {
        1 => String::new(),
        _ => format!(" One song in {stride} is counted."),
    };
    let by_genre =
        format!("The share of a genre's lines in each state, on the likeliest path.{sampled}");
    for exhibit in [
        Exhibit {
            table: matrix(&transitions, "from", "to"),
            ..chances
        },
        Exhibit::new(
            "genre-states",
            "States by genre",
            &by_genre,
            matrix(&shares, "genre", "state"),
        ),
        Exhibit::new(
            "song-states",
            "States by song",
            "Each song's three commonest states, with their shares of its lines. Songs are drawn \
             from each genre by a hash, and are not picked.",
            songs.iter().map(|song| song_record(song)).collect(),
        ),
    ] {
        blocks.table(exhibit.of(name).laid_out(Layout::Folded));
    }
    Ok(())
}

fn transitions(table: &Table, numbers: &[String]) -> Heat<'static> {
    let rows = query::rows(table);
    let chances: BTreeMap<_, _> = rows
        .iter()
        .map(|row| {
            (
                (row.text("source"), row.text("target")),
                row.number("chance_pct"),
            )
        })
        .collect();
    let columns = [numbers, &["END".into()]].concat();
    let row = |source: String| {
        let chance = |target: &String| *chances.get(&(source.as_str(), target.as_str()))?;
        let cells = columns.iter().map(chance).collect();
        (source, cells)
    };
    Heat {
        measure: TRANSITIONS,
        rows: [&["START".into()], numbers]
            .concat()
            .into_iter()
            .map(row)
            .collect(),
        columns,
    }
}

/// The songs of each genre that is shown.
fn paths_by_genre<'a>(facts: &Facts, table: &'a Table) -> Result<Vec<Vec<Path<'a>>>> {
    let is_shown = |rows: &Vec<Row>| {
        let mut genres = facts.genres.iter();
        genres.any(|genre| genre.0.as_deref().unwrap_or(NO_GENRE) == rows[0].text("genre"))
    };
    let path = |row: Row<'a>| {
        let states: Vec<Option<usize>> = serde_json::from_str(row.text("states"))?;
        Ok((row, states.into_iter().flatten().collect()))
    };
    let genres = query::runs(table, &["genre"]).into_iter().filter(is_shown);
    genres
        .map(|rows| rows.into_iter().map(path).collect())
        .collect()
}

/// Each state's percentage of these lines, from state 1.
fn shares<'a>(lines: impl Iterator<Item = &'a usize>) -> Vec<f64> {
    let mut counts = Vec::new();
    for &state in lines {
        counts.resize(counts.len().max(state), 0.0);
        counts[state - 1] += 1.0;
    }
    let total: f64 = counts.iter().sum();
    counts.iter().map(|count| 100.0 * count / total).collect()
}

fn genre_shares(songs: &[Path], states: usize) -> (String, Vec<Option<f64>>) {
    let mut shares = shares(songs.iter().flat_map(|song| &song.1));
    shares.resize(states.min(MOST_STATES), 0.0);
    (
        songs[0].0.text("genre").into(),
        shares.into_iter().map(Some).collect(),
    )
}

fn title((row, _): &Path) -> String {
    safe::clipped(row.text("title"), TITLE_COLUMNS)
}

fn song_record(song: &Path) -> Record {
    let mut shares: Vec<(usize, f64)> = (1..).zip(shares(song.1.iter())).collect();
    shares.retain(|state| state.1 > 0.0);
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    let states = shares
        .iter()
        .take(3)
        .map(|(state, share)| format!("{state} ({share:.0}%)"));
    Record::default()
        .with("genre", song.0.text("genre"))
        .with("artist", song.0.value("artist").clone())
        .with("title", title(song))
        .with("states", states.collect::<Vec<_>>().join(", "))
}

/// A heat map's numbers.
fn matrix(heat: &Heat, rows: &str, columns: &str) -> Table {
    let record = |(label, values): &(String, Vec<Option<f64>>)| {
        let cells = heat.columns.iter().zip(values);
        cells.fold(
            Record::default().with(rows, &**label),
            |record, (name, &value)| record.with(&format!("{columns}_{name}_pct"), value),
        )
    };
    heat.rows.iter().map(record).collect()
}

fn write_published(blocks: &mut Blocks) {
    let themes = || (1usize..).zip(&WATANABE_THEMES);
    let record = |(state, theme): (usize, &Theme)| {
        Record::default()
            .with("state", state)
            .with("name", theme.name)
            .with("starts_pct", theme.starts)
            .with("stays_pct", theme.next[state - 1])
            .with("ends_pct", theme.next[WATANABE_THEMES.len()])
            .with("words", theme.words)
    };
    blocks.heading("Published: Watanabe et al.'s verse HMM");
    blocks.table(Exhibit::new(
        "watanabe-table-4",
        "Table 4, representative words",
        "The paper shows eight of its ten states. Its authors named them and translated the words. \
         The last three are genres, which a song seldom leaves.",
        themes().map(record).collect(),
    ));
    let starts = themes().map(|(_, theme)| Some(theme.starts)).chain([None]);
    let row = |(state, theme): (usize, &Theme)| {
        (
            format!("{state} {}", theme.name),
            theme.next.map(Some).into(),
        )
    };
    let transitions = Heat {
        measure: TRANSITIONS,
        columns: themes()
            .map(|(state, _)| state.to_string())
            .chain(["END".into()])
            .collect(),
        rows: [("START".into(), starts.collect())]
            .into_iter()
            .chain(themes().map(row))
            .collect(),
    };
    blocks.figures([Figure::new(
        "transitions",
        "Transitions",
        "published",
        transitions.draw(),
    )]);
    let (title, note) = (
        "Table 3, transitions",
        "As published; two states are left out.",
    );
    let table = Exhibit::new(
        "watanabe-table-3",
        title,
        note,
        matrix(&transitions, "from", "to"),
    );
    blocks.table(table.laid_out(Layout::Folded));
}
