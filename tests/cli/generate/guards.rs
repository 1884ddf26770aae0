//! Copies, slurs and stutters stay out of what is written.

use kashi::generate::{COPIED_SPAN, is_slur};

use super::distribution::tiny;
use super::{analysed, args, trained, words};
use crate::workdir::Workdir;

/// Each training song as its lines, with a space on either side of every word.
fn training_songs(workdir: &Workdir) -> Vec<Vec<String>> {
    let rows = workdir.sql(
        "select song_id, line_no, surface from tokens join songs using (song_id)
         where split = 'train' order by song_id, line_no, position",
    );
    let line = |rows: &[serde_json::Value]| {
        spaced(rows.iter().map(|row| row["surface"].as_str().unwrap()))
    };
    let songs = rows.chunk_by(|a, b| a["song_id"] == b["song_id"]);
    songs
        .map(|song| {
            song.chunk_by(|a, b| a["line_no"] == b["line_no"])
                .map(line)
                .collect()
        })
        .collect()
}

fn spaced<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    words.into_iter().map(|word| format!(" {word} ")).collect()
}

/// By brute force: the longest copied span of a song, and its longest whole training line.
fn copying(training: &[Vec<String>], song: &[&str]) -> (usize, usize) {
    let texts: Vec<String> = training.iter().map(|lines| lines.concat()).collect();
    let copied = |length: &usize| {
        let mut spans = song
            .windows(*length)
            .map(|span| spaced(span.iter().copied()));
        spans.any(|span| texts.iter().any(|text| text.contains(&span)))
    };
    let text = spaced(song.iter().copied());
    let lines = training
        .iter()
        .flatten()
        .filter(|line| text.contains(*line));
    (
        (1..).take_while(copied).count(),
        lines
            .map(|line| line.split_whitespace().count())
            .max()
            .unwrap_or(0),
    )
}

#[test]
fn nothing_long_is_copied_unless_allowed_and_the_longest_copy_is_reported() {
    for (genre, long_line) in [("gospel", 5), ("enka", 4)] {
        let workdir = Workdir::with_sample(&[genre]);
        workdir.ok(&args("train ngram --name parrot --order 6 --vocab all"));
        let training = training_songs(&workdir);
        for flags in ["--temperature 0.4", "--kucharski trigram", "--moras 9"] {
            let mut copies = false;
            for allow in ["", " --allow-copies"] {
                let rows = workdir.rows(&args(&format!(
                    "generate parrot --lines 12 -n 4 --seed 1 {flags}{allow}"
                )));
                let text: Vec<&str> = rows
                    .iter()
                    .map(|row| row["text"].as_str().unwrap())
                    .collect();
                for (song, rows) in analysed(&workdir, &text.join("\n"))
                    .chunks(12)
                    .zip(rows.chunks(12))
                {
                    let (span, line) =
                        copying(&training, &song.iter().flat_map(words).collect::<Vec<_>>());
                    assert_eq!(rows[0]["longest_copy"], span, "{genre} {flags}{allow}");
                    copies |= span >= COPIED_SPAN || line >= long_line;
                }
                assert!(!copies || !allow.is_empty(), "{genre} {flags}");
            }
            assert!(
                copies || flags == "--moras 9",
                "{genre} {flags} gave the guard nothing to do"
            );
        }
    }
}

#[test]
fn slurs_are_left_out_unless_asked_for() {
    let slur: String = "erohw".chars().rev().collect();
    assert!(is_slur(&slur) && is_slur(&format!("{}'S", slur.to_uppercase())));
    assert!(
        ["who", "hose", "snigger", "raccoon", "japan", "spice", "夜"]
            .iter()
            .all(|word| !is_slur(word))
    );
    let workdir = tiny(["sun", "river", &slur, "rain", "morning"]);
    workdir.ok(&args("train ngram --name tiny"));
    for flags in ["--lines 4", "--moras 4", "--kucharski bigram"] {
        let song = |more: &str| {
            workdir.ok(&args(&format!(
                "generate tiny -n 10 --seed 1 --allow-copies {flags}{more}"
            )))
        };
        assert!(
            !song("").contains(&slur) && song(" --allow-slurs").contains(&slur),
            "{flags}"
        );
    }
    assert!(
        workdir
            .ok(&["generate", "tiny", "--moras", "3", "--start", &slur])
            .starts_with(&slur)
    );
}

#[test]
fn lines_neither_stutter_nor_hang() {
    let workdir = trained("hip-hop", &["hmm"]);
    let song = workdir.ok(&args("generate hmm --moras 4,6 --lines 200 --seed 1"));
    for line in analysed(&workdir, &song) {
        assert!(
            words(&line).windows(2).all(|pair| pair[0] != pair[1]),
            "{line}"
        );
    }
    for phrase in song.split([',', '\n']) {
        assert!(
            ![" the", " a", " my", " and"]
                .iter()
                .any(|word| phrase.ends_with(word)),
            "{phrase}"
        );
    }
}

#[test]
fn a_song_does_not_harp_on_a_phrase() {
    let workdir = trained("gospel", &["ngram"]);
    let most_uses = |flags: &str| {
        let song = workdir.ok(&args(&format!(
            "generate ngram --lines 16 --temperature 0.2 --seed 1{flags}"
        )));
        let lines = analysed(&workdir, &song);
        let lines: Vec<Vec<&str>> = lines.iter().map(words).collect();
        let phrases = lines.iter().flat_map(|line| line.windows(3));
        phrases
            .clone()
            .map(|phrase| phrases.clone().filter(|other| *other == phrase).count())
            .max()
    };
    assert!(most_uses("") <= Some(2) && most_uses(" --unpolished") > Some(2));
}

#[test]
fn nearby_lines_do_not_end_on_one_word() {
    let workdir = trained("gospel", &["ngram"]);
    let repeats = |flags: &str| {
        let song = workdir.ok(&args(&format!(
            "generate ngram --lines 200 --seed 1{flags}"
        )));
        let lines = analysed(&workdir, &song);
        let ends: Vec<_> = lines.iter().map(|line| words(line).pop()).collect();
        let repeated = |ends: &&[Option<&str>]| ends[1..].contains(&ends[0]);
        ends.windows(5).filter(repeated).count()
    };
    assert!(repeats("") == 0 && repeats(" --unpolished") > 0);
}

#[test]
fn a_cold_model_of_few_songs_still_finds_a_way_round_the_guards() {
    let workdir = trained("gospel", &["ngram"]);
    for flags in [
        "--moras 7 --temperature 0.1",
        "--top-p 0.05",
        "--start every",
        "--start mama",
    ] {
        let songs = workdir.ok(&args(&format!(
            "generate ngram --lines 8 -n 10 --seed 1 {flags}"
        )));
        assert_eq!(analysed(&workdir, &songs).len(), 80);
    }
}

#[test]
fn a_model_without_the_words_says_which_demand_failed() {
    let workdir = tiny(["river", "morning", "window", "garden", "mountain"]);
    workdir.ok(&args("train ngram --name tiny"));
    workdir.fails(
        &args("generate tiny --moras 4/5"),
        &["line 2", "meter", "5 moras"],
    );
    workdir.fails(&args("generate tiny --moras 4/4 --rhyme AA"), &["--rhyme"]);
    workdir.fails(
        &args("generate tiny --moras 2 --lines 6"),
        &["line 6", "repeats lines"],
    );
    workdir.fails(
        &args("generate tiny --avoid river,morning,window,garden,mountain"),
        &["--avoid"],
    );
}
