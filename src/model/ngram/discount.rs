//! How much of each count a smoothing method keeps.

use serde::{Deserialize, Serialize};

/// SRILM trusts counts above this as they are.
const MOST_DISCOUNTED: usize = 7;
/// KenLM's choice where the estimate fails.
const FIXED_KNESER_NEY: [f64; 3] = [0.5, 1.0, 1.5];
const FIXED_KATZ: f64 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Smoothing {
    /// Interpolated modified Kneser-Ney, as KenLM estimates it
    #[default]
    KneserNey,
    /// Good-Turing discounts with Katz backoff, as Watanabe et al. had from SRILM
    #[serde(alias = "katz")]
    #[value(alias = "katz")]
    GoodTuring,
    /// Maximum likelihood: a word never seen after a known history is impossible
    #[serde(alias = "mle")]
    #[value(alias = "mle")]
    None,
}

/// How many n-grams have each count. The last number is of all greater counts.
#[derive(Default)]
pub struct Spectrum([u32; MOST_DISCOUNTED + 3]);

impl Spectrum {
    #[inline]
    pub fn add(&mut self, count: u32) {
        self.0[(count as usize).min(MOST_DISCOUNTED + 2)] += 1;
    }
}

impl FromIterator<u32> for Spectrum {
    fn from_iter<I: IntoIterator<Item = u32>>(counts: I) -> Self {
        let mut spectrum = Self::default();
        counts.into_iter().for_each(|count| spectrum.add(count));
        spectrum
    }
}

/// What is taken from a count of 0, 1, 2 and so on. The last holds for all greater counts.
pub struct Discounts([f64; MOST_DISCOUNTED + 2]);

impl Discounts {
    /// One order's discounts, and whether its counts were too odd to estimate them from.
    pub fn estimate(smoothing: Smoothing, spectrum: &Spectrum) -> (Self, bool) {
        // `times[r]` n-grams occur r times.
        let times = spectrum.0.map(f64::from);
        let (estimated, fixed) = match smoothing {
            Smoothing::KneserNey => (kneser_ney(&times), Self::by_three(FIXED_KNESER_NEY)),
            Smoothing::GoodTuring => (
                (2..=MOST_DISCOUNTED)
                    .rev()
                    .find_map(|most| good_turing(&times, most)),
                Self::by_three([FIXED_KATZ; 3]),
            ),
            Smoothing::None => return (Self::by_three([0.0; 3]), false),
        };
        let failed = estimated.is_none();
        (estimated.unwrap_or(fixed), failed)
    }

    #[inline]
    pub fn kept(&self, count: u32) -> f64 {
        f64::from(count) - self.0[(count as usize).min(MOST_DISCOUNTED + 1)]
    }

    /// From the discounts for one, two, and three or more.
    fn by_three(discounts: [f64; 3]) -> Self {
        Self(std::array::from_fn(|count| match count {
            0 => 0.0,
            _ => discounts[count.min(3) - 1],
        }))
    }
}

/// Chen and Goodman's closed form for the three discounts.
fn kneser_ney(times: &[f64]) -> Option<Discounts> {
    let y = times[1] / (times[1] + 2.0 * times[2]);
    let discounts = [1, 2, 3].map(|r| r as f64 - (r + 1) as f64 * y * times[r + 1] / times[r]);
    let sound = (1..)
        .zip(discounts)
        .all(|(r, discount)| discount > 0.0 && discount <= f64::from(r));
    sound.then(|| Discounts::by_three(discounts))
}

/// Katz's form, which takes the singletons' share of the mass from the counts up to `most`.
fn good_turing(times: &[f64], most: usize) -> Option<Discounts> {
    let trusted = (most + 1) as f64 * times[most + 1] / times[1];
    let mut discounts = [0.0; MOST_DISCOUNTED + 2];
    for r in 1..=most {
        let turing = (r + 1) as f64 * times[r + 1] / (r as f64 * times[r]);
        let ratio = (turing - trusted) / (1.0 - trusted);
        if !(trusted < 1.0 && ratio > 0.0 && ratio <= 1.0) {
            return None;
        }
        discounts[r] = r as f64 * (1.0 - ratio);
    }
    Some(Discounts(discounts))
}
