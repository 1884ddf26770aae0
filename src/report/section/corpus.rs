//! Where the songs came from, and what was left out.

use anyhow::Result;

use super::Facts;
use crate::report::document::{Block, Blocks, Layout, Section};
use crate::report::query;

pub fn write(facts: &Facts, blocks: &mut Blocks) -> Result<()> {
    let mut sources = query::exhibit(facts.store, "sources", [])?;
    for row in &mut sources.table.rows {
        // The folders above a source say nothing of it, and too much of its owner's machine.
        let path = row[0].as_str().unwrap_or_default();
        row[0] = path
            .rsplit(['/', '\\'])
            .find(|part| !part.is_empty())
            .into();
    }
    blocks.table(sources);
    for (name, layout) in [
        ("exclusions", Layout::Rows),
        ("splits", Layout::Rows),
        ("coverage", Layout::Rows),
        ("languages", Layout::Folded),
        ("cleaning", Layout::Folded),
    ] {
        blocks.table(query::exhibit(facts.store, name, [])?.laid_out(layout));
    }
    Ok(())
}

/// The kept songs, lines and words: sums of the table of splits, which reads every song.
pub fn totals(sections: &[Section]) -> Vec<(i64, &'static str)> {
    let mut blocks = sections.iter().flat_map(|section| &section.blocks);
    let splits = blocks.find_map(|block| match block {
        Block::Table(exhibit) if exhibit.name == "splits" => Some(query::rows(&exhibit.table)),
        _ => None,
    });
    let sum = |column| splits.iter().flatten().map(|row| row.count(column)).sum();
    ["songs", "lines", "words"]
        .map(|column| (sum(column), column))
        .into()
}
