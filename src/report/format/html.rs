//! The page. It loads nothing and runs nothing.

use anyhow::Result;
use minijinja::{Environment, Value, context};

use super::grid::{Cell, Grid, count};
use crate::report::document::{Block, Document, Layout, Section};
use crate::report::figure::{self, Figure};
use crate::report::safe;

pub fn page(document: &Document) -> Result<String> {
    let total = |(number, what): &(i64, &str)| context! { number => count(*number), what => *what };
    let style = [figure::STYLE, include_str!("../templates/page.css")].concat();
    let values = context! {
        title => safe::text(&document.title),
        caveats => texts(&document.caveats),
        totals => list(&document.totals, total),
        sections => list(&document.sections, section),
        style => Value::from_safe_string(style),
        version => env!("CARGO_PKG_VERSION"),
    };
    // The name's ending turns escaping on.
    let template = include_str!("../templates/page.html");
    Ok(Environment::new().render_named_str("page.html", template, values)?)
}

fn list<T>(items: &[T], value: impl Fn(&T) -> Value) -> Value {
    items.iter().map(value).collect()
}

fn texts(texts: &[String]) -> Value {
    list(texts, |text| safe::text(text).into())
}

fn section(section: &Section) -> Value {
    context! {
        id => safe::slug(section.title),
        title => section.title,
        blocks => list(&section.blocks, block),
    }
}

fn block(block: &Block) -> Value {
    match block {
        Block::Heading(text) => context! { heading => safe::text(text) },
        Block::Paragraph(text) => context! { paragraph => safe::text(text) },
        Block::Definition(term, text) => context! { term => term, paragraph => text },
        Block::Table(exhibit) => context! {
            table => &exhibit.name,
            title => safe::text(&exhibit.title),
            note => safe::text(&exhibit.note),
            open => exhibit.layout != Layout::Folded,
            rows => (exhibit.layout != Layout::Download)
                .then(|| list(&Grid::of(exhibit).rows, |row| list(row, cell))),
        },
        Block::Figures(figures) => context! { figures => list(figures, figure) },
        Block::Verses(verses) => context! {
            verses => list(verses, |(writer, lines)| {
                context! { writer => safe::text(writer), lines => texts(lines) }
            }),
        },
    }
}

fn cell(cell: &Cell) -> Value {
    let class = match (cell.numeric, cell.is_long()) {
        (true, _) => "number",
        (_, true) => "long",
        _ => "text",
    };
    context! { text => &cell.text, interval => cell.interval.clone(), class => class }
}

fn figure(figure: &Figure) -> Value {
    context! {
        name => &figure.name,
        title => safe::text(&figure.title),
        svg => Value::from_safe_string(figure.inline()),
    }
}
