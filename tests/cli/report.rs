//! `kashi report`.

use std::collections::BTreeMap;
use std::path::Path;

use scraper::{Html, Selector};
use serde_json::json;

use crate::workdir::Workdir;

type Row = BTreeMap<String, String>;

/// Every file of a folder, by its path there.
fn files(folder: &Path) -> BTreeMap<String, String> {
    let entries = walkdir::WalkDir::new(folder)
        .into_iter()
        .map(Result::unwrap);
    let read = |entry: walkdir::DirEntry| {
        let name = entry.path().strip_prefix(folder).unwrap().to_str().unwrap();
        (
            name.replace('\\', "/"),
            std::fs::read_to_string(entry.path()).unwrap(),
        )
    };
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(read)
        .collect()
}

/// Writes the report, and checks what must hold of any.
fn report(workdir: &Workdir, flags: &[&str]) -> BTreeMap<String, String> {
    let page = workdir.ok(&[&["report"], flags].concat());
    assert_eq!(Path::new(page.trim()), Path::new("kashi-report/index.html"));
    let files = files(&workdir.path("kashi-report"));
    let page = Html::parse_document(&files["index.html"]);
    assert_eq!(page.errors, Vec::<String>::new());
    assert_eq!(select(&page, "script, img, link, iframe, [src]").len(), 0);
    for link in select(&page, "a") {
        let target = link.attr("href").unwrap();
        let anchored = |id| !select(&page, &format!("[id='{id}']")).is_empty();
        let exists = target
            .strip_prefix('#')
            .map_or(files.contains_key(target), anchored);
        assert!(exists, "{target} leads nowhere");
    }
    let place = workdir.path("");
    for (name, text) in &files {
        assert!(!text.contains("NaN"), "{name}");
        assert!(!text.contains(place.to_str().unwrap()), "{name}");
        assert!(!text.contains(env!("CARGO_MANIFEST_DIR")), "{name}");
    }
    files
}

fn select<'a>(page: &'a Html, selector: &str) -> Vec<scraper::ElementRef<'a>> {
    page.select(&Selector::parse(selector).unwrap()).collect()
}

fn texts(page: &str, selector: &str) -> Vec<String> {
    let page = Html::parse_document(page);
    select(&page, selector)
        .iter()
        .map(|found| found.text().collect())
        .collect()
}

fn rows(files: &BTreeMap<String, String>, table: &str) -> Vec<Row> {
    let mut reader = csv::Reader::from_reader(files[&format!("tables/{table}.csv")].as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}

fn find<'a>(rows: &'a [Row], column: &str, value: &str) -> &'a Row {
    rows.iter().find(|row| row[column] == value).unwrap()
}

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

fn run(workdir: &Workdir, command: &str) {
    workdir.ok(&command.split(' ').collect::<Vec<_>>());
}

fn import(workdir: &Workdir, songs: impl IntoIterator<Item = serde_json::Value>) {
    let lines: Vec<String> = songs.into_iter().map(|song| song.to_string()).collect();
    workdir.write("songs.jsonl", lines.join("\n"));
    run(workdir, "import songs.jsonl");
}

/// Lyrics that share no passage with those of another number, all ending in `word`.
fn lyrics(number: usize, word: &str) -> String {
    let nouns = [
        "river", "window", "candle", "garden", "letter", "morning", "harbour",
    ];
    let noun = |place: u32| nouns[number / 7usize.pow(place) % 7];
    format!(
        "the {} is {word}\nmy {} was {word}\nyour {} and {word}",
        noun(0),
        noun(1),
        noun(2)
    )
}

