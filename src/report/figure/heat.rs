//! Heat maps of percentages.

use super::{Drawing, ROW, WIDTH, colour, row_labels};

pub struct Heat<'a> {
    /// What the columns are.
    pub measure: &'a str,
    pub columns: Vec<String>,
    pub rows: Vec<(String, Vec<Option<f64>>)>,
}

impl Heat<'_> {
    pub fn draw(&self) -> Drawing {
        let mut drawing = Drawing::default();
        let (labels, left) = row_labels(self.rows.iter().map(|row| row.0.as_str()));
        let width = (WIDTH - left) / self.columns.len() as f64;
        let (top, height) = (2.0 * ROW, 1.2 * ROW);
        let font = format!(" font-size=\"{:.1}\"", (width / 2.0).min(11.0));
        drawing.text(((left + WIDTH) / 2.0, 8.0), "middle muted", self.measure);
        for (index, name) in self.columns.iter().enumerate() {
            let x = left + width * (index as f64 + 0.5);
            drawing.styled_text((x, top - 10.0), "middle", &font, name);
        }
        for (row, (label, (_, values))) in labels.iter().zip(&self.rows).enumerate() {
            let y = top + height * row as f64;
            drawing.text((left - 8.0, y + height / 2.0), "end", label);
            for (column, value) in values.iter().enumerate() {
                let Some(value) = value else { continue };
                let x = left + width * column as f64;
                // The root keeps small chances apart, which a heavy diagonal would wash out.
                let shade = 0.04 + 0.96 * (value / 100.0).sqrt();
                drawing.rectangle((x, y), (width - 1.5, height - 1.5), &colour(0), shade);
                let ink = match shade {
                    0.68.. => "middle bold inverse",
                    0.12.. => "middle",
                    _ => "middle muted",
                };
                let centre = (x + width / 2.0 - 0.75, y + height / 2.0 - 0.75);
                drawing.styled_text(centre, ink, &font, &format!("{value:.0}"));
            }
        }
        drawing.height = top + height * self.rows.len() as f64;
        drawing
    }
}
