//! `kashi generate`, `kashi blind` and a recipe's `[[writing]]`.

mod distribution;
mod guards;
mod measures;

use std::collections::HashSet;

use serde_json::Value;

use crate::workdir::Workdir;

/// A folder with one genre of the sample and a model of each of these kinds, named as its kind.
pub fn trained(genre: &str, kinds: &[&str]) -> Workdir {
    let workdir = Workdir::with_sample(&[genre]);
    for &kind in kinds {
        let brief: &[&str] = if kind == "lstm" {
            &["--layers", "16", "--epochs", "2"]
        } else {
            &[]
        };
        workdir.ok(&[&["train", kind, "--name", kind], brief].concat());
    }
    workdir
}

/// The arguments of a command typed with single spaces.
pub fn args(command: &str) -> Vec<&str> {
    command.split(' ').collect()
}

/// What `kashi analyze` makes of each line of lyrics.
pub fn analysed(workdir: &Workdir, lyrics: &str) -> Vec<Value> {
    let lines: Vec<&str> = lyrics
        .lines()
        .filter(|line| !matches!(*line, "" | "---"))
        .collect();
    let (output, _) = workdir.piped(&["analyze"], lines.join("\n"));
    output
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

pub fn pattern(line: &Value) -> String {
    let phrases = line["phrases"].as_array().unwrap().iter();
    phrases
        .map(|phrase| phrase["moras"].to_string())
        .collect::<Vec<_>>()
        .join(",")
}

pub fn words(line: &Value) -> Vec<&str> {
    let tokens = line["tokens"].as_array().unwrap().iter();
    tokens
        .map(|token| token["surface"].as_str().unwrap())
        .collect()
}

#[test]
fn every_kind_meets_its_meter_and_rhyme_in_both_languages() {
    const KINDS: [&str; 4] = ["ngram", "hmm", "lstm", "blend"];
    for (genre, meter) in [("enka", "5,8/7,3,5/7,5/12"), ("gospel", "8/6/4,4/2,7")] {
        let workdir = trained(genre, &KINDS);
        for kind in KINDS {
            let command = format!("generate {kind} --moras {meter} --rhyme ABAB -n 8 --seed 1");
            let lines = analysed(&workdir, &workdir.ok(&args(&command)));
            assert_eq!(lines.len(), 32, "{command}");
            for song in lines.chunks(4) {
                let found: Vec<String> = song.iter().map(pattern).collect();
                assert_eq!(found.join("/"), meter, "{command}: {song:?}");
                assert_ne!(song[0]["rhyme"], song[1]["rhyme"], "{command}");
                for line in 0..2 {
                    assert_eq!(song[line]["rhyme"], song[line + 2]["rhyme"], "{command}");
                    assert_ne!(words(&song[line]).last(), words(&song[line + 2]).last());
                }
            }
        }
    }
}

#[test]
fn a_scheme_that_rhymes_nothing_by_itself_goes_on() {
    let workdir = trained("gospel", &["ngram"]);
    let lines = analysed(
        &workdir,
        &workdir.ok(&args("generate ngram --rhyme AB --lines 4 --seed 1")),
    );
    assert_eq!(
        [&lines[0]["rhyme"], &lines[1]["rhyme"]],
        [&lines[2]["rhyme"], &lines[3]["rhyme"]]
    );
}

#[test]
fn a_japanese_line_of_one_mora_rhymes_on_its_vowel() {
    let workdir = trained("enka", &["ngram"]);
    for meter in ["1/9/7", "9/1/7"] {
        let command = format!("generate ngram --moras {meter} --rhyme AAA -n 5 --seed 1");
        for song in analysed(&workdir, &workdir.ok(&args(&command))).chunks(3) {
            let found: Vec<String> = song.iter().map(pattern).collect();
            assert_eq!(found.join("/"), meter);
            let rhymes = song.iter().map(|line| line["rhyme"].as_str().unwrap());
            let mut rhymes: Vec<&str> = rhymes.collect();
            rhymes.sort_by_key(|rhyme| rhyme.len());
            assert_eq!([rhymes[0], rhymes[1]], [&rhymes[2][1..], rhymes[2]]);
        }
    }
}

#[test]
fn letters_that_stand_alone_get_rhymes_of_their_own() {
    let workdir = distribution::tiny(["rain", "train", "sun", "day", "sea"]);
    workdir.ok(&args("train ngram --name tiny"));
    let songs = workdir.ok(&args("generate tiny --moras 3 --rhyme ABC -n 20 --seed 1"));
    for song in analysed(&workdir, &songs).chunks(3) {
        let rhymes: HashSet<_> = song.iter().map(|line| &line["rhyme"]).collect();
        assert_eq!(rhymes.len(), 3, "{song:?}");
    }
}

#[test]
fn free_lines_are_as_long_as_the_training_lines() {
    for genre in ["hip-hop", "j-pop"] {
        let workdir = trained(genre, &["ngram"]);
        let human = workdir.value("select avg(moras) from lines");
        let rows = workdir.rows(&args("generate ngram --lines 12 -n 20 --seed 1"));
        let moras = rows.iter().map(|row| row["moras"].as_f64().unwrap());
        let ratio = moras.sum::<f64>() / rows.len() as f64 / human.as_f64().unwrap();
        assert!((0.94..1.1).contains(&ratio), "{genre}: {ratio}");
    }
}

#[test]
fn a_seed_fixes_the_song_and_a_fresh_seed_is_reported() {
    let workdir = trained("j-pop", &["ngram"]);
    let (song, said) = workdir.piped(&args("generate ngram"), "");
    let seed = said.split([' ', ';']).nth(1).unwrap();
    assert_eq!(song, workdir.ok(&["generate", "ngram", "--seed", seed]));
    let first = workdir.ok(&args("generate ngram --seed 1"));
    assert_ne!(first, workdir.ok(&args("generate ngram --seed 2")));
    assert!(
        workdir
            .ok(&args("generate ngram --seed 1 -n 3"))
            .starts_with(&format!("{first}\n---\n\n"))
    );
}

#[test]
fn a_form_repeats_its_chorus_and_nothing_else() {
    let workdir = trained("gospel", &["hmm"]);
    let song = workdir.ok(&args("generate hmm --form verse:3,chorus,verse:3,bridge:1,chorus --chorus-moras 5/5 --labels --seed 1"));
    let stanzas: Vec<Vec<&str>> = song
        .split("\n\n")
        .map(|stanza| stanza.lines().collect())
        .collect();
    let outline: Vec<_> = stanzas
        .iter()
        .map(|stanza| (stanza[0], stanza.len() - 1))
        .collect();
    assert_eq!(
        outline,
        [
            ("[Verse]", 3),
            ("[Chorus]", 2),
            ("[Verse]", 3),
            ("[Bridge]", 1),
            ("[Chorus]", 2)
        ]
    );
    assert_eq!(stanzas[1], stanzas[4]);
    let lines: HashSet<_> = stanzas.iter().flat_map(|stanza| &stanza[1..]).collect();
    assert_eq!(lines.len(), 9);
    assert!(
        analysed(&workdir, &stanzas[1][1..].join("\n"))
            .iter()
            .all(|line| line["moras"] == 5)
    );
    assert_eq!(
        workdir
            .ok(&args("generate hmm --seed 1"))
            .split("\n\n")
            .count(),
        4
    );
    let two = workdir.ok(&args("generate hmm --moras 8/6//4 --seed 1"));
    assert_eq!(
        two.split("\n\n")
            .map(|stanza| stanza.lines().count())
            .collect::<Vec<_>>(),
        [2, 1]
    );
}

#[test]
fn start_words_are_printed_as_typed_even_if_unknown() {
    for (genre, start, meter) in [
        ("hip-hop", "Zanzibar Moon", "9"),
        ("enka", "量子力学", "7,5"),
    ] {
        let workdir = trained(genre, &["ngram", "hmm", "lstm"]);
        for kind in ["ngram", "hmm", "lstm"] {
            for more in [
                &["--lines", "2"][..],
                &["--moras", meter],
                &["--kucharski", "bigram"],
            ] {
                let song =
                    workdir
                        .ok(&[&["generate", kind, "--seed", "1", "--start", start], more].concat());
                assert!(
                    song.starts_with(start) && !song.contains('<'),
                    "{kind} {more:?}: {song}"
                );
                if more[0] == "--moras" {
                    assert_eq!(pattern(&analysed(&workdir, &song)[0]), meter);
                }
            }
        }
    }
}

#[test]
fn words_are_included_and_avoided() {
    let cases = [
        ("gospel", ["zebra", "cold river"], ["the", "i"]),
        ("j-pop", ["麒麟", "青い空"], ["君", "を"]),
    ];
    for (genre, include, avoid) in cases {
        let workdir = trained(genre, &["ngram"]);
        let flags = ["--include", &include.join(","), "--avoid", &avoid.join(",")];
        let songs = workdir.ok(&[
            &args("generate ngram --moras 12/5,7 --rhyme AA -n 10 --seed 1")[..],
            &flags,
        ]
        .concat());
        for song in songs.split("---") {
            assert!(include.iter().all(|word| song.contains(word)), "{song}");
        }
        for line in analysed(&workdir, &songs) {
            assert!(
                line["moras"] == 12 && !words(&line).iter().any(|word| avoid.contains(word)),
                "{line}"
            );
        }
    }
}

#[test]
fn a_genre_steers_a_model_of_several() {
    let workdir = Workdir::with_sample(&["gospel", "hip-hop"]);
    workdir.ok(&args("train ngram --name both"));
    let sacred = |genre: &str| {
        let song = workdir.ok(&args(&format!(
            "generate both --genre {genre} --lines 30 -n 10 --seed 1"
        )));
        song.split_whitespace()
            .filter(|word| ["lord", "god", "jesus", "praise", "mercy"].contains(word))
            .count()
    };
    assert!(sacred("gospel") > 2 * sacred("Hip-Hop"));
    workdir.fails(
        &args("generate both --genre enka"),
        &["\"enka\"", "gospel, hip-hop"],
    );
}

#[test]
fn readings_and_tables_agree_with_analyze() {
    let workdir = trained("enka", &["ngram"]);
    let command = "generate ngram --moras ７、５ --seed 1";
    let fresh = &analysed(&workdir, &workdir.ok(&args(command)))[0];
    let row = &workdir.rows(&args(command))[0];
    assert_eq!(
        [&row["text"], &row["moras"], &row["rhyme"]],
        [&fresh["text"], &fresh["moras"], &fresh["rhyme"]]
    );
    let beside = workdir.ok(&args(&format!("{command} --readings")));
    let cells: Vec<&str> = beside.trim_end().split('\t').collect();
    assert_eq!(
        [cells[0], &cells[1].replace(' ', "")],
        [&fresh["text"], &fresh["reading"]]
    );
    assert_eq!(cells[2], "7,5");
}

#[test]
fn a_file_of_patterns_loses_only_those_that_fail() {
    let workdir = trained("enka", &["ngram"]);
    workdir.write("patterns.txt", "\u{feff}7,5\r\n\r\n1\r\n5/5\r\n");
    let output = workdir.output(
        &args("generate ngram --patterns patterns.txt --start 酒 --format json"),
        "",
    );
    let rows: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        rows.iter().map(|row| &row["song"]).collect::<Vec<_>>(),
        [1, 3, 3]
    );
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("song 2"));
    workdir.write("patterns.txt", "7,5\nseven\n");
    workdir.fails(
        &args("generate ngram --patterns patterns.txt"),
        &["patterns.txt, line 2", "seven"],
    );
}

