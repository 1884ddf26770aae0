//! The next line among 300 (Malmi et al., DopeLearning).

use rand::SeedableRng;

use super::Settings;
use super::measure::Sheet;
use super::overlap::Overlap;
use crate::model::Model;
use crate::model::blend::items::{LINES_GIVEN, Pool, Random, Standing};
use crate::progress::Progress;
use crate::text::Lexicon;

const DISTRACTORS: usize = 299;
/// Hidden lines that are usually scored in one call.
const BATCH: usize = 50;

pub fn run(model: &dyn Model, lexicon: &Lexicon, settings: &Settings, sheet: &mut Sheet) {
    let pool = Pool::new(lexicon, sheet.songs);
    let overlap = Overlap::new(lexicon, sheet.songs);
    let mut random = Random::seed_from_u64(settings.seed);
    let hidden = pool.draw(settings.items(), LINES_GIVEN, &mut random);
    let progress = Progress::new("finding next lines", Some(2 * hidden.len() as u64));
    for (suffix, equal_length) in [("", true), ("_any_length", false)] {
        for batch in hidden.chunks(model.gaps_at_once(BATCH)) {
            let (songs, gaps): (Vec<_>, Vec<_>) = batch
                .iter()
                .map(|&hidden| {
                    let distractors = match equal_length {
                        true => pool.of_equal_length(hidden, DISTRACTORS, &mut random),
                        false => pool.of_any_length(hidden, DISTRACTORS, &mut random),
                    };
                    (hidden.song, pool.next_line(hidden, &distractors))
                })
                .filter(|(_, gap)| gap.candidates.len() > 1)
                .unzip();
            let scores = model.score_gaps(lexicon, &gaps);
            for ((song, gap), scores) in songs.into_iter().zip(&gaps).zip(scores) {
                let fit = Standing::of_first(scores.iter().map(|score| score.fit));
                let raw = Standing::of_first(scores.iter().map(|score| score.raw));
                for (metric, score) in [
                    ("top1", fit.within(1)),
                    ("top5", fit.within(5)),
                    ("top30", fit.within(30)),
                    ("mean_rank", fit.rank()),
                    ("reciprocal_rank", fit.rank().recip()),
                    ("top1_raw", raw.within(1)),
                    (
                        "top1_overlap",
                        Standing::of_first(overlap.scores(gap)).within(1),
                    ),
                    ("candidates", scores.len() as f64),
                ] {
                    sheet.add(&format!("{metric}{suffix}"), song, score, 1);
                }
            }
            progress.advance(batch.len() as u64);
        }
    }
}
