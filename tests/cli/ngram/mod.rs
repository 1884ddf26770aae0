//! `kashi train ngram` and its ARPA export.

pub mod invented;
mod properties;

use std::collections::HashMap;

use crate::workdir::Workdir;

/// An ARPA file's log10 probability and backoff of each n-gram.
fn read_arpa(text: &str) -> HashMap<Vec<&str>, (f64, f64)> {
    let entries = text.lines().filter(|line| line.contains('\t')).map(|line| {
        let fields: Vec<&str> = line.split('\t').collect();
        let backoff = fields.get(2).map_or(0.0, |field| field.parse().unwrap());
        (
            fields[1].split(' ').collect(),
            (fields[0].parse().unwrap(), backoff),
        )
    });
    entries.collect()
}

fn log10_prob(arpa: &HashMap<Vec<&str>, (f64, f64)>, ngram: &[&str]) -> f64 {
    let backoff = || {
        arpa.get(&ngram[..ngram.len() - 1])
            .map_or(0.0, |entry| entry.1)
    };
    arpa.get(ngram).map_or_else(
        || backoff() + log10_prob(arpa, &ngram[1..]),
        |entry| entry.0,
    )
}

#[test]
fn the_arpa_file_gives_the_models_perplexity() {
    let workdir = Workdir::with_sample(&["enka", "j-pop"]);
    for flags in [
        &["--order", "4"][..],
        &["--smoothing", "good-turing"],
        &["--prune", "0,1"],
    ] {
        workdir.ok(&[&["train", "ngram", "--name", "m"], flags].concat());
        workdir.ok(&["export", "model", "m", "--out", "m.arpa"]);
        let text = workdir.read("m.arpa");
        let arpa = read_arpa(&text);
        for header in text.lines().filter_map(|line| line.strip_prefix("ngram ")) {
            let order: usize = header[..1].parse().unwrap();
            assert_eq!(
                header[2..],
                arpa.keys()
                    .filter(|ngram| ngram.len() == order)
                    .count()
                    .to_string()
            );
        }

        let (mut sum, mut events) = (0.0, 0.0);
        for line in workdir
            .ok(&["export", "tokens", "--model", "m", "--split", "test"])
            .lines()
        {
            let words: Vec<&str> = ["<s>"]
                .into_iter()
                .chain(line.split(' '))
                .chain(["</s>"])
                .collect();
            sum += (2..=words.len())
                .map(|end| log10_prob(&arpa, &words[..end]))
                .sum::<f64>();
            events += (words.len() - 1) as f64;
        }
        let rows = workdir.rows(&["eval", "m", "--task", "perplexity"]);
        let row = rows
            .iter()
            .find(|row| row["metric"] == "perplexity")
            .unwrap();
        let ratio = row["value"].as_f64().unwrap() / 10f64.powf(-sum / events);
        assert!((ratio - 1.0).abs() < 1e-4, "{flags:?}: {ratio}");
    }
}

#[test]
fn impossible_settings_are_refused_with_a_remedy() {
    let workdir = Workdir::with_sample(&["gospel"]);
    for (flags, said) in [
        (["--order", "0"], "from 1 to 6"),
        (["--order", "7"], "from 1 to 6"),
        (["--prune", "1,1"], "start with 0"),
        (["--prune", "0,2,1"], "never fall"),
        (["--prune", "0,0,1,1"], "one for each order"),
        (["--memory", "4"], "such as 800M"),
        (["--memory", "10M"], "raise it"),
    ] {
        workdir.fails(
            &[&["train", "ngram", "--name", "m"], &flags[..]].concat(),
            &[said],
        );
    }
    assert_eq!(workdir.value("select count(*) from models"), 0);
    workdir.ok(&["train", "ngram", "--name", "m", "--memory", "0.5 GB"]);
}

/// The one file in the models folder.
fn model_file(workdir: &Workdir) -> std::path::PathBuf {
    let files = workdir.path("kashi.db.models").read_dir().unwrap();
    let files: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    let [file] = files.try_into().unwrap();
    file
}

#[test]
fn the_limit_that_a_refusal_names_gives_the_same_file() {
    let workdir = Workdir::with_sample(&["gospel", "hip-hop"]);
    let train = ["train", "ngram", "--name", "m", "--order", "4"];
    workdir.ok(&train);
    let unlimited = std::fs::read(model_file(&workdir)).unwrap();
    let refused = workdir.output(&[&train[..], &["--memory", "1M"]].concat(), "");
    let said = String::from_utf8(refused.stderr).unwrap();
    let (_, needed) = said.split_once("at least ").unwrap();
    let (needed, _) = needed.split_once(',').unwrap();
    workdir.ok(&[&train[..], &["--memory", needed]].concat());
    assert!(unlimited == std::fs::read(model_file(&workdir)).unwrap());
}

#[test]
fn a_newer_file_is_refused_and_a_killed_writers_file_goes() {
    let workdir = Workdir::with_sample(&["gospel"]);
    workdir.write("kashi.db.models/unfinished.partial", "half a model");
    workdir.ok(&["train", "ngram", "--name", "m"]);
    let file = model_file(&workdir);
    let mut bytes = std::fs::read(&file).unwrap();
    let key = br#""kashi_format":""#;
    let at = bytes.windows(key.len()).position(|it| it == key).unwrap();
    bytes[at + key.len()] = b'9';
    std::fs::write(file, bytes).unwrap();
    workdir.fails(&["eval", "m"], &["a newer kashi", "format 9", "upgrade"]);
}

#[test]
fn a_blank_name_is_refused_from_a_flag_and_from_a_recipe() {
    let workdir = Workdir::with_sample(&["gospel"]);
    for name in ["", " ", "a\nb"] {
        workdir.fails(&["train", "ngram", "--name", name], &["needs a name"]);
    }
    let workdir = Workdir::new();
    workdir.write("songs/Artist A/Song.txt", "the river runs home\n".repeat(3));
    let recipe = "[[source]]\npath = 'songs'\n[[model]]\nname = ''\nkind = 'ngram'\n";
    workdir.write("recipe.toml", recipe);
    workdir.fails(&["run", "recipe.toml"], &["needs a name"]);
    assert!(!workdir.path("kashi.db").exists(), "it is refused at once");
}

#[test]
fn one_repeated_line_trains_and_says_that_discounts_are_fixed() {
    let workdir = Workdir::new();
    workdir.write(
        "songs/Artist A/Song.txt",
        "the river runs home tonight\n".repeat(12),
    );
    workdir.ok(&["import", "songs"]);
    let said = workdir.said(&["train", "ngram", "--name", "m"]);
    assert!(said.contains("discounts of order 1, 2, 3"), "{said}");
}
