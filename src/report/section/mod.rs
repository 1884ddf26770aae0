//! The report's sections. One with nothing to show is left out.

mod blend;
mod corpus;
mod genres;
mod learning;
mod meter;
mod ordering;
mod scores;
mod sweeps;
mod themes;
mod watanabe;
mod words;
mod writing;

use anyhow::Result;

use super::catalogue::Catalogue;
use super::document::{Block, Blocks, Document, Exhibit, Section};
use super::{Settings, query};
use crate::store::Store;
use ordering::Comparisons;
pub use scores::headlines;

/// So many genres, the largest, get figures of their own.
const MOST_GENRES: usize = 12;
const NO_GENRE: &str = "no genre";

/// What sections are made from.
struct Facts<'a> {
    store: &'a Store,
    catalogue: Catalogue,
    comparisons: Comparisons,
    /// It reads every song, and gives the totals too.
    splits: Exhibit,
    /// The largest genres, each with its main language. `None` holds the songs without one.
    genres: Vec<(Option<String>, String)>,
    has_more_genres: bool,
    shows_lyrics: bool,
}

type Write = fn(&Facts, &mut Blocks) -> Result<()>;

const SECTIONS: [(&str, Write); 12] = [
    ("Genres", genres::write),
    ("Words", words::write),
    ("Meter", meter::write),
    ("Models", scores::write),
    ("Beside Watanabe et al.", watanabe::write),
    ("Number of states", sweeps::write),
    ("Themes", themes::write),
    ("Learning curves", learning::write),
    ("Parts of the blend", blend::write),
    ("Writing", writing::write),
    ("Corpus", corpus::write),
    ("Method", method),
];

pub fn document(store: &Store, settings: &Settings) -> Result<Document> {
    let recipe = store.setting("recipe")?;
    let is_sample = recipe.as_deref() == Some("sample");
    let subjects = query::table(store, "subjects", [])?;
    let subject = |row: &query::Row| {
        let genre = row.value("genre").as_str().map(String::from);
        (genre, row.text("language").to_owned())
    };
    let mut genres: Vec<_> = query::rows(&subjects).iter().map(subject).collect();
    let named_genres = genres.iter().filter(|genre| genre.0.is_some()).count();
    genres.truncate(MOST_GENRES);
    let facts = Facts {
        store,
        catalogue: Catalogue::read(store)?,
        comparisons: Comparisons::read(store)?,
        splits: query::exhibit(store, "splits", [])?,
        genres,
        has_more_genres: subjects.rows.len() > MOST_GENRES,
        shows_lyrics: is_sample || settings.generated_lyrics,
    };
    let mut sections = Vec::new();
    for (title, write) in SECTIONS {
        let mut blocks = Blocks::default();
        write(&facts, &mut blocks)?;
        let Blocks(blocks) = blocks;
        sections.extend((!blocks.is_empty()).then_some(Section { title, blocks }));
    }
    let title = match recipe {
        Some(name) => format!("Lyrics corpus: {name}"),
        None => "Lyrics corpus".into(),
    };
    let document = Document {
        title: settings.title.clone().unwrap_or(title),
        caveats: caveats(&facts, is_sample),
        totals: totals(&facts, named_genres),
        sections,
    };
    Ok(document.with_distinct_names())
}

fn totals(facts: &Facts, genres: usize) -> Vec<(i64, &'static str)> {
    let splits = query::rows(&facts.splits.table);
    let sum = |column| splits.iter().map(|row| row.count(column)).sum();
    let totals = [
        (sum("songs"), "songs"),
        (sum("lines"), "lines"),
        (sum("words"), "words"),
        (genres as i64, "genres"),
        (facts.catalogue.models().count() as i64, "models"),
    ];
    let agree = |(count, what): (i64, &'static str)| match count {
        1 => (count, what.trim_end_matches('s')),
        _ => (count, what),
    };
    totals.map(agree).into()
}

fn caveats(facts: &Facts, is_sample: bool) -> Vec<String> {
    let mut caveats = Vec::new();
    if is_sample {
        caveats.push(
            "These songs are model-written, and figures from so small a sample only demonstrate \
             the tool. They say nothing about real genres."
                .into(),
        );
    }
    if facts.genres.is_empty() {
        caveats.push("The database holds no kept songs. Add some with “kashi import”.".into());
    }
    let stale = facts.catalogue.models().filter(|(_, model)| model.stale);
    let stale: Vec<&str> = stale.map(|(_, model)| model.name.as_str()).collect();
    if !stale.is_empty() {
        caveats.push(format!(
            "The songs of these models have changed since training, so their results are stale: \
             {}. Train them again before quoting them.",
            stale.join(", ")
        ));
    }
    caveats
}

impl Facts<'_> {
    fn say_if_genres_are_left_out(&self, blocks: &mut Blocks) {
        if self.has_more_genres {
            blocks.paragraph(format!("The {MOST_GENRES} largest genres are shown."));
        }
    }
}

/// In the texts, a blank line parts definitions, and each one's first line is its term.
fn method(facts: &Facts, blocks: &mut Blocks) -> Result<()> {
    let mut texts = vec![include_str!("../templates/corpus-method.txt")];
    if !facts.catalogue.groups.is_empty() {
        texts.push(include_str!("../templates/model-method.txt"));
    }
    texts.push(include_str!("../templates/references.txt"));
    for text in texts {
        let lines: Vec<&str> = text.lines().collect();
        let paragraphs = lines.split(|line| line.is_empty());
        for (term, meaning) in paragraphs.filter_map(<[_]>::split_first) {
            blocks
                .0
                .push(Block::Definition((*term).into(), meaning.join(" ")));
        }
    }
    Ok(())
}
