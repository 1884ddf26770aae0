//! A word-level LSTM with tied embeddings, after Merity et al. (2018).
//!
//! `train` runs the loop, `learner` takes one window forward and back through `layer` and
//! `softmax`, and with finished weights `network` scores text and `predictor` steps through it.
//! All multiply through `product`.

mod awake;
mod batches;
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
mod predictor;
mod product;
mod run;
mod sampler;
mod settings;
pub(crate) mod simd;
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
use super::{Gap, GapScore, Model, Song, Trained, Training, Vocabulary, WordId};
use crate::text::Lexicon;
pub use events::Unit;
use network::Network;
pub use network::State;
pub use predictor::{Input, Prediction, Predictor};
pub use product::Precision;
pub use settings::{Preset, Settings, SoftmaxKind};
use weights::Shape;

#[derive(Clone)]
pub struct Lstm {
    vocabulary: Vocabulary,
    network: Arc<Network>,
    exact: Arc<Predictor>,
    quick: Arc<Predictor>,
    /// The context of a line that is scored alone.
    neutral: State,
}

impl Lstm {
    fn new(vocabulary: Vocabulary, network: Network, neutral: State) -> Self {
        let network = Arc::new(network);
        Self {
            vocabulary,
            exact: Predictor::new(network.clone()).into(),
            quick: Predictor::new(network.in_integers().into()).into(),
            network,
            neutral,
        }
    }

    pub fn train(training: Training, settings: &Settings) -> Result<Trained<Self>> {
        train::train(training, settings)
    }

    /// Saves all but the vocabulary.
    pub fn save<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        file.array("weights", &self.network.weights[..]);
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
        let neutral = State::new(&shape, neutral);
        let network = Network::new(shape, file.json("precision")?, weights);
        Ok(Self::new(vocabulary, network, neutral))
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
        self.exact.start()
    }

    /// Feeds each state its input, as one batch.
    pub fn advance(&self, states: &mut [State], inputs: &[Input]) {
        self.exact.advance(states, inputs);
    }

    /// What may follow each state, with the probabilities by which the model is scored.
    pub fn predict(&self, states: &[State]) -> Vec<Prediction> {
        self.exact.predict(states)
    }

    /// The same three, for writing: several times as fast, with nearly the same probabilities.
    pub fn quick(&self) -> &Predictor {
        &self.quick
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
