//! JSON and JSON lines. Arrays of songs are streamed, at the top or under a key such as `songs`.

use std::cell::Cell;
use std::io::{self, BufReader, Cursor, Read};

use anyhow::{Context, Result, anyhow};
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Deserializer, Value};

use super::columns::Columns;
use super::decode::{Decoding, Lines, ensure_text_start};
use super::limits::{self, MAX_ROW_BYTES};
use super::records::Records;
use super::sink::Sink;
use super::walk::Entry;

const LIST_KEYS: [&str; 7] = [
    "songs", "tracks", "data", "items", "results", "rows", "records",
];

pub(super) fn read(entry: &Entry, sink: &mut Sink) -> Result<()> {
    let mut input = Decoding::new(entry.open()?, sink.settings.declared_encoding());
    let mut start = Vec::new();
    input.by_ref().take(1 << 16).read_to_end(&mut start)?;
    ensure_text_start(&start)?;
    let by_line = has_an_object_a_line(&String::from_utf8_lossy(&start), &entry.relative);
    let mut reader = Reader {
        entry,
        sink,
        records: Records::new(entry.scope()),
        position: &Position::default(),
        failure: None,
    };
    let all = Cursor::new(start).chain(&mut input);
    match by_line {
        true => reader.read_lines(all)?,
        false => reader.read_values(all)?,
    }
    sink.decoded_as(input.encoding(), &entry.path);
    Ok(())
}

/// Lines are read one by one where possible, since then a bad one spoils no other.
fn has_an_object_a_line(start: &str, name: &str) -> bool {
    let mut lines = start.lines().map(str::trim).filter(|line| !line.is_empty());
    let (first, second) = (lines.next().unwrap_or_default(), lines.next());
    let is_named_so = name.contains(".jsonl") || name.contains(".ndjson");
    let is_cut_open =
        first.ends_with(['{', '[']) || second.is_some_and(|line| line.starts_with('"'));
    !first.starts_with('[')
        && !is_cut_open
        && (is_named_so || second.is_some_and(|line| line.starts_with('{')))
}

#[derive(Default)]
struct Position {
    lines_ended: Cell<u64>,
    row_bytes: Cell<usize>,
}

/// Keeps the position, and refuses a row that does not end.
struct Metered<'a, R>(BufReader<R>, &'a Position);

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        let line_ends = buffer[..count]
            .iter()
            .filter(|&&byte| byte == b'\n')
            .count();
        self.1.lines_ended.update(|lines| lines + line_ends as u64);
        self.1.row_bytes.update(|bytes| bytes + count);
        limits::check("the row", self.1.row_bytes.get(), MAX_ROW_BYTES)
            .map_err(io::Error::other)?;
        Ok(count)
    }
}

struct Reader<'a, 'b> {
    entry: &'a Entry,
    sink: &'a mut Sink<'b>,
    records: Records,
    position: &'a Position,
    /// The receiver's error, which cannot travel through serde.
    failure: Option<anyhow::Error>,
}

impl Reader<'_, '_> {
    fn read_lines(&mut self, input: impl Read) -> Result<()> {
        let mut lines = Lines::new(input, MAX_ROW_BYTES);
        loop {
            self.position.lines_ended.set(lines.number);
            let number = lines.number + 1;
            let Some(line) = lines
                .next()
                .with_context(|| format!("line {number}; the rest was not read"))?
            else {
                return Ok(());
            };
            let mut json = Deserializer::from_str(
                line.trim_start_matches('\u{feff}')
                    .trim()
                    .trim_end_matches(','),
            );
            if let Err(error) = self.read_all(&mut json) {
                self.failure.take().map_or(Ok(()), Err)?;
                let cause = error.to_string().replace(" at line 1 column", " at column");
                self.sink.fault(format!(
                    "{}, line {number}: not valid JSON: {cause}",
                    self.entry.path.display()
                ))?;
            }
        }
    }

