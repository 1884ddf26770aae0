//! What only the whole of a text shows: that it is doubled, or is no song at all.

use rustc_hash::FxHashSet;

use super::Cleaned;

/// A blank line after nearly every line parts no stanzas; only two or more do.
pub(super) fn remove_double_spacing(song: &mut Cleaned) {
    const FEWEST_LINES: usize = 8;
    let is_blank = |line: &str| line.trim().is_empty();
    if song
        .text
        .trim_start()
        .lines()
        .take(12)
        .filter(|line| is_blank(line))
        .count()
        < 3
    {
        return;
    }
    let blanks: Vec<bool> = song.text.lines().map(is_blank).collect();
    let lines = blanks.iter().filter(|blank| !**blank).count();
    let spaced = blanks
        .windows(2)
        .filter(|pair| *pair == [false, true])
        .count();
    if lines >= FEWEST_LINES && (spaced + 1) * 10 >= lines * 9 {
        song.drop_lines("double spacing", |number, _| {
            number > 0 && blanks[number] && !blanks[number - 1]
        });
    }
}

/// A scraper's fault gives a text twice. A short text that comes twice is just sung twice.
pub(super) fn remove_second_copy(song: &mut Cleaned) {
    const FEWEST_DISTINCT_LINES: usize = 12;
    let text = song.text.trim();
    let first_copy = (text.len() % 2..8.min(text.len()))
        .step_by(2)
        .find_map(|gap| {
            let (first, rest) = text.split_at_checked((text.len() - gap) / 2)?;
            let between = rest
                .strip_suffix(first)
                .filter(|between| between.trim().is_empty())?;
            let distinct: FxHashSet<_> = first
                .lines()
                .map(str::trim)
                .filter(|line| !line.is_empty())
                .collect();
            // A singer's repeat begins a new line, or a new stanza if there are stanzas, and is not
            // labelled as the first verse again.
            let breaks = between.matches('\n').count();
            let is_glued =
                distinct.len() > 1 && (between.is_empty() || breaks == 1 && first.contains("\n\n"));
            (is_glued || first.contains("[Verse") || distinct.len() >= FEWEST_DISTINCT_LINES)
                .then(|| first.to_owned())
        });
    if let Some(first) = first_copy {
        song.update("second copy", 1, first);
    }
}

pub(super) fn reason_to_exclude(text: &str) -> Option<&'static str> {
    const LONGEST_NOTICE: usize = 300;
    let text = text.trim();
    // LyricWiki put this after the first few lines.
    if memchr::memmem::find(text.as_bytes(), b"we are not licensed to display").is_some()
        || text == "[?]"
    {
        return Some("placeholder");
    }
    if text.len() > LONGEST_NOTICE {
        return is_track_list(text).then_some("track list");
    }
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let words = words.collect::<Vec<_>>().join(" ").to_lowercase();
    let instrumental = pattern!(concat!(
        "^(?:(?:this (?:song|track) is )?(?:an )?instrumental(?: only| track| song| version| no lyrics)?|au instrumental",
        "|インスト(?:ゥルメンタル)?|(?:此歌曲为没有填词的)?[纯純]音[乐樂] ?(?:[请請]您?欣[赏賞])?)$"
    ));
    let placeholder = pattern!(concat!(
        "^(?:sorry )?(?:(?:no )?lyrics (?:are )?(?:not |un)?(?:yet )?(?:available|found)(?: yet)?|no lyrics(?: yet)?",
        "|(?:lyrics )?coming soon|not available|not found|n a|null|none|nan|tba|tbd|undefined|unreleased",
        "|lyrics for this song have yet to be .*|we (?:do not|don t) have (?:the )?lyrics for .*",
        "|lyrics will be available .*|暂无歌词|歌詞(?:なし|無し|は?準備中(?:です)?|[がは](?:ありません|見つかりません(?:でした)?)))$"
    ));
    match words.as_str() {
        "" => Some("empty"),
        words if instrumental.is_match(words) => Some("instrumental"),
        words if placeholder.is_match(words) => Some("placeholder"),
        _ => is_track_list(text).then_some("track list"),
    }
}

/// Short lines numbered 1, 2, 3 and on, with hardly anything else.
fn is_track_list(text: &str) -> bool {
    let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
    let number = |line: &str| line.split_once(['.', ')'])?.0.parse::<usize>().ok();
    if !lines().take(3).any(|line| number(line) == Some(1)) {
        return false;
    }
    let tracks: Vec<&str> = lines().filter(|line| number(line).is_some()).collect();
    let words: usize = tracks
        .iter()
        .map(|line| line.split_whitespace().count() - 1)
        .sum();
    tracks.len() >= 5
        && tracks.len() * 5 >= lines().count() * 4
        && words <= tracks.len() * 5
        && tracks
            .iter()
            .zip(1..)
            .all(|(line, place)| number(line) == Some(place))
}