#[test]
fn genres_agree_with_the_view_and_stand_beside_the_published_ones() {
    let workdir = Workdir::with_sample(&["hip-hop", "gospel", "enka"]);
    let files = report(&workdir, &["--title", "Three genres"]);
    assert_eq!(texts(&files["index.html"], "h1"), ["Three genres"]);
    let sections = ["Genres", "Words", "Meter", "Corpus", "Method"];
    assert_eq!(texts(&files["index.html"], "h2"), sections);
    assert!(!files["index.html"].contains("demonstrate"));

    let words = workdir.value("select words from genre_stats where genre = 'hip-hop'");
    let words = words.as_f64().unwrap();
    assert_eq!(
        number(find(&rows(&files, "genres"), "genre", "hip-hop"), "words"),
        words
    );
    let beside = rows(&files, "kucharski-figure-5");
    let row = find(&beside, "measure", "Words");
    assert_eq!(number(row, "hip-hop_here"), words);
    assert_eq!(number(row, "hip-hop_published"), 14_335_128.0);
    assert!(files["report.md"].contains(&files["tables/genres.md"]));
    assert!(files["tables/genres.tex"].contains(r"Songs & 32 & 32 & 32 \\"));

    assert_eq!(texts(&files["figures/cloud-enka.svg"], "text").len(), 50);
    let keyness = rows(&files, "keyness");
    let viewed = workdir.sql(
        "select * from keyness where genre = 'gospel' and songs >= 3 and not stop_word limit 1",
    );
    let first = find(&keyness, "genre", "gospel");
    assert_eq!(first["word"], viewed[0]["word"].as_str().unwrap());
    for column in ["tokens_against", "log_likelihood", "log_ratio"] {
        assert!((number(first, column) - viewed[0][column].as_f64().unwrap()).abs() < 1e-9);
    }
    // Keyness needs another genre in the same language.
    assert!(files.contains_key("figures/keyness-gospel.svg"));
    assert!(!files.contains_key("figures/keyness-enka.svg"));
    assert_eq!(
        find(&rows(&files, "meter"), "genre", "enka")["unit"],
        "moras"
    );
}

#[test]
fn content_models_give_watanabes_tables_sweeps_and_themes() {
    let workdir = Workdir::with_sample(&["j-pop", "enka"]);
    for command in [
        "train ngram --name tri --smoothing good-turing",
        "train ngram --name few --order 2 --vocab 50",
        "train hmm --name verse --unit stanza --states 4 --restarts 1",
        "train hmm --name two --unit stanza --states 2 --restarts 1",
        "train hmm --name other --unit stanza --states 3 --restarts 1 --prior 2",
        "eval tri few verse --task perplexity",
        "eval tri verse --task cloze",
        "eval tri verse two other --task perplexity --split dev",
        "eval verse --task next-line --items 10",
    ] {
        run(&workdir, command);
    }
    let files = report(&workdir, &[]);
    let stored = |model: &str, metric: &str| {
        let query = format!(
            "select value from results where (model, split, metric) = ('{model}', 'test', '{metric}')"
        );
        workdir.value(&query).as_f64().unwrap()
    };

    let models = rows(&files, "models");
    let [tri, few, verse, two] =
        ["tri", "few", "verse", "two"].map(|name| find(&models, "model", name));
    assert_eq!(number(tri, "perplexity"), stored("tri", "perplexity"));
    assert_eq!(
        number(verse, "blank_pct"),
        100.0 * stored("verse", "accuracy")
    );
    assert!(number(tri, "perplexity_low") < number(tri, "perplexity_high"));
    assert_eq!(tri["vocabulary"], verse["vocabulary"]);
    assert_ne!(tri["vocabulary"][..1], few["vocabulary"][..1]);
    assert_eq!([&tri["split"], &two["split"]], ["test", "dev"]);
    assert_eq!(verse["note"], "other items or seed; under 300 candidates");
    let bars = texts(&files["figures/perplexity-all-ja.svg"], "text");
    assert!(bars.contains(&"tri".into()) && !bars.contains(&"few".into()));

    let table = rows(&files, "watanabe-table-1-all-ja");
    let [tri, verse] = ["tri", "verse"].map(|name| find(&table, "model", name));
    assert_eq!(tri["stands_for"], "trigram, as published");
    assert_eq!(number(tri, "test"), stored("tri", "metered_line_ln_prob"));
    assert_eq!(number(verse, "published_test"), -33.84);
    assert_eq!(
        files["report.md"].contains("Here the verse HMM is above the trigram (-"),
        number(verse, "test") > number(tri, "test")
    );
    let table = rows(&files, "watanabe-table-2-all-ja");
    assert_eq!(
        number(find(&table, "model", "tri"), "test_pct"),
        100.0 * stored("tri", "accuracy_raw")
    );

    let sweep = rows(&files, "sweep-stanza-hmm-all-ja");
    assert_eq!(
        sweep.iter().map(|row| &row["model"]).collect::<Vec<_>>(),
        ["two", "verse"]
    );
    let share = workdir.value("select share from hmm_genre_states where model = 'verse' and genre = 'enka' order by state limit 1");
    let shares = rows(&files, "genre-states-verse");
    let shares = find(&shares, "genre", "enka")
        .values()
        .filter_map(|cell| cell.parse().ok());
    let first: f64 = shares.into_iter().find(|&share| share > 0.0).unwrap();
    assert!((first - 100.0 * share.as_f64().unwrap()).abs() < 1e-9);
    for row in rows(&files, "transitions-verse") {
        let chances = row.iter().filter(|cell| cell.0 != "from");
        let sum: f64 = chances.filter_map(|cell| cell.1.parse::<f64>().ok()).sum();
        assert!((sum - 100.0).abs() < 0.01, "{row:?}");
    }
}

