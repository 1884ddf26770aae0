//! The network that decides, before each event, whether the line ends and how to weigh the experts.

use rand::SeedableRng;
use rand::seq::SliceRandom;

use super::experts::{DENSE, EXPERTS, Forecast, SIGNS, SOURCES, Source};
use crate::model::blend::items::Random;
use crate::model::blend::network::{Schedule, Stack, Trace, Units, WIDTH, descend, softmax};

const COUNT: usize = EXPERTS.len();
pub const GATE: Stack = Stack {
    start: 0,
    inputs: SOURCES.len() * SIGNS + COUNT,
    depth: 3,
};
const PASSES: usize = 5;
/// How much an event of a repeated line counts in the fit. At full weight the gate would learn to
/// expect copies, and both predict and write new lines worse.
const REPEAT_WEIGHT: f32 = 0.05;

/// All that the gate sees. It says nothing of the event to come.
#[derive(Clone)]
pub struct Situation {
    signs: [[f32; SIGNS]; SOURCES.len()],
    masses: [f32; COUNT],
    end_odds: f32,
}

/// An event of a song, as the gate meets it.
#[derive(Clone)]
pub struct Example {
    pub situation: Situation,
    /// Each expert's probability of the word; `None` for a line's end.
    pub probs: Option<[f32; COUNT]>,
    pub repeated: bool,
    /// ln P by the LSTM alone, and by the n-gram.
    pub alone: [f32; 2],
}

pub struct Decision {
    /// ln odds that the line ends.
    pub end_odds: f32,
    /// Of the rest, summing to one.
    pub shares: [f32; COUNT],
    input: [f32; GATE.inputs],
    trace: Trace,
}

pub fn chance(ln_odds: f32) -> f32 {
    (1.0 + (-ln_odds).exp()).recip()
}

impl Situation {
    pub fn of(forecast: &Forecast) -> Self {
        let [lstm, ngram] = forecast.end_odds;
        Self {
            signs: forecast.signs,
            masses: forecast.masses,
            end_odds: 0.7 * lstm + 0.3 * ngram,
        }
    }

    pub fn withhold(&mut self, source: Source) {
        self.signs[source as usize] = [0.0; SIGNS];
        for (mass, _) in self
            .masses
            .iter_mut()
            .zip(EXPERTS)
            .filter(|(_, expert)| *expert == source)
        {
            *mass = 0.0;
        }
    }

    /// The network corrects a sound default, so that little data does little harm.
    pub fn decide(&self, weights: &[Units]) -> Decision {
        let ln_masses = self.masses.map(f32::ln);
        let mut input = [0.0; GATE.inputs];
        let (signs, masses) = input.split_at_mut(GATE.inputs - COUNT);
        signs.copy_from_slice(self.signs.as_flattened());
        for (input, ln_mass) in masses.iter_mut().zip(ln_masses).skip(DENSE) {
            *input = (ln_mass / 3.0 + 1.0).max(-2.0) * f32::from(ln_mass.is_finite());
        }
        let trace = GATE.forward(weights, &input);
        let mut shares: [f32; COUNT] = std::array::from_fn(|expert| {
            let default = match expert < DENSE {
                true if ln_masses[expert].is_finite() => 0.0,
                _ => 0.5 * ln_masses[expert] - 2.0,
            };
            default + trace.output[expert].clamp(-20.0, 20.0)
        });
        softmax(&mut shares);
        let end_odds = (self.end_odds + 2.0 * trace.output[COUNT]).clamp(-25.0, 15.0);
        Decision {
            end_odds,
            shares,
            input,
            trace,
        }
    }
}

impl Example {
    fn word_prob(probs: &[f32; COUNT], decision: &Decision) -> f32 {
        let parts = probs
            .iter()
            .zip(decision.shares)
            .map(|(prob, share)| prob * share);
        parts.sum::<f32>().max(f32::MIN_POSITIVE)
    }

    pub fn ln_prob(&self, weights: &[Units]) -> f32 {
        let decision = self.situation.decide(weights);
        match &self.probs {
            Some(probs) => chance(-decision.end_odds).ln() + Self::word_prob(probs, &decision).ln(),
            None => chance(decision.end_odds).ln(),
        }
    }

    fn learn(&self, weights: &[Units], gradient: &mut [Units]) {
        let decision = self.situation.decide(weights);
        let mut slope = [0.0; WIDTH];
        slope[COUNT] = 2.0 * (chance(decision.end_odds) - f32::from(self.probs.is_none()));
        if let Some(probs) = &self.probs {
            let prob = Self::word_prob(probs, &decision);
            for (expert, share) in decision.shares.into_iter().enumerate() {
                slope[expert] = share - share * probs[expert] / prob;
            }
        }
        let weight = if self.repeated { REPEAT_WEIGHT } else { 1.0 };
        GATE.backward(
            weights,
            &decision.input,
            &decision.trace,
            slope.map(|slope| weight * slope),
            gradient,
        );
    }
}

/// The gate's weights that best predict these events.
pub fn fit(mut examples: Vec<&Example>, seed: u64) -> Vec<Units> {
    let mut random = Random::seed_from_u64(seed);
    examples.shuffle(&mut random);
    let mut weights = GATE.initial(0.0, &mut random);
    let schedule = Schedule {
        examples: PASSES * examples.len(),
        batch: 256,
        rate: 0.006,
        decay: 0.05,
    };
    descend(&mut weights, &schedule, |example, weights, gradient| {
        examples[example % examples.len()].learn(weights, gradient);
    });
    weights
}
