//! Songs and drafts as models see them: tokens in lines in stanzas.

use bytemuck::{Pod, Zeroable};

use crate::text::Token;

/// A line of a [`Song`].
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// Never empty.
    pub tokens: &'a [Token],
    /// Its number in the `lines` view.
    pub line_no: u32,
    /// Its stanza's number in the `lines` view; the same throughout a song without stanzas.
    pub stanza: u32,
    /// The same words stand earlier in the song.
    pub repeated: bool,
    /// It is in a labelled or repeated chorus.
    pub chorus: bool,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Span {
    end: u32,
    line_no: u32,
    /// The stanza's number, above a bit for `chorus` and one for `repeated`.
    standing: u32,
}

/// A song whose tokens refer to a lexicon shared by its dataset.
#[derive(Clone, Debug, Default)]
pub struct Song {
    pub id: i64,
    /// Shared by copies, remixes and live takes.
    pub family: i64,
    pub genres: Vec<String>,
    pub has_stanzas: bool,
    pub(super) tokens: Vec<Token>,
    pub(super) spans: Vec<Span>,
}

impl Song {
    pub fn new(id: i64, family: i64, genres: Vec<String>, has_stanzas: bool) -> Self {
        Self {
            id,
            family,
            genres,
            has_stanzas,
            ..Self::default()
        }
    }

    /// Makes room for exactly so much, since a corpus holds many songs.
    pub fn reserve(&mut self, lines: usize, tokens: usize) {
        self.spans.reserve_exact(lines);
        self.tokens.reserve_exact(tokens);
    }

    pub fn push(&mut self, line: Line) {
        self.tokens.extend_from_slice(line.tokens);
        self.spans.push(Span {
            end: self.tokens.len() as u32,
            line_no: line.line_no,
            standing: line.stanza << 2 | u32::from(line.chorus) << 1 | u32::from(line.repeated),
        });
    }

    /// Every token, line after line.
    pub fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    #[inline]
    pub fn line(&self, index: usize) -> Line<'_> {
        let start = index
            .checked_sub(1)
            .map_or(0, |before| self.spans[before].end);
        let span = self.spans[index];
        Line {
            tokens: &self.tokens[start as usize..span.end as usize],
            line_no: span.line_no,
            stanza: span.standing >> 2,
            repeated: span.standing & 1 != 0,
            chorus: span.standing & 2 != 0,
        }
    }

    pub fn lines(&self) -> impl DoubleEndedIterator<Item = Line<'_>> + ExactSizeIterator + Clone {
        (0..self.spans.len()).map(|index| self.line(index))
    }

    /// The number of scored events: each word and each line's end.
    pub fn events(&self) -> usize {
        self.tokens.len() + self.spans.len()
    }
}

/// A line of a [`Draft`].
#[derive(Clone, Copy, Debug)]
pub struct DraftLine<'a> {
    pub stanza: u32,
    /// `None` while it is unwritten or hidden.
    pub tokens: Option<&'a [Token]>,
}

/// A song with unwritten lines. Hidden text is absent, so no model can see it.
#[derive(Clone, Debug)]
pub struct Draft<'a> {
    pub lines: Vec<DraftLine<'a>>,
    pub has_stanzas: bool,
    /// Whether the song ends with the last line given, or may go on unseen.
    pub complete: bool,
}

/// One unwritten line of a draft, with lines that might fill it.
#[derive(Clone, Debug)]
pub struct Gap<'a> {
    pub draft: Draft<'a>,
    /// The index in `draft.lines` of the line to fill.
    pub at: usize,
    /// None is empty.
    pub candidates: Vec<&'a [Token]>,
}