#[test]
fn a_snapshot_gives_the_same_bytes_after_its_database_has_gone_stale() {
    let workdir = Workdir::with_sample(&["gospel"]);
    run(&workdir, "train hmm --name hmm --states 3 --restarts 1");
    run(&workdir, "train ngram --name mle --smoothing none");
    run(&workdir, "eval hmm mle --task perplexity");
    let before = report(&workdir, &[]);
    assert!(before["tables/models.md"].contains("| infinite |"));
    assert!(!before["report.md"].contains("stale"));
    run(&workdir, "snapshot frozen.db");

    import(
        &workdir,
        [json!({"genre": "gospel", "language": "en", "lyrics": lyrics(0, "bright")})],
    );
    let after = report(&workdir, &[]);
    assert!(texts(&after["index.html"], ".caveat")[0].contains("stale: mle, hmm."));
    assert_eq!(rows(&after, "models")[0]["note"], "stale");
    run(&workdir, "report --db frozen.db --out again");
    assert!(files(&workdir.path("again")) == before);
}

#[test]
fn lyrics_are_shown_only_if_generated_and_asked_for() {
    let workdir = Workdir::new();
    let songs = format!("{}/corpora/sample", env!("CARGO_MANIFEST_DIR"));
    let recipe = format!(
        "[[source]]\npath = '{songs}/gospel'\ngenre = 'gospel'\n\
         [[source]]\npath = '{songs}/hip-hop'\ngenre = 'gospel'\n\
         [[model]]\nname = 'tri'\nkind = 'ngram'\n\
         [[model]]\nname = 'net'\nkind = 'lstm'\nlayers = [8]\nepochs = 2\n\
         [[writing]]\nmodels = ['tri']\n"
    );
    workdir.write("recipe.toml", recipe);
    run(&workdir, "run recipe.toml");
    let everything: String = report(&workdir, &[]).into_values().collect();
    let lines = "select text from lines union select text from writing_samples";
    for line in workdir.column(&format!(
        "select text from ({lines}) where length(text) > 20"
    )) {
        assert!(!everything.contains(line.as_str().unwrap()), "{line}");
    }

    let files = report(&workdir, &["--generated-lyrics"]);
    let first = workdir.value("select text from writing_samples order by seed, line_no limit 1");
    assert!(texts(&files["index.html"], "blockquote")[0].starts_with(first.as_str().unwrap()));
    let diagnostic = rows(&files, "kucharski-8-1-all-en");
    assert_eq!(
        number(find(&diagnostic, "writer", "bigram generator"), "published"),
        50.27
    );
    let human = workdir.value("select words_per_line from writing_measures where writer = 'human'");
    let writers = rows(&files, "writing-all-en");
    assert_eq!(
        json!(number(
            find(&writers, "writer", "held-out sample"),
            "words_per_line"
        )),
        human
    );
    let checks = workdir.value("select count(*) from learning_curves");
    assert_eq!(json!(rows(&files, "learning-curve-net").len()), checks);
}

