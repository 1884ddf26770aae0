//! Scores by song, and their intervals by a bootstrap over families.

use rand::{RngExt, SeedableRng};
use rustc_hash::FxHashMap;

use crate::model::Song;
use crate::model::blend::items::Random;
use crate::store::results::{Difference, Estimate, SongScore};

const RESAMPLES: usize = 2000;
/// The share of resamples left outside each end of an interval.
const TAIL: f64 = 0.025;

/// One metric, song by song.
pub struct Measure {
    pub metric: String,
    pub songs: Vec<SongScore>,
}

/// Collects each metric's scores, in the order in which metrics first come.
pub(super) struct Sheet<'a> {
    pub songs: &'a [Song],
    metrics: Vec<(String, Vec<(f64, u32)>)>,
}

impl<'a> Sheet<'a> {
    pub fn new(songs: &'a [Song]) -> Self {
        let metrics = Vec::new();
        Self { songs, metrics }
    }

    /// Adds the total of some items of one song.
    pub fn add(&mut self, metric: &str, song: usize, total: f64, items: usize) {
        let known = self.metrics.iter().position(|(name, _)| name == metric);
        let index = known.unwrap_or_else(|| {
            let sums = vec![(0.0, 0); self.songs.len()];
            self.metrics.push((metric.into(), sums));
            self.metrics.len() - 1
        });
        let sums = &mut self.metrics[index].1[song];
        *sums = (sums.0 + total, sums.1 + items as u32);
    }

    pub fn measures(self) -> Vec<Measure> {
        let measure = |(metric, sums): (String, Vec<(f64, u32)>)| {
            let scored = self.songs.iter().zip(sums).filter(|(_, sums)| sums.1 > 0);
            let songs = scored.map(|(song, (total, items))| SongScore {
                song_id: song.id,
                family_id: song.family,
                total,
                items,
            });
            let songs = songs.collect();
            Measure { metric, songs }
        };
        self.metrics.into_iter().map(measure).collect()
    }
}

/// A metric's value, and its values on resampled families.
pub struct Resampled {
    value: f64,
    items: u64,
    /// Empty for a single family. Measures of the same songs get the same resamples, so they pair.
    resamples: Vec<f64>,
    /// Each song with its number of items.
    basis: Vec<(i64, u32)>,
}

impl Measure {
    /// Whether the value depends on which words the model knows.
    pub fn depends_on_vocabulary(metric: &str) -> bool {
        metric.starts_with("perplexity") || metric.ends_with("ln_prob")
    }

    fn pooled(&self, families: impl Iterator<Item = (f64, f64)>) -> f64 {
        let (total, items) = families.fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        match self.metric.starts_with("perplexity") {
            true => (-total / items).exp(),
            false => total / items,
        }
    }

    pub fn resample(&self) -> Resampled {
        // In the songs' order, which unlike their ids does not depend on when they were stored.
        let (mut families, mut indices) = (Vec::<(f64, f64)>::new(), FxHashMap::default());
        for song in &self.songs {
            let index = *indices.entry(song.family_id).or_insert_with(|| {
                families.push((0.0, 0.0));
                families.len() - 1
            });
            families[index].0 += song.total;
            families[index].1 += f64::from(song.items);
        }
        let mut random = Random::seed_from_u64(1);
        let count = families.len();
        let resamples = (0..if count > 1 { RESAMPLES } else { 0 })
            .map(|_| self.pooled((0..count).map(|_| families[random.random_range(0..count)])))
            .collect();
        let basis = self.songs.iter().map(|song| (song.song_id, song.items));
        Resampled {
            value: self.pooled(families.iter().copied()),
            items: self.songs.iter().map(|song| u64::from(song.items)).sum(),
            resamples,
            basis: basis.collect(),
        }
    }
}

impl Resampled {
    pub fn estimate(&self) -> Estimate {
        Estimate {
            value: self.value,
            interval: interval(self.resamples.clone()),
            items: self.items,
        }
    }

    /// How far this lies above a baseline; `None` unless both are finite, and of the same items.
    pub fn minus(&self, baseline: &Self) -> Option<Difference> {
        let value = self.value - baseline.value;
        if self.basis != baseline.basis || !value.is_finite() {
            return None;
        }
        let pairs = self.resamples.iter().zip(&baseline.resamples);
        let differences: Vec<f64> = pairs.map(|(own, other)| own - other).collect();
        let count = |side: fn(&&f64) -> bool| differences.iter().filter(side).count();
        let rarer_side = count(|&&by| by <= 0.0).min(count(|&&by| by >= 0.0));
        let p_value = (2.0 * (rarer_side + 1) as f64 / (RESAMPLES + 1) as f64).min(1.0);
        Some(Difference {
            value,
            p_value: (!differences.is_empty()).then_some(p_value),
            interval: interval(differences),
        })
    }
}

fn interval(mut values: Vec<f64>) -> Option<(f64, f64)> {
    values.sort_unstable_by(f64::total_cmp);
    let outside = (values.len() as f64 * TAIL) as usize;
    Some((*values.get(outside)?, values[values.len() - 1 - outside]))
}
