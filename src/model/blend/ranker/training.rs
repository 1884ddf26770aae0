//! Fits the ranker on training songs, each read with counts gathered without it.

use anyhow::{Result, ensure};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rustc_hash::FxHashMap;

use super::context::Context;
use super::features::{Features, GROUPS};
use super::knowledge::Knowledge;
use super::reader::Reader;
use super::{HEAD, PAIR, Pass, Ranker, TOKEN};
use crate::model::blend::items::{Origin, Place, Pool, Random};
use crate::model::blend::network::{Schedule, Units, descend, softmax};
use crate::model::blend::spelling::{Spelling, join};
use crate::model::{Gap, Song, Training};
use crate::progress::Progress;
use crate::text::Token;

const FOLDS: usize = 5;
/// Among so many shuffled items, those of a fold come together.
const SORTED_RUN: usize = 2048;
const DISTRACTORS: usize = 15;
/// How often, at most, one line is hidden.
const PASSES: usize = 3;
/// The shares of items that show no later lines, that show no stanza breaks, that withhold a group
/// of features, and whose distractors may be of any length.
const ENDING: f64 = 0.35;
const UNBROKEN: f64 = 0.05;
const WITHHOLDING: f64 = 0.15;
const ANY_LENGTH: f64 = 0.3;
/// How hard the best score is drawn towards 0. Only differences count, so the level would drift.
const ANCHOR: f32 = 0.002;
/// Each time a corpus has this many more tokens, a pair must be seen once more to be kept.
const TOKENS_PER_SIGHTING: usize = 6_000_000;

/// Each song's fold. Families stay whole.
fn deal(songs: &[Song], random: &mut Random) -> Vec<usize> {
    let mut numbers = FxHashMap::default();
    let mut number = |song: &Song| {
        let next = numbers.len();
        *numbers.entry(song.family).or_insert(next)
    };
    let families: Vec<usize> = songs.iter().map(&mut number).collect();
    let count = (numbers.len() / 4).clamp(2, FOLDS);
    let mut folds: Vec<usize> = (0..numbers.len()).map(|family| family % count).collect();
    folds.shuffle(random);
    families.into_iter().map(|family| folds[family]).collect()
}

impl Ranker {
    /// Learns from up to `items` hidden lines.
    pub fn train(training: Training, items: usize) -> Result<Self> {
        let Training { lexicon, train, .. } = training;
        let spellings = Spelling::all(training.vocabulary.language(), lexicon);
        let tokens: usize = train.iter().map(|song| song.tokens().len()).sum();
        let least_pairs = 1 + (tokens / TOKENS_PER_SIGHTING).min(2) as u32;
        let mut random = Random::seed_from_u64(training.seed);
        let dealt = deal(train, &mut random);
        let songs = |wanted: &dyn Fn(usize) -> bool| -> Vec<&Song> {
            let songs = train.iter().zip(&dealt);
            songs
                .filter_map(|(song, &fold)| wanted(fold).then_some(song))
                .collect()
        };

        // A large corpus has lines enough in one fold.
        let (mut folds, mut lines) = (Vec::new(), 0);
        for fold in 0..FOLDS {
            let held: Vec<Song> = songs(&|other| other == fold).into_iter().cloned().collect();
            if lines < items && held.iter().any(|song| song.family != held[0].family) {
                lines += held
                    .iter()
                    .flat_map(Song::lines)
                    .filter(|line| !line.repeated)
                    .count();
                let others = songs(&|other| other != fold);
                folds.push((held, Knowledge::gather(&spellings, &others, least_pairs)));
            }
        }
        ensure!(
            !folds.is_empty(),
            "a blend learns by telling one song's lines from another's, which takes three unrelated training songs or more; import more songs"
        );
        let lessons: Vec<(Pool, Reader)> = folds
            .iter()
            .map(|(held, knowledge)| (Pool::new(lexicon, held), Reader::new(knowledge, &spellings)))
            .collect();
        let mut hidden: Vec<(usize, Place)> = Vec::new();
        for (fold, (pool, _)) in lessons.iter().enumerate() {
            hidden.extend(
                pool.draw(items, 0, &mut random)
                    .into_iter()
                    .map(|place| (fold, place)),
            );
        }
        hidden.shuffle(&mut random);
        // One fold's counts then stay in the processor's cache for a while.
        for run in hidden.chunks_mut(SORTED_RUN) {
            run.sort_by_key(|&(fold, _)| fold);
        }

        let mut weights = [TOKEN, PAIR, HEAD]
            .map(|stack| stack.initial(0.3, &mut random))
            .concat();
        let examples = items.min(PASSES * hidden.len());
        let progress = Progress::new("fitting the blend's ranker", Some(examples as u64));
        let schedule = Schedule {
            examples,
            batch: (examples / 200).clamp(4, 32),
            rate: 0.004,
            decay: 0.05,
        };
        descend(&mut weights, &schedule, |example, weights, gradient| {
            let (fold, place) = hidden[example % hidden.len()];
            let mut random = Random::seed_from_u64(join(training.seed, example as u64));
            let (pool, reader) = &lessons[fold];
            learn(
                reader,
                &exercise(pool, place, &mut random),
                &mut random,
                weights,
                gradient,
            );
            progress.advance(1);
        });
        drop(lessons);
        drop(folds);
        Ok(Self {
            knowledge: Knowledge::gather(&spellings, &songs(&|_| true), least_pairs),
            weights: weights.into(),
        })
    }
}

