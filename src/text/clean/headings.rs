//! What timed lyrics show before the first sung line and after the last, known by its time.

use super::credits::is_credit;
use super::timed::TimedLine;
use super::{is_han, is_kana};

/// A title is shown within this many milliseconds of the start.
const OPENING: i64 = 5_000;
/// And stays this long, through the introduction.
const INTRODUCTION: i64 = 9_000;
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
        let is_title = is_credit(next.words) || waits && is_marked_as_title(this.words);
        unsung[at] = this.is_stamped && (this.time < 0 || this.time < OPENING && is_title);
        if this.time >= 0 {
            break;
        }
    }

    for (place, pair) in shown.windows(2).enumerate() {
        let (before, this) = (&lines[pair[0]], &lines[pair[1]]);
        let is_brief = |next: &TimedLine| next.time - this.time < ROLLING.end;
        unsung[pair[1]] |= this.time > EARLIEST_END
            && ROLLING.contains(&(this.time - before.time))
            && line(place + 2).is_none_or(is_brief)
            && (unsung[pair[0]] || is_credit(before.words));
    }
    let before = lines.len();
    let mut unsung = unsung.into_iter();
    lines.retain(|_| unsung.next() == Some(false));
    before - lines.len()
}

/// `「Title」`, `~Title~`, `Title-Artist` or `Title/ Translation`.
fn is_marked_as_title(line: &str) -> bool {
    const LONGEST_QUOTED: usize = 16;
    let is_cjk = |c: char| is_han(c) || is_kana(c);
    let is_enclosed = [('「', '」'), ('『', '』'), ('~', '~'), ('-', '-')]
        .iter()
        .any(|&(opening, closing)| line.starts_with(opening) && line.ends_with(closing));
    let is_sentence = line.contains(['。', '、', '？', '！', '?', '!', '…']);
    let names_two = line
        .split_once(['-', '—', '/'])
        .is_some_and(|(first, second)| {
            first.contains(is_cjk) && second.contains(char::is_alphabetic)
        });
    !is_sentence && (names_two || is_enclosed && line.chars().count() <= LONGEST_QUOTED)
}
