//! Rows of cells under a header, as in CSV and workbooks.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::fmt::Display;

use anyhow::{Result, bail};

use super::Settings;
use super::columns::{Columns, Field};
use super::sink::Sink;

/// A title, notes and empty rows may take up so many rows above the header.
pub(super) const MAX_ROWS_ABOVE_HEADER: usize = 50;

/// A table's header, and what its columns hold.
pub(super) struct Grid {
    header: Vec<String>,
    columns: Columns,
}

fn is_blank(cell: &str) -> bool {
    cell.trim().is_empty()
}

impl Grid {
    /// Finds the header among a table's first rows, and returns its place too.
    pub fn find<P>(
        rows: impl Iterator<Item = (P, Vec<String>)>,
        settings: &Settings,
    ) -> Result<(P, Self)> {
        let filled = |row: &[String]| row.iter().filter(|cell| !is_blank(cell)).count();
        // Where no row scores, the first wide one is the best to show in an error.
        let best = rows
            .filter(|(_, row)| filled(row) > 0)
            .min_by_key(|(_, row)| Reverse((Columns::score(row, settings), filled(row).min(2))));
        let Some((place, header)) = best else {
            bail!("it is empty; a table needs a header, and a row for each song");
        };
        let columns = Columns::new(&header, settings)?;
        Ok((place, Self { header, columns }))
    }

    pub fn width(&self) -> usize {
        self.header.len()
    }

    pub fn is_exported(&self) -> bool {
        self.columns.exported
    }

    /// Passes on a row's song, or says why it has none.
    pub fn row(
        &self,
        cells: &[impl AsRef<str>],
        scope: &str,
        place: impl Display,
        sink: &mut Sink,
    ) -> Result<()> {
        let cell = |index: usize| cells.get(index).map_or("", AsRef::as_ref);
        let filled = (0..cells.len()).filter(|&index| !is_blank(cell(index)));
        let repeats_header = self
            .header
            .iter()
            .enumerate()
            .all(|(index, name)| cell(index).trim_start_matches('\u{feff}') == name);
        let Some(last_filled) = filled.clone().next_back().filter(|_| !repeats_header) else {
            return Ok(());
        };
        let width = self.width();
        let lyrics = self.columns.fields().next().map_or(0, |(_, index)| index);
        if last_filled >= width || cells.len() <= lyrics {
            return sink.fault(format!(
                "{place}: expected {width} cells but found {}; put quotes around text that holds a separator or a line break",
                cells.len()
            ));
        }
        let song = self.columns.song(scope, |index| Cow::Borrowed(cell(index)));
        if is_blank(&song.text)
            && song.title.is_none()
            && self.columns.has(Field::Title)
            && !self.is_exported()
        {
            return sink.fault(format!("{place}: the row has neither a title nor lyrics"));
        }
        sink.row(song, self.is_exported(), place)
    }
}
