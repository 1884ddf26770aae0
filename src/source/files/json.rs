//! JSON and JSON lines.

use anyhow::Result;
use serde_json::{Map, Value};

use super::columns::Columns;
use super::decode::{Decoding, Lines};
use super::limits::MAX_ROW_BYTES;
use super::sink::Sink;
use super::walk::Entry;

pub(super) fn read(entry: &Entry, sink: &mut Sink) -> Result<()> {
    let mut lines = Lines::new(
        Decoding::new(entry.open()?, sink.settings.declared_encoding()),
        MAX_ROW_BYTES,
    );
    while let Some(line) = lines.next()? {
        if line.trim().is_empty() {
            continue;
        }
        let song = serde_json::from_str::<Map<String, Value>>(line)
            .map_err(Into::into)
            .and_then(|row| {
                let (names, values): (Vec<_>, Vec<_>) = row.into_iter().unzip();
                anyhow::Ok(Columns::new(&names, sink.settings)?.song("", |place| {
                    match &values[place] {
                        Value::Null => "".into(),
                        Value::String(text) => text.into(),
                        other => other.to_string().into(),
                    }
                }))
            });
        let place = format!("{}, line {}", entry.path.display(), lines.number);
        match song {
            Ok(song) => sink.song(song, place)?,
            Err(error) => sink.fault(format!("{place}: {error}"))?,
        }
    }
    Ok(())
}
