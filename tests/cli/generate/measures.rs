//! The measures of a recipe's `[[writing]]`, and the blind sheet.

use super::{analysed, args, pattern, trained};
use crate::workdir::Workdir;

fn recipe(writing: &str) -> String {
    let sample = format!("{}/corpora/sample/gospel", env!("CARGO_MANIFEST_DIR"));
    format!(
        "name = 'hymns'\n[[source]]\npath = '{sample}'\n[[model]]\nname = 'tri'\nkind = 'ngram'\n\
         [[writing]]\nmodels = ['tri']\nlines = 6\n{writing}"
    )
}

#[test]
fn writing_is_measured_beside_human_songs_once() {
    let workdir = Workdir::new();
    workdir.write(
        "recipe.toml",
        recipe("songs = 20\nstarts = ['lord', 'water']"),
    );
    assert!(workdir.said(&args("run recipe.toml")).contains("Measuring"));
    let of = |writer: &str, column: &str| {
        let value = workdir.value(&format!(
            "select {column} from writing_measures where writer = '{writer}'"
        ));
        value.as_f64().unwrap()
    };
    assert_eq!(
        [
            of("model", "songs"),
            of("model", "lines"),
            of("model", "copied_lines")
        ],
        [20.0, 120.0, 0.0]
    );
    assert!(of("kucharski trigram", "copied_lines") > of("kucharski bigram", "copied_lines"));
    assert!(of("kucharski trigram", "trigram_perplexity") < of("human", "trigram_perplexity"));
    assert!(of("human", "rhyme_density") > of("model", "rhyme_density"));
    assert_eq!(
        workdir.column("select distance from writing_topics where writer = 'model' order by 1"),
        [1, 2, 3, 4, 5]
    );
    let sample = workdir.column("select text from writing_samples order by line_no");
    assert_eq!(
        sample,
        workdir
            .ok(&args("generate tri --lines 8 --seed 1"))
            .lines()
            .collect::<Vec<_>>()
    );

    assert!(!workdir.said(&args("run recipe.toml")).contains("Measuring"));
    workdir.write("recipe.toml", recipe("songs = 10"));
    workdir.ok(&args("run recipe.toml"));
    assert_eq!(of("model", "songs"), 10.0);
    workdir.write("recipe.toml", recipe("songs = 0"));
    workdir.fails(&args("run recipe.toml"), &["recipe.toml"]);
}

#[test]
fn a_blind_sheet_pairs_meters_and_keeps_its_key_apart() {
    let workdir = trained("gospel", &["ngram", "hmm"]);
    let command = args("blind ngram hmm --pairs 4 --key key.csv --seed 1");
    let sheet = workdir.rows(&command);
    assert!(sheet.len() == 8 && sheet.iter().all(|row| row["human_or_machine"].is_null()));
    let key = workdir.read("key.csv");
    let mut rows: Vec<_> = csv::Reader::from_reader(key.as_bytes())
        .into_records()
        .map(Result::unwrap)
        .collect();
    assert!(
        rows.iter()
            .zip(&sheet)
            .all(|(key, row)| row["line"] == key[1])
    );
    rows.sort_by_key(|row| [4, 5, 2].map(|column| row[column].to_owned()));
    let lines = analysed(
        &workdir,
        &rows
            .iter()
            .map(|row| &row[1])
            .collect::<Vec<_>>()
            .join("\n"),
    );
    for (pair, lines) in rows.chunks(2).zip(lines.chunks(2)) {
        assert_eq!([&pair[0][2], &pair[1][2]], ["human", "machine"]);
        assert_eq!(pattern(&lines[0]), pattern(&lines[1]));
        assert_eq!(
            workdir.value(&format!(
                "select split from songs where song_id = {}",
                &pair[0][4]
            )),
            "test"
        );
    }
    assert_eq!(rows.iter().filter(|row| &row[3] == "hmm").count(), 2);
    workdir.fails(&command, &["key.csv"]);
    assert_eq!(workdir.read("key.csv"), key);
}
