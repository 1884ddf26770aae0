//! Rows whose cells have names and types, as in JSON and Parquet.

use std::borrow::Cow;
use std::fmt::Display;

use anyhow::{Result, bail};
use serde_json::Value;

use super::Settings;
use super::columns::{Columns, Field};
use super::sink::Sink;
use crate::source::RawSong;

/// Turns records into songs. Most have the same names as the one before.
#[derive(Default)]
pub(super) struct Records {
    /// Goes before ids.
    pub scope: String,
    layout: Option<(Vec<String>, Columns)>,
}

impl Records {
    pub fn new(scope: String) -> Self {
        Self {
            scope,
            layout: None,
        }
    }

    /// Passes on a record's song, or says why it has none.
    pub fn send(
        &mut self,
        record: Vec<(String, Value)>,
        place: impl Display,
        sink: &mut Sink,
    ) -> Result<()> {
        match self.song(record, sink.settings) {
            Ok((song, exported)) => sink.row(song, exported, place),
            Err(error) => sink.fault(format!("{place}: {error}")),
        }
    }

    /// The song, and whether `kashi export` wrote it.
    pub fn song(
        &mut self,
        record: Vec<(String, Value)>,
        settings: &Settings,
    ) -> Result<(RawSong, bool)> {
        let (names, values): (Vec<_>, Vec<_>) = record.into_iter().unzip();
        let (names, columns) = match &mut self.layout {
            Some(layout) if layout.0 == names => layout,
            layout => {
                let columns = Columns::new(&names, settings)?;
                layout.insert((names, columns))
            }
        };
        let lyrics = columns.place(Field::Lyrics);
        if let Some(place) = lyrics
            && lines(&values[place]).is_none()
        {
            bail!("`{}` is neither text nor a list of lines", names[place]);
        }
        let song = columns.song(&self.scope, |place| match Some(place) == lyrics {
            true => lines(&values[place]).unwrap_or_default(),
            false => text(&values[place]),
        });
        Ok((song, columns.exported))
    }
}

/// Lyrics as one text, a list of lines, or a list of stanzas.
fn lines(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::Null => Some("".into()),
        Value::String(text) => Some(text.into()),
        Value::Array(parts) => {
            let is_stanza = |part: &Value| {
                part.is_array() || part.as_str().is_some_and(|text| text.trim().contains('\n'))
            };
            let between = if parts.iter().any(is_stanza) {
                "\n\n"
            } else {
                "\n"
            };
            let parts: Vec<_> = parts.iter().map(lines).collect::<Option<_>>()?;
            let parts: Vec<_> = parts
                .iter()
                .map(|part| part.trim_end_matches(['\r', '\n']))
                .collect();
            Some(parts.join(between).into())
        }
        _ => None,
    }
}

fn text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        // An artist or a genre with its details.
        Value::Object(details) => details.get("name").map_or_default(text),
        Value::Array(items) if items.is_empty() => "".into(),
        Value::Array(items) => {
            Value::from_iter(items.iter().map(text).filter(|item| !item.is_empty()))
                .to_string()
                .into()
        }
        other => other.to_string().into(),
    }
}
