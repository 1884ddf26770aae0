//! Folders of texts, lists of artists, and streams of lines.

use std::io::Write;

use kashi::source::files::{self, Settings};
use serde_json::json;

use super::{column, shift_jis, songs, utf16};
use crate::workdir::Workdir;

#[test]
fn dotted_names_are_songs_but_system_files_are_not() {
    let workdir = Workdir::new();
    for name in [
        "Artist A/.txt",
        "Artist A/...and then.txt",
        ".38 Band/Tide.TXT",
        "Artist B - Oar.txt",
    ] {
        workdir.write(&format!("in/{name}"), format!("a song in {name}"));
    }
    for name in [
        ".DS_Store",
        "Artist A/._Tide.txt",
        ".git/a.txt",
        "__MACOSX/a.txt",
        "Artist A/cover.jpg",
    ] {
        workdir.write(&format!("in/{name}"), b"\0\x05junk");
    }
    let said = workdir.said(&["import", "in/"]);
    assert_eq!(
        column(&workdir, "key"),
        json!([
            ".38 Band/Tide.TXT",
            "Artist A/...and then.txt",
            "Artist A/.txt",
            "Artist B - Oar.txt"
        ])
    );
    assert_eq!(
        column(&workdir, "artist"),
        json!([".38 Band", "Artist A", "Artist A", "Artist B"])
    );
    assert_eq!(
        column(&workdir, "title"),
        json!(["Tide", "...and then", null, "Oar"])
    );
    assert!(
        said.contains("cover.jpg") && !said.contains("NUL"),
        "{said}"
    );
}

#[test]
fn levels_of_folders_can_be_named() {
    let workdir = Workdir::new();
    workdir.write("in/folk/Artist A/First Album/01 - Tide.txt", "row on");
    assert!(workdir.said(&["import", "in"]).contains("--folders"));
    workdir.ok(&["import", "in", "--folders", "genre/artist/album"]);
    assert_eq!(
        songs(&workdir),
        json!([{"artist": "Artist A", "title": "Tide", "year": null, "text": "row on", "genres": "folk"}])
    );
    workdir.fails(&["import", "in", "--folders", "band"], &["artist, genre"]);
}

#[test]
fn each_file_has_its_own_encoding() {
    let text = "小さな舟が沖へ出てゆく\n私は岸で待っている";
    let workdir = Workdir::new();
    workdir.write("in/a.txt", shift_jis(&text.replace('\n', "\r\n")));
    workdir.write("in/b.txt", utf16(&format!("\u{feff}{text}")));
    workdir.write("in/c.txt", format!("\u{feff}{}", text.replace('\n', "\r")));
    workdir.write("in/d.txt", encoding_rs::EUC_JP.encode(text).0);
    workdir.ok(&["import", "in"]);
    assert_eq!(workdir.column("select text from raw_songs"), [text; 4]);
}

#[test]
fn a_bad_file_is_named_and_the_rest_go_in() {
    let workdir = Workdir::new();
    workdir.write("in/binary.txt", b"\0\x01\x02");
    workdir.write("in/empty.txt", "");
    workdir.write("in/good.txt", "row on");
    workdir.write("in/long.txt", "row on\n".repeat(200_000));
    let said = workdir.said(&["import", "in"]);
    assert!(
        said.contains("binary.txt: it holds NUL") && said.contains("long.txt: the song is longer"),
        "{said}"
    );
    assert_eq!(column(&workdir, "excluded"), json!(["empty", null]));
}

#[test]
fn nothing_to_read_is_an_error() {
    let workdir = Workdir::new();
    workdir.write("in/cover.jpg", "");
    workdir.fails(&["import", "absent"], &["absent", "check the path"]);
    workdir.fails(&["import", "in"], &["no songs in in", "txt"]);
    workdir.fails(&["import", "in/cover.jpg"], &["--kind"]);
    workdir.fails(
        &["import", "in", "--encoding", "klingon"],
        &["unknown encoding"],
    );
}

#[test]
fn the_signature_follows_files_settings_and_lists() {
    let workdir = Workdir::new();
    workdir.write("in/a.txt", "row on");
    workdir.write("list.txt", "Artist A");
    let mut settings = Settings {
        artists: Some(workdir.path("list.txt")),
        ..Settings::default()
    };
    let sign = |settings: &Settings| files::signature(&workdir.path("in"), settings).unwrap();
    let mut seen = vec![sign(&settings)];
    workdir.write("in/.DS_Store", "junk");
    assert_eq!(sign(&settings), seen[0]);
    for (name, contents) in [
        ("in/a.txt", "row back"),
        ("in/b.txt", ""),
        ("list.txt", "Artist AB"),
    ] {
        workdir.write(name, contents);
        seen.push(sign(&settings));
    }
    settings.genre = Some("folk".into());
    seen.push(sign(&settings));
    assert_eq!(
        seen.iter().collect::<std::collections::HashSet<_>>().len(),
        5
    );
}

#[test]
fn lists_of_names_may_be_plain_or_csv() {
    let workdir = Workdir::new();
    workdir.write(
        "list.txt",
        "\u{feff}# folk\r\n\u{200b}Artist  A \r\n\r\n#1 Band\r\nA, B & C\r\nArtist A\r\n",
    );
    workdir.write(
        "list.csv",
        "rank,Artist\n1,Artist A\n2,#1 Band\n3,\"A, B & C\"\n",
    );
    for list in ["list.txt", "list.csv"] {
        assert_eq!(
            files::read_names(&workdir.path(list)).unwrap(),
            ["Artist A", "#1 Band", "A, B & C"]
        );
    }
}

#[test]
fn lines_come_while_the_pipe_is_still_open() {
    let (reader, mut writer) = std::io::pipe().unwrap();
    let mut lines = files::read_lines(reader).unwrap();
    for (sent, expected) in [
        ("a\r\n", "a"),
        ("\n", ""),
        ("舟が出る\n", "舟が出る"),
        ("b\n", "b"),
    ] {
        writer.write_all(sent.as_bytes()).unwrap();
        assert_eq!(lines.next().unwrap().unwrap(), expected);
    }
    drop(writer);
    assert!(lines.next().is_none());
}
