//! What one part adds to a blend.

use crate::table::Table;

pub struct Ablation {
    pub task: &'static str,
    pub metric: &'static str,
    pub part: &'static str,
    pub with: f64,
    pub without: f64,
    pub alone: Option<f64>,
    pub items: usize,
}

/// The rows of `blend_ablation`.
pub fn table(ablations: impl IntoIterator<Item = Ablation>) -> Table {
    let mut table = Table::new(&[
        "task",
        "metric",
        "part",
        "value_with",
        "value_without",
        "value_alone",
        "items",
    ]);
    for row in ablations {
        table.push([
            row.task.into(),
            row.metric.into(),
            row.part.into(),
            row.with.into(),
            row.without.into(),
            row.alone.into(),
            row.items.into(),
        ]);
    }
    table
}
