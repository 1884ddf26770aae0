//! `kashi fill`.

use kashi::generate::draft::Sheet;
use kashi::text::{Analyser, Language};
use rand::seq::IndexedRandom;

use crate::generate::{analysed, args, pattern, trained, words};

const DRAFT: &str = "[Verse 1]\nI left my coat out in the Rain!\n___\n  The kettle sang all day\n___ 4,3\n\n___ 6/8\n";

#[test]
fn every_kind_writes_the_blanks_and_keeps_the_rest() {
    let kinds = ["ngram", "hmm", "lstm", "blend"];
    let workdir = trained("gospel", &kinds);
    workdir.write("draft.txt", DRAFT);
    for kind in kinds {
        let song = workdir.ok(&args(&format!(
            "fill {kind} draft.txt --rhyme AABB --seed 1"
        )));
        let (rows, typed): (Vec<&str>, Vec<&str>) =
            (song.lines().collect(), DRAFT.lines().collect());
        assert_eq!(
            [0, 1, 3, 5].map(|row| rows[row]),
            [0, 1, 3, 5].map(|row| typed[row])
        );
        let lines = analysed(&workdir, &rows[1..].join("\n"));
        assert_eq!(
            lines[3..].iter().map(pattern).collect::<Vec<_>>(),
            ["4,3", "6", "8"],
            "{song}"
        );
        for pair in lines.chunks(2) {
            assert_eq!(pair[0]["rhyme"], pair[1]["rhyme"], "{song}");
            assert_ne!(words(&pair[0]).last(), words(&pair[1]).last());
        }
    }
}

#[test]
fn a_blank_rhymes_with_a_line_after_it() {
    let workdir = trained("enka", &["ngram"]);
    let (song, _) = workdir.piped(
        &args("fill ngram - --rhyme AA --seed 1"),
        "＿＿＿　７、５\n港に白い 雪が降る\n",
    );
    let lines = analysed(&workdir, &song);
    assert_eq!(pattern(&lines[0]), "7,5");
    assert_eq!(lines[0]["rhyme"], "uu");
}

#[test]
fn alternatives_are_distinct_and_ranked() {
    let workdir = trained("gospel", &["hmm"]);
    workdir.write("draft.txt", DRAFT);
    let rows = workdir.rows(&args("fill hmm draft.txt --alternatives 3 --seed 1"));
    assert_eq!(
        rows.iter()
            .step_by(3)
            .map(|row| &row["line"])
            .collect::<Vec<_>>(),
        [2, 4, 5, 6]
    );
    for pair in rows.chunks(3).flat_map(|blank| blank.windows(2)) {
        assert!(
            pair[0]["score"].as_f64() >= pair[1]["score"].as_f64()
                && pair[0]["text"] != pair[1]["text"]
        );
    }
    let song = workdir.ok(&args("fill hmm draft.txt --seed 1"));
    assert_eq!(rows[0]["text"], song.lines().nth(2).unwrap());
}

#[test]
fn a_draft_reads_alike_however_it_was_saved() {
    let workdir = trained("gospel", &["ngram"]);
    let fill = |bytes: &[u8]| {
        workdir.write("draft.txt", bytes);
        workdir.ok(&args("fill ngram draft.txt --seed 1"))
    };
    let utf16: Vec<u8> = format!("\u{feff}{DRAFT}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let clean = fill(DRAFT.as_bytes());
    assert_eq!(fill(&utf16), clean);
    for (plain, saved) in [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("___ 4,3", "\t_____4, 3 "),
        ("___\n", "\\_\\_\\_\u{a0}\n"),
    ] {
        assert_eq!(
            fill(DRAFT.replace(plain, saved).as_bytes()),
            clean,
            "{saved:?}"
        );
    }
}

#[test]
fn a_bad_draft_is_explained() {
    let workdir = trained("gospel", &["ngram"]);
    let long = "___\n".repeat(2001);
    let cases = [
        ("", "no line to write"),
        ("I walk the ___ alone", "line of its own"),
        ("one line\n___ 7;5", "line 2 of the draft"),
        ("an orange\n___", "rhyme for \"orange\""),
        (&long, "2000 lines at most"),
    ];
    for (draft, expected) in cases {
        workdir.write("draft.txt", draft);
        workdir.fails(
            &args("fill ngram draft.txt --rhyme AA"),
            &["draft.txt", expected],
        );
    }
    workdir.fails(&args("fill ngram missing.txt"), &["missing.txt"]);
}

#[test]
fn any_text_parses_to_ordered_lines_or_an_error() {
    let pieces = [
        "___",
        "_",
        " ",
        "\n",
        "\n",
        "\r",
        "7",
        ",",
        "/",
        "//",
        "[",
        "]",
        "Chorus",
        "雨",
        "\u{feff}",
        "99999999999999999999",
    ];
    let (analyser, mut random) = (
        Analyser::new(Default::default()).unwrap(),
        kashi::generate::random(1, 0),
    );
    let (mut worker, mut blanks) = (analyser.worker(), 0);
    for _ in 0..3000 {
        let text: String = (0..12)
            .map(|_| *pieces.choose(&mut random).unwrap())
            .collect();
        let Ok(sheet) = Sheet::parse(&text, &mut worker, &Language::Japanese) else {
            continue;
        };
        blanks += sheet.blanks().len();
        assert!(
            sheet.lines.first().is_none_or(|line| line.stanza == 0),
            "{text:?}"
        );
        assert!(
            sheet
                .lines
                .windows(2)
                .all(|pair| pair[0].row <= pair[1].row && pair[1].stanza - pair[0].stanza <= 1),
            "{text:?}"
        );
    }
    assert!(blanks > 100);
}
