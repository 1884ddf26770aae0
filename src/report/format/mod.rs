//! Prints a document as a page, and as Markdown, LaTeX, CSV and SVG files.

mod grid;
mod html;
mod latex;
mod markdown;

use anyhow::Result;

use super::document::{Block, Document, Layout};
use super::folder::Files;
use super::{PAGE, safe};
use crate::table::{Format, Table, Value};
use grid::Grid;
pub use grid::{count, heading, without_intervals};

pub fn files(document: &Document) -> Result<Files> {
    let mut files = Files::from([
        (PAGE.into(), html::page(document)?),
        ("report.md".into(), markdown::document(document)),
    ]);
    for block in document.sections.iter().flat_map(|part| &part.blocks) {
        match block {
            Block::Table(exhibit) => {
                let path = |extension| format!("tables/{}.{extension}", exhibit.name);
                files.insert(path("csv"), csv(&exhibit.table)?);
                if exhibit.layout != Layout::Download {
                    files.insert(path("md"), markdown::table(exhibit));
                    files.insert(path("tex"), latex::table(exhibit));
                }
            }
            Block::Figures(figures) => files.extend(
                figures
                    .iter()
                    .map(|figure| (format!("figures/{}.svg", figure.name), figure.file())),
            ),
            _ => {}
        }
    }
    Ok(files)
}

fn csv(table: &Table) -> Result<String> {
    let mut table = table.clone();
    for cell in table.rows.iter_mut().flatten() {
        if let Value::Text(text) = cell {
            *text = safe::text(text);
        }
    }
    let mut bytes = Vec::new();
    table.write(Format::Csv, &mut bytes)?;
    // Without a byte-order mark, Excel garbles all but ASCII.
    let mark = if bytes.is_ascii() { "" } else { "\u{FEFF}" };
    Ok(mark.to_owned() + str::from_utf8(&bytes)?)
}
