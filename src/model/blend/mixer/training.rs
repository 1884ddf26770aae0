//! Fits the gate on dev songs, and measures what each source adds.

use rayon::prelude::*;

use super::experts::{CONSENSUS, EXPERTS, Expectations, SOURCES, Source};
use super::gate::{self, Example};
use super::tables::Tables;
use super::{Mixer, Moment};
use crate::model::blend::Parts;
use crate::model::blend::ablation::Ablation;
use crate::model::{Model, Song, Training};
use crate::progress::Progress;
use crate::table::Table;

/// About so many events are read again without each language model.
const ABLATION_EVENTS: usize = 75_000;
/// One family in so many is kept out of the ablations' fits, and measured.
const MEASURED: usize = 3;

/// An event with every source and, in some songs, without the LSTM and without the n-gram.
struct Reading {
    whole: Example,
    lacking: Option<Box<[Example; 2]>>,
}

impl Reading {
    /// A language model is withheld by letting the other stand in for it.
    fn new(moment: Moment, expected: Expectations, ablate: bool) -> Self {
        let lacking = ablate.then(|| {
            let mut no_lstm = moment.example(Expectations {
                lstm: expected.ngram.clone(),
                ngram: expected.ngram.clone(),
                backoffs: expected.backoffs.clone(),
            });
            no_lstm.situation.withhold(Source::Contexts);
            let no_ngram = moment.example(Expectations {
                lstm: expected.lstm.clone(),
                ngram: expected.lstm.clone(),
                backoffs: Vec::new(),
            });
            Box::new([no_lstm, no_ngram])
        });
        Self {
            whole: moment.example(expected),
            lacking,
        }
    }

    fn without(&self, source: Option<Source>) -> Option<Example> {
        let (lacking, mut example) = (self.lacking.as_ref()?, self.whole.clone());
        match source {
            Some(Source::Lstm) => example = lacking[0].clone(),
            Some(Source::Ngram) => example = lacking[1].clone(),
            Some(source) => example.situation.withhold(source),
            None => {}
        }
        Some(example)
    }
}

/// Every how many songs to take, to get about so many events.
fn stride<'a>(songs: impl Iterator<Item = &'a Song>, events: usize) -> usize {
    songs
        .map(Song::events)
        .sum::<usize>()
        .div_ceil(events)
        .max(1)
}

impl Mixer {
    /// Learns from up to about `events` events. Also gives the rows of `blend_weight`.
    pub fn train(training: Training, parts: &Parts, events: usize) -> (Self, Table, Vec<Ablation>) {
        let mut mixer = Self::new(parts, Tables::new(training, parts), Vec::new().into());
        let songs: Vec<&Song> = training
            .dev
            .iter()
            .step_by(stride(training.dev.iter(), events))
            .collect();
        let ablated = stride(songs.iter().copied(), ABLATION_EVENTS);
        let total = songs.iter().map(|song| song.events() as u64).sum();
        let progress = Progress::new("fitting the blend's mixture", Some(total));
        let ids = training.vocabulary.encode(training.lexicon);
        let readings = mixer.read(parts, &ids, &songs, &progress, |song, moment, expected| {
            Reading::new(moment, expected, song % ablated == 0)
        });
        let examples: Vec<&Example> = readings
            .iter()
            .flatten()
            .map(|reading| &reading.whole)
            .collect();
        mixer.weights = gate::fit(examples.clone(), training.seed).into();
        let weights = mixer.mean_shares(&examples);
        let sample: Vec<_> = songs.into_iter().zip(&readings).step_by(ablated).collect();
        (mixer, weights, ablations(training, parts, &sample))
    }

    fn mean_shares(&self, examples: &[&Example]) -> Table {
        let (mut sums, mut words) = ([0.0f64; EXPERTS.len()], 0.0);
        for example in examples.iter().filter(|example| example.probs.is_some()) {
            let shares = example.situation.decide(&self.weights).shares;
            sums.iter_mut()
                .zip(shares)
                .for_each(|(sum, share)| *sum += f64::from(share));
            words += 1.0;
        }
        let mut table = Table::new(&["part", "weight"]);
        let name = |expert: usize| match expert {
            CONSENSUS => "lstm times ngram",
            _ => SOURCES[EXPERTS[expert] as usize].1,
        };
        let named: Vec<_> = (0..EXPERTS.len()).map(name).zip(sums).collect();
        for part in named.chunk_by(|a, b| a.0 == b.0).filter(|_| words > 0.0) {
            table.push([
                part[0].0.into(),
                (part.iter().map(|expert| expert.1).sum::<f64>() / words).into(),
            ]);
        }
        table
    }
}

fn perplexity(ln_probs: impl Iterator<Item = f32>) -> f64 {
    let (sum, count) = ln_probs.fold((0.0, 0.0), |(sum, count), ln_prob| {
        (sum + f64::from(ln_prob), count + 1.0)
    });
    (-sum / count).exp()
}

fn ablations(
    training: Training,
    parts: &Parts,
    sample: &[(&Song, &Vec<Reading>)],
) -> Vec<Ablation> {
    let number = |song: &Song| {
        sample
            .iter()
            .position(|other| other.0.family == song.family)
    };
    let (measured, fitted): (Vec<(&Song, &Vec<Reading>)>, Vec<_>) = sample
        .iter()
        .partition(|(song, _)| number(song).is_some_and(|first| first % MEASURED == 1));
    let new_lines = || {
        measured
            .iter()
            .flat_map(|song| song.1)
            .filter(|reading| !reading.whole.repeated)
    };
    if measured.is_empty() {
        return Vec::new();
    }
    let refitted = |source: Option<Source>| {
        let examples: Vec<Example> = fitted
            .iter()
            .flat_map(|song| song.1)
            .filter_map(|reading| reading.without(source))
            .collect();
        let weights = gate::fit(examples.iter().collect(), training.seed);
        perplexity(
            new_lines()
                .filter_map(|reading| reading.without(source))
                .map(|example| example.ln_prob(&weights)),
        )
    };
    let hmm_alone = || {
        let songs: Vec<Song> = measured.iter().map(|song| song.0.clone()).collect();
        let ln_probs = parts
            .hmm
            .ln_probs(training.lexicon, &songs)
            .into_iter()
            .flatten();
        let readings = measured.iter().flat_map(|song| song.1);
        perplexity(
            ln_probs
                .zip(readings)
                .filter(|(_, reading)| !reading.whole.repeated)
                .map(|event| event.0),
        )
    };
    let with = refitted(None);
    let ablation = |&(source, part): &(Source, &'static str)| Ablation {
        task: "perplexity",
        metric: "perplexity_first",
        part,
        with,
        without: refitted(Some(source)),
        alone: match source {
            Source::Lstm | Source::Ngram => Some(perplexity(
                new_lines().map(|reading| reading.whole.alone[source as usize]),
            )),
            Source::Hmm => Some(hmm_alone()),
            _ => None,
        },
        items: new_lines().count(),
    };
    SOURCES.par_iter().map(ablation).collect()
}
