//! The one place where bytes become text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::limits::{self, MAX_DOCUMENT_BYTES, MAX_SONG_BYTES};
use crate::text::clean::with_unix_newlines;

/// A stream's encoding is guessed from so much of it, starting where it stops being ASCII.
const SAMPLE_BYTES: usize = 1 << 16;

fn guess(sample: &[u8]) -> &'static Encoding {
    if let Some((encoding, _)) = Encoding::for_bom(sample) {
        return encoding;
    }
    // chardetng gives valid UTF-8 the same answer, but only after scoring every other encoding.
    if Encoding::utf8_valid_up_to(sample) == sample.len() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // Never as the end: a sample or a download may stop within a character.
    detector.feed(sample, false);
    detector.guess(None, Utf8Detection::Allow)
}

/// The text of a whole document, and the encoding in which it was read: that of its byte-order
/// mark, else the declared one, else chardetng's guess.
pub fn decode<'a>(
    bytes: &'a [u8],
    declared: Option<&'static Encoding>,
) -> (Cow<'a, str>, &'static Encoding) {
    let (text, encoding, _) = declared.unwrap_or_else(|| guess(bytes)).decode(bytes);
    (text, encoding)
}

/// A stream as UTF-8. ASCII passes as it is, so the guess can wait for the first other byte.
pub(super) struct Decoding<'a> {
    input: Box<dyn BufRead + 'a>,
    encoding: Option<&'static Encoding>,
    /// Whether the writer may be waiting for an answer to the line that it has sent.
    interactive: bool,
}

impl<'a> Decoding<'a> {
    pub fn new(input: impl Read + 'a, declared: Option<&'static Encoding>) -> Self {
        let mut stream = Self {
            input: Box::new(BufReader::with_capacity(SAMPLE_BYTES, input)),
            encoding: None,
            interactive: false,
        };
        if let Some(encoding) = declared {
            stream.settle(Vec::new(), encoding);
        }
        stream
    }

    pub fn encoding(&self) -> &'static Encoding {
        self.encoding.unwrap_or(UTF_8)
    }

    fn settle(&mut self, sample: Vec<u8>, encoding: &'static Encoding) {
        let rest = std::mem::replace(&mut self.input, Box::new(io::empty()));
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding))
            .bom_override(true)
            .strip_bom(true)
            .build(Cursor::new(sample).chain(rest));
        self.input = Box::new(BufReader::with_capacity(SAMPLE_BYTES, decoder));
        self.encoding = Some(encoding);
    }
}

impl Read for Decoding<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.encoding.is_none() && !self.input.fill_buf()?.is_ascii() {
            let mut sample = self.input.fill_buf()?.to_vec();
            self.input.consume(sample.len());
            let mut more = self.input.by_ref().take(SAMPLE_BYTES as u64);
            if !self.interactive {
                more.read_to_end(&mut sample)?;
            } else if !sample[Encoding::ascii_valid_up_to(&sample)..].contains(&b'\n') {
                more.read_until(b'\n', &mut sample)?;
            }
            let encoding = guess(&sample);
            self.settle(sample, encoding);
        }
        // Only what was just inspected may pass, so never read around the buffer.
        let count = self.input.fill_buf()?.read(buffer)?;
        self.input.consume(count);
        Ok(count)
    }
}

/// Refuses text that is really binary data.
pub(super) fn ensure_text(bytes: &[u8]) -> Result<()> {
    ensure!(
        memchr::memchr(0, bytes).is_none(),
        "it holds NUL bytes, so it is binary, or UTF-16 without a byte-order mark; save it as UTF-8"
    );
    Ok(())
}

/// Refuses a table that is binary from its start. A NUL further on spoils only its row.
pub(super) fn ensure_text_start(bytes: &[u8]) -> Result<()> {
    ensure_text(&bytes[..bytes.len().min(16)])
}

/// The whole of a small text file, in whatever encoding it was saved.
pub fn read_text(path: &Path) -> Result<String> {
    let read = || {
        let mut bytes = Vec::new();
        limits::read_all(File::open(path)?, MAX_DOCUMENT_BYTES, &mut bytes)?;
        let text = decode(&bytes, None).0;
        ensure_text(text.as_bytes())?;
        anyhow::Ok(with_unix_newlines(text).into_owned())
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// The lines of a stream such as standard input, in whatever encoding it was saved.
/// Each comes as soon as it has ended.
pub fn read_lines<'a>(input: impl Read + 'a) -> Result<impl Iterator<Item = Result<String>> + 'a> {
    let mut input = Decoding::new(input, None);
    input.interactive = true;
    let mut lines = Lines::new(input, MAX_SONG_BYTES);
    Ok(std::iter::from_fn(move || {
        let line = lines.next().and_then(|line| {
            line.map(|line| ensure_text(line.as_bytes()).map(|()| line.to_owned()))
                .transpose()
        });
        line.with_context(|| format!("cannot read line {}", lines.number))
            .transpose()
    }))
}

/// Lines of bounded length, which end in `\n`, `\r\n` or `\r`.
pub(super) struct Lines<R> {
    input: BufReader<R>,
    line: Vec<u8>,
    limit: usize,
    after_carriage_return: bool,
    /// Of the line last asked for, from 1.
    pub number: u64,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R, limit: usize) -> Self {
        Self {
            input: BufReader::with_capacity(SAMPLE_BYTES, input),
            line: Vec::new(),
            limit,
            after_carriage_return: false,
            number: 0,
        }
    }

    pub fn next(&mut self) -> Result<Option<&str>> {
        self.number += 1;
        self.line.clear();
        if self.after_carriage_return && self.input.fill_buf()?.starts_with(b"\n") {
            self.input.consume(1);
        }
        loop {
            let chunk = self.input.fill_buf()?;
            let end = memchr::memchr2(b'\n', b'\r', chunk);
            let length = end.unwrap_or(chunk.len());
            self.after_carriage_return = chunk.get(length) == Some(&b'\r');
            self.line.extend(&chunk[..length]);
            self.input.consume(length + usize::from(end.is_some()));
            limits::check("the line", self.line.len(), self.limit)?;
            if end.is_some() || length == 0 {
                let line = std::str::from_utf8(&self.line)?;
                return Ok((end.is_some() || !line.is_empty()).then_some(line));
            }
        }
    }
}
