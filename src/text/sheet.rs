//! A text as its sung lines, with the gaps and labels that part them into stanzas.

use std::borrow::Cow;

use super::normalise::normalise;
use super::{Profile, label};

/// Labels alone part a text only if no stanza gets longer than this: else most are missing.
const MAX_LABELLED_LINES: usize = 32;
/// Fewer lines than this, each alone, may be meant as stanzas.
const MIN_DOUBLE_SPACED_LINES: usize = 4;

/// What stands before a line.
#[derive(Default)]
pub struct Lead {
    blank_lines: usize,
    label: Option<String>,
}

impl Lead {
    /// Takes over what stood before a line that turned out to have no words.
    pub fn absorb(&mut self, earlier: Self) {
        self.blank_lines = self.blank_lines.max(earlier.blank_lines);
        self.label = self.label.take().or(earlier.label);
    }
}

pub struct Sheet<'a> {
    pub lines: Vec<(Lead, Cow<'a, str>)>,
    /// The marks taken out, one entry for each.
    pub removed: Vec<&'static str>,
}

/// The lines of a text, whichever system ended them.
fn raw_lines(text: &str) -> Box<dyn Iterator<Item = &str> + '_> {
    const ENDS: [char; 5] = ['\r', '\u{b}', '\u{c}', '\u{2028}', '\u{2029}'];
    let has_odd_ends = memchr::memchr3(b'\r', 0xb, 0xc, text.as_bytes()).is_some()
        || !text.is_ascii() && (text.contains('\u{2028}') || text.contains('\u{2029}'));
    match has_odd_ends {
        true => Box::new(
            text.lines()
                .flat_map(|line| line.trim_end_matches('\r').split(ENDS)),
        ),
        false => Box::new(text.lines()),
    }
}

impl<'a> Sheet<'a> {
    pub fn read(text: &'a str, profile: Profile) -> Self {
        let mut sheet = Self {
            lines: Vec::with_capacity(text.len() / 24),
            removed: Vec::new(),
        };
        let mut lead = Lead::default();
        let mut blank_lines = 0;
        let mut labels_used: Vec<String> = Vec::new();
        for line in raw_lines(text) {
            let mut line = normalise(line);
            if line.is_empty() {
                blank_lines += 1;
                lead.blank_lines = lead.blank_lines.max(blank_lines);
                // A label that was used before and now stands alone means "sing that again".
                lead.label.take_if(|label| labels_used.contains(label));
                continue;
            }
            blank_lines = 0;
            if profile == Profile::Default {
                let marked = label::read(&line);
                sheet.removed.extend(marked.removed);
                sheet
                    .removed
                    .extend(marked.label.as_ref().map(|_| "section label"));
                lead.label = marked.label.or(lead.label);
                if marked.sung.len() < line.len() {
                    line = marked.sung.trim().to_owned().into();
                }
            }
            if !line.is_empty() {
                labels_used.extend(lead.label.clone().filter(|it| !labels_used.contains(it)));
                sheet.lines.push((std::mem::take(&mut lead), line));
            }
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
    let mut labelled = leads.chunk_by(|_, next| next.label.is_none());
    let is_parted = gaps().any(|gap| gap > line_gap)
        || labelled.all(|stanza| stanza.len() <= MAX_LABELLED_LINES);

    let mut labels = Vec::new();
    let number = |lead: Lead| {
        if labels.is_empty() || is_parted && (lead.blank_lines > line_gap || lead.label.is_some()) {
            labels.push(lead.label.filter(|_| is_parted));
        }
        labels.len() as u32 - 1
    };
    (leads.into_iter().map(number).collect(), labels)
}
