//! LRC: lines that begin with the times at which they are sung.

use super::{Cleaned, headings, translations};

/// A line is repeated for each of its times, which must not multiply a text without bound.
const MAX_REPEATS: usize = 32;

pub(super) struct TimedLine<'a> {
    /// In milliseconds. A line without a stamp has the time of the one before.
    pub time: i64,
    pub is_stamped: bool,
    pub words: &'a str,
}

pub(super) fn remove(song: &mut Cleaned) {
    if !is_timed(&song.text) {
        return;
    }
    song.drop_lines("credit line", |_, line| {
        line.strip_prefix('[').is_some_and(is_header)
    });
    let (mut lines, count) = in_sung_order(&song.text);
    let translated = drop_simultaneous_translations(&mut lines);
    let unsung = headings::remove(&mut lines);
    let text = lines.iter().flat_map(|line| [line.words, "\n"]).collect();
    song.update("timestamp", count, text);
    song.count("translation", translated);
    song.count("credit line", unsung);
    if song.text.contains(['[', '<']) {
        song.delete(
            "timestamp",
            pattern!(r"[<\[][0-9]{1,3}:[0-9]{1,2}[.:][0-9]{1,3}[>\]]"),
        );
    }
    // Filler for the bars without words.
    let filler = pattern!(
        r"^[^\p{L}\p{N}]*(?:(?i-u:music|interlude|instrumental|undefined)|[間间前後后]奏)[^\p{L}\p{N}]*$"
    );
    if song
        .text
        .lines()
        .filter(|line| !line.is_empty())
        .nth(3)
        .is_some()
    {
        song.drop_lines("page junk", |_, line| {
            filler.is_match(line) && line != "Music" || is_wordless(line)
        });
    }
}

fn is_timed(text: &str) -> bool {
    let bytes = text.as_bytes();
    let mut stamps = memchr::memchr_iter(b'[', bytes)
        .filter(|&at| at == 0 || bytes[at - 1] == b'\n')
        .filter_map(|at| timestamp(&text[at + 1..]));
    // `[3:16]` may be a verse of scripture, so one such line proves nothing without a fraction.
    let has_stamps = stamps.next().is_some_and(|(milliseconds, _)| {
        milliseconds % 1000 != 0 || text.starts_with("[00:") || stamps.next().is_some()
    });
    let opening = text.strip_prefix('[').and_then(|rest| rest.lines().next());
    has_stamps || opening.is_some_and(is_header)
}

/// The lines, and how many stamps they had.
fn in_sung_order(text: &str) -> (Vec<TimedLine<'_>>, usize) {
    let (mut lines, mut count, mut latest) = (Vec::new(), 0, 0);
    let mut times = Vec::new();
    for line in text.lines() {
        let mut words = line.trim_start_matches('\u{feff}').trim();
        // A program that stamps a stamped file again may cut the bracket off what was there.
        while let Some((time, rest)) = words
            .strip_prefix('[')
            .or((!times.is_empty()).then_some(words))
            .and_then(timestamp)
        {
            times.push(time);
            words = rest.trim_start_matches(']').trim_start();
        }
        count += times.len();
        let is_stamped = !times.is_empty();
        if is_stamped && is_header(words.trim_start_matches('[')) {
            words = "";
        }
        // What is shown before the music starts is not sung at its other times either.
        times.retain({
            let is_early = times.iter().any(|&time| time < 0);
            move |&time| !is_early || time < 0
        });
        times.truncate(MAX_REPEATS);
        latest = times.iter().copied().min().unwrap_or(latest);
        if !is_stamped {
            times.push(latest.max(0));
        }
        lines.extend(times.drain(..).map(|time| TimedLine {
            time,
            is_stamped,
            words,
        }));
    }
    lines.sort_by_key(|line| line.time);
    (lines, count)
}

fn is_wordless(line: &str) -> bool {
    !line.is_empty() && line.chars().all(|c| matches!(c, '♪' | '♫' | '/' | ' '))
}

/// The milliseconds of the `mm:ss.xx]` that opens a text, and the rest.
fn timestamp(text: &str) -> Option<(i64, &str)> {
    let end = text.bytes().take(16).position(|byte| byte == b']')?;
    let (minutes, rest) = text[..end].split_once(':')?;
    let (seconds, fraction) = rest.split_once(['.', ':', ',']).unwrap_or((rest, "0"));
    // Some players write `.00-1` on credit lines.
    let digits = fraction.split('-').next()?.bytes().chain([b'0'; 3]).take(3);
    let mut digits = digits.map(|digit| char::from(digit).to_digit(10));
    let fraction = digits.try_fold(0, |sum, digit| Some(sum * 10 + i64::from(digit?)))?;
    let whole = minutes.parse::<i64>().ok()? * 60 + seconds.parse::<i64>().ok()?;
    Some((whole * 1000 + fraction, &text[end + 1..]))
}

/// `ar:…]` and its kin, but not a label such as `Chorus: All]`.
fn is_header(line: &str) -> bool {
    const NAMES: [&str; 19] = [
        "ar", "ti", "al", "au", "lr", "by", "re", "ve", "la", "id", "offset", "length", "tool",
        "hash", "sign", "qq", "total", "encoding", "kana",
    ];
    line.ends_with(']')
        && line
            .split_once(':')
            .is_some_and(|(name, _)| NAMES.contains(&name))
}

/// Where most times have two lines, the second is a translation or a transcription, unless only
/// the first is Chinese. Returns how many went.
fn drop_simultaneous_translations(lines: &mut Vec<TimedLine>) -> usize {
    let is_shown = |line: &TimedLine| line.is_stamped && line.time > 0 && !line.words.is_empty();
    let is_pair = |a: &TimedLine, b: &TimedLine| a.time == b.time && is_shown(a) && is_shown(b);
    let groups = lines.chunk_by(is_pair);
    let pairs = groups.filter(|group| matches!(group.len(), 2 | 3)).count();
    let before = lines.len();
    if pairs >= 2 && pairs * 3 > lines.iter().filter(|line| !line.words.is_empty()).count() {
        lines.dedup_by(|second, first| {
            let paired = is_pair(first, second);
            if paired
                && translations::is_han_only(first.words)
                && !translations::is_han_only(second.words)
            {
                std::mem::swap(first, second);
            }
            paired
        });
    }
    before - lines.len()
}
