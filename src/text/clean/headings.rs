//! What timed lyrics show before the first sung line and after the last, known by its time.

use super::credits::is_credit;
use super::timed::TimedLine;
use super::{is_han, is_kana};

/// A title is shown within this many milliseconds of the start.
const OPENING: i64 = 5_000;
/// Or this many, if it names its artist too.
const LATEST_TITLE: i64 = 15_000;
/// A title stays this long, through the introduction.
const INTRODUCTION: i64 = 9_000;
/// An opening list of names, which ends in a credit, gives none of them so long.
const LISTED: i64 = 1_400;
/// Closing credits roll by faster than anyone sings.
const ROLLING: std::ops::Range<i64> = 1..1_000;
const EARLIEST_END: i64 = 30_000;

/// Returns how many lines went. The credits themselves are left for [`super::credits`].
pub(super) fn remove(lines: &mut Vec<TimedLine>) -> usize {
    let shown: Vec<usize> = (0..lines.len())
        .filter(|&at| !lines[at].words.is_empty())
        .collect();
    let line = |place: usize| shown.get(place).map(|&at| &lines[at]);
    let mut unsung = vec![false; lines.len()];

    for (place, &at) in shown.iter().enumerate() {
        let (this, Some(next)) = (&lines[at], line(place + 1)) else {
            break;
        };
        if is_credit(this.words) {
            continue;
        }
        let waits = next.time - this.time >= INTRODUCTION;
        let stands_apart = is_credit(next.words) || waits && is_enclosed(this.words);
        // Translations are set beside their lines in the same way, but beside every line.
        let is_pair = names_two(this.words) && !names_two(next.words);
        let is_title = this.time < OPENING && stands_apart || this.time < LATEST_TITLE && is_pair;
        unsung[at] = this.is_stamped && (this.time < 0 || is_title);
        if this.time >= 0 {
            break;
        }
    }

    let time = |at: usize| lines[at].time;
    let is_hurried = |&one: &usize, &next: &usize| time(next) - time(one) < LISTED;
    let opening = shown
        .chunk_by(is_hurried)
        .take(2)
        .filter(|run| time(run[0]) < OPENING);
    for run in opening {
        let is_later_credit = |&at: &usize| time(at) > time(run[0]) && is_credit(lines[at].words);
        for &at in &run[..run.iter().rposition(is_later_credit).unwrap_or_default()] {
            unsung[at] |= lines[at].is_stamped && !is_credit(lines[at].words);
        }
    }

    for (place, &[earlier, later]) in shown.array_windows().enumerate() {
        let (before, this) = (&lines[earlier], &lines[later]);
        let is_brief = |next: &TimedLine| next.time - this.time < ROLLING.end;
        unsung[later] |= this.time > EARLIEST_END
            && ROLLING.contains(&(this.time - before.time))
            && line(place + 2).is_none_or(is_brief)
            && (unsung[earlier] || is_credit(before.words));
    }
    let before = lines.len();
    let mut unsung = unsung.into_iter();
    lines.retain(|_| unsung.next() == Some(false));
    before - lines.len()
}

fn is_sentence(line: &str) -> bool {
    line.contains(['。', '、', '？', '！', '?', '!', '…'])
}

/// `「Title」` or `~Title~`.
fn is_enclosed(line: &str) -> bool {
    const LONGEST: usize = 16;
    let pairs = [('「', '」'), ('『', '』'), ('~', '~'), ('-', '-')];
    pairs
        .iter()
        .any(|&(opening, closing)| line.starts_with(opening) && line.ends_with(closing))
        && !is_sentence(line)
        && line.chars().count() <= LONGEST
}

/// `題名-歌手` or `題名/ Title`. Between kana, a hyphen is only a long vowel.
fn names_two(line: &str) -> bool {
    let parts = line.split_once(['-', '—', '/']);
    !is_sentence(line)
        && parts.is_some_and(|(first, second)| {
            let splits_word = |is: fn(char) -> bool| first.ends_with(is) && second.starts_with(is);
            first.contains(|c| is_han(c) || is_kana(c))
                && second.contains(char::is_alphabetic)
                && !splits_word(is_kana)
                && !splits_word(|c| c.is_ascii_alphanumeric())
        })
}