    fn read_values(&mut self, input: impl Read) -> Result<()> {
        let mut json = Deserializer::from_reader(Metered(BufReader::new(input), self.position));
        self.read_all(&mut json).map_err(|error| {
            let cause = if error.is_io() {
                ""
            } else {
                "not valid JSON: "
            };
            self.failure
                .take()
                .unwrap_or_else(|| anyhow!("{cause}{error}; the rest was not read"))
        })
    }

    fn read_all<'de>(
        &mut self,
        json: &mut Deserializer<impl serde_json::de::Read<'de>>,
    ) -> serde_json::Result<()> {
        while json.end().is_err() {
            Songs {
                reader: self,
                depth: Depth::Top,
            }
            .deserialize(&mut *json)?;
        }
        Ok(())
    }

    fn send<E: de::Error>(
        &mut self,
        record: Option<Vec<(String, Value)>>,
        line: u64,
    ) -> Result<(), E> {
        let place = format_args!("{}, line {line}", self.entry.path.display());
        let sent = match record {
            Some(record) => self.records.send(record, place, self.sink),
            None => self
                .sink
                .fault(format!("{place}: expected an object with lyrics")),
        };
        self.position.row_bytes.set(0);
        sent.map_err(|error| {
            self.failure = Some(error);
            E::custom("stopped")
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Depth {
    /// A song, a list of songs, or an object that holds such a list.
    Top,
    /// A list of songs if it is a list, and otherwise just a cell.
    ListKey,
    /// A song.
    Item,
}

/// Sends on the songs in a value. Its result is the value, if that turned out to be a cell.
struct Songs<'r, 'a, 'b> {
    reader: &'r mut Reader<'a, 'b>,
    depth: Depth,
}

impl<'de> DeserializeSeed<'de> for Songs<'_, '_, '_> {
    type Value = Option<Value>;

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_any(self)
    }
}

impl Songs<'_, '_, '_> {
    fn line(&self) -> u64 {
        self.reader.position.lines_ended.get() + 1
    }

    fn scalar<E: de::Error>(self, value: impl Into<Value>) -> Result<Option<Value>, E> {
        match self.depth {
            Depth::ListKey => Ok(Some(value.into())),
            _ => self.reader.send(None, self.line()).map(|()| None),
        }
    }
}

macro_rules! scalars {
    ($($visit:ident($kind:ty)),*) => {$(
        fn $visit<E: de::Error>(self, value: $kind) -> Result<Self::Value, E> {
            self.scalar(value)
        }
    )*};
}

impl<'de> Visitor<'de> for Songs<'_, '_, '_> {
    type Value = Option<Value>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("songs")
    }

    scalars!(
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
        self.scalar(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        if self.depth == Depth::Item {
            while items.next_element::<de::IgnoredAny>()?.is_some() {}
            return self.scalar(Value::Null);
        }
        while items
            .next_element_seed(Songs {
                reader: self.reader,
                depth: Depth::Item,
            })?
            .is_some()
        {}
        Ok(None)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut cells: A) -> Result<Self::Value, A::Error> {
        let (line, mut record, mut held_list) = (self.line(), Vec::new(), false);
        let songs_before = self.reader.sink.songs_seen();
        while let Some(name) = cells.next_key::<String>()? {
            let value = match self.depth != Depth::Item && LIST_KEYS.contains(&name.as_str()) {
                true => cells.next_value_seed(Songs {
                    reader: self.reader,
                    depth: Depth::ListKey,
                })?,
                false => Some(cells.next_value()?),
            };
            match value {
                Some(value) => record.push((name, value)),
                None => held_list = true,
            }
        }
        // A song may have a list under such a key too, as its `tracks`.
        let is_song = || {
            let names: Vec<&String> = record.iter().map(|(name, _)| name).collect();
            self.reader.sink.songs_seen() == songs_before
                && Columns::new(&names, self.reader.sink.settings).is_ok()
        };
        match self.depth {
            _ if held_list && !is_song() => Ok(None),
            Depth::ListKey => Ok(Some(Value::Object(record.into_iter().collect()))),
            _ => self.reader.send(Some(record), line).map(|()| None),
        }
    }
}