/// A gap of any of the kinds that users and evaluation pose.
fn exercise<'a>(pool: &Pool<'a>, hidden: Place, random: &mut Random) -> Gap<'a> {
    let mut distractors = match random.random_bool(ANY_LENGTH) {
        true => pool.of_any_length(hidden, DISTRACTORS, random),
        false => Vec::new(),
    };
    for _ in distractors.len()..DISTRACTORS {
        distractors.extend(pool.distractor(hidden, Origin::OtherFamily, random));
    }
    let mut gap = match hidden.earlier > 0 && random.random_bool(ENDING) {
        true => pool.next_line(hidden, &distractors),
        false => pool.blank(hidden, &distractors),
    };
    gap.draft.has_stanzas &= !random.random_bool(UNBROKEN);
    gap
}

/// Adds the gradient of the cross-entropy of picking the first candidate.
fn learn(
    reader: &Reader,
    gap: &Gap,
    random: &mut Random,
    weights: &[Units],
    gradient: &mut [Units],
) {
    let context = Context::new(reader, &gap.draft, gap.at);
    let withheld = GROUPS
        .choose(random)
        .map(|group| group.0)
        .filter(|_| random.random_bool(WITHHOLDING));
    let features = |line: &&[Token]| {
        let all = Features::new(&context, line);
        withheld.map(|group| all.without(group)).unwrap_or(all)
    };
    let features: Vec<Features> = gap.candidates.iter().map(features).collect();
    let passes: Vec<Pass> = features.iter().map(|own| Pass::new(weights, own)).collect();
    let mut shares: Vec<f32> = passes.iter().map(Pass::score).collect();
    let best = shares.iter().copied().fold(f32::MIN, f32::max);
    softmax(&mut shares);
    // Candidates that are plainly wrong teach next to nothing, and are passed over.
    shares[1..]
        .iter_mut()
        .filter(|share| **share < 0.003)
        .for_each(|share| *share = 0.0);
    let scale = (1.0 + ANCHOR * best.clamp(-50.0, 50.0)) / shares.iter().sum::<f32>();
    for (index, (pass, share)) in passes.iter().zip(shares).enumerate() {
        if index == 0 || share > 0.0 {
            pass.learn(weights, scale * share - f32::from(index == 0), gradient);
        }
    }
}
