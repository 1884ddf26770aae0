//! Writes a line from any left-to-right model with a few particles, which the guide steers.
//!
//! Each particle proposes in proportion to P(word | state) × the plan's weight × the guide's gain.
//! Its own weight is corrected by the gain that it was chosen for, so the guide changes only the
//! variance, and lines tend to the constrained distribution as particles are added.

use rand::RngExt;

use super::Random;
use super::guide::Guide;
use super::judge::Judge;
use super::plan::Plan;
use super::proposal::{Outlook, Proposal, Search};
use super::slot::Written;
use crate::model::WordId;
use crate::model::lstm::Input;

/// A model that reads a song from left to right, in batches.
pub trait Reader {
    type State: Clone;

    fn advance(&self, states: &mut [Self::State], inputs: &[Input]);

    fn predict(&self, states: &[Self::State]) -> Vec<Outlook>;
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
        for (particle, outlook) in particles.iter().zip(reader.predict(&states)) {
            let proposal =
                Proposal::new(outlook, particle.last(), particle.at, plan, guide, search);
            let weight = particle.weight / particle.gain;
            if proposal.ending > 0.0
                && let Some(line) = judge.accept(plan, &particle.words[1..])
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
                    particles[parent].child(proposal, share, (plan, guide), judge, random)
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
            .map(|child| Input::Word(child.last()))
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

impl Particle {
    fn last(&self) -> WordId {
        self.words[self.words.len() - 1]
    }

    /// It with one more word, drawn from those that the judge does not veto.
    fn child(
        &self,
        proposal: &mut Proposal,
        weight: f64,
        (plan, guide): (&Plan, &Guide),
        judge: &mut Judge,
        random: &mut Random,
    ) -> Option<Self> {
        loop {
            let index = pick(&proposal.weights, random)?;
            let word = proposal.words[index];
            let words = [&self.words[..], &[word]].concat();
            if plan.pin_at(self.at).is_some() || !judge.vetoes(plan, &words[1..]) {
                return Some(Self {
                    words,
                    at: plan.step(word, self.at)?,
                    weight: weight * proposal.unvetoed,
                    gain: f64::from(guide.gains(self.at)[word as usize]),
                });
            }
            proposal.veto(index);
        }
    }
}
