//! Reads a draft: lyrics in which `___` or `___ 7,5` stands for a line to be written.

use anyhow::{Context, Result, ensure};
use unicode_normalization::UnicodeNormalization;

use super::meter::{Meter, Pattern};
use crate::model::{Draft, DraftLine};
use crate::text::{Language, Token, Worker};

/// The most lines that a draft or a song may have.
pub const MAX_LINES: usize = 2000;

/// A line of lyrics, written or not.
#[derive(Clone, Debug)]
pub struct SheetLine {
    /// The row of the text that it stands on, from 0. `___ 7/5` puts two lines on one row.
    pub row: usize,
    pub stanza: u32,
    /// `None` for a blank.
    pub tokens: Option<Vec<Token>>,
    /// The meter that a blank asks for.
    pub pattern: Option<Pattern>,
    /// The last label above it, such as `[Chorus]`, names a chorus.
    pub chorus: bool,
}

/// A parsed draft. Empty rows and labels such as `[Chorus]` part stanzas, and are not lines.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    pub lines: Vec<SheetLine>,
}

impl Sheet {
    /// The tokens refer to the worker's lexicon.
    pub fn parse(text: &str, worker: &mut Worker, language: &Language) -> Result<Self> {
        let mut lines: Vec<SheetLine> = Vec::new();
        let (mut parted, mut chorus) = (false, false);
        for (row, typed) in rows(text).enumerate() {
            let folded: String = typed.nfkc().filter(|c| !is_invisible(*c)).collect();
            // Markdown editors escape underscores.
            let folded = folded.replace("\\_", "_");
            let folded = folded.trim();
            if folded.is_empty() || is_label(folded) {
                // An empty row under a label does not end the label's stanza.
                chorus = (chorus && parted && folded.is_empty())
                    || crate::text::is_chorus_label(folded.trim_matches(BRACKETS));
                parted = true;
                continue;
            }
            let mut push = |tokens, pattern, parts: bool| {
                let parts = std::mem::take(&mut parted) || parts;
                let stanza = lines
                    .last()
                    .map_or(0, |last| last.stanza + u32::from(parts));
                lines.push(SheetLine {
                    row,
                    stanza,
                    tokens,
                    pattern,
                    chorus,
                });
            };
            match after_blank(folded) {
                Some("") => push(None, None, false),
                Some(meter) => {
                    let meter: Meter = meter
                        .parse()
                        .with_context(|| format!("line {} of the draft", row + 1))?;
                    for (stanza, patterns) in meter.stanzas.into_iter().enumerate() {
                        for (line, pattern) in patterns.into_iter().enumerate() {
                            push(None, Some(pattern), stanza > 0 && line == 0);
                        }
                    }
                }
                None => {
                    let tokens = worker.line(typed, language).tokens;
                    if !tokens.is_empty() {
                        push(Some(tokens), None, false);
                    }
                }
            }
            ensure!(
                lines.len() <= MAX_LINES,
                "a draft may have {MAX_LINES} lines at most; give one song at a time"
            );
        }
        Ok(Self { lines })
    }

    /// The indices of the unwritten lines.
    pub fn blanks(&self) -> Vec<usize> {
        (0..self.lines.len())
            .filter(|&at| self.lines[at].tokens.is_none())
            .collect()
    }

    /// The whole song as models see it, line for line.
    pub fn draft(&self) -> Draft<'_> {
        let lines = self.lines.iter().map(|line| DraftLine {
            stanza: line.stanza,
            tokens: line.tokens.as_deref(),
        });
        Draft {
            lines: lines.collect(),
            has_stanzas: self.lines.last().is_some_and(|line| line.stanza > 0),
            complete: true,
        }
    }
}

/// The rows of a text, whichever system's line ends it has.
pub fn rows(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .flat_map(|line| line.trim_end_matches('\r').split(['\r', '\u{2028}']))
}

const BRACKETS: [char; 4] = ['[', ']', '【', '】'];

fn is_label(row: &str) -> bool {
    row.starts_with(BRACKETS) && row.ends_with(BRACKETS) && row.matches(BRACKETS).count() == 2
}

fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

/// What follows the underscores of a blank. A row such as `___ you` is a censored lyric.
fn after_blank(row: &str) -> Option<&str> {
    let rest = row.strip_prefix("___")?.trim_start_matches('_').trim();
    let is_meter = rest.starts_with(|c: char| c.is_ascii_digit());
    (rest.is_empty() || is_meter).then_some(rest)
}
