//! Excel and OpenDocument workbooks.

use std::io::Cursor;

use anyhow::{Context, Result, anyhow, ensure};
use calamine::{Data, Reader, SheetVisible};

use super::grid::{Grid, MAX_ROWS_ABOVE_HEADER};
use super::limits::{self, MAX_WORKBOOK_BYTES};
use super::sink::Sink;
use super::walk::Entry;

const REMEDY: &str = "save it again as .xlsx, without a password, or as CSV";

pub(super) fn read(entry: &Entry, sink: &mut Sink) -> Result<()> {
    let mut bytes = Vec::new();
    limits::read_all(entry.open()?, MAX_WORKBOOK_BYTES, &mut bytes)?;
    let bytes = Cursor::new(bytes.as_slice());
    // calamine holds a sheet in memory. An .xls file is not an archive, and has been measured.
    if let Ok(mut archive) = zip::ZipArchive::new(bytes.clone()) {
        let parts =
            (0..archive.len()).filter_map(|index| Some(archive.by_index_raw(index).ok()?.size()));
        let unpacked = parts.fold(0, u64::saturating_add);
        limits::check(
            "the workbook, unpacked,",
            unpacked as usize,
            MAX_WORKBOOK_BYTES,
        )
        .context("save it as CSV")?;
    }
    let mut workbook = calamine::open_workbook_auto_from_rs(bytes)
        .map_err(|_| anyhow!("it is not a readable workbook; {REMEDY}"))?;
    let wanted = |sheet: &&calamine::Sheet| match &sink.settings.sheet {
        Some(name) => sheet.name == *name,
        None => sheet.visible == SheetVisible::Visible,
    };
    let names: Vec<String> = workbook
        .sheets_metadata()
        .iter()
        .filter(wanted)
        .map(|sheet| sheet.name.clone())
        .collect();
    ensure!(
        !names.is_empty(),
        "no such sheet; give --sheet one of: {}",
        workbook.sheet_names().join(", ")
    );
    let mut refusals = Vec::new();
    for name in &names {
        let range = workbook
            .worksheet_range(name)
            .with_context(|| format!("sheet {name} is damaged; {REMEDY}"))?;
        let first_row = range.start().map_or(0, |(row, _)| row as usize) + 1;
        let rows = || {
            range
                .rows()
                .map(|row| row.iter().map(text).collect::<Vec<_>>())
                .enumerate()
        };
        match Grid::find(rows().take(MAX_ROWS_ABOVE_HEADER), sink.settings) {
            Err(error) => refusals.push(error.context(format!("sheet {name}"))),
            Ok((header, grid)) => {
                for (index, cells) in rows().skip(header + 1) {
                    let place = format_args!(
                        "{}, sheet {name}, row {}",
                        entry.path.display(),
                        first_row + index
                    );
                    grid.row(&cells, &entry.scope(), place, sink)?;
                }
            }
        }
    }
    match refusals.len() == names.len() {
        true => Err(refusals.swap_remove(0)),
        false => Ok(()),
    }
}

fn text(cell: &Data) -> String {
    match cell {
        Data::DateTime(date) => {
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02}")
        }
        Data::Error(_) => String::new(),
        other => other.to_string(),
    }
}
