//! Word clouds. Each word, commonest first, takes the first free place on a spiral.

use super::{Drawing, Place, WIDTH, colour, ems};
use crate::report::safe;

const HEIGHT: f64 = 250.0;
const LARGEST_SIZE: f64 = 58.0;
/// No word is smaller than this share of the largest.
const LEAST_SHARE: f64 = 0.22;
const LONGEST_WORD: usize = 20;
/// The room beside a word, as a share of its size. Japanese words would run together without it.
const GAP: f64 = 0.22;
const SPIRAL_PLACES: u32 = 3000;
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;

struct Placed {
    centre: Place,
    width: f64,
    size: f64,
}

/// A word's size goes with the root of its count, so that its letters' area goes with the count.
pub fn cloud(words: &[(&str, i64)]) -> Drawing {
    let most = words.iter().map(|word| word.1).max().unwrap_or(1) as f64;
    let share = |count: i64| (count as f64 / most).sqrt().max(LEAST_SHARE);
    let words: Vec<(String, f64)> = words
        .iter()
        .map(|&(word, count)| (safe::clipped(word, LONGEST_WORD), share(count)))
        .collect();
    let spiral: Vec<Place> = (0..SPIRAL_PLACES).map(spiral_place).collect();
    let mut sizes = (0..50).map(|shrinks| LARGEST_SIZE * 0.94f64.powi(shrinks));
    let layout = sizes.find_map(|size| lay_out(&words, size, &spiral));
    let mut drawing = Drawing {
        height: HEIGHT,
        ..Drawing::default()
    };
    for (rank, (placed, (word, _))) in layout.iter().flatten().zip(&words).enumerate() {
        let class = match rank {
            0..3 => format!("middle bold {}", colour(1)),
            3..12 => format!("middle bold {}", colour(0)),
            12..28 => format!("middle {}", colour(2)),
            _ => "middle muted".into(),
        };
        // Whatever font the reader has, a word keeps to the room that it was given.
        let attributes = format!(
            " font-size=\"{:.1}\" textLength=\"{:.1}\" lengthAdjust=\"spacingAndGlyphs\"",
            placed.size, placed.width
        );
        drawing.styled_text(placed.centre, &class, &attributes, word);
    }
    drawing
}

/// A sunflower's spiral covers an ellipse evenly; this one reaches the corners.
fn spiral_place(index: u32) -> Place {
    let radius = 0.68 * (f64::from(index) / f64::from(SPIRAL_PLACES)).sqrt();
    let (sine, cosine) = (f64::from(index) * GOLDEN_ANGLE).sin_cos();
    (
        WIDTH * (0.5 + radius * cosine),
        HEIGHT * (0.5 + radius * sine),
    )
}

/// `None` if a word does not fit.
fn lay_out(words: &[(String, f64)], largest: f64, spiral: &[Place]) -> Option<Vec<Placed>> {
    let mut placed: Vec<Placed> = Vec::new();
    for (word, share) in words {
        let size = largest * share;
        let width = size * ems(word);
        let is_free = |&&(x, y): &&Place| {
            let is_clear = |other: &Placed| {
                let sizes = size + other.size;
                (x - other.centre.0).abs() > (width + other.width) / 2.0 + GAP * sizes
                    || (y - other.centre.1).abs() > 0.54 * sizes
            };
            x.min(WIDTH - x) > width / 2.0
                && y.min(HEIGHT - y) > 0.6 * size
                && placed.iter().all(is_clear)
        };
        let centre = *spiral.iter().find(is_free)?;
        placed.push(Placed {
            centre,
            width,
            size,
        });
    }
    Some(placed)
}
