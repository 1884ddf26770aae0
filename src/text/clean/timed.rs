//! LRC: lines that begin with the times at which they are sung.

use super::{Cleaned, translations};

pub(super) fn remove(song: &mut Cleaned) {
    let bytes = song.text.as_bytes();
    let mut brackets = memchr::memchr_iter(b'[', bytes).peekable();
    let opens_with_tag =
        brackets.peek() == Some(&0) && is_header(song.text.lines().next().unwrap_or_default());
    let mut stamps = brackets
        .filter(|&at| at == 0 || bytes[at - 1] == b'\n')
        .filter_map(|at| timestamp(&song.text[at..]));
    // `[3:16]` may be a verse of scripture, so one such line proves nothing without a fraction.
    let is_timed = match stamps.next() {
        Some((milliseconds, _)) => {
            milliseconds % 1000 != 0 || song.text.starts_with("[00:") || stamps.next().is_some()
        }
        None => false,
    };
    if !is_timed && !opens_with_tag {
        return;
    }
    song.drop_lines("credit line", |_, line| is_header(line));
    let (mut lines, mut count, mut latest) = (Vec::new(), 0, 0);
    for line in song.text.lines() {
        let mut words = line.trim_start_matches(['\u{feff}', ' ', '\t']);
        let mut times = Vec::new();
        while let Some((time, rest)) = timestamp(words) {
            times.push(time);
            words = rest.trim_start_matches(']').trim_start();
        }
        count += times.len();
        // A line is repeated for each of its times, which must not multiply a text without bound.
        times.truncate(MAX_REPEATS);
        latest = times.iter().copied().min().unwrap_or(latest);
        if times.is_empty() {
            lines.push((latest, false, words));
        }
        lines.extend(times.into_iter().map(|time| (time, true, words.trim_end())));
    }
    lines.sort_by_key(|&(time, ..)| time);
    let translated = drop_simultaneous_translations(&mut lines);
    let text = lines
        .iter()
        .flat_map(|&(.., words)| [words, "\n"])
        .collect();
    song.update("timestamp", count, text);
    song.count("translation", translated);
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

const MAX_REPEATS: usize = 32;

fn is_wordless(line: &str) -> bool {
    !line.is_empty() && line.chars().all(|c| matches!(c, '♪' | '♫' | '/' | ' '))
}

/// The milliseconds of the `[mm:ss.xx]` that opens a text, and the rest.
fn timestamp(text: &str) -> Option<(u64, &str)> {
    let inner = text.strip_prefix('[')?;
    let end = inner.bytes().take(16).position(|byte| byte == b']')?;
    let (minutes, rest) = inner[..end].split_once(':')?;
    let (seconds, fraction) = rest.split_once(['.', ':', ',']).unwrap_or((rest, "0"));
    // Some players write `.00-1` on credit lines.
    let fraction = fraction.split('-').next()?;
    let whole = minutes.parse::<u64>().ok()? * 60 + seconds.parse::<u64>().ok()?;
    let fraction = format!("0.{fraction}").parse::<f64>().ok()?;
    Some((
        whole * 1000 + (fraction.min(1.0) * 1000.0) as u64,
        &inner[end + 1..],
    ))
}

/// `[ar:…]` and its kin, but not a label such as `[Chorus: All]`.
fn is_header(line: &str) -> bool {
    const NAMES: [&str; 19] = [
        "ar", "ti", "al", "au", "lr", "by", "re", "ve", "la", "id", "offset", "length", "tool",
        "hash", "sign", "qq", "total", "encoding", "kana",
    ];
    let name = line
        .strip_prefix('[')
        .and_then(|inner| inner.split_once(':'));
    line.ends_with(']') && name.is_some_and(|(name, _)| NAMES.contains(&name))
}

/// Where most times have two lines, the second is a translation or a transcription, unless only
/// the first is Chinese. Returns how many went.
fn drop_simultaneous_translations(lines: &mut Vec<(u64, bool, &str)>) -> usize {
    let is_pair = |a: &(u64, bool, &str), b: &(u64, bool, &str)| {
        a.0 == b.0 && a.1 && b.1 && !a.2.is_empty() && !b.2.is_empty()
    };
    let pairs = lines
        .chunk_by(is_pair)
        .filter(|group| matches!(group.len(), 2 | 3) && group[0].0 > 0)
        .count();
    let before = lines.len();
    if pairs >= 2 && pairs * 3 > lines.iter().filter(|line| !line.2.is_empty()).count() {
        lines.dedup_by(|second, first| {
            let paired = is_pair(first, second) && first.0 > 0;
            if paired && translations::is_han_only(first.2) && !translations::is_han_only(second.2)
            {
                std::mem::swap(first, second);
            }
            paired
        });
    }
    before - lines.len()
}
