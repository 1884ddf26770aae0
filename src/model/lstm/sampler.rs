//! Which events a softmax looks at.

use crate::model::WordId;

/// Draws sets of events without replacement. Common events are in every set, and the others in
/// proportion to a power of their counts.
pub struct Sampler {
    /// [V]: the chance of being in a set.
    chances: Vec<f32>,
    /// [V]: -ln chance. Added to a logit, it lets the event stand for those left out.
    pub boosts: Vec<f32>,
}

impl Sampler {
    /// For sets of about `size` events, or of all that have a count if those are no more.
    pub fn new(counts: &[f32], size: usize) -> Self {
        let weights: Vec<f64> = counts
            .iter()
            .map(|&count| f64::from(count).powf(0.75))
            .collect();
        let mut sorted: Vec<f64> = weights
            .iter()
            .copied()
            .filter(|&weight| weight > 0.0)
            .collect();
        sorted.sort_by(|a, b| b.total_cmp(a));
        let mut factor = f64::MAX;
        if size < sorted.len() {
            let mut rest: f64 = sorted.iter().sum();
            for (certain, weight) in sorted.iter().enumerate() {
                factor = (size - certain) as f64 / rest;
                if factor * weight <= 1.0 {
                    break;
                }
                rest -= weight;
            }
        }
        let chances: Vec<f32> = weights
            .iter()
            .map(|weight| (factor * weight).min(1.0) as f32)
            .collect();
        let boosts = chances
            .iter()
            .map(|&chance| if chance > 0.0 { -chance.ln() } else { 0.0 })
            .collect();
        Self { chances, boosts }
    }

    /// A set in id order, given a source of uniform numbers from 0 to 1.
    pub fn draw(&self, mut uniform: impl FnMut() -> f32) -> Vec<WordId> {
        let events = (0..).zip(&self.chances);
        events
            .filter(|&(_, &chance)| uniform() < chance)
            .map(|(id, _)| id)
            .collect()
    }

    /// A set in id order that is spread evenly over the rare events.
    pub fn spread(&self) -> Vec<WordId> {
        let mut owed = 0.5f64;
        let mut is_due = |chance: f32| {
            owed += f64::from(chance);
            let due = owed >= 1.0;
            owed -= f64::from(due);
            due
        };
        (0..)
            .zip(&self.chances)
            .filter(|&(_, &chance)| is_due(chance))
            .map(|(id, _)| id)
            .collect()
    }
}
