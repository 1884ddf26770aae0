//! Series of points joined by lines.

use super::{Axis, Drawing, Place, WIDTH, colour};

const LEFT: f64 = 56.0;
const RIGHT: f64 = WIDTH - 12.0;
const PLOT_HEIGHT: f64 = 180.0;
/// A series with more points shows no dots.
const MOST_DOTS: usize = 45;

#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub interval: Option<(f64, f64)>,
}

impl From<(f64, f64)> for Point {
    fn from((x, y): (f64, f64)) -> Self {
        let interval = None;
        Self { x, y, interval }
    }
}

#[derive(Default)]
pub struct Curves<'a> {
    /// What runs across, in whole steps, and what runs up.
    pub measures: [&'a str; 2],
    pub series: Vec<(String, Vec<Point>)>,
    /// Heights to rule across, with their names.
    pub marks: Vec<(&'a str, f64)>,
    pub from_zero: bool,
}

impl Curves<'_> {
    pub fn draw(mut self) -> Drawing {
        for (_, points) in &mut self.series {
            points.retain(|point| point.y.is_finite());
        }
        let mut drawing = Drawing::default();
        drawing.legend(self.series.iter().map(|series| series.0.as_str()));
        let top = drawing.height + 12.0;
        let bottom = top + PLOT_HEIGHT;
        let points = || self.series.iter().flat_map(|series| &series.1);
        let heights = points()
            .flat_map(|point| <[f64; 2]>::from(point.interval.unwrap_or((point.y, point.y))))
            .chain(self.marks.iter().map(|mark| mark.1))
            .chain(self.from_zero.then_some(0.0));
        let across = Axis::new(points().map(|point| point.x), 1.0, (LEFT, RIGHT));
        let up = Axis::new(heights, 0.01, (bottom, top));
        for (y, label) in up.ticks() {
            drawing.line(&[(LEFT, y), (RIGHT, y)], "rule", 1.0);
            drawing.text((LEFT - 6.0, y), "end muted", &label);
        }
        for (x, label) in across.ticks() {
            drawing.text((x, bottom + 12.0), "middle muted", &label);
        }
        for &(name, value) in &self.marks {
            let y = up.place(value);
            drawing.line(&[(LEFT, y), (RIGHT, y)], "muted dashed", 1.0);
            drawing.text((RIGHT, y - 8.0), "end muted", name);
        }
        for (index, (_, points)) in self.series.iter().enumerate() {
            draw_series(&mut drawing, points, &colour(index), [&across, &up]);
        }
        let [wide, tall] = self.measures;
        drawing.text(((LEFT + RIGHT) / 2.0, bottom + 30.0), "middle muted", wide);
        let turned = (-(top + bottom) / 2.0, 7.0);
        drawing.styled_text(turned, "middle muted", " transform=\"rotate(-90)\"", tall);
        drawing.height = bottom + 40.0;
        drawing
    }
}

fn draw_series(drawing: &mut Drawing, points: &[Point], class: &str, [across, up]: [&Axis; 2]) {
    let place = |point: &Point| (across.place(point.x), up.place(point.y));
    let places: Vec<Place> = points.iter().map(place).collect();
    drawing.line(&places, class, 1.8);
    for (point, &(x, y)) in points.iter().zip(&places) {
        if let Some((low, high)) = point.interval {
            let (top, bottom) = (up.place(high), up.place(low));
            drawing.rectangle((x - 2.5, top), (5.0, bottom - top), class, 0.25);
        }
        if points.len() <= MOST_DOTS {
            drawing.dot((x, y), class);
        }
    }
}
