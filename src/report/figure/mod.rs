//! SVG figures. Colours are classes, so that the page can give them a dark form.

mod bars;
mod cloud;
mod curves;
mod heat;
mod ribbons;

use html_escape::encode_safe;

use super::safe;
pub use bars::{Bar, bars};
pub use cloud::cloud;
pub use curves::{Curves, Point};
pub use heat::Heat;
pub use ribbons::ribbons;

pub const STYLE: &str = include_str!("../templates/figure.css");
/// The classes `c0`, `c1` and so on of the style.
const COLOURS: usize = 10;
const WIDTH: f64 = 480.0;
const FONT_SIZE: f64 = 12.0;
/// The height of a row of a legend or of a chart with labelled rows.
const ROW: f64 = 20.0;

pub struct Figure {
    /// The stem of its file's name.
    pub name: String,
    pub title: String,
    drawing: Drawing,
}

impl Figure {
    pub fn new(name: &str, title: &str, subject: &str, drawing: Drawing) -> Self {
        Self {
            name: format!("{name}-{}", safe::slug(subject)),
            title: format!("{title}: {subject}"),
            drawing,
        }
    }

    /// For a page that has the style.
    pub fn inline(&self) -> String {
        self.svg("")
    }

    pub fn file(&self) -> String {
        self.svg(&format!(
            "<style>\n{STYLE}</style>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n"
        ))
    }

    fn svg(&self, preamble: &str) -> String {
        let Drawing { height, shapes } = &self.drawing;
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"chart\" role=\"img\" width=\"{WIDTH}\" \
             height=\"{height:.0}\" viewBox=\"0 0 {WIDTH} {height:.0}\" font-size=\"{FONT_SIZE}\">\n\
             <title>{}</title>\n{preamble}{shapes}</svg>\n",
            escaped(&self.title)
        )
    }
}

/// Shapes, on a canvas `WIDTH` wide.
#[derive(Default)]
pub struct Drawing {
    height: f64,
    shapes: String,
}

type Place = (f64, f64);

impl Drawing {
    /// Text centred on the height of its place.
    fn text(&mut self, place: Place, class: &str, text: &str) {
        self.styled_text(place, class, "", text);
    }

    fn styled_text(&mut self, (x, y): Place, class: &str, attributes: &str, text: &str) {
        self.shapes += &format!(
            "<text x=\"{x:.1}\" y=\"{y:.1}\" dy=\".35em\" class=\"{class}\" fill=\"currentColor\"{attributes}>{}</text>\n",
            escaped(text)
        );
    }

    fn rectangle(&mut self, (x, y): Place, (width, height): Place, class: &str, opacity: f64) {
        self.shapes += &format!(
            "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" class=\"{class}\" fill=\"currentColor\" opacity=\"{opacity:.2}\"/>\n"
        );
    }

    fn dot(&mut self, (x, y): Place, class: &str) {
        self.shapes += &format!(
            "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"2.6\" class=\"{class}\" fill=\"currentColor\"/>\n"
        );
    }

    fn line(&mut self, places: &[Place], class: &str, width: f64) {
        let places: Vec<String> = places
            .iter()
            .map(|(x, y)| format!("{x:.1},{y:.1}"))
            .collect();
        self.shapes += &format!(
            "<polyline points=\"{}\" class=\"{class}\" fill=\"none\" stroke=\"currentColor\" stroke-width=\"{width}\" stroke-linejoin=\"round\"/>\n",
            places.join(" ")
        );
    }

    /// Adds rows that name the colours, in their order.
    fn legend<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) {
        let mut x = WIDTH;
        for (index, name) in names.into_iter().enumerate() {
            let name = safe::clipped(name, 36);
            let width = 28.0 + FONT_SIZE * ems(&name);
            if x + width > WIDTH {
                (x, self.height) = (0.0, self.height + ROW);
            }
            let y = self.height - ROW / 2.0;
            self.rectangle((x, y - 5.0), (10.0, 10.0), &colour(index), 1.0);
            self.text((x + 15.0, y), "", &name);
            x += width;
        }
    }
}

fn colour(index: usize) -> String {
    format!("c{}", index % COLOURS)
}

fn escaped(text: &str) -> String {
    encode_safe(&safe::text(text)).into_owned()
}

/// About how wide text is in a sans-serif font, in units of its size.
fn ems(text: &str) -> f64 {
    let width = |letter: char| match letter {
        'i' | 'j' | 'l' | 'I' | '\'' | '.' | ',' | ' ' => 0.28,
        'f' | 'r' | 't' | '-' | '*' | '(' | ')' => 0.36,
        'm' | 'w' | 'M' | 'W' => 0.85,
        'A'..='Z' => 0.7,
        '\u{1100}'.. => 1.0,
        _ => 0.58,
    };
    text.chars().map(width).sum()
}

/// The labels of a chart's rows, clipped, and the room that they need.
fn row_labels<'a>(labels: impl IntoIterator<Item = &'a str>) -> (Vec<String>, f64) {
    let labels: Vec<String> = labels
        .into_iter()
        .map(|label| safe::clipped(label, 24))
        .collect();
    let widest = labels.iter().map(|label| ems(label)).fold(0.0, f64::max);
    (labels, 12.0 + FONT_SIZE * widest)
}

/// Maps values to places along one side of a chart, whose ends are round numbers.
struct Axis {
    first: f64,
    step: f64,
    steps: usize,
    ends: Place,
}

impl Axis {
    /// `finest` is the least distance between ticks.
    fn new(values: impl IntoIterator<Item = f64>, finest: f64, ends: Place) -> Self {
        let values = values.into_iter().filter(|value| value.is_finite());
        let ranges = values.map(|value| (value, value));
        let range = ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (least, most) = range.unwrap_or_default();
        let rough = ((most - least) / 6.0).max(finest);
        let power = 10f64.powf(rough.log10().floor());
        let steps = [1.0, 2.0, 5.0].map(|factor| factor * power);
        let step = steps.into_iter().find(|&step| step >= rough);
        let step = step.unwrap_or(10.0 * power);
        let first = (least / step).floor() * step;
        Self {
            first,
            step,
            steps: ((most - first) / step).ceil().max(1.0) as usize,
            ends,
        }
    }

    fn place(&self, value: f64) -> f64 {
        let share = (value - self.first) / (self.step * self.steps as f64);
        self.ends.0 + share.clamp(0.0, 1.0) * (self.ends.1 - self.ends.0)
    }

    /// Each tick's place and label.
    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-self.step.log10()).ceil().max(0.0) as usize;
        (0..=self.steps).map(move |index| {
            let value = self.first + index as f64 * self.step;
            (self.place(value), format!("{value:.decimals$}"))
        })
    }
}
