//! Parquet files.

use std::fs::File;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use parquet::basic::{Compression, LogicalType};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::Type;
use serde_json::Value;

use super::columns::Columns;
use super::records::Records;
use super::sink::Sink;
use super::walk::Entry;

pub(super) fn read(entry: &Entry, sink: &mut Sink) -> Result<()> {
    ensure!(
        !entry.name().gzipped,
        "Parquet cannot be read while gzipped; unpack it with gunzip"
    );
    let file = SerializedFileReader::new(File::open(&entry.path)?)
        .context("it is not a whole Parquet file")?;
    for chunk in file
        .metadata()
        .row_groups()
        .iter()
        .flat_map(|group| group.columns())
    {
        ensure!(
            matches!(
                chunk.compression(),
                Compression::SNAPPY | Compression::UNCOMPRESSED
            ),
            "it is compressed with {}; write it again with Snappy",
            chunk.compression()
        );
    }
    let schema = file.metadata().file_metadata().schema();
    let names: Vec<&str> = schema
        .get_fields()
        .iter()
        .map(|field| field.name())
        .collect();
    let columns = Columns::new(&names, sink.settings)?;
    let needed = schema
        .get_fields()
        .iter()
        .enumerate()
        .filter(|(place, _)| columns.uses(*place));
    let needed = Type::group_type_builder(schema.name())
        .with_fields(needed.map(|(_, field)| Arc::clone(field)).collect());
    // The row reader gives times in nanoseconds as plain numbers.
    let is_time = |field: &&Arc<Type>| {
        matches!(
            field.get_basic_info().logical_type_ref(),
            Some(LogicalType::Timestamp { .. })
        )
    };
    let times: Vec<&str> = schema
        .get_fields()
        .iter()
        .filter(is_time)
        .map(|field| field.name())
        .collect();
    let cell = |(name, field): (String, Field)| match field {
        Field::Long(time) if times.contains(&name.as_str()) => {
            (name, value(Field::TimestampMicros(time / 1000)))
        }
        field => (name, value(field)),
    };
    // The files of a folder are parts of one table, so an id means the same in each.
    let mut records = Records::new(String::new());
    for (row, number) in file
        .get_row_iter(Some(needed.build()?))?
        .with_batch_size(128)
        .zip(1..)
    {
        let row = row.with_context(|| format!("row {number} is damaged; the rest was not read"))?;
        let record = row.into_columns().into_iter().map(cell).collect();
        records.send(
            record,
            format_args!("{}, row {number}", entry.path.display()),
            sink,
        )?;
    }
    Ok(())
}

fn value(field: Field) -> Value {
    const DAYS_A_YEAR: f64 = 365.2425;
    // Only the year of a date is ever used. Leap days shift New Year by up to a day.
    let year = |days: i64| {
        let near = 1970 + (days as f64 / DAYS_A_YEAR).floor() as i64;
        let leap_days = |year: i64| (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400;
        let new_year = |year: i64| (year - 1970) * 365 + leap_days(year) - leap_days(1970);
        (near - 1..=near + 1)
            .rfind(|&year| new_year(year) <= days)
            .into()
    };
    match field {
        Field::Null => Value::Null,
        Field::Str(text) => text.into(),
        Field::Bytes(bytes) => super::decode(bytes.data(), None).0.into(),
        Field::Float(number) => f64::from(number).into(),
        Field::Double(number) => number.into(),
        Field::Date(days) => year(days.into()),
        Field::TimestampMillis(time) => year(time.div_euclid(86_400_000)),
        Field::TimestampMicros(time) => year(time.div_euclid(86_400_000_000)),
        Field::ListInternal(list) => list.elements().iter().cloned().map(value).collect(),
        Field::Group(row) => row
            .into_columns()
            .into_iter()
            .map(|(name, field)| (name, value(field)))
            .collect(),
        other => other.to_string().into(),
    }
}
