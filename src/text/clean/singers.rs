//! Cues: the names of those who take turns, and directions such as `(*Talking*)`.
//!
//! A backing singer's `(Hallelujah)` looks just like a cue, so names go only from a song that
//! shows the habit of naming its singers.

use std::ops::Range;

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{is_direction, is_singer};
use super::{COLONS, Cleaned, before_colon, is_kana};
use crate::text::english::look_up;
use crate::text::label;

const KIND: &str = "singer's name";
const OPENING: [char; 7] = ['(', '（', '【', '[', '{', '<', '〈'];
const CLOSING: [char; 7] = [')', '）', '】', ']', '}', '>', '〉'];

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Colon,
    Brackets,
}

/// A line that sets off its first words.
struct Cue<'a> {
    /// Where it stands in the text, with its line break.
    place: Range<usize>,
    line: &'a str,
    form: Form,
    name: &'a str,
    /// The rest of the line.
    sung: &'a str,
}

pub(super) fn remove(song: &mut Cleaned, has_guests: bool) {
    /// Each cue may cost a search of the whole text.
    const MOST_CUES: usize = 2_000;
    let text = &*song.text;
    let (mut directions, mut names) = (Vec::new(), Vec::new());
    for cue in cues(text).take(MOST_CUES) {
        if cue.sung.is_empty() && is_direction(cue.line, cue.name) {
            directions.push(cue);
        } else if is_singer(cue.name) && label::read(cue.line).sung == cue.line {
            names.push(cue);
        }
    }
    Habits::of(&names, text, has_guests, song.is_timed()).choose(&mut names, text);
    if names.is_empty() && directions.is_empty() {
        return;
    }
    let take_turns = names.iter().any(|cue| !cue.sung.is_empty());
    let singers: FxHashSet<String> = names.iter().map(|cue| cue.name.into()).collect();
    let counts = [(KIND, names.len()), ("direction", directions.len())];
    names.append(&mut directions);
    song.text = without(names, text).into();
    for (kind, count) in counts {
        song.count(kind, count);
    }
    if take_turns {
        // The singer may change within a line.
        let within = pattern!("([(（])([^()（）:：\n]+)(?:[)）]|([:：] *))");
        song.replace(KIND, within, |found| {
            let kept = found.get(3).map_or(" ", |_| &found[1]);
            singers.contains(&found[2]).then(|| kept.into())
        });
    }
}

fn without(mut cues: Vec<Cue>, text: &str) -> String {
    cues.sort_by_key(|cue| cue.place.start);
    let (mut kept, mut copied) = (String::with_capacity(text.len()), 0);
    for cue in cues {
        let line_end = if cue.sung.is_empty() { "" } else { "\n" };
        kept.extend([&text[copied..cue.place.start], cue.sung, line_end]);
        copied = cue.place.end;
    }
    kept + &text[copied..]
}

fn cues(text: &str) -> impl Iterator<Item = Cue<'_>> {
    const LONGEST_NAME: usize = 60;
    let has_wide_colon = !text.is_ascii() && text.contains('：');
    let mut colons = memchr::memchr_iter(b':', text.as_bytes()).peekable();
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
    let mut start = 0;
    ends.chain([text.len()]).filter_map(move |end| {
        let place = std::mem::replace(&mut start, end)..end;
        let colons_here = std::iter::from_fn(|| colons.next_if(|&at| at < end)).count();
        let may_have_colon = colons_here > 0 || has_wide_colon;
        if !may_have_colon && text.as_bytes().get(place.start)?.is_ascii_alphabetic() {
            return None;
        }
        let line = text[place.clone()].trim();
        let (form, (name, sung)) = match line.strip_prefix(OPENING) {
            // The analysis reads these, as labels or notes.
            Some(_) if line.starts_with('[') && line.contains(']') => return None,
            Some(inner) if inner.contains('：') => (Form::Colon, before_colon(inner)?),
            Some(inner) => (Form::Brackets, inner.split_once(CLOSING)?),
            None if line.starts_with(['-', '*']) && line.ends_with(['-', '*']) => {
                (Form::Brackets, (line, ""))
            }
            None if may_have_colon => (Form::Colon, before_colon(line)?),
            None => return None,
        };
        (name.len() <= LONGEST_NAME).then(|| Cue {
            place,
            line,
            form,
            name: name.trim_matches(['*', '-', '=', ' ']),
            sung: sung.trim_start_matches(COLONS).trim_start(),
        })
    })
}

