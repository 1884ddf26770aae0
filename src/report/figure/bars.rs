//! Labelled bars from zero, with their intervals.

use super::{Axis, Drawing, ROW, WIDTH, colour, row_labels};

/// The room for each bar's value, right of the chart.
const VALUES: f64 = 56.0;

pub struct Bar {
    pub label: String,
    pub value: f64,
    pub interval: Option<(f64, f64)>,
    pub colour: usize,
}

/// `marks` are values to rule across the bars, with their names.
pub fn bars(bars: &[Bar], measure: &str, marks: &[(&str, f64)]) -> Drawing {
    let mut drawing = Drawing::default();
    let (labels, left) = row_labels(bars.iter().map(|bar| bar.label.as_str()));
    let reach = |bar: &Bar| [0.0, bar.value, bar.interval.map_or(0.0, |ends| ends.1)];
    let values = bars.iter().flat_map(reach);
    let values = values.chain(marks.iter().map(|mark| mark.1));
    let axis = Axis::new(values, 0.01, (left, WIDTH - VALUES));
    let top = 16.0 * marks.len() as f64;
    let bottom = top + ROW * bars.len() as f64 + 4.0;
    for (x, label) in axis.ticks() {
        drawing.line(&[(x, top), (x, bottom)], "rule", 1.0);
        drawing.text((x, bottom + 10.0), "middle muted", &label);
    }
    for (index, (bar, label)) in bars.iter().zip(&labels).enumerate() {
        let y = top + ROW * (index as f64 + 0.6);
        let (zero, end) = (axis.place(0.0), axis.place(bar.value));
        let size = ((end - zero).abs(), 13.0);
        drawing.text((left - 8.0, y), "end", label);
        drawing.rectangle((zero.min(end), y - 6.5), size, &colour(bar.colour), 0.85);
        if let Some((low, high)) = bar.interval {
            drawing.line(&[(axis.place(low), y), (axis.place(high), y)], "", 1.5);
        }
        drawing.text((WIDTH, y), "end muted", &format!("{:.1}", bar.value));
    }
    for (index, &(name, value)) in marks.iter().enumerate() {
        let (x, y) = (axis.place(value), 16.0 * index as f64);
        drawing.line(&[(x, y + 2.0), (x, bottom)], "muted dashed", 1.0);
        match x > 0.6 * WIDTH && index == 0 || x > 0.8 * WIDTH {
            true => drawing.text((x - 4.0, y + 7.0), "end muted", name),
            false => drawing.text((x + 4.0, y + 7.0), "muted", name),
        }
    }
    let middle = (left + WIDTH - VALUES) / 2.0;
    drawing.text((middle, bottom + 28.0), "middle muted", measure);
    drawing.height = bottom + 38.0;
    drawing
}
