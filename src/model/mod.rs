//! Language models. They take songs, and know no SQL.

pub mod archive;
pub mod blend;
pub mod hmm;
pub mod lstm;
pub mod ngram;
pub mod scratch;
pub mod shelf;
mod song;
pub mod vocabulary;

use std::path::Path;

use anyhow::Result;

use crate::table::Table;
use crate::text::Lexicon;
use archive::{Archive, Writer};
use scratch::Scratch;
use shelf::Songs;
pub use song::{Draft, DraftLine, Gap, Line, Song};
pub use vocabulary::{Vocabulary, WordId};

/// What every model is trained from.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    pub lexicon: &'a Lexicon,
    /// Never empty, in an order that does not depend on when the songs were stored.
    pub train: &'a [Song],
    /// For tuning and stopping. Empty in a very small corpus.
    pub dev: &'a [Song],
    pub vocabulary: &'a Vocabulary,
    pub seed: u64,
    /// A file for resuming long work, named for this data and these settings.
    pub checkpoint: Option<&'a Path>,
}

/// The training songs, for work that only counts them.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub lexicon: &'a Lexicon,
    pub songs: &'a dyn Songs,
    pub vocabulary: &'a Vocabulary,
    /// From `Vocabulary::encode`.
    pub ids: &'a [WordId],
    pub scratch: &'a Scratch,
}

/// A trained model, with what analysts may want to know about it.
pub struct Trained<M> {
    pub model: M,
    /// Rows for tables of the database, by table name. The store adds the `model_id` column.
    pub details: Vec<(&'static str, Table)>,
    /// Fallbacks taken and lines left out, for the user to read.
    pub notes: Vec<String>,
}

/// How well a line fills a gap.
#[derive(Clone, Copy, Debug)]
pub struct GapScore {
    /// ln P(line | context), as Watanabe et al. rank.
    pub raw: f32,
    /// ln P(line | context) - ln P(line), or a fitted score: higher fits better.
    pub fit: f32,
}

/// What evaluation asks of any model. Calls take batches, and use every core.
pub trait Model: Sync {
    fn vocabulary(&self) -> &Vocabulary;

    /// For each song, ln P of each word and each line's end, given only what stands before it.
    fn ln_probs(&self, lexicon: &Lexicon, songs: &[Song]) -> Vec<Vec<f32>>;

    /// For each gap, a score for each candidate.
    fn score_gaps(&self, lexicon: &Lexicon, gaps: &[Gap]) -> Vec<Vec<GapScore>>;

    /// How many gaps to score in one call, where `usual` suits a model whose cost is by the gap.
    fn gaps_at_once(&self, usual: usize) -> usize {
        usual
    }

    /// For each song, each line's ln P given its mora pattern (Watanabe et al., equations 1 to 3),
    /// or `None` for a line of unknown length. `None` if the model has no such form.
    fn metered_ln_probs(
        &self,
        _lexicon: &Lexicon,
        _songs: &[Song],
    ) -> Option<Vec<Vec<Option<f32>>>> {
        None
    }
}

/// A model in which P(word | history) is stored for the words seen after that history, and is
/// otherwise a weight times the probability after the history without its oldest word.
pub trait Backoff: Sync {
    /// One more than the longest history that matters.
    fn order(&self) -> usize;

    /// ln P(word | history). A line's history starts with one `LINE_START`; newest word last.
    fn ln_prob(&self, history: &[WordId], word: WordId) -> f32;

    /// Calls `seen` with each word stored after exactly this history, in id order, with its
    /// probability, and returns the weight for all others. The empty history stores every word;
    /// an unseen history stores none, and has weight 1.
    fn successors(&self, history: &[WordId], seen: &mut dyn FnMut(WordId, f32)) -> f32;
}

/// A model of any kind.
pub enum AnyModel {
    Ngram(Box<ngram::Ngram>),
    Hmm(Box<hmm::Hmm>),
    Lstm(Box<lstm::Lstm>),
    Blend(Box<blend::Blend>),
}

impl AnyModel {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Ngram(_) => "ngram",
            Self::Hmm(_) => "hmm",
            Self::Lstm(_) => "lstm",
            Self::Blend(_) => "blend",
        }
    }

    pub fn as_model(&self) -> &dyn Model {
        match self {
            Self::Ngram(model) => model.as_ref(),
            Self::Hmm(model) => model.as_ref(),
            Self::Lstm(model) => model.as_ref(),
            Self::Blend(model) => model.as_ref(),
        }
    }

    pub fn save<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        file.json("kind", &self.kind())?;
        file.part("vocabulary", |file| self.as_model().vocabulary().save(file))?;
        file.part("model", |file| match self {
            Self::Ngram(model) => model.save(file),
            Self::Hmm(model) => model.save(file),
            Self::Lstm(model) => model.save(file),
            Self::Blend(model) => model.save(file),
        })
    }

    pub fn load(file: &Archive) -> Result<Self> {
        let vocabulary = Vocabulary::load(&file.part("vocabulary"))?;
        let part = file.part("model");
        Ok(match file.json::<String>("kind")?.as_str() {
            "ngram" => Self::Ngram(ngram::Ngram::load(&part, vocabulary)?.into()),
            "hmm" => Self::Hmm(hmm::Hmm::load(&part, vocabulary)?.into()),
            "lstm" => Self::Lstm(lstm::Lstm::load(&part, vocabulary)?.into()),
            "blend" => Self::Blend(blend::Blend::load(&part, vocabulary)?.into()),
            other => anyhow::bail!("a model of kind {other} needs a newer kashi"),
        })
    }
}
