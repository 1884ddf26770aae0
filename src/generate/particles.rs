//! Writes a line from any left-to-right model with a few particles, which the guide steers.
//!
//! Each particle proposes in proportion to P(word | state) × the plan's weight × the guide's gain.
//! Its own weight is corrected by the gain that it was chosen for, so the guide changes only the
//! variance, and lines tend to the constrained distribution as particles are added.

use rand::RngExt;

use super::Random;
use super::composer::Written;
use super::guide::Guide;
use super::judge::Judge;
use super::plan::Plan;
use crate::model::WordId;
use crate::model::lstm::Input;
use crate::model::vocabulary::LINE_END;

/// Words so much less likely than the likeliest, after tempering, are not proposed.
const NEGLIGIBLE: f32 = 1e-5;

/// A model that reads a song from left to right, in batches.
pub trait Reader {
    type State: Clone;

    fn advance(&self, states: &mut [Self::State], inputs: &[Input]);

    /// For each state, the probability of each word and of the line's end.
    fn predict(&self, states: &[Self::State]) -> Vec<Vec<f32>>;
}

/// How the model's probabilities are reshaped, and how hard to search.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub particles: usize,
    pub temperature: f32,
    pub top_p: f32,
    /// A factor for each word.
    pub bias: Option<&'a [f32]>,
}

struct Particle {
    /// From `LINE_START` on.
    words: Vec<WordId>,
    at: usize,
    weight: f64,
    /// The guide's gain for its last word.
    gain: f64,
}

/// An index, drawn in proportion to the weights; `None` if they are all zero.
pub fn pick(weights: &[f64], random: &mut Random) -> Option<usize> {
    let mut left = random.random::<f64>() * weights.iter().sum::<f64>();
    weights.iter().position(|weight| {
        left -= weight;
        left < 0.0
    })
}

/// A line that follows `state`, or `None` if every particle came to a dead end.
pub fn search<R: Reader>(
    reader: &R,
    state: R::State,
    (plan, guide): (&Plan, &Guide),
    search: Search,
    judge: &mut Judge,
    random: &mut Random,
) -> Option<Written> {
    let (words, at) = plan.opening();
    let mut states = vec![state];
    for &word in &words[1..] {
        reader.advance(&mut states, &[Input::Word(word)]);
    }
    let mut particles = vec![Particle {
        words,
        at,
        weight: 1.0,
        gain: 1.0,
    }];
    // Lines end at different steps. Stopping at a random share of the mass chooses fairly among them.
    let enough = random.random::<f64>();
    let (mut ended, mut chosen) = (0.0, None);
    while !particles.is_empty() {
        let (mut proposals, mut masses) = (Vec::new(), Vec::new());
        let (mut lines, mut line_weights) = (Vec::new(), Vec::new());
        for (particle, probs) in particles.iter().zip(reader.predict(&states)) {
            let proposal = Proposal::new(probs, particle, plan, guide, search);
            let weight = particle.weight / particle.gain;
            if proposal.ending > 0.0
                && let Some(line) = judge.accept(plan, &particle.words[1..], random)
            {
                lines.push(line);
                line_weights.push(weight * proposal.ending);
            }
            masses.push(weight * proposal.weights.iter().sum::<f64>());
            proposals.push(proposal);
        }
        let unended: f64 = masses.iter().sum();
        if let Some(index) = pick(&line_weights, random) {
            ended += line_weights.iter().sum::<f64>();
            chosen = Some(lines.swap_remove(index));
            if ended > enough * (ended + unended) {
                break;
            }
        }

        // Systematic resampling. Children that are alike become one, which the model reads once.
        let (mut children, mut parents) = (Vec::<Particle>::new(), Vec::new());
        let (share, mut owed) = (unended / search.particles as f64, random.random::<f64>());
        for (parent, proposal) in proposals.iter_mut().enumerate().filter(|_| share > 0.0) {
            owed += masses[parent] / share;
            let count = owed as usize;
            owed = owed.fract();
            for _ in 0..count {
                let Some(child) =
                    proposal.child(&particles[parent], share, plan, guide, judge, random)
                else {
                    break;
                };
                match children.iter_mut().find(|other| other.words == child.words) {
                    Some(twin) => twin.weight += child.weight,
                    None => {
                        children.push(child);
                        parents.push(parent);
                    }
                }
            }
        }
        let inputs: Vec<_> = children
            .iter()
            .map(|child| Input::Word(child.words[child.words.len() - 1]))
            .collect();
        states = parents
            .iter()
            .map(|&parent| states[parent].clone())
            .collect();
        if !states.is_empty() {
            reader.advance(&mut states, &inputs);
        }
        particles = children;
    }
    chosen
}

