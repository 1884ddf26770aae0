//! Songs as Parquet, a row group at a time.

use std::fs::File;
use std::sync::Arc;

use anyhow::Result;
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType, Int32Type};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use serde_json::Value;

use super::{COLUMNS, Songs, cells};

/// Bounds memory, and gives Spark parts to share out.
const GROUP_BYTES: usize = 32 << 20;

type Row = [Value; COLUMNS.len()];

pub(super) fn write(file: &mut File, songs: Songs) -> Result<()> {
    let fields = COLUMNS.map(|name| match name {
        "year" => "optional int32 year;".to_owned(),
        "genres" => "required group genres (LIST) { repeated group list { required binary element (STRING); } }".to_owned(),
        name => format!("optional binary {name} (STRING);"),
    });
    let schema = parse_message_type(&format!("message song {{ {} }}", fields.join(" ")))?;
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_column_dictionary_enabled("lyrics".into(), false)
        .set_column_statistics_enabled("lyrics".into(), EnabledStatistics::None);
    let mut writer =
        SerializedFileWriter::new(file, Arc::new(schema), Arc::new(properties.build()))?;
    let (mut rows, mut bytes) = (Vec::new(), 0);
    songs(&mut |song| {
        bytes += song.text.len() + size_of::<Row>();
        rows.push(cells(song));
        if bytes >= GROUP_BYTES {
            bytes = 0;
            write_group(&mut writer, std::mem::take(&mut rows))?;
        }
        Ok(())
    })?;
    if !rows.is_empty() {
        write_group(&mut writer, rows)?;
    }
    writer.close()?;
    Ok(())
}

fn write_group(writer: &mut SerializedFileWriter<&mut File>, mut rows: Vec<Row>) -> Result<()> {
    let mut group = writer.next_row_group()?;
    for (place, name) in COLUMNS.into_iter().enumerate() {
        // Parquet's levels: 1 if there is a value; 1 if it continues the list before it.
        let (mut values, mut defined, mut continues) = (Vec::new(), Vec::new(), Vec::new());
        for row in &mut rows {
            let items = match row[place].take() {
                Value::Null => Vec::new(),
                Value::Array(items) => items,
                item => vec![item],
            };
            for index in 0..items.len().max(1) {
                defined.push(i16::from(!items.is_empty()));
                continues.push(i16::from(index > 0));
            }
            values.extend(items);
        }
        let mut column = group.next_column()?.expect("the schema has every column");
        if name == "year" {
            let years: Vec<i32> = serde_json::from_value(values.into())?;
            column
                .typed::<Int32Type>()
                .write_batch(&years, Some(&defined), None)?;
        } else {
            let texts: Vec<String> = serde_json::from_value(values.into())?;
            let texts: Vec<ByteArray> = texts
                .into_iter()
                .map(|text| text.into_bytes().into())
                .collect();
            column.typed::<ByteArrayType>().write_batch(
                &texts,
                Some(&defined),
                Some(&continues),
            )?;
        }
        column.close()?;
    }
    group.close()?;
    Ok(())
}