#[test]
fn names_stay_text_and_slurs_are_masked() {
    let slur: String = "hctib".chars().rev().collect();
    let name = r"=<b>a|b</b> & *c* \x{50%}_[d](e)";
    let workdir = Workdir::new();
    import(
        &workdir,
        (0..40).map(|number| {
            json!({"artist": name, "title": format!("<i>{slur}の歌"), "genre": name.replace('/', ""),
                "language": "en", "lyrics": lyrics(number, &slur)})
        }),
    );
    workdir.ok(&[
        "train", "hmm", "--name", name, "--states", "2", "--unit", "line",
    ]);
    let files = report(&workdir, &["--title", name]);
    for (file, text) in &files {
        assert!(!text.to_lowercase().contains(&slur), "{file}");
        let is_markup = file.ends_with(".html") || file.ends_with(".svg");
        assert!(
            !is_markup || !text.contains("<b>a") && !text.contains("<i>"),
            "{file}"
        );
    }
    assert_eq!(rows(&files, "word-counts")[0]["word"], "b****");
    assert_eq!(texts(&files["index.html"], "h1"), [name]);
    assert!(texts(&files["index.html"], "td").contains(&name.into()));
    assert_eq!(rows(&files, "models")[0]["model"], format!("'{name}"));
    let markdown = r"| =\<b\>a\|b\</b\> \& \*c\* \\x{50%}\_\[d\](e) |";
    assert!(files["tables/models.md"].contains(markdown));
    let latex = r"=\textless{}b\textgreater{}a\textbar{}b\textless{}/b\textgreater{} \& {*}c{*} \textbackslash{}x\{50\%\}\_{[}d{]}(e) &";
    assert!(files["tables/models.tex"].contains(latex));
}

#[test]
fn no_genre_or_very_many_give_a_sound_page() {
    let workdir = Workdir::new();
    import(
        &workdir,
        [json!({"language": "en", "lyrics": lyrics(0, "bright")})],
    );
    let files = report(&workdir, &[]);
    assert!(files.contains_key("figures/cloud-no-genre.svg"));
    assert!(files["report.md"].contains("1 song · 3 lines · 12 words · 0 genres"));

    // The names differ only in what a file's name cannot hold.
    let genre = |number: usize| format!("a{}b", ".".repeat(number % 14)) + &"!".repeat(number / 14);
    let song = |number| json!({"genre": genre(number), "language": "en", "lyrics": lyrics(number, "cold")});
    import(&workdir, (0..200).map(song));
    let files = report(&workdir, &[]);
    assert_eq!(rows(&files, "genres").len(), 200);
    let floats = files["tables/genres.tex"].split(r"\midrule").skip(1);
    let rows_in = |float: &str| {
        float
            .split(r"\bottomrule")
            .next()
            .unwrap()
            .trim()
            .lines()
            .count()
    };
    assert_eq!(
        floats.map(rows_in).collect::<Vec<_>>(),
        [32, 32, 32, 32, 32, 32, 8]
    );
    assert_eq!(
        files
            .keys()
            .filter(|name| name.starts_with("figures/cloud"))
            .count(),
        12
    );
}

#[test]
fn only_an_earlier_reports_own_files_are_replaced_or_removed() {
    let workdir = Workdir::with_sample(&["gospel"]);
    run(&workdir, "train hmm --name hmm --states 2 --restarts 1");
    assert!(report(&workdir, &[]).contains_key("tables/states-hmm.csv"));
    workdir.write("kashi-report/tables/mine.csv", "mine");
    workdir.write("kashi-report/tables/states-hmm.tex", "edited");
    run(&workdir, "train ngram --name hmm");
    let files = report(&workdir, &[]);
    let about_hmm: Vec<_> = files.keys().filter(|name| name.contains("hmm")).collect();
    assert_eq!(about_hmm, ["tables/states-hmm.tex"]);
    assert_eq!(files["tables/mine.csv"], "mine");

    workdir.write("site/index.html", "my page");
    workdir.fails(
        &["report", "--out", "site"],
        &["index.html is there already", "--out"],
    );
    assert_eq!(
        self::files(&workdir.path("site"))
            .into_values()
            .collect::<Vec<_>>(),
        ["my page"]
    );
    workdir.fails(
        &["report", "--out", "site/index.html"],
        &["cannot write", "--out"],
    );
    workdir.fails(&["report", "--db", "none.db"], &["there is no database"]);
}
