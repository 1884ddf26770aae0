//! One model from all the others.
//!
//! It has two halves. The `mixer` gives the normalised distribution of the next word, for
//! perplexity and writing. The `ranker` reads a draft on both sides of a gap, and the `jury` joins
//! its score with those of the HMM and the LSTM, for ranking whole lines.

mod ablation;
mod dense;
pub mod items;
mod jury;
mod lists;
mod mixer;
mod network;
mod ranker;
mod spelling;

use std::num::NonZeroUsize;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::archive::{Archive, Writer};
use super::hmm::Hmm;
use super::lstm::{Input, Lstm};
use super::ngram::Ngram;
use super::{Gap, GapScore, Model, Song, Trained, Training, Vocabulary};
use crate::text::Lexicon;
pub use dense::Dense;
use jury::Jury;
use mixer::Mixer;
pub use mixer::{Next, State};
use ranker::Ranker;

const OTHER_VERSION: &str = "another version of kashi trained this blend; train it again";

/// Flags of `kashi train blend`, and keys of a recipe's `[[model]]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[group(id = "blend")]
pub struct Settings {
    /// The most hidden lines of training songs from which ranking is learnt
    #[arg(long, value_name = "N", default_value_t = Self::default().items)]
    pub items: NonZeroUsize,
    /// The most words of dev songs from which the mixture is learnt
    #[arg(long, value_name = "N", default_value_t = Self::default().words)]
    pub words: NonZeroUsize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            items: const { NonZeroUsize::new(100_000).unwrap() },
            words: const { NonZeroUsize::new(250_000).unwrap() },
        }
    }
}

/// The trained models that a blend joins, all with its vocabulary.
#[derive(Clone)]
pub struct Parts {
    pub ngram: Ngram,
    pub hmm: Hmm,
    pub lstm: Lstm,
}

#[derive(Clone)]
pub struct Blend {
    parts: Parts,
    mixer: Mixer,
    ranker: Ranker,
    jury: Jury,
}

impl Blend {
    pub fn train(training: Training, settings: &Settings, parts: Parts) -> Result<Trained<Self>> {
        let ranker = Ranker::train(training, settings.items.get())?;
        let (jury, of_ranking) = Jury::train(training, &parts, &ranker);
        let (mixer, weights, of_mixing) = Mixer::train(training, &parts, settings.words.get());
        let ablations = ablation::table(of_mixing.into_iter().chain(of_ranking));
        let unfitted = "there are no dev songs, so the parts keep their default weights";
        Ok(Trained {
            model: Self {
                parts,
                mixer,
                ranker,
                jury,
            },
            details: vec![("blend_weight", weights), ("blend_ablation", ablations)],
            notes: training
                .dev
                .is_empty()
                .then(|| unfitted.into())
                .into_iter()
                .collect(),
        })
    }

    /// Saves all but the vocabulary.
    pub fn save<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        file.part("ngram", |file| self.parts.ngram.save(file))?;
        file.part("hmm", |file| self.parts.hmm.save(file))?;
        file.part("lstm", |file| self.parts.lstm.save(file))?;
        file.part("mixer", |file| self.mixer.save(file))?;
        file.part("ranker", |file| self.ranker.save(file))?;
        file.json("jury", &self.jury)
    }

    pub fn load(file: &Archive, vocabulary: Vocabulary) -> Result<Self> {
        let parts = Parts {
            ngram: Ngram::load(&file.part("ngram"), vocabulary.clone())?,
            hmm: Hmm::load(&file.part("hmm"), vocabulary.clone())?,
            lstm: Lstm::load(&file.part("lstm"), vocabulary)?,
        };
        Ok(Self {
            mixer: Mixer::load(&file.part("mixer"), &parts)?,
            ranker: Ranker::load(&file.part("ranker"))?,
            jury: file.json("jury")?,
            parts,
        })
    }

    pub fn parts(&self) -> &Parts {
        &self.parts
    }

    /// The state before the first word of a song.
    pub fn start(&self) -> State {
        self.mixer.start(&self.parts)
    }

    /// Feeds each state its input, as one batch.
    pub fn advance(&self, states: &mut [State], inputs: &[Input]) {
        self.mixer.advance(&self.parts, states, inputs);
    }

    /// What may follow each state.
    pub fn predict(&self, states: &[State]) -> Vec<Next> {
        self.mixer.predict(&self.parts, states)
    }
}

impl Model for Blend {
    fn vocabulary(&self) -> &Vocabulary {
        self.parts.ngram.vocabulary()
    }

    fn ln_probs(&self, lexicon: &Lexicon, songs: &[Song]) -> Vec<Vec<f32>> {
        let ids = self.vocabulary().encode(lexicon);
        self.mixer.ln_probs(&self.parts, &ids, songs)
    }

    /// `raw` is the HMM's, as the part that Watanabe et al. rank by.
    fn score_gaps(&self, lexicon: &Lexicon, gaps: &[Gap]) -> Vec<Vec<GapScore>> {
        let gaps: Vec<Gap> = gaps.iter().map(jury::open_ended).collect();
        let ranked = self
            .ranker
            .scores(self.vocabulary().language(), lexicon, &gaps, [None]);
        let ranked: Vec<&[f32]> = ranked.iter().map(|[scores]| &**scores).collect();
        let mut scores = self.parts.hmm.score_gaps(lexicon, &gaps);
        let fits = |scores: &Vec<GapScore>| scores.iter().map(|score| score.fit).collect();
        let hmm: Vec<Vec<f32>> = scores.iter().map(fits).collect();
        let votes = jury::votes(&self.parts, lexicon, &gaps, &ranked, &hmm);
        for (score, &votes) in scores.iter_mut().flatten().zip(votes.iter().flatten()) {
            score.fit = self.jury.score(votes);
        }
        scores
    }
}
