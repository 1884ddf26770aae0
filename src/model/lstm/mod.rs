//! A word-level LSTM with tied embeddings, after Merity et al. (2018).
//!
//! `train` runs the loop, `learner` takes one window forward and back through `layer` and
//! `softmax`, and `network` reads with finished weights. All multiply through `product`.

mod batches;
#[cfg(target_arch = "x86_64")]
mod bf16;
mod cell;
mod dropout;
mod events;
mod export;
mod gaps;
mod layer;
mod learner;
mod network;
mod optimizer;
mod plan;
mod product;
mod run;
mod sampler;
mod settings;
mod simd;
mod softmax;
#[cfg(test)]
mod tests;
mod train;
mod weights;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::archive::{Archive, Writer};
use super::vocabulary::{LINE_END, LINE_START};
use super::{Gap, GapScore, Model, Song, Trained, Training, Vocabulary, WordId};
use crate::text::Lexicon;
pub use events::Unit;
use network::Network;
pub use network::State;
use product::Matrix;
pub use product::Precision;
pub use settings::{Preset, Settings, SoftmaxKind};
use weights::Shape;

#[derive(Clone)]
pub struct Lstm {
    vocabulary: Vocabulary,
    network: Arc<Network>,
    /// The context of a line that is scored alone.
    neutral: State,
}

impl Lstm {
    pub fn train(training: Training, settings: &Settings) -> Result<Trained<Self>> {
        train::train(training, settings)
    }

    /// Saves all but the vocabulary.
    pub fn save<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        file.array("weights", &self.network.weights);
        file.array("neutral", &self.neutral.values);
        file.json("shape", &self.network.shape)?;
        file.json("precision", &self.network.precision)
    }

    pub fn load(file: &Archive, vocabulary: Vocabulary) -> Result<Self> {
        let shape: Shape = file.json("shape")?;
        let (weights, neutral) = (file.array("weights")?, file.array("neutral")?.to_vec());
        ensure!(
            shape.events.words == vocabulary.size()
                && !shape.layers.is_empty()
                && weights.len() == shape.weight_count()
                && neutral.len() == shape.state_size(),
            "the LSTM's weights are damaged"
        );
        Ok(Self {
            vocabulary,
            neutral: State::new(&shape, neutral),
            network: Network::new(shape, file.json("precision")?, weights).into(),
        })
    }

    /// Writes weights that PyTorch loads.
    pub fn write_safetensors(&self, path: &Path) -> Result<()> {
        export::write_safetensors(self, path)
    }

    /// Whether the state is carried through a song, or only through a line.
    pub fn unit(&self) -> Unit {
        self.network.shape.events.unit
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
        let groups = states
            .par_chunks_mut(batches::GROUP)
            .zip(events.par_chunks(batches::GROUP));
        groups.for_each(|(states, events)| self.network.step(states, events));
    }

    /// What may follow each state.
    pub fn predict(&self, states: &[State]) -> Vec<Prediction> {
        let (network, words) = (&*self.network, self.vocabulary.size());
        let tops: Vec<&[f32]> = states.iter().map(State::output).collect();
        let shifts: Vec<f32> = tops
            .iter()
            .map(|top| network.output().logit(top, LINE_END))
            .collect();
        let tops = tops.concat();
        let predict = |mut probs: Vec<f32>| {
            let ends = network.shape.events.ends().map(|end| probs[end as usize]);
            let any_end = ends.iter().sum();
            probs.truncate(words);
            probs[LINE_END as usize] = any_end;
            probs[LINE_START as usize] = 0.0;
            let end_shares = match self.unit() {
                Unit::Song => ends.map(|end| end / any_end),
                Unit::Line => [1.0, 0.0, 0.0],
            };
            Prediction { probs, end_shares }
        };
        let distributions = network
            .exact()
            .distributions(Matrix::new(&tops, network.shape.width()), &shifts);
        distributions.into_iter().map(predict).collect()
    }
}

impl Model for Lstm {
    fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    fn ln_probs(&self, lexicon: &Lexicon, songs: &[Song]) -> Vec<Vec<f32>> {
        let (ids, events) = (self.vocabulary.encode(lexicon), self.network.shape.events);
        let songs: Vec<Vec<WordId>> = songs
            .par_iter()
            .map(|song| events.of_song(&ids, song))
            .collect();
        let start = self.start();
        let passages: Vec<_> = songs.iter().map(|song| (&start, &song[..])).collect();
        self.network.ln_probs(self.network.exact(), &passages)
    }

    fn score_gaps(&self, lexicon: &Lexicon, gaps: &[Gap]) -> Vec<Vec<GapScore>> {
        gaps::score(self, lexicon, gaps)
    }
}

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
