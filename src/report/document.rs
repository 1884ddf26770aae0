//! What a report says, in no particular format. All text here is plain: formats escape it.

use super::figure::Figure;
use super::safe;
use crate::table::Table;

pub struct Document {
    pub title: String,
    /// What a reader must know before any figure.
    pub caveats: Vec<String>,
    /// Counts, each with what it counts.
    pub totals: Vec<(i64, &'static str)>,
    pub sections: Vec<Section>,
}

pub struct Section {
    pub title: &'static str,
    pub blocks: Vec<Block>,
}

pub enum Block {
    Heading(String),
    Paragraph(String),
    /// A term, and what it means.
    Definition(String, String),
    Table(Exhibit),
    /// Shown side by side. Their numbers are always in a table too.
    Figures(Vec<Figure>),
    /// Generated songs: who wrote each, and its lines.
    Verses(Vec<(String, Vec<String>)>),
}

/// A table with its caption.
///
/// Column names say how to show them: `x_pct` is a percentage, and `x_low` and `x_high`, following
/// `x`, are its interval.
#[derive(Clone)]
pub struct Exhibit {
    /// The stem of its files' names.
    pub name: String,
    pub title: String,
    pub note: String,
    pub table: Table,
    pub layout: Layout,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Rows,
    /// Each row is shown as a column.
    Columns,
    /// The page shows only the title until it is opened.
    Folded,
    /// Too long to read, so only a CSV file.
    Download,
}

impl Exhibit {
    pub fn new(name: &str, title: &str, note: &str, table: Table) -> Self {
        Self {
            name: name.into(),
            title: title.into(),
            note: note.into(),
            table,
            layout: Layout::Rows,
        }
    }

    pub fn laid_out(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// Tells one of several such tables by its subject.
    pub fn of(mut self, subject: &str) -> Self {
        self.name = format!("{}-{}", self.name, safe::slug(subject));
        self.title = format!("{}: {subject}", self.title);
        self
    }
}

/// A section's blocks. Empty tables and rows of no figures are left out.
#[derive(Default)]
pub struct Blocks(pub Vec<Block>);

impl Blocks {
    pub fn heading(&mut self, text: impl Into<String>) {
        self.0.push(Block::Heading(text.into()));
    }

    pub fn paragraph(&mut self, text: impl Into<String>) {
        self.0.push(Block::Paragraph(text.into()));
    }

    pub fn table(&mut self, exhibit: Exhibit) {
        if !exhibit.table.rows.is_empty() {
            self.0.push(Block::Table(exhibit));
        }
    }

    pub fn figures(&mut self, figures: impl IntoIterator<Item = Figure>) {
        let figures: Vec<Figure> = figures.into_iter().collect();
        if !figures.is_empty() {
            self.0.push(Block::Figures(figures));
        }
    }
}

impl Document {
    /// Numbers the names that repeat, since each is a file's.
    pub fn with_distinct_names(mut self) -> Self {
        let mut taken = std::collections::BTreeSet::new();
        let mut claim = |kind: &'static str, name: &mut String| {
            let stem = name.clone();
            let mut number = 1;
            while !taken.insert((kind, name.clone())) {
                number += 1;
                *name = format!("{stem}-{number}");
            }
        };
        for block in self.sections.iter_mut().flat_map(|part| &mut part.blocks) {
            match block {
                Block::Table(exhibit) => claim("table", &mut exhibit.name),
                Block::Figures(figures) => figures
                    .iter_mut()
                    .for_each(|figure| claim("figure", &mut figure.name)),
                _ => {}
            }
        }
        self
    }
}
