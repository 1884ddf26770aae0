//! Excel workbooks.

use std::io::{Cursor, Write};

use serde_json::json;

use super::{import, refused, songs};

/// The least that is an .xlsx file. Cells that are numbers are stored as numbers.
fn workbook(sheets: &[(&str, &[&[&str]])]) -> Vec<u8> {
    const SCHEMA: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, xml: String| {
        archive
            .start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    };
    let link = |id: &str, kind: &str, target: &str| {
        format!("<Relationship Id='{id}' Type='{SCHEMA}/{kind}' Target='{target}'/>")
    };
    let (mut listed, mut links) = (String::new(), String::new());
    for (name, rows) in sheets {
        let cell = |text: &&str| match text.parse::<u32>() {
            Ok(number) => format!("<c><v>{number}</v></c>"),
            Err(_) => format!("<c t='inlineStr'><is><t>{text}</t></is></c>"),
        };
        let rows: String = rows
            .iter()
            .flat_map(|row| {
                [
                    "<row>".into(),
                    row.iter().map(cell).collect::<String>(),
                    "</row>".into(),
                ]
            })
            .collect();
        add(
            &format!("xl/worksheets/{name}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        );
        listed += &format!("<sheet name='{name}' r:id='{name}'/>");
        links += &link(name, "worksheet", &format!("worksheets/{name}.xml"));
    }
    add(
        "xl/workbook.xml",
        format!("<workbook xmlns:r='{SCHEMA}'><sheets>{listed}</sheets></workbook>"),
    );
    add(
        "xl/_rels/workbook.xml.rels",
        format!("<Relationships>{links}</Relationships>"),
    );
    add(
        "_rels/.rels",
        format!(
            "<Relationships>{}</Relationships>",
            link("book", "officeDocument", "xl/workbook.xml")
        ),
    );
    archive.finish().unwrap().into_inner()
}

#[test]
fn every_sheet_with_lyrics_is_read_from_its_header_down() {
    let book = workbook(&[
        ("Notes", &[&["made in May"]]),
        (
            "Folk",
            &[
                &["My songs"],
                &[],
                &["Title", "Year", "Lyrics"],
                &["1999", "2001", "row on\npull hard"],
                &[],
                &["", "2"],
            ],
        ),
        ("Enka", &[&["歌詞", "曲名"], &["舟が出る", "朝の舟"]]),
    ]);
    let (workdir, said) = import("a.xlsx", &book, &[]);
    assert_eq!(
        songs(&workdir),
        json!([
            {"artist": null, "title": "1999", "year": 2001, "text": "row on\npull hard", "genres": null},
            {"artist": null, "title": "朝の舟", "year": null, "text": "舟が出る", "genres": null},
        ])
    );
    assert!(said.contains("sheet Folk, row 6"), "{said}");
    assert_eq!(
        import("a.xlsx", &book, &["--sheet", "Enka"])
            .0
            .column("select title from songs"),
        ["朝の舟"]
    );
    workdir.fails(
        &["import", "a.xlsx", "--sheet", "Jazz"],
        &["Notes, Folk, Enka"],
    );
    workdir.fails(
        &["import", "a.xlsx", "--sheet", "Notes"],
        &["--lyrics-column"],
    );
}

#[test]
fn a_damaged_or_huge_workbook_is_refused() {
    refused(
        "a.xlsx",
        "title,lyrics\nTide,row on",
        &["not a readable workbook"],
    );
    // The archive's directory gives each part's unpacked size, 24 bytes into its entry.
    let mut book = workbook(&[("Folk", &[&["lyrics"], &["row on"]])]);
    let entry = book
        .windows(4)
        .position(|bytes| bytes == b"PK\x01\x02")
        .unwrap();
    book[entry + 24..entry + 28].copy_from_slice(&(2u32 << 30).to_le_bytes());
    refused("a.xlsx", book, &["1024 MiB"]);
}
