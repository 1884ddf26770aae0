//! `kashi analyze`, and the analysis of whole songs behind it.

mod english;
mod japanese;
mod properties;
mod songs;

use serde_json::{Value, json};

use crate::workdir::Workdir;

fn analyze_in(workdir: &Workdir, flags: &[&str], input: impl AsRef<[u8]>) -> Vec<Value> {
    let (output, _) = workdir.piped(&[&["analyze"], flags].concat(), input);
    let parse = |line| serde_json::from_str(line).unwrap();
    output.lines().map(parse).collect()
}

fn analyze(lines: &[&str]) -> Vec<Value> {
    let analyses = analyze_in(&Workdir::new(), &[], lines.join("\n") + "\n");
    assert_eq!(analyses.len(), lines.len());
    analyses
}

/// Checks one field of each line's analysis.
fn check<T: Into<Value> + Clone>(field: &str, cases: &[(&str, T)]) {
    let lines: Vec<_> = cases.iter().map(|case| case.0).collect();
    for (analysis, (line, expected)) in analyze(&lines).iter().zip(cases) {
        assert_eq!(
            analysis[field],
            expected.clone().into(),
            "{line}: {analysis}"
        );
    }
}

/// One field of each item in one of an analysis's lists, parted by bars.
fn each(analysis: &Value, list: &str, field: &str) -> String {
    let items = analysis[list].as_array().unwrap().iter();
    let fields = items.map(|item| item[field].to_string().trim_matches('"').to_owned());
    fields.collect::<Vec<_>>().join("|")
}

fn check_each(list: &str, field: &str, cases: &[(&str, &str)]) {
    let lines: Vec<_> = cases.iter().map(|case| case.0).collect();
    for (analysis, (line, expected)) in analyze(&lines).iter().zip(cases) {
        assert_eq!(each(analysis, list, field), *expected, "{line}");
    }
}

#[test]
fn every_line_gets_one_object_and_no_database_is_made() {
    let workdir = Workdir::new();
    let lines = analyze_in(&workdir, &[], "帰り道\n\n!!!\n[Chorus]\nhello there");
    let moras: Vec<_> = lines.iter().map(|line| line["moras"].clone()).collect();
    assert_eq!(moras, [5, 0, 0, 0, 3]);
    assert_eq!(lines[0]["language"], "ja");
    assert_eq!(lines[4]["language"], "en");
    assert_eq!(lines[0]["phrases"], json!([{"text": "帰り道", "moras": 5}]));
    assert!(!workdir.path("kashi.db").exists());
}

#[test]
fn the_language_can_be_given() {
    let workdir = Workdir::new();
    assert_eq!(
        analyze_in(&workdir, &["--language", "ja"], "17")[0]["reading"],
        "ジュウナナ"
    );
    assert_eq!(
        analyze_in(&workdir, &["--language", "en"], "17")[0]["moras"],
        3
    );
    workdir.fails(&["analyze", "--language", "xx"], &["ja", "en"]);
}

#[test]
fn input_is_read_as_editors_save_it() {
    let workdir = Workdir::new();
    let text = "帰り道の向こうに雪が降り始めた\nあなたの肩に\n";
    let clean = analyze_in(&workdir, &[], text);
    let utf16 = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes();
    for bytes in [
        utf16,
        windows,
        encoding_rs::SHIFT_JIS.encode(text).0.into_owned(),
    ] {
        assert_eq!(analyze_in(&workdir, &[], bytes), clean);
    }
}

#[test]
fn a_line_beyond_the_limit_is_refused() {
    let output = Workdir::new().output(&["analyze"], format!("ok\n{}", "la ".repeat(40_000)));
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("line 2 is longer than 100000 bytes"));
}

#[test]
fn ruby_beats_overrides_which_beat_the_dictionary() {
    let workdir = Workdir::new();
    let overrides = "\u{feff}spelling,reading\r\n# ours\r\n運命,さだめ\r\n抱\tいだ\r\n人;びと\r\n\"AB\",エービー\r\nfire\tF AY1 R\r\nzzyx,six six\r\n";
    workdir.write("readings.csv", overrides);
    let lines = "運命の\n運命(みち)の\n抱いて\n恋人\nABの\nFire\nzzyx";
    let lines = analyze_in(&workdir, &["--overrides", "readings.csv"], lines);
    let readings: Vec<_> = lines.iter().map(|line| line["reading"].clone()).collect();
    let expected = [
        "サダメノ",
        "ミチノ",
        "イダイテ",
        "コイビト",
        "エービーノ",
        "F AY1 R",
        "S IH1 K S S IH1 K S",
    ];
    assert_eq!(readings, expected);
    assert_eq!(
        each(&lines[0], "tokens", "reading_source"),
        "override|dictionary"
    );
    assert_eq!(
        each(&lines[1], "tokens", "reading_source"),
        "ruby|dictionary"
    );
}

#[test]
fn bad_overrides_and_dictionaries_are_named() {
    let workdir = Workdir::new();
    for (contents, expected) in [
        ("空,そら\n運命\n", "line 2"),
        ("運命,sadame\n", "must be in kana"),
        ("fire,F AY R\n", "stress digits"),
        ("空,そら\n空,から\n", "lines 1 and 2"),
    ] {
        workdir.write("readings.csv", contents);
        workdir.fails(
            &["analyze", "--overrides", "readings.csv"],
            &["readings.csv", expected],
        );
    }
    workdir.fails(
        &["analyze", "--dictionary", "nowhere"],
        &["nowhere", "lindera"],
    );
}

#[test]
fn another_dictionary_replaces_ipadic() {
    use lindera::dictionary::{DictionaryBuilder, Metadata};

    let workdir = Workdir::new();
    workdir.write(
        "tables/words.csv",
        "運命,0,0,0,名詞,一般,*,*,*,*,運命,サダメ,サダメ\n",
    );
    workdir.write("tables/matrix.def", "1 1\n0 0 0\n");
    workdir.write(
        "tables/char.def",
        "DEFAULT 0 0 1\nSPACE 0 1 0\n0x0020 SPACE\n",
    );
    workdir.write(
        "tables/unk.def",
        "DEFAULT,0,0,900,名詞,一般,*,*,*,*,*\nSPACE,0,0,900,記号,空白,*,*,*,*,*\n",
    );
    let metadata = Metadata {
        flexible_csv: true,
        ..Metadata::default()
    };
    let builder = DictionaryBuilder::new(metadata);
    builder
        .build_dictionary(&workdir.path("tables"), &workdir.path("tiny"))
        .unwrap();
    let lines = analyze_in(&workdir, &["--dictionary", "tiny"], "運命だ!\n運命la");
    assert_eq!(lines[0]["reading"], "サダメダ");
    assert_eq!(lines[1]["moras"], 4);
}
