//! CSV and its kin.

use anyhow::Result;

use super::columns::Columns;
use super::decode::Decoding;
use super::sink::Sink;
use super::walk::Entry;
use crate::table::from_spreadsheet_text;

pub(super) fn read(entry: &Entry, sink: &mut Sink) -> Result<()> {
    let mut rows = csv::Reader::from_reader(Decoding::new(
        entry.open()?,
        sink.settings.declared_encoding(),
    ));
    let columns = Columns::new(&rows.headers()?.iter().collect::<Vec<_>>(), sink.settings)?;
    for row in rows.records() {
        let row = row?;
        let song = columns.song("", |place| from_spreadsheet_text(&row[place]).into());
        sink.song(song, entry.path.display())?;
    }
    Ok(())
}
