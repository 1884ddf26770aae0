//! Reads an event at a time, and gives the whole distribution of the next.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::batches::GROUP;
use super::events::Unit;
use super::network::{Network, State, packed};
use super::product::{Format, Matrix, Packed, own_share};
use super::simd;
use crate::model::WordId;
use crate::model::vocabulary::{LINE_END, LINE_START};

/// From an id on, a quick predictor's word vectors have fewer bits than a byte. Ids follow
/// frequency, so these words hold little of the probability.
const TIERS: [(usize, u32); 2] = [(1024, 4), (4096, 2)];

/// What the LSTM reads. A line closes with exactly one of the ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    Word(WordId),
    LineEnd,
    StanzaEnd,
}

/// The distribution of the next event.
pub struct Prediction {
    /// By word id, summing to one. `LINE_END` holds the three ends together.
    pub probs: Vec<f32>,
    /// How `LINE_END` divides into the end of a line, of a stanza and of the song.
    pub end_shares: [f32; 3],
}

/// The output layer for a run of events.
struct Block {
    /// [D]: taken from each vector, or empty.
    mean: Vec<f32>,
    /// [D, events]
    vectors: Packed,
    biases: Vec<f32>,
    /// In proportion to the time that it takes.
    cost: usize,
}

impl Block {
    fn new(network: &Network, events: Range<usize>, format: Format) -> Self {
        let (shape, width) = (&network.shape, network.shape.width());
        let mut vectors = Cow::from(&network.weights[events.start * width..events.end * width]);
        let mut mean = Vec::new();
        if let Format::Int(bits @ ..=4) = format {
            mean = centre_and_clip(vectors.to_mut(), width, bits);
        }
        let bits = match format {
            Format::Int(bits) => bits as usize,
            _ => 16,
        };
        Self {
            cost: events.len() * (bits + 2),
            mean,
            vectors: Packed::new(format, Matrix::transposed(&vectors, width)),
            biases: network.weights[shape.output_bias()][events].to_vec(),
        }
    }

    /// [states, events] of e^(logit - shift), and after them each state's sum.
    fn odds(&self, tops: Matrix, shifts: &[f32]) -> Vec<f32> {
        let size = shifts.len() * self.biases.len();
        let mut tile = vec![0.0; size + shifts.len()];
        let (odds, sums) = tile.split_at_mut(size);
        self.vectors.multiply(tops, odds);
        let rows = odds.chunks_mut(self.biases.len());
        for (row, (odds, top)) in rows.zip(tops.values.chunks(tops.width)).enumerate() {
            let shift = shifts[row] - simd::dot(&self.mean, &top[..self.mean.len()]);
            sums[row] = simd::exponentiate(odds, &self.biases, shift);
        }
        tile
    }
}

/// Maps the blocks in so many tasks of like cost. A hand-over takes as long as a block does for
/// one state, so rayon's own finer cuts would lose time. This thread keeps the rare words, which
/// have the most results to pass back for their cost.
fn map_shared<T: Send>(
    blocks: &[Block],
    tasks: usize,
    work: &(impl Fn(&Block) -> T + Sync),
) -> Vec<T> {
    if tasks < 2 || blocks.len() < 2 {
        return blocks.iter().map(work).collect();
    }
    let cost = blocks.iter().map(|block| block.cost).sum();
    let (to_give, mut given) = (cost - own_share(cost, tasks), 0);
    let beyond = blocks.iter().position(|block| {
        given += block.cost;
        given - block.cost / 2 > to_give
    });
    let (common, rare) = blocks.split_at(beyond.unwrap_or(0).max(1));
    let (rare, mut all) = rayon::join(
        || map_shared(rare, tasks.div_ceil(2), work),
        || map_shared(common, tasks / 2, work),
    );
    all.extend(rare);
    all
}

