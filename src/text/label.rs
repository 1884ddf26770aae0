//! Section labels and repeat marks: what a lyric sheet says that nobody sings.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

const CHORUS: &str =
    "chorus|hook|refrain|coro|estribillo|refrão|ritornello|(?:大|ラス|落ち)?サビ|コーラス";
const OTHER_SECTIONS: &str = "verse|verso|stanza|bridge|intro|outro|interlude|coda|vamp|breakdown|\
    [a-d]メロ|イントロ|アウトロ|間奏|前奏|後奏|ブリッジ|セリフ|台詞";
/// These are labels only in brackets, being ordinary words too.
const BRACKETED_SECTIONS: &str =
    "break|solo|guitar solo|instrumental|spoken|skit|tag|ending|rap|[0-9一二三四五]番";
const TIMES: &str = r"(?:[x×*] ?\d{1,2}|\d{1,2} ?[x×]|(?:\d|two|three|four) times|twice)";

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?i){source}")).expect("a valid pattern")
}

fn section(names: &str) -> String {
    let before =
        r"(?:(?:pre|post|final|last|first|second|third|1st|2nd|3rd|\dth)[- ]?|\d(?:番 ?)?)?";
    let after = r"(?: ?#?\d{1,2}| (?:one|two|three|four|five|six|i{1,3}|iv|v))?";
    format!("{before}(?:{names}){after}")
}

/// `Verse 2`: alone, before a colon, or before the name of its singer.
static BARE: LazyLock<Regex> = LazyLock::new(|| {
    let names = section(&format!("{CHORUS}|{OTHER_SECTIONS}"));
    let times = format!(r"[ .-]*(?:[(\[]?{TIMES}[)\]]?)? ?");
    let end = r"(?:$|: ?|\.? ?(?:--|—) ?|[(\[][^)\]]*[)\]]:?$| [^:,]{1,30}:$)";
    let before_singer = r"(verse ?\d{1,2})(?: ?[-–] ?[^,]{1,30}|(?: (?-i:[A-Z])\S*){1,3})$";
    pattern(&format!(
        r"^(?:[-*=~#]+ ?({names})[-*=~ ]*$|({names}){times}{end}|{before_singer})"
    ))
});

/// What stands in a label's brackets: `Verse 2`, `Chorus: Artist A`, `Artist A - Hook x2`.
static BRACKETED: LazyLock<Regex> = LazyLock::new(|| {
    let names = section(&format!("{CHORUS}|{OTHER_SECTIONS}|{BRACKETED_SECTIONS}"));
    let direction =
        r" (?:to (?:the )?(?:end|fade)|till?|until|repeat|out$|w/|plays|continues|fades)";
    let end = format!(r"(?:[ *]*$| ?[:(\[\]/&,]|-| [-–—] | ?{TIMES}|{direction})");
    let sung_by = section(&format!("{CHORUS}|{OTHER_SECTIONS}"));
    pattern(&format!(
        r"^[ *]*({names}){end}|[-–~:] ({sung_by})(?: ?{TIMES})?$"
    ))
});

/// What follows a label to say how it is sung, or with whom: `- repeat 2X`, `+ (Artist A)`.
static DIRECTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"^(?:\+ |(?:[-–] ?)?(?:w/ |(?:repeat ?)?{TIMES}$|repeat$))"
    ))
});

/// A whole line that says to sing something again.
static REPEAT_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let names = section(&format!("{CHORUS}|{OTHER_SECTIONS}"));
    let signs = "※*☆★△▲◇◆□■#";
    let what =
        format!("(?:(?:the )?{names}|{TIMES}|[{signs}]+|(?:to|till?|until|and) (?:fade|end))");
    let english = format!(r"{TIMES}|repeat(?:[ :]*\(?{what}\)?)+");
    let again = "(?:くり|繰り?)(?:かえ|返)し?|リピート|repeat";
    let japanese =
        format!(r"(?:[{signs}][{signs}\d ,、]*印? ?\(?|\(|サビ ?)(?:{again})(?: ?{TIMES})?");
    pattern(&format!(
        r"^[(\[<{{【*]* ?(?:{english}|{japanese}) ?[)\]>}}】*]*[.:]?$"
    ))
});

/// A repeat mark at the end of a line.
static REPEAT_SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
    let again = format!(
        r"{TIMES}|repeats?(?:[ :]+(?:[^)\]}}>]*(?:\d|twice|fade|end|above)[^)\]}}>]*))?|くり[か返]え?し|繰り?返し"
    );
    pattern(&format!(
        r"[(\[{{<*]+ ?(?:{again}) ?[)\]}}>*]+$| x[2-9]$| [2-9]x$| × ?\d$"
    ))
});

/// What a normalised line holds.
#[derive(Default)]
pub struct Marked<'a> {
    /// The section that starts here.
    pub label: Option<String>,
    /// The kind of mark that was taken out, if it was no label.
    pub removed: Option<&'static str>,
    pub sung: &'a str,
}

