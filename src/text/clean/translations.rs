//! Chinese translations, which timed lyrics often carry under or beside each line.
//!
//! One line proves nothing, since Japanese can be all kanji and songs mix languages. Only a
//! pattern that runs through the song counts.

use super::{Cleaned, is_han, is_kana};

const KIND: &str = "translation";

pub(super) fn remove(song: &mut Cleaned) {
    let is_chinese = |line: &&str| has_chinese_words(line) && line.contains(is_foreign);
    if song.lines().filter(is_chinese).nth(1).is_some() {
        remove_alternate_lines(song);
        remove_line_ends(song);
    }
    if song.has("，") || song.has("：") {
        remove_notes(song);
    }
}

/// A Han character that Japanese does not use.
fn is_foreign(c: char) -> bool {
    is_han(c) && encoding_rs::SHIFT_JIS.encode(c.encode_utf8(&mut [0; 4])).2
}

/// A translator's footnotes and remarks: Chinese prose, with its punctuation, in a Japanese song.
fn remove_notes(song: &mut Cleaned) {
    let count = |text: &str, is: fn(char) -> bool| text.chars().filter(|&c| is(c)).count();
    let lines = song.lines().filter(|line| !line.is_empty());
    let (japanese, others): (Vec<_>, Vec<_>) = lines.partition(|line| line.contains(is_kana));
    if japanese.len() < others.len() {
        return;
    }
    song.drop_lines(KIND, |_, line| {
        let is_prose = line.contains(['，', '。'])
            && has_chinese_words(line)
            && count(line, is_han) > 5 * count(line, is_kana).max(1);
        is_prose
            || line.contains('：') && pattern!("^[*＊※注] ?[0-9]+ .+：.+[。；]$").is_match(line)
    });
}

pub(super) fn is_han_only(line: &str) -> bool {
    line.contains(is_han) && !line.contains(is_kana)
}

/// Characters that are very common in Chinese and rare in Japanese lyrics.
const CHINESE_WORDS: [char; 30] = [
    '的', '们', '們', '这', '這', '说', '你', '妳', '我', '是', '在', '了', '吧', '吗', '嗎', '呢',
    '啊', '也', '就', '那', '为', '么', '麼', '还', '让', '过', '从', '对', '把', '很',
];

fn has_chinese_words(text: &str) -> bool {
    text.contains(CHINESE_WORDS)
}

fn remove_alternate_lines(song: &mut Cleaned) {
    let lines: Vec<&str> = song
        .text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    let originals = lines.iter().filter(|line| !is_han_only(line)).count();
    let answered = lines
        .array_windows()
        .filter(|[above, below]| !is_han_only(above) && is_han_only(below))
        .count();
    let chinese = lines
        .iter()
        .filter(|line| is_han_only(line) && has_chinese_words(line))
        .count();
    if answered * 5 >= originals * 3
        && originals * 5 >= lines.len() * 2
        && chinese * 2 >= answered.max(5)
    {
        let mut follows_original = false;
        song.drop_lines(KIND, |_, line| {
            let is_translation = is_han_only(line) && (follows_original || has_chinese_words(line));
            if !line.is_empty() {
                follows_original = !is_translation;
            }
            is_translation
        });
    }
}

/// Where the kana of a line have ended and more Han characters follow.
fn tail(line: &str) -> Option<usize> {
    let (at, kana) = line.char_indices().rfind(|&(_, c)| is_kana(c))?;
    let rest = line[at + kana.len_utf8()..].trim_start_matches(['ー', ')', '）', '》', '」']);
    let end = line.len() - rest.len();
    line[end..].contains(is_han).then_some(end)
}

fn remove_line_ends(song: &mut Cleaned) {
    let japanese = song
        .text
        .lines()
        .filter(|line| line.contains(is_kana))
        .count();
    let tails: Vec<&str> = song
        .text
        .lines()
        .filter_map(|line| Some(&line[tail(line)?..]))
        .collect();
    let chinese = tails
        .iter()
        .filter(|tail| has_chinese_words(tail) && tail.chars().count() > 3)
        .count();
    if chinese < 3 || chinese * 3 < japanese {
        return;
    }
    let separators = ['/', '／', '〖', '【', '（', '(', '「', '|', ' ', '\u{3000}'];
    let usual = separators
        .into_iter()
        .find(|&mark| tails.iter().filter(|tail| tail.contains(mark)).count() * 2 > tails.len());
    let (mut kept, mut count) = (String::new(), 0);
    for line in song.text.lines() {
        let cut = match (tail(line), usual) {
            (Some(end), Some(mark)) => line[end..].find(mark).map(|at| end + at),
            (Some(end), None) => Some(end).filter(|&end| line[end..].chars().count() > 3),
            (None, Some(mark)) if !mark.is_whitespace() && is_han_only(line) => {
                line.rfind(mark).filter(|&at| at > 0)
            }
            (None, _) => None,
        };
        // Where the usual separator is missing, the translation starts before the next one.
        let early = tail(line).and_then(|end| {
            let kept = &line[end..cut.unwrap_or(line.len())];
            let chinese = kept.find(|c| is_foreign(c) || CHINESE_WORDS.contains(&c))?;
            let start = kept[..chinese].find(separators).unwrap_or(0);
            (line[end..].chars().count() > 5).then_some(end + start)
        });
        let cut = early.or(cut);
        count += usize::from(cut.is_some());
        kept.extend([&line[..cut.unwrap_or(line.len())], "\n"]);
    }
    song.update(KIND, count, kept);
}