/// What a particle may do next.
struct Proposal {
    words: Vec<WordId>,
    weights: Vec<f64>,
    /// The share of the weights that the judge has not vetoed.
    unvetoed: f64,
    /// The probability of ending the line here, if it may.
    ending: f64,
}

impl Proposal {
    fn new(
        mut probs: Vec<f32>,
        particle: &Particle,
        plan: &Plan,
        guide: &Guide,
        search: Search,
    ) -> Self {
        let (last, at) = (particle.words[particle.words.len() - 1], particle.at);
        for (prob, bias) in probs.iter_mut().zip(search.bias.unwrap_or_default()) {
            *prob *= bias;
        }
        let (power, floor) = (
            search.temperature.recip(),
            NEGLIGIBLE.powf(search.temperature),
        );
        let top = greatest(&probs);
        let temper = |prob: f32| f64::from(prob / top).powf(f64::from(power));
        let tempered = probs[LINE_END as usize + 1..]
            .iter()
            .filter(|&&prob| prob > top * floor)
            .map(|&prob| temper(prob));
        let (words_mass, end_mass) = (tempered.sum::<f64>(), temper(probs[LINE_END as usize]));
        // Where the length is free, the model's own chance of ending stands: cooling it would cut lines short.
        let end_share = match plan.moras.start() < plan.moras.end() {
            true => f64::from(probs[LINE_END as usize] / probs.iter().sum::<f32>()),
            false => end_mass / (words_mass + end_mass),
        };
        let scale = (1.0 - end_share) / words_mass.max(f64::from(NEGLIGIBLE));

        let mut gains = guide.gains(at).to_vec();
        if let Some(joins) = plan.joins() {
            let by_class: Vec<f32> = (0..joins.class_count() as u16)
                .map(|class| plan.join(last, class, at))
                .collect();
            for (gain, &class) in gains.iter_mut().zip(joins.classes()) {
                *gain *= by_class[usize::from(class)];
            }
        }
        let rough: Vec<f32> = probs
            .iter()
            .zip(&gains)
            .map(|(prob, gain)| prob * gain)
            .collect();
        let least = greatest(&rough) * floor;
        let likely = (0..).zip(&rough).filter(|&(_, &weight)| weight > least);
        let weigh = |word: usize| temper(probs[word]) * scale * f64::from(gains[word]);
        let mut choices: Vec<(WordId, f64)> = likely
            .map(|(word, _)| (word, weigh(word as usize)))
            .collect();
        if search.top_p < 1.0 {
            choices.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            let all: f64 = choices.iter().map(|choice| choice.1).sum();
            let mut left = f64::from(search.top_p) * all;
            choices.retain(|choice| {
                let wanted = left > 0.0;
                left -= choice.1;
                wanted
            });
            // The words kept take over the others' mass, so that ending gains nothing.
            let kept: f64 = choices.iter().map(|choice| choice.1).sum();
            choices.iter_mut().for_each(|choice| choice.1 *= all / kept);
        }
        let (words, weights) = choices.into_iter().unzip();
        let ending = f64::from(plan.end(last, at)) * end_share;
        Self {
            words,
            weights,
            unvetoed: 1.0,
            ending,
        }
    }

    fn child(
        &mut self,
        parent: &Particle,
        weight: f64,
        plan: &Plan,
        guide: &Guide,
        judge: &mut Judge,
        random: &mut Random,
    ) -> Option<Particle> {
        loop {
            let index = pick(&self.weights, random)?;
            let word = self.words[index];
            let words = [&parent.words[..], &[word]].concat();
            if plan.pin_at(parent.at).is_some() || !judge.vetoes(plan, &words[1..]) {
                return Some(Particle {
                    words,
                    at: plan.step(word, parent.at)?,
                    weight: weight * self.unvetoed,
                    gain: f64::from(guide.gains(parent.at)[word as usize]),
                });
            }
            self.unvetoed *=
                (1.0 - self.weights[index] / self.weights.iter().sum::<f64>()).max(1e-12);
            self.weights[index] = 0.0;
        }
    }
}

/// The greatest of some numbers that are not negative. Their bits order alike, and compare in bulk.
fn greatest(values: &[f32]) -> f32 {
    f32::from_bits(
        values
            .iter()
            .map(|value| value.to_bits() as i32)
            .max()
            .unwrap_or(0) as u32,
    )
}
