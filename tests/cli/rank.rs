//! `kashi rank`.

use serde_json::{Value, json};

use crate::eval::with_made_up_songs;
use crate::workdir::Workdir;

const DRAFT: &str = "my ship and sail your tide day\n___\nthe wave for shore old fish go";

fn with_model() -> Workdir {
    let workdir = with_made_up_songs(120);
    workdir.ok(&["train", "hmm", "--name", "model", "--states", "4"]);
    workdir
}

pub fn request(draft: &str, candidates: &[&str]) -> String {
    json!({"draft": draft, "candidates": candidates}).to_string() + "\n"
}

/// The scores that a model named `model` gives, request by request.
pub fn scores(workdir: &Workdir, input: impl AsRef<[u8]>) -> Vec<Vec<f64>> {
    let (printed, _) = workdir.piped(&["rank", "model"], input);
    let scores = |line| {
        serde_json::from_value(serde_json::from_str::<Value>(line).unwrap()["scores"].take())
            .unwrap()
    };
    printed.lines().map(scores).collect()
}

#[test]
fn every_request_gets_a_number_for_every_candidate() {
    let workdir = with_model();
    let candidates = [
        "my cake and soup way",
        "",
        "my salt and storm way",
        "zzyzx 夜の歌",
        "?!",
    ];
    let input =
        request(DRAFT, &candidates) + "\n" + &request(DRAFT, &[]) + &request("___", &["my ship"]);
    let answers = scores(&workdir, input);
    assert_eq!(answers.iter().map(Vec::len).collect::<Vec<_>>(), [5, 0, 1]);
    let [food, empty, sea, unknown, marks] = answers[0][..] else {
        unreachable!()
    };
    assert!(
        sea > food && food > empty && unknown > empty && empty == marks,
        "{answers:?}"
    );
    assert!(scores(&workdir, "").is_empty());
}

#[test]
fn requests_as_people_save_and_type_them_score_alike() {
    let workdir = with_model();
    let candidates = ["my cake and soup way", "my salt and storm way"];
    let clean = request(DRAFT, &candidates);
    let expected = scores(&workdir, &clean);
    let utf16: Vec<u8> = format!("\u{feff}{clean}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(scores(&workdir, utf16), expected);
    assert_eq!(
        scores(&workdir, format!("\u{feff}{}", clean.replace('\n', "\r\n"))),
        expected
    );
    let typed = format!(
        "[Verse 1]\n{}\n",
        DRAFT.replace("___", " ＿＿＿ ").replace('\n', "\r\n")
    );
    assert_eq!(
        scores(
            &workdir,
            request(
                &typed,
                &["My cake and soup way!\n", " my salt and storm way"]
            )
        ),
        expected
    );
    let one_by_one = workdir
        .piped(&["rank", "model", "--unbuffered"], clean.repeat(3))
        .0;
    assert_eq!(
        one_by_one,
        workdir.piped(&["rank", "model"], clean.repeat(3)).0
    );
}

#[test]
fn a_bad_request_is_named_after_the_good_ones_are_answered() {
    let workdir = with_model();
    for (bad, expected) in [
        ("{\"draft\": ".to_owned(), "all on one line"),
        (
            r#"{"draft": "___"}"#.to_owned(),
            "missing field `candidates`",
        ),
        (request("my ship", &["a"]), "no blank"),
        (request("___\nmy ship\n___", &["a"]), "2 blanks"),
        (
            request("___", &["a", "my ship\nmy sail"]),
            "candidate 2 has several lines",
        ),
        (request("___", &[&"la ".repeat(600)]), "500 words at most"),
    ] {
        let output = workdir.output(&["rank", "model"], request(DRAFT, &["my ship"]) + &bad);
        let said = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{said}");
        assert!(
            said.contains("line 2 of the input") && said.contains(expected),
            "{said}"
        );
        assert_eq!(String::from_utf8_lossy(&output.stdout).lines().count(), 1);
    }
}