impl Cue<'_> {
    fn line_before<'a>(&self, text: &'a str) -> Option<&'a str> {
        text[..self.place.start].lines().next_back().map(str::trim)
    }

    /// Whether the song sings the words in these brackets: at the end of the line before, or
    /// anywhere as ordinary words.
    fn is_echo(&self, text: &str) -> bool {
        if self.form != Form::Brackets || self.name.len() < 3 || !self.name.is_ascii() {
            return false;
        }
        let words = self.name.to_ascii_lowercase();
        let before = self
            .line_before(text)
            .unwrap_or_default()
            .to_ascii_lowercase();
        let last_words = before.trim_end_matches(|c: char| !c.is_alphanumeric());
        let is_sung = || memmem::find(text.as_bytes(), format!(" {words}").as_bytes()).is_some();
        last_words.ends_with(&words) && !before.starts_with(OPENING)
            || !before.is_empty() && self.is_ordinary() && is_sung()
    }

    /// Whether each of its words is in the English dictionary.
    fn is_ordinary(&self) -> bool {
        let words = self.name.to_lowercase();
        let mut words = words.split([' ', '-', ',']).filter(|word| !word.is_empty());
        words.all(|word| word.len() > 1 && look_up(word).is_some())
    }

    fn stands_over(&self, lines: usize, text: &str) -> bool {
        let is_plain = |line: &&str| !line.trim().is_empty() && !line.starts_with('(');
        let following = text[self.place.end..].lines().take(lines);
        following.filter(is_plain).count() == lines
    }

    /// Whether it stands alone over two or more lines, at the start of the song or under a label.
    /// The start of a stanza counts too if `in_stanzas`.
    fn heads_passage(&self, text: &str, in_stanzas: bool) -> bool {
        let follows_break = match self.line_before(text) {
            None => true,
            Some("") => in_stanzas,
            Some(line) => line.ends_with([']', ')', ':']) && label::read(line).sung.is_empty(),
        };
        follows_break && !self.name.contains(',') && self.stands_over(2, text)
    }
}

/// The ways in which a song names its singers.
struct Habits {
    /// `Name:` on a line of its own.
    colon_headings: bool,
    /// `(Name)` on a line of its own.
    bracket_headings: bool,
    /// `Name: words`
    dialogue: bool,
    /// `(Name) words`
    duet: bool,
}

impl Habits {
    fn of(cues: &[Cue], text: &str, has_guests: bool, is_timed: bool) -> Self {
        let turns = |form: Form| {
            let mut turns = FxHashMap::<&str, usize>::default();
            for cue in cues.iter().filter(|cue| cue.form == form) {
                *turns.entry(cue.name).or_default() += usize::from(!cue.sung.is_empty());
            }
            turns
        };
        let (colons, brackets) = (turns(Form::Colon), turns(Form::Brackets));
        let has_lead = |(name, &turns): (&&str, &usize)| turns >= 4 && name.chars().count() <= 4;
        let is_part = |name: &&str| {
            matches!(*name, "男" | "女" | "合" | "合唱" | "全員" | "Rap")
                || name.starts_with(char::is_numeric) && name.ends_with('人')
        };
        let dialogue = colons.len() > 1 && colons.values().any(|&turns| turns > 1)
            || colons.iter().any(has_lead)
            || colons.keys().filter(|name| !name.is_ascii()).count() >= 4
            || colons.keys().any(is_part);
        let duet = brackets.values().filter(|&&turns| turns >= 3).count() >= 3
            || brackets.len() > 1 && brackets.keys().any(is_part);

        let alone = || cues.iter().filter(|cue| cue.sung.is_empty());
        let is_several = alone().nth(1).is_some();
        let is_plain_name = |cue: &&Cue| {
            cue.form == Form::Colon
                || cue.stands_over(4, text) && !cue.is_ordinary() && !cue.is_echo(text)
        };
        let has_headings = has_guests
            || alone().filter(is_plain_name).nth(1).is_some()
            || alone().any(|cue| cue.heads_passage(text, is_several) && !cue.is_echo(text));
        Self {
            colon_headings: has_headings || dialogue || is_timed,
            // Japanese songs put their English cries in brackets, and in capitals.
            bracket_headings: has_headings && (text.is_ascii() || !text.contains(is_kana)),
            dialogue,
            duet,
        }
    }

    /// Keeps the cues that are names.
    fn choose(&self, cues: &mut Vec<Cue>, text: &str) {
        cues.retain(|cue| self.cover(cue));
        // One ordinary word, as in `(Damn)`, is a name only if it heads a passage somewhere.
        let is_doubtful = |cue: &Cue| {
            cue.form == Form::Brackets && !self.duet && !cue.name.contains(' ') && cue.is_ordinary()
        };
        let leads = |cue: &&Cue| {
            is_doubtful(cue) && (cue.heads_passage(text, true) || cue.stands_over(8, text))
        };
        let leaders: FxHashSet<&str> = cues.iter().filter(leads).map(|cue| cue.name).collect();
        cues.retain(|cue| (!is_doubtful(cue) || leaders.contains(cue.name)) && !cue.is_echo(text));
    }

    fn cover(&self, cue: &Cue) -> bool {
        match (cue.form, cue.sung.is_empty()) {
            (Form::Colon, true) => self.colon_headings,
            (Form::Colon, false) => self.dialogue,
            // Kanji and katakana have no capitals to tell a name by.
            (Form::Brackets, true) => self.duet || self.bracket_headings && cue.name.is_ascii(),
            (Form::Brackets, false) => self.duet,
        }
    }
}
