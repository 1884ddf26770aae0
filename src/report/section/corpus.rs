//! Where the songs came from, and what was left out.

use anyhow::Result;

use super::Facts;
use crate::report::document::{Blocks, Layout};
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
    blocks.table(query::exhibit(facts.store, "exclusions", [])?);
    blocks.table(facts.splits.clone());
    blocks.table(query::exhibit(facts.store, "coverage", [])?);
    for name in ["languages", "cleaning"] {
        blocks.table(query::exhibit(facts.store, name, [])?.laid_out(Layout::Folded));
    }
    Ok(())
}
