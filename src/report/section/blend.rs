//! What each part of a blend adds.

use anyhow::Result;

use super::Facts;
use crate::report::document::{Blocks, Layout};
use crate::report::figure::{self, Bar, Figure};
use crate::report::query::{self, Row};

pub fn write(facts: &Facts, blocks: &mut Blocks) -> Result<()> {
    for (_, model) in facts
        .catalogue
        .models()
        .filter(|(_, model)| model.kind == "blend")
    {
        let parts = query::exhibit(facts.store, "blend_parts", [&model.name])?;
        let measures = query::runs(&parts.table, &["measure"]);
        blocks.figures(measures.iter().map(|rows| gains(&model.name, rows)));
        blocks.table(parts.of(&model.name).laid_out(Layout::Folded));
    }
    Ok(())
}

fn gains(model: &str, parts: &[Row]) -> Figure {
    let bar = |row: &Row| {
        let value = row.number("gain").unwrap_or_default();
        Bar {
            label: row.text("part").into(),
            value,
            interval: None,
            colour: usize::from(value < 0.0),
        }
    };
    let bars: Vec<Bar> = parts.iter().map(bar).collect();
    let drawing = figure::bars(
        &bars,
        "how much worse the blend is without the part, on dev",
        &[],
    );
    let subject = format!("{model}, {}", parts[0].text("measure"));
    Figure::new("gains", "Gains", &subject, drawing)
}
