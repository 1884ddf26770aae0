//! CSV and its kin, whatever parts the cells.

use std::io::{self, Read};

use anyhow::{Context, Result};
use csv::StringRecord;

use super::decode::{Decoding, ensure_text_start};
use super::grid::{Grid, MAX_ROWS_ABOVE_HEADER};
use super::limits::{self, MAX_ROW_BYTES};
use super::sink::Sink;
use super::walk::Entry;
use crate::table::from_spreadsheet_text;

const CHUNK_BYTES: usize = 1 << 16;

/// Where a header ends: the separator under which it was found, and the offset of the next row.
pub(super) type HeaderEnd = (u8, usize);

pub(super) fn parser<R: Read>(input: R, separator: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(input)
}

/// The first rows of a text as each separator would part them.
pub(super) fn header_candidates(start: &[u8]) -> impl Iterator<Item = (HeaderEnd, Vec<String>)> {
    let rows = move |separator| {
        let mut parser = parser(start, separator);
        std::iter::from_fn(move || {
            let row = parser.records().next()?.ok()?;
            Some((
                (separator, parser.position().byte() as usize),
                row.iter().map(str::to_owned).collect(),
            ))
        })
        .take(MAX_ROWS_ABOVE_HEADER)
    };
    b",\t;|".iter().copied().flat_map(rows)
}

pub(super) fn read(entry: &Entry, sink: &mut Sink) -> Result<()> {
    let mut tape = Tape {
        input: Decoding::new(entry.open()?, sink.settings.declared_encoding()),
        bytes: Vec::new(),
        row_start: 0,
        served: 0,
        line: 1,
    };
    tape.load()?;
    ensure_text_start(&tape.bytes)?;
    let ((separator, header_end), grid) =
        Grid::find(header_candidates(&tape.bytes), sink.settings)?;
    tape.pass(header_end);
    while let Some(skip) = read_rows(&mut tape, separator, &grid, entry, sink)? {
        tape.pass(skip);
    }
    sink.decoded_as(tape.input.encoding(), &entry.path);
    Ok(())
}

/// Reads to the end, or to a quote left open; then it returns how many bytes to skip.
fn read_rows(
    tape: &mut Tape,
    separator: u8,
    grid: &Grid,
    entry: &Entry,
    sink: &mut Sink,
) -> Result<Option<usize>> {
    tape.served = tape.row_start;
    let mut parser = parser(tape, separator);
    let (mut record, scope) = (StringRecord::new(), entry.scope());
    loop {
        let start = parser.position().byte();
        let line = parser.get_ref().line;
        if !parser
            .read_record(&mut record)
            .with_context(|| format!("line {line}; the rest was not read"))?
        {
            return Ok(None);
        }
        let length = (parser.position().byte() - start) as usize;
        let tape = parser.get_mut();
        let raw = &tape.bytes[tape.row_start..][..length];
        let blank = raw.iter().take_while(|byte| is_line_end(**byte)).count();
        let line = line + tape.line_ends(blank);
        let place = format_args!("{}, line {line}", entry.path.display());
        if let Some(unclosed) = open_quote(&raw[blank..], separator) {
            let resume = blank + next_row(&raw[blank..], unclosed, separator, grid.width());
            sink.fault(format!("{place}: a quote is not closed, or one within the text is not doubled; reading went on at line {}", tape.line + tape.line_ends(resume)))?;
            return Ok(Some(resume));
        }
        tape.pass(length);
        let cells: Vec<&str> = record.iter().map(from_spreadsheet_text).collect();
        grid.row(&cells, &scope, place, sink)?;
    }
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The csv crate forgives a quote left open, and so takes the next rows for this one's text.
/// If that happened, gives the offset of the quote.
fn open_quote(row: &[u8], separator: u8) -> Option<usize> {
    let mut quotes = memchr::memchr_iter(b'"', row).peekable();
    let mut opened = None;
    while let Some(at) = quotes.next() {
        let starts_cell = at == 0 || row[at - 1] == separator || is_line_end(row[at - 1]);
        let Some(open) = opened else {
            opened = starts_cell.then_some(at);
            continue;
        };
        if quotes.next_if_eq(&(at + 1)).is_some() {
            continue;
        }
        let next = row[at + 1..].iter().find(|&&byte| byte != b' ');
        let spans_lines = || row[open..at].iter().any(|&byte| is_line_end(byte));
        if next.is_some_and(|&byte| byte != separator && !is_line_end(byte)) && spans_lines() {
            break;
        }
        opened = None;
    }
    opened
}

/// The offset of the first line after `from` that looks like a row and not like lyrics: it has
/// a quoted cell, or enough separators that no space follows.
fn next_row(text: &[u8], from: usize, separator: u8, width: usize) -> usize {
    let mut starts = memchr::memchr2_iter(b'\n', b'\r', &text[from..]).map(|end| from + end + 1);
    let is_row = |&start: &usize| {
        let line = text[start..]
            .split(|&byte| is_line_end(byte))
            .next()
            .unwrap_or_default();
        let mut after_separators = line
            .windows(2)
            .filter(|pair| pair[0] == separator && pair[1] != b' ');
        after_separators.clone().count() + 1 >= width
            || after_separators.any(|pair| pair[1] == b'"')
    };
    starts.find(is_row).unwrap_or(text.len())
}

/// The input, kept from the start of the current row so that it can be checked and read again.
struct Tape {
    input: Decoding<'static>,
    bytes: Vec<u8>,
    row_start: usize,
    /// How far the parser has read.
    served: usize,
    /// The line on which `row_start` is.
    line: usize,
}

impl Tape {
    fn load(&mut self) -> io::Result<()> {
        // One byte stays, to tell whether a `\n` follows a `\r`.
        let spent = self.row_start.saturating_sub(1);
        self.bytes.drain(..spent);
        self.row_start -= spent;
        self.served -= spent;
        limits::check("the row", self.bytes.len(), MAX_ROW_BYTES).map_err(io::Error::other)?;
        self.input
            .by_ref()
            .take(CHUNK_BYTES as u64)
            .read_to_end(&mut self.bytes)?;
        Ok(())
    }

    fn line_ends(&self, length: usize) -> usize {
        let ends = memchr::memchr2_iter(b'\n', b'\r', &self.bytes[self.row_start..][..length]);
        let is_second_half = |at: usize| self.bytes[..=at].ends_with(b"\r\n");
        ends.filter(|at| !is_second_half(self.row_start + at))
            .count()
    }

    fn pass(&mut self, length: usize) {
        self.line += self.line_ends(length);
        self.row_start += length;
    }
}

impl Read for Tape {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.served == self.bytes.len() {
            self.load()?;
        }
        let count = (&self.bytes[self.served..]).read(buffer)?;
        self.served += count;
        Ok(count)
    }
}