/// Makes the most of few levels, by spending none on what the vectors share or on outliers.
/// Returns the mean that it took away.
fn centre_and_clip(vectors: &mut [f32], width: usize, bits: u32) -> Vec<f32> {
    let (mut mean, share) = (vec![0.0; width], width as f32 / vectors.len() as f32);
    for vector in vectors.chunks(width) {
        simd::add_scaled(&mut mean, vector, share);
    }
    // For a normal variable: the best outermost level, and what restores the variance that rounding
    // takes. Without that, rare words as a whole would lose probability.
    let (deviations, gain) = if bits == 2 {
        (1.5, 1.065)
    } else {
        (2.5, 1.006)
    };
    for vector in vectors.chunks_mut(width) {
        simd::add_scaled(vector, &mean, -1.0);
        let bound = deviations * (simd::dot(vector, vector) / width as f32).sqrt();
        for value in vector {
            *value = gain * value.min(bound).max(-bound);
        }
    }
    mean
}

/// An LSTM that is stepped by its caller. It is quickest on a thread of rayon's pool, where
/// sharing a step among the cores takes no trip through the kernel.
pub struct Predictor {
    network: Arc<Network>,
    blocks: OnceLock<Vec<Block>>,
}

impl Predictor {
    pub(super) fn new(network: Arc<Network>) -> Self {
        Self {
            network,
            blocks: OnceLock::new(),
        }
    }

    fn blocks(&self) -> &[Block] {
        let (network, events) = (&*self.network, self.network.shape.events);
        packed::<Vec<_>>(&self.blocks, || {
            let (mut runs, mut first) = (Vec::new(), 0);
            while first < events.words {
                let tier = TIERS.iter().rfind(|&&(from, _)| first >= from);
                let (length, format) = match (network.format, tier) {
                    (Format::Int(_), Some(&(_, bits))) => (4096 / bits as usize, Format::Int(bits)),
                    (format, _) => (512, format),
                };
                runs.push((first..events.words.min(first + length), format));
                first += length;
            }
            runs.push((events.words..events.count(), network.format));
            let block = |(events, format)| Block::new(network, events, format);
            runs.into_par_iter().map(block).collect()
        })
    }

    /// The state before the first word of a song.
    pub fn start(&self) -> State {
        self.network.start()
    }

    /// Feeds each state its input, as one batch.
    pub fn advance(&self, states: &mut [State], inputs: &[Input]) {
        assert_eq!(states.len(), inputs.len());
        let [line_end, stanza_end, _] = self.network.shape.events.ends();
        let event = |input: &Input| match *input {
            Input::Word(word) => word,
            Input::LineEnd => line_end,
            Input::StanzaEnd => stanza_end,
        };
        let events: Vec<WordId> = inputs.iter().map(event).collect();
        let groups = states.par_chunks_mut(GROUP).zip(events.par_chunks(GROUP));
        groups.for_each(|(states, events)| self.network.step(states, events));
    }

    /// What may follow each state.
    pub fn predict(&self, states: &[State]) -> Vec<Prediction> {
        let (shape, output) = (&self.network.shape, self.network.output());
        let tops: Vec<&[f32]> = states.iter().map(State::output).collect();
        // The logit of a plausible event keeps the exponentials in range.
        let shifts: Vec<f32> = tops.iter().map(|top| output.logit(top, LINE_END)).collect();
        let tops = tops.concat();
        let tops = Matrix::new(&tops, shape.width());
        let tasks = rayon::current_num_threads() * states.len();
        let tiles = map_shared(self.blocks(), tasks, &|block| block.odds(tops, &shifts));

        let prediction = |row: usize| {
            let sum_of = |tile: &Vec<f32>| tile[tile.len() - states.len() + row];
            let factor = tiles.iter().map(sum_of).sum::<f32>().recip();
            let mut probs = Vec::with_capacity(shape.events.count());
            for tile in &tiles {
                let columns = tile.len() / states.len() - 1;
                simd::extend_scaled(&mut probs, &tile[row * columns..][..columns], factor);
            }
            let ends = shape.events.ends().map(|end| probs[end as usize]);
            let any_end = ends.iter().sum();
            probs.truncate(shape.events.words);
            probs[LINE_END as usize] = any_end;
            probs[LINE_START as usize] = 0.0;
            let end_shares = match shape.events.unit {
                Unit::Song => ends.map(|end| end / any_end),
                Unit::Line => [1.0, 0.0, 0.0],
            };
            Prediction { probs, end_shares }
        };
        (0..states.len()).into_par_iter().map(prediction).collect()
    }
}
