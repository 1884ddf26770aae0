//! `kashi export songs`, and importing what it wrote.

use serde_json::{Value, json};

use crate::workdir::Workdir;

/// Songs with all that a format or a file system might trip over.
fn awkward_songs() -> Vec<Value> {
    let song = |key: &str, artist: Value, title: Value, genres: Value, lyrics: &str| {
        json!({"key": key, "artist": artist, "title": title, "year": null, "genres": genres, "language": null,
               "url": null, "licence": null, "excluded": null, "lyrics": lyrics})
    };
    let mut full = song(
        "1",
        json!("A/B"),
        json!("../Tide?"),
        json!(["folk", "rock"]),
        " row \"on\",\n\n\tpull; hard\n",
    );
    for (name, value) in [
        ("year", json!(1999)),
        ("language", json!("ja-Latn")),
        ("url", json!("https://example.org/1")),
        ("licence", json!("CC0")),
    ] {
        full[name] = value;
    }
    let mut hum = song("5", json!(".git"), json!("CON"), json!([]), "");
    hum["excluded"] = json!("instrumental");
    vec![
        full,
        song(
            "2",
            json!("a/b"),
            json!("../tide?"),
            json!(["folk, world; more"]),
            "=1+1 is sung",
        ),
        song("3", json!(null), json!(null), json!([]), "'-twas NA"),
        song(
            "4",
            json!("NA"),
            json!("舟".repeat(200)),
            json!(["演歌"]),
            "[00:01.00]｜舟《ふね》が出る",
        ),
        hum,
    ]
}

fn stocked() -> Workdir {
    let workdir = Workdir::new();
    workdir.write("in.json", Value::from(awkward_songs()).to_string());
    workdir.ok(&["import", "in.json"]);
    workdir
}

#[test]
fn every_form_reads_back_the_same() {
    let workdir = stocked();
    assert_eq!(workdir.rows(&["export", "songs"]), awkward_songs());
    for (index, out) in [
        "a.csv",
        "a.tsv.gz",
        "a.jsonl",
        "a.json",
        "new/a.parquet",
        "texts",
    ]
    .into_iter()
    .enumerate()
    {
        let db = format!("{index}.db");
        workdir.ok(&["export", "songs", "--out", out]);
        workdir.ok(&["import", out, "--db", &db]);
        let mut songs = workdir.rows(&["export", "songs", "--db", &db]);
        songs.sort_by_key(|song| song["key"].to_string());
        assert_eq!(songs, awkward_songs(), "{out}");
    }
    assert!(workdir.read("a.csv").contains("'=1+1"));
    assert!(workdir.read("texts/A_B/_Tide_.txt").contains("row"));
    assert!(workdir.read("texts/a_b/_tide_ (2).txt").contains("sung"));
}

#[test]
fn a_folder_of_parquet_parts_is_one_table() {
    let workdir = stocked();
    workdir.ok(&[
        "export",
        "songs",
        "--genre",
        "folk",
        "--out",
        "parts/part-0.snappy.parquet",
    ]);
    workdir.ok(&[
        "export",
        "songs",
        "--genre",
        "演歌",
        "--out",
        "parts/part-1.snappy.parquet",
    ]);
    workdir.write("parts/_SUCCESS", "");
    workdir.write("parts/.part-0.snappy.parquet.crc", "crc");
    let said = workdir.said(&["import", "parts", "--db", "parts.db"]);
    assert!(!said.contains("passed over"), "{said}");
    assert_eq!(
        workdir.rows(&["export", "songs", "--db", "parts.db"]),
        [0, 3].map(|index| awkward_songs()[index].clone())
    );
    workdir.write("cut.parquet", "PAR1 and no more");
    workdir.fails(&["import", "cut.parquet"], &["not a whole Parquet file"]);
}

#[test]
fn nothing_is_overwritten_unasked_or_left_half_written() {
    let workdir = stocked();
    workdir.write("mine/a.csv", "mine");
    workdir.fails(&["export", "songs", "--out", "mine/a.csv"], &["--force"]);
    workdir.fails(
        &["export", "songs", "--out", "mine", "--force"],
        &["not an empty folder"],
    );
    workdir.fails(
        &["export", "songs", "--out", "kashi.db", "--force"],
        &["is a database"],
    );
    workdir.fails(&["export", "songs", "--out", "a.docx"], &[".parquet"]);
    workdir.fails(
        &[
            "export",
            "songs",
            "--out",
            "mine/a.csv",
            "--force",
            "--genre",
            "polka",
        ],
        &["polka"],
    );
    assert_eq!(workdir.read("mine/a.csv"), "mine");
    assert_eq!(workdir.path("mine").read_dir().unwrap().count(), 1);
    workdir.ok(&["export", "songs", "--out", "mine/a.csv", "--force"]);
    assert!(workdir.read("mine/a.csv").contains("Tide"));
}