pub fn read(line: &str) -> Marked<'_> {
    /// As in `[Verse 2] [Artist A] [x2]`.
    const MOST_MARKS: usize = 3;
    let mut marked = Marked {
        sung: line,
        ..Marked::default()
    };
    for _ in 0..MOST_MARKS {
        if !may_open_with_mark(marked.sung) || !marked.take_opening_mark() {
            break;
        }
    }
    if matches!(
        marked.sung.as_bytes(),
        [
            ..,
            b')' | b']' | b'}' | b'>' | b'*' | b'x' | b'X' | b'2'..=b'9'
        ]
    ) && let Some(found) = REPEAT_SUFFIX.find(marked.sung)
    {
        (marked.removed, marked.sung) = (Some("repeat mark"), &marked.sung[..found.start()]);
    }
    marked
}

impl Marked<'_> {
    /// Returns whether there was one.
    fn take_opening_mark(&mut self) -> bool {
        let line = self.sung;
        let name = |found: &Captures| {
            found
                .iter()
                .skip(1)
                .flatten()
                .next()
                .map(|it| title_case(it.as_str()))
        };
        if REPEAT_LINE.is_match(line) {
            (self.removed, self.sung) = (Some("repeat mark"), "");
        } else if let Some((opening, inside, rest)) = in_brackets(line) {
            let is_note =
                matches!(opening, '[' | '{' | '【') && (rest.is_empty() || is_name(inside));
            if let Some(found) = BRACKETED.captures(inside) {
                self.label = name(&found);
                self.sung = if DIRECTION.is_match(rest) { "" } else { rest };
            } else if is_note || inside.ends_with(':') {
                (self.removed, self.sung) = (Some("bracketed note"), rest);
            }
        } else if let Some(found) = BARE.captures(line) {
            (self.label, self.sung) = (name(&found), &line[found[0].len()..]);
        }
        self.sung.len() < line.len()
    }
}

/// Whether a few words look like the name of the singer who comes in.
fn is_name(words: &str) -> bool {
    let mut words = words.split_whitespace();
    words.clone().count() <= 3
        && words.all(|word| !word.starts_with(char::is_lowercase) && word.is_ascii())
}

/// A quick test that spares most lines the patterns.
fn may_open_with_mark(line: &str) -> bool {
    let Some(first) = line.chars().next() else {
        return false;
    };
    if !first.is_alphabetic() {
        return true;
    }
    if !first.is_ascii() {
        return "大ラ落サコイア間前後ブセ台".contains(first);
    }
    let start = line.as_bytes().first_chunk().unwrap_or(b"x  ");
    #[rustfmt::skip]
    let is_section = matches!(
        &start.map(|byte| byte.to_ascii_lowercase()),
        b"cho" | b"hoo" | b"ref" | b"cor" | b"est" | b"rit" | b"ver" | b"sta" | b"bri" | b"int"
            | b"out" | b"cod" | b"vam" | b"bre" | b"pre" | b"pos" | b"fin" | b"las" | b"fir"
            | b"sec" | b"thi" | b"rep" | [b'x', ..] | [_, 0x80..=0xff, _]
    );
    is_section
}

/// The opening bracket of a line, what it encloses, and what follows.
fn in_brackets(line: &str) -> Option<(char, &str, &str)> {
    const PAIRS: [(char, char); 7] = [
        ('[', ']'),
        ('(', ')'),
        ('{', '}'),
        ('<', '>'),
        ('【', '】'),
        ('〈', '〉'),
        ('〔', '〕'),
    ];
    let mistyped = line.strip_circumfix('[', ')');
    if let Some(inside) = mistyped.filter(|inside| !inside.contains([']', '('])) {
        return Some(('[', inside, ""));
    }
    let &(opening, closing) = PAIRS.iter().find(|pair| line.starts_with(pair.0))?;
    let mut depth = 0;
    let (end, _) = line.char_indices().find(|&(_, c)| {
        depth += i32::from(c == opening) - i32::from(c == closing);
        depth == 0
    })?;
    let rest = line[end + closing.len_utf8()..].trim_start_matches([' ', ':']);
    Some((opening, &line[opening.len_utf8()..end], rest))
}

/// `CHORUS` and `chorus` are one label.
fn title_case(name: &str) -> String {
    let words = name
        .split_inclusive([' ', '-'])
        .map(|word| match word.split_at_checked(1) {
            _ if word.len() < 4 && word.starts_with(['i', 'I']) => word.to_uppercase().into(),
            Some((first, rest)) => (first.to_uppercase() + &rest.to_lowercase()).into(),
            None => Cow::from(word),
        });
    words.collect()
}

/// Whether a stanza's label names a chorus, hook, refrain or サビ.
pub fn is_chorus_label(label: &str) -> bool {
    static NAMES_CHORUS: LazyLock<Regex> = LazyLock::new(|| pattern(CHORUS));
    let lower = label.to_lowercase();
    NAMES_CHORUS.is_match(label) && !lower.starts_with("pre") && !lower.starts_with("post")
}
