//! A text as its sung lines, with the gaps and labels that part them into stanzas.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::normalise::normalise;
use super::{Profile, label};

/// Labels alone part a text only if no stanza gets longer than this: else most are missing.
const MAX_LABELLED_LINES: usize = 32;
/// And only if the first label comes within this many lines.
const MAX_UNLABELLED_LINES: usize = 8;
/// Fewer lines than this, each alone, may be meant as stanzas.
const MIN_DOUBLE_SPACED_LINES: usize = 4;

/// What stands before a line.
#[derive(Default)]
pub struct Lead {
    blank_lines: usize,
    /// A label stood here, even if it names no lines that follow.
    is_marked: bool,
    label: Option<String>,
}

impl Lead {
    /// Takes over what stood before a line that turned out to have no words.
    pub fn absorb(&mut self, earlier: Self) {
        self.blank_lines = self.blank_lines.max(earlier.blank_lines);
        self.is_marked |= earlier.is_marked;
        self.label = self.label.take().or(earlier.label);
    }
}

pub struct Sheet<'a> {
    pub lines: Vec<(Lead, Cow<'a, str>)>,
    /// The marks taken out, one entry for each.
    pub removed: Vec<&'static str>,
}

/// The lines of a text, whichever system ended them.
fn raw_lines(text: &str) -> impl Iterator<Item = &str> {
    /// The first byte of U+2028 and U+2029, and of many other signs.
    const SIGN: u8 = 0xe2;
    let bytes = text.as_bytes();
    let ends = memchr::memchr3_iter(b'\n', b'\r', SIGN, bytes).filter_map(|at| match bytes[at..] {
        [SIGN, 0x80, 0xa8 | 0xa9, ..] => Some((at, at + 3)),
        // Of \r\n and \r\r\n, only the last ends the line.
        [SIGN, ..] | [b'\r', b'\n', ..] | [b'\r', b'\r', b'\n', ..] => None,
        _ => Some((at, at + 1)),
    });
    let mut start = 0;
    let ends = ends.chain([(text.len(), text.len())]);
    ends.map(move |(end, next)| &text[std::mem::replace(&mut start, next)..end])
}

impl<'a> Sheet<'a> {
    pub fn read(text: &'a str, profile: Profile) -> Self {
        let mut sheet = Self {
            lines: Vec::with_capacity(text.len() / 24),
            removed: Vec::new(),
        };
        let mut lead = Lead::default();
        let mut blank_lines = 0;
        // Each label, with the first line that it stood over.
        let mut labels_used = FxHashMap::<String, usize>::default();
        for line in raw_lines(text) {
            let mut line = normalise(line);
            if line.is_empty() {
                blank_lines += 1;
                lead.blank_lines = lead.blank_lines.max(blank_lines);
                // A label that was used before and now stands alone means "sing that again".
                lead.label.take_if(|label| labels_used.contains_key(label));
                continue;
            }
            blank_lines = 0;
            if profile == Profile::Default {
                let marked = label::read(&line);
                sheet.removed.extend(marked.removed);
                sheet
                    .removed
                    .extend(marked.label.as_ref().map(|_| "section label"));
                lead.is_marked |= marked.label.is_some();
                lead.label = marked.label.or(lead.label);
                if marked.sung.len() < line.len() {
                    line = marked.sung.trim().to_owned().into();
                }
            }
            if line.is_empty() {
                continue;
            }
            if let Some(label) = &lead.label {
                let first = *labels_used
                    .entry(label.clone())
                    .or_insert(sheet.lines.len());
                // So does a chorus label that runs straight on into other words than before.
                let differs = sheet
                    .lines
                    .get(first)
                    .is_some_and(|it| !it.1.eq_ignore_ascii_case(&line));
                if differs && lead.blank_lines == 0 && label::is_chorus_label(label) {
                    lead.label = None;
                }
            }
            sheet.lines.push((std::mem::take(&mut lead), line));
        }
        sheet
    }
}

/// The stanza of each line, and the label of each stanza.
pub fn stanzas(leads: Vec<Lead>) -> (Vec<u32>, Vec<Option<String>>) {
    let gaps = || leads.iter().skip(1).map(|lead| lead.blank_lines);
    let spaced = gaps().filter(|&gap| gap > 0).count();
    let is_double_spaced =
        leads.len() >= MIN_DOUBLE_SPACED_LINES && spaced * 10 >= gaps().len() * 9;
    let line_gap = match is_double_spaced {
        true => gaps().filter(|&gap| gap > 0).min().unwrap_or(0),
        false => 0,
    };
    let mut labelled = leads.chunk_by(|_, next| !next.is_marked);
    let is_parted = gaps().any(|gap| gap > line_gap)
        || labelled.all(|stanza| {
            stanza.len()
                <= if stanza[0].is_marked {
                    MAX_LABELLED_LINES
                } else {
                    MAX_UNLABELLED_LINES
                }
        });

    let mut labels = Vec::new();
    let number = |lead: Lead| {
        if labels.is_empty() || is_parted && (lead.blank_lines > line_gap || lead.is_marked) {
            labels.push(lead.label.filter(|_| is_parted));
        }
        labels.len() as u32 - 1
    };
    (leads.into_iter().map(number).collect(), labels)
}
