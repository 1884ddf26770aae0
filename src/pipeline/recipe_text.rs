//! Reads a recipe's TOML piece by piece, keeping each piece's place for error messages.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Error, Result, anyhow};
use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The keys whose whole value is a path.
const PATH_KEYS: [&str; 7] = [
    "path",
    "out",
    "overrides",
    "dictionary",
    "artists",
    "artists-file",
    "artist-genres",
];

/// A recipe's text, with the name to call it by.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

impl Text<'_> {
    /// The file and line of a span, with that line's text, which holds the key.
    pub fn place(&self, span: &Range<usize>) -> String {
        let number = self
            .text
            .bytes()
            .take(span.start)
            .filter(|&byte| byte == b'\n')
            .count();
        let line: String = self
            .text
            .lines()
            .nth(number)
            .unwrap_or_default()
            .trim()
            .chars()
            .take(100)
            .collect();
        format!("{}, line {}, `{line}`", self.name, number + 1)
    }

    pub fn error(&self, span: &Range<usize>, message: impl std::fmt::Display) -> Error {
        anyhow!("{}: {message}", self.place(span))
    }

    fn toml_error(&self, error: &toml::de::Error, otherwise: Range<usize>) -> Error {
        self.error(&error.span().unwrap_or(otherwise), error.message())
    }
}

/// A table whose keys are taken out one by one.
pub struct Section<'a> {
    text: Text<'a>,
    pub span: Range<usize>,
    table: DeTable<'a>,
}

/// Where a section and its keys stand, for faults that are found once it has been read.
pub struct Places<'a> {
    text: Text<'a>,
    section: Range<usize>,
    keys: BTreeMap<String, Range<usize>>,
}

impl Places<'_> {
    /// Places a message at the key that it opens with, or else at the section's heading.
    pub fn blame(&self, error: Error) -> Error {
        let message = error.to_string();
        let key = message
            .split(' ')
            .next()
            .and_then(|word| self.keys.get(word));
        self.text.error(key.unwrap_or(&self.section), &message)
    }
}

/// A value of `[settings]`.
pub struct Setting {
    pub value: String,
    /// Typed on the command line, where paths start at the working folder.
    pub typed: bool,
}

impl<'a> Section<'a> {
    pub fn parse(text: Text<'a>) -> Result<Self> {
        let table = DeTable::parse(text.text).map_err(|error| text.toml_error(&error, 0..0))?;
        Ok(Self {
            text,
            span: 0..0,
            table: table.into_inner(),
        })
    }

    pub fn places(&self) -> Places<'a> {
        let keys = self
            .table
            .keys()
            .map(|key| (key.to_string(), key.span()))
            .collect();
        Places {
            text: self.text,
            section: self.span.clone(),
            keys,
        }
    }

    pub fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>> {
        let read = |value: Spanned<DeValue>| {
            let span = value.span();
            T::deserialize(value.into_deserializer())
                .map_err(|error| self.text.toml_error(&error, span))
        };
        self.table.remove(key).map(read).transpose()
    }

    pub fn need<T: DeserializeOwned>(&mut self, key: &str) -> Result<T> {
        self.take(key)?.ok_or_else(|| {
            self.text
                .error(&self.span, format_args!("the key `{key}` is missing"))
        })
    }

    /// The tables of an array such as `[[model]]`.
    pub fn take_sections(&mut self, key: &str) -> Result<Vec<Self>> {
        let text = self.text;
        let misshapen = |span| {
            text.error(
                &span,
                format_args!("write each `{key}` under a heading [[{key}]], with two brackets"),
            )
        };
        let section = |item: Spanned<DeValue<'a>>| match (item.span(), item.into_inner()) {
            (span, DeValue::Table(table)) => Ok(Self { text, span, table }),
            (span, _) => Err(misshapen(span)),
        };
        match self
            .table
            .remove(key)
            .map(|value| (value.span(), value.into_inner()))
        {
            None => Ok(Vec::new()),
            Some((_, DeValue::Array(items))) => items.into_iter().map(section).collect(),
            Some((span, _)) => Err(misshapen(span)),
        }
    }

    /// Reads the keys that are left. `taken` lists the others, for the message about an unknown one.
    pub fn rest<T: DeserializeOwned>(self, taken: &str) -> Result<T> {
        let table = Spanned::new(self.span.clone(), DeValue::Table(self.table));
        T::deserialize(table.into_deserializer()).map_err(|error| {
            let described = self.text.toml_error(&error, self.span);
            if error.message().starts_with("unknown field") {
                anyhow!("{described}; or {taken}")
            } else {
                described
            }
        })
    }

    /// Refuses any key that is not among these.
    pub fn allow_only(&self, known: &[&str]) -> Result<()> {
        match self
            .table
            .keys()
            .find(|key| !known.contains(&key.get_ref().as_ref()))
        {
            Some(key) => Err(self.text.error(
                &key.span(),
                format_args!("unknown key `{key}`, expected one of: {}", known.join(", ")),
            )),
            None => Ok(()),
        }
    }

    /// Replaces each `${name}` in every string.
    pub fn substitute(&mut self, settings: &BTreeMap<String, Setting>) -> Result<()> {
        let text = self.text;
        self.table
            .iter_mut()
            .try_for_each(|(key, value)| substitute(text, key.get_ref(), value, settings))
    }
}

fn substitute(
    text: Text,
    key: &str,
    value: &mut Spanned<DeValue>,
    settings: &BTreeMap<String, Setting>,
) -> Result<()> {
    let span = value.span();
    match value.get_mut() {
        DeValue::String(string) => {
            *string = expand(key, string, settings)
                .map_err(|error| text.error(&span, error))?
                .into()
        }
        DeValue::Array(items) => items
            .iter_mut()
            .try_for_each(|item| substitute(text, "", item, settings))?,
        DeValue::Table(table) => table
            .iter_mut()
            .try_for_each(|(key, value)| substitute(text, key.get_ref(), value, settings))?,
        _ => {}
    }
    Ok(())
}

fn expand(key: &str, mut rest: &str, settings: &BTreeMap<String, Setting>) -> Result<String> {
    let mut expanded = String::new();
    while let Some((before, reference)) = rest.split_once("${") {
        let (name, after) = reference
            .split_once('}')
            .ok_or_else(|| anyhow!("`${{` lacks its `}}`"))?;
        let setting = settings
            .get(name)
            .ok_or_else(|| anyhow!("[settings] has no `{name}`; add it there"))?;
        anyhow::ensure!(
            !setting.value.is_empty(),
            "the setting `{name}` needs a value; pass --set {name}=VALUE"
        );
        expanded += before;
        match setting.typed && expanded.is_empty() && PATH_KEYS.contains(&key) {
            true => expanded += &std::path::absolute(&setting.value)?.to_string_lossy(),
            false => expanded += &setting.value,
        }
        rest = after;
    }
    Ok(expanded + rest)
}