#[test]
fn what_cannot_be_met_is_named() {
    let workdir = trained("gospel", &["ngram"]);
    let cases = [
        ("--moras 5,,3", "is not a length"),
        ("--moras 0", "1 or more"),
        ("--moras 150,150", "200 moras at most"),
        ("--lines 99999", "2000 lines at most"),
        ("--moras 8/6/8 --lines 2", "3 lines"),
        ("--moras 8//6 --stanzas 1", "--moras has 2 stanzas"),
        (
            "--moras 8//6//8//5 --form verse,chorus,verse,chorus",
            "another pattern in stanza 4",
        ),
        ("--chorus-moras 8//6 --form verse,chorus", "one stanza"),
        ("--chorus-moras 8 --form verse", "with a chorus"),
        ("--rhyme A1", "is not a letter"),
        ("--form verse,solo", "\"solo\" is not a section"),
        ("--temperature 0", "from 0.05 to 5"),
        ("--top-p NaN", "from 0.01 to 1"),
        ("--start !!!", "holds no word"),
        (
            "--start hallelujah --moras 3,5",
            "--start \"hallelujah\" does not fit",
        ),
        (
            "--include hallelujah --moras 3,3",
            "--include \"hallelujah\" does not fit",
        ),
        ("--include rain --avoid rain", "--avoid"),
        (
            "--start orange --moras 2/6 --rhyme AA",
            "rhyme for \"orange\"",
        ),
    ];
    for (flags, expected) in cases {
        workdir.fails(&args(&format!("generate ngram {flags}")), &[expected]);
    }
}
