//! How each LSTM's training went.

use anyhow::Result;

use super::Facts;
use crate::report::document::{Blocks, Layout};
use crate::report::figure::{Curves, Figure, Point};
use crate::report::query::{self, Row};

pub fn write(facts: &Facts, blocks: &mut Blocks) -> Result<()> {
    let (mut figures, mut tables) = (Vec::new(), Vec::new());
    for (_, model) in facts
        .catalogue
        .models()
        .filter(|(_, model)| model.kind == "lstm")
    {
        let checks = query::exhibit(facts.store, "learning_curve", [&model.name])?;
        let rows = query::rows(&checks.table);
        let points = |loss: fn(&Row) -> Option<f64>| -> Vec<Point> {
            let point = |row: &Row| row.number("epoch").zip(loss(row)).map(Point::from);
            rows.iter().filter_map(point).collect()
        };
        let curves = Curves {
            measures: ["epochs", "loss, nats a token"],
            series: vec![
                (
                    "training, with dropout".into(),
                    points(|row| row.number("train_loss")),
                ),
                (
                    "dev".into(),
                    points(|row| row.number("dev_perplexity").map(f64::ln)),
                ),
            ],
            ..Curves::default()
        };
        if !rows.is_empty() {
            figures.push(Figure::new("learning", "Loss", &model.name, curves.draw()));
        }
        tables.push(checks.of(&model.name).laid_out(Layout::Folded));
    }
    blocks.figures(figures);
    tables.into_iter().for_each(|table| blocks.table(table));
    Ok(())
}
