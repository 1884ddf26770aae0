//! Section labels and repeat marks: what a lyric sheet says that nobody sings.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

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

/// `Verse 2`, alone or before a colon.
static BARE: LazyLock<Regex> = LazyLock::new(|| {
    let section = section(&format!("{CHORUS}|{OTHER_SECTIONS}"));
    let end =
        format!(r"[ .-]*(?:[(\[]?{TIMES}[)\]]?)? ?(?:$|: ?|\.? ?(?:--|—) ?|[(\[][^)\]]*[)\]]:?$)");
    pattern(&format!(
        r"^[-*=~#] ?({section})[-*=~ ]*$|^({section}){end}"
    ))
});

/// What stands in a label's brackets: `Verse 2`, `Chorus: Artist A`, `Hook x2`.
static BRACKETED: LazyLock<Regex> = LazyLock::new(|| {
    let section = section(&format!("{CHORUS}|{OTHER_SECTIONS}|{BRACKETED_SECTIONS}"));
    pattern(&format!(
        r"^ ?({section})(?: ?$| ?[:(\[/&,]| [-–—] | ?{TIMES})"
    ))
});

/// A whole line that says to sing something again.
static REPEAT_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let what = format!(
        r"(?:(?:the )?{}|{TIMES}|[※*☆★#]+|(?:to|till?|until|and) fade|to end)",
        section(&format!("{CHORUS}|{OTHER_SECTIONS}"))
    );
    let english = format!(r"{TIMES}|repeat(?:[ :]*\(?{what}\)?)+|[(\[]repeat[)\]]");
    let again = "(?:くり|繰り?)(?:かえ|返)し?|リピート|repeat";
    let japanese = format!(
        r"[※*☆★△▲◇◆□■#][※*☆★△▲◇◆□■#\d ,、]*印? ?\(?(?:{again})|\((?:{again})|サビ ?(?:{again})"
    );
    pattern(&format!(
        r"^[(\[<{{【]? ?(?:{english}|(?:{japanese})(?: ?{TIMES})?) ?[)\]>}}】]?[.:]?$"
    ))
});

static REPEAT_SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r" ?[(\[{{] ?(?:(?:repeat )?{TIMES}|repeat|くり[か返]え?し|繰り?返し) ?[)\]}}]$| x[2-9]$| [2-9]x$| ?× ?\d$"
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
    let mut marked = Marked {
        sung: line,
        ..Marked::default()
    };
    if may_open_with_mark(line) {
        if REPEAT_LINE.is_match(line) {
            (marked.removed, marked.sung) = (Some("repeat mark"), "");
        } else if let Some((opening, inside, rest)) = in_brackets(line) {
            let is_note = rest.is_empty() && matches!(opening, '[' | '{' | '【');
            if let Some(found) = BRACKETED.captures(inside) {
                (marked.label, marked.sung) = (Some(title_case(&found[1])), rest);
            } else if is_note || inside.ends_with(':') {
                (marked.removed, marked.sung) = (Some("bracketed note"), rest);
            }
        } else if let Some(found) = BARE.captures(line) {
            let name = found.get(1).or(found.get(2));
            marked.label = name.map(|name| title_case(name.as_str()));
            marked.sung = &line[found[0].len()..];
        }
    }
    if marked
        .sung
        .ends_with(|c: char| matches!(c, ')' | ']' | '}' | 'x' | 'X' | '2'..='9'))
        && let Some(found) = REPEAT_SUFFIX.find(marked.sung)
    {
        (marked.removed, marked.sung) = (Some("repeat mark"), &marked.sung[..found.start()]);
    }
    marked
}

/// A quick test that spares most lines the patterns.
fn may_open_with_mark(line: &str) -> bool {
    let Some(start) = line.as_bytes().first_chunk::<3>() else {
        return true;
    };
    if !start[0].is_ascii() {
        let mut chars = line.chars();
        return !chars.next().is_some_and(super::script::is_hiragana);
    }
    #[rustfmt::skip]
    let is_section = matches!(
        &start.map(|byte| byte.to_ascii_lowercase()),
        b"cho" | b"hoo" | b"ref" | b"cor" | b"est" | b"rit" | b"ver" | b"sta" | b"bri" | b"int"
            | b"out" | b"cod" | b"vam" | b"bre" | b"pre" | b"pos" | b"fin" | b"las" | b"fir"
            | b"sec" | b"thi" | b"rep" | [b'x', ..] | [_, 0x80..=0xff, _]
    );
    is_section || !start[0].is_ascii_alphabetic()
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
