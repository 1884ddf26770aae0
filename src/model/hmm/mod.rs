//! Content models (Watanabe et al.): hidden Markov models over lines or stanzas.
//!
//! A [`Chain`] over bags of common words says which state a line is in; that state's bigram says
//! how likely the line is.

mod bags;
mod chain;
mod details;
pub mod em;
mod emitters;
mod lanes;
mod restarts;
mod score;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::archive::{Archive, Writer};
use super::ngram::{self, Ngram, Smoothing};
use super::scratch::return_freed_memory;
use super::vocabulary::FIRST_WORD;
use super::{Model, Song, Trained, Training, Vocabulary};
use crate::table::Table;
use crate::text::Lexicon;
pub use bags::{Bags, Evidence, Features, Unit};
pub use chain::{Chain, Parameters};
use emitters::Emitters;

const MOST_STATES: u16 = 256;
const MOST_RESTARTS: u32 = 1000;
/// A line has too few words to hold its state: left alone, EM drifts from topics to kinds of line.
const LINE_STICKINESS: f32 = 2.0;
/// Of the training units; the user is told of states that have less.
const LEAST_SHARE: f32 = 0.001;

/// How a hidden line's state is inferred from the written ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Inference {
    /// Sum over the states, each weighted by its probability
    #[default]
    Posterior,
    /// Take the state on the likeliest path, as Watanabe et al. do
    Viterbi,
}

/// Flags of `kashi train hmm`, and keys of a recipe's `[[model]]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[group(id = "hmm")]
pub struct Settings {
    /// What has a state [default: stanza if most songs have stanzas, else line]
    #[arg(long, value_enum)]
    pub unit: Option<Unit>,
    /// Hidden states, from 1 to 256
    #[arg(long, value_name = "K", default_value_t = Self::default().states)]
    pub states: u16,
    /// How a hidden line's state is inferred
    #[arg(long, value_enum, default_value_t)]
    pub inference: Inference,
    /// Order of each state's n-gram, from 2 to 6; above 2, the longer n-grams are shared
    #[arg(long, value_name = "N", default_value_t = Self::default().order)]
    pub order: u8,
    /// Smoothing of the shared n-gram: kneser-ney, or good-turing at order 2
    #[arg(long, value_enum, default_value_t, hide_possible_values = true)]
    pub smoothing: Smoothing,
    /// How many of the commonest words the states are learnt and inferred from
    #[arg(long, value_name = "N", default_value_t = Self::default().features)]
    pub features: u16,
    /// Which tokens are evidence for a state
    #[arg(long, value_enum, default_value_t)]
    pub evidence: Evidence,
    /// Added to every count of a word or a transition, from 0.0001 to 1000; the paper has 0.01
    #[arg(long, value_name = "COUNT", default_value_t = Self::default().prior)]
    pub prior: f32,
    /// Added to each state's count of following itself, in multiples of the mean state's units,
    /// from 0 to 100; the paper has 0 [default: 2 for lines, 0 for stanzas]
    #[arg(long, value_name = "WEIGHT")]
    pub stickiness: Option<f32>,
    /// Seeded starts of EM, of which the best is kept
    #[arg(long, value_name = "N", default_value_t = Self::default().restarts)]
    pub restarts: u32,
    /// The most passes of EM from one start
    #[arg(long, value_name = "N", default_value_t = Self::default().passes)]
    pub passes: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            unit: None,
            states: 10,
            inference: Inference::default(),
            order: 2,
            smoothing: Smoothing::default(),
            features: 5000,
            evidence: Evidence::default(),
            prior: 0.3,
            stickiness: None,
            restarts: 3,
            passes: 100,
        }
    }
}

