//! Fill-in-the-blank with two candidates (Watanabe et al., Table 2).

use rand::SeedableRng;

use super::Settings;
use super::measure::Sheet;
use super::overlap::Overlap;
use crate::model::blend::items::{Origin, Place, Pool, Random, Standing};
use crate::model::{Gap, Model};
use crate::progress::Progress;
use crate::text::Lexicon;

/// Each kind of distractor, with the suffix of its metrics.
const KINDS: [(Origin, &str); 3] = [
    (Origin::OtherFamily, ""),
    (Origin::SameGenre, "_same_genre"),
    (Origin::SameSong, "_same_song"),
];
/// Hidden lines that are usually scored in one call.
const BATCH: usize = 500;

/// One hidden line against one kind of distractor.
struct Trial {
    hidden: Place,
    /// The distractor, with its gap's index and its own among that gap's candidates.
    against: Option<(Place, usize, usize)>,
}

pub fn run(model: &dyn Model, lexicon: &Lexicon, settings: &Settings, sheet: &mut Sheet) {
    let pool = Pool::new(lexicon, sheet.songs);
    let overlap = Overlap::new(lexicon, sheet.songs);
    let mut random = Random::seed_from_u64(settings.seed);
    let hidden = pool.draw(settings.items(), 0, &mut random);
    let progress = Progress::new("filling blanks", Some(hidden.len() as u64));
    // In the order of `KINDS`, whichever kind the first line happens to have.
    let mut rows = KINDS.map(|(_, suffix)| (suffix, Vec::new()));
    for batch in hidden.chunks(model.gaps_at_once(BATCH)) {
        let (gaps, trials) = trials(&pool, batch, &mut random);
        let scores = model.score_gaps(lexicon, &gaps);
        for (index, trial) in trials.into_iter().enumerate() {
            let outcome = trial.against.map(|(distractor, gap, candidate)| {
                let win = |own, other| Standing::of_first([own, other]).within(1);
                let (own, other) = (scores[gap][0], scores[gap][candidate]);
                let shared = overlap.scores(&gaps[gap]);
                [
                    ("accuracy", win(own.fit, other.fit)),
                    ("accuracy_raw", win(own.raw, other.raw)),
                    ("accuracy_overlap", win(shared[0], shared[candidate])),
                    (
                        "pattern_coverage",
                        distractor.has_pattern_of(trial.hidden).into(),
                    ),
                ]
            });
            rows[index % KINDS.len()]
                .1
                .push((trial.hidden.song, outcome));
        }
        progress.advance(batch.len() as u64);
    }
    for (suffix, rows) in rows {
        for (song, outcome) in &rows {
            for (metric, score) in outcome.iter().flatten() {
                sheet.add(&format!("{metric}{suffix}"), *song, *score, 1);
            }
        }
        for (song, outcome) in rows {
            sheet.add(
                &format!("coverage{suffix}"),
                song,
                outcome.is_some().into(),
                1,
            );
        }
    }
}

/// For each hidden line, a trial of each kind. Distractors from other songs share one gap.
fn trials<'a>(pool: &Pool<'a>, batch: &[Place], random: &mut Random) -> (Vec<Gap<'a>>, Vec<Trial>) {
    let (mut gaps, mut trials) = (Vec::new(), Vec::new());
    for &hidden in batch {
        for kinds in KINDS.chunk_by(|_, next| next.0 != Origin::SameSong) {
            let mut distractors = Vec::new();
            for &(origin, _) in kinds {
                let against = pool.distractor(hidden, origin, random).map(|distractor| {
                    distractors.push(distractor);
                    (distractor, gaps.len(), distractors.len())
                });
                trials.push(Trial { hidden, against });
            }
            if !distractors.is_empty() {
                gaps.push(pool.blank(hidden, &distractors));
            }
        }
    }
    (gaps, trials)
}
