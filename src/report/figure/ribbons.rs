//! Songs as bands, coloured by the state of each line.

use super::{COLOURS, Drawing, ROW, WIDTH, colour, row_labels};

/// States count from 1. Those beyond the colours share the last.
pub fn ribbons(songs: &[(&str, &[usize])], states: usize) -> Drawing {
    let mut drawing = Drawing::default();
    let name = |state: usize| match state == COLOURS && states > COLOURS {
        true => format!("{state} and over"),
        false => state.to_string(),
    };
    let names: Vec<String> = (1..=states.min(COLOURS)).map(name).collect();
    drawing.legend(names.iter().map(String::as_str));
    drawing.height += 6.0;
    let (labels, left) = row_labels(songs.iter().map(|song| song.0));
    for (label, (_, path)) in labels.iter().zip(songs) {
        let (mut x, y) = (left, drawing.height);
        drawing.text((left - 8.0, y + ROW / 2.0), "end", label);
        for run in path.chunk_by(|a, b| a == b) {
            let width = (WIDTH - left) * run.len() as f64 / path.len() as f64;
            let class = colour(run[0].clamp(1, COLOURS) - 1);
            drawing.rectangle((x, y + 3.0), (width, ROW - 6.0), &class, 0.9);
            x += width;
        }
        drawing.height += ROW;
    }
    drawing
}