impl Settings {
    /// Refuses settings that no corpus could be trained with.
    pub fn check(&self) -> Result<()> {
        fn within<T: PartialOrd + std::fmt::Display>(
            name: &str,
            value: T,
            least: T,
            most: T,
        ) -> Result<()> {
            ensure!(
                least <= value && value <= most,
                "{name} is {value}, but must be from {least} to {most}"
            );
            Ok(())
        }
        within("states", self.states, 1, MOST_STATES)?;
        within("order", self.order, 2, ngram::HIGHEST_ORDER)?;
        within("features", self.features, 1, u16::MAX)?;
        within("prior", self.prior, 1e-4, 1e3)?;
        within(
            "stickiness",
            self.stickiness.unwrap_or_default(),
            0.0,
            100.0,
        )?;
        within("restarts", self.restarts, 1, MOST_RESTARTS)?;
        within("passes", self.passes, 1, u32::MAX)?;
        ensure!(
            matches!(
                (self.smoothing, self.order),
                (Smoothing::KneserNey, _) | (Smoothing::GoodTuring, 2)
            ),
            "an HMM's smoothing must be kneser-ney, or good-turing at order 2"
        );
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Header {
    unit: Unit,
    inference: Inference,
    evidence: Evidence,
    /// Each state's share of the training units, greatest first.
    shares: Vec<f32>,
}

#[derive(Clone)]
pub struct Hmm {
    header: Header,
    parameters: Parameters,
    chain: Chain,
    emitters: Emitters,
}

impl Hmm {
    pub fn train(training: Training, settings: &Settings) -> Result<Trained<Self>> {
        settings.check()?;
        let mut notes = Vec::new();
        let unit = choose_unit(settings.unit, training.train, &mut notes)?;
        let ids = training.vocabulary.encode(training.lexicon);
        let words = training.vocabulary.size() - FIRST_WORD as usize;
        let features = Features {
            ids: &ids,
            count: words.min(settings.features.into()),
            evidence: settings.evidence,
        };
        let learnt = learn(training, unit, features, settings);
        return_freed_memory();
        let unused = learnt
            .shares
            .iter()
            .filter(|&&share| share < LEAST_SHARE)
            .count();
        if unused > 0 {
            notes.push(format!(
                "states that the songs hardly use: {unused} of {}; fewer would do",
                settings.states
            ));
        }

        let chain = Chain::new(&learnt.parameters)?;
        let paths = line_states(&chain, unit, features, training.train);
        let shared = ngram::Settings {
            order: settings.order,
            smoothing: settings.smoothing,
            ..Default::default()
        };
        let shared = Ngram::train(training, &shared)?;
        notes.extend(shared.notes);
        let model = Self {
            header: Header {
                unit,
                inference: settings.inference,
                evidence: settings.evidence,
                shares: learnt.shares,
            },
            parameters: learnt.parameters,
            emitters: Emitters::fit(shared.model, chain.states, &ids, training.train, &paths),
            chain,
        };
        let details = vec![
            ("hmm_state", details::states(&model)),
            ("hmm_transition", details::transitions(&model.parameters)),
            ("hmm_word", details::words(&model)),
            ("hmm_path", details::paths(training.train, &paths)),
            model.paths(training.lexicon, training.dev),
        ];
        Ok(Trained {
            model,
            details,
            notes,
        })
    }

    /// The likeliest state of each line of these songs, as rows for a table of the database.
    pub fn paths(&self, lexicon: &Lexicon, songs: &[Song]) -> (&'static str, Table) {
        let ids = self.vocabulary().encode(lexicon);
        let paths = line_states(&self.chain, self.header.unit, self.features(&ids), songs);
        ("hmm_path", details::paths(songs, &paths))
    }

    /// Saves all but the vocabulary.
    pub fn save<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        file.json("header", &self.header)?;
        file.array("start", &self.parameters.start);
        file.array("transitions", &self.parameters.transitions);
        file.array("end", &self.parameters.end);
        file.array("ln_emissions", &self.parameters.ln_emissions);
        self.emitters.save(file)
    }

    pub fn load(file: &Archive, vocabulary: Vocabulary) -> Result<Self> {
        let parameters = Parameters {
            start: file.array("start")?.to_vec(),
            transitions: file.array("transitions")?.to_vec(),
            end: file.array("end")?.to_vec(),
            ln_emissions: file.array("ln_emissions")?.to_vec(),
        };
        let chain = Chain::new(&parameters)?;
        Ok(Self {
            header: file.json("header")?,
            emitters: Emitters::load(file, vocabulary, chain.states)?,
            parameters,
            chain,
        })
    }

    pub fn states(&self) -> usize {
        self.chain.states
    }

    pub fn unit(&self) -> Unit {
        self.header.unit
    }

    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }
}

fn choose_unit(asked: Option<Unit>, songs: &[Song], notes: &mut Vec<String>) -> Result<Unit> {
    let (with, all) = (
        songs.iter().filter(|song| song.has_stanzas).count(),
        songs.len(),
    );
    let unit = asked.unwrap_or(if 2 * with > all {
        Unit::Stanza
    } else {
        Unit::Line
    });
    if asked.is_none() {
        notes.push(format!(
            "the unit is the {}, since {with} of {all} training songs have stanzas",
            unit.name()
        ));
    }
    if unit == Unit::Stanza {
        ensure!(
            with > 0,
            "no training song has stanzas (blank lines between them), which --unit stanza needs: use --unit line"
        );
        if with < all {
            notes.push(format!(
                "songs without stanzas, left out of learning the states and then taken as one stanza each: {}",
                all - with
            ));
        }
    }
    Ok(unit)
}

fn learn(training: Training, unit: Unit, features: Features, settings: &Settings) -> em::Pass {
    let bags_of = |each: Unit| {
        let songs = training
            .train
            .iter()
            .filter(|song| unit == Unit::Line || song.has_stanzas);
        Bags::to_learn(each, features, songs)
    };
    let (stanzas, lines) = rayon::join(
        || bags_of(Unit::Stanza),
        || (unit == Unit::Line).then(|| bags_of(unit)),
    );
    let bags = lines.as_ref().unwrap_or(&stanzas);
    let stickiness = settings.stickiness.unwrap_or(match unit {
        Unit::Line => LINE_STICKINESS,
        Unit::Stanza => 0.0,
    });
    let prior = em::Prior {
        each: settings.prior,
        staying: stickiness * bags.unit_count() as f32 / f32::from(settings.states),
    };
    restarts::train(bags, &stanzas, settings, prior, training.seed)
}

/// For each song, each line's state on the likeliest path.
fn line_states(chain: &Chain, unit: Unit, features: Features, songs: &[Song]) -> Vec<Vec<u8>> {
    let of_song = |song: &Song| {
        let states = Bags::to_decode(unit, features, song).viterbi(chain);
        let units = unit
            .sequences(song.lines().map(|line| line.stanza))
            .into_iter()
            .flatten();
        units
            .zip(states)
            .flat_map(|(lines, state)| lines.map(move |_| state as u8))
            .collect()
    };
    songs.par_iter().map(of_song).collect()
}
