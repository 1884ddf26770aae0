//! `kashi sql`, `kashi schema` and `kashi concordance`, and the views that analysts query.

use kashi::store::schema;

use crate::workdir::Workdir;

const GENRES: [&str; 4] = ["enka", "gospel", "hip-hop", "j-pop"];

#[test]
fn the_reference_describes_every_column_of_every_view() {
    let workdir = Workdir::with_sample(&["gospel"]);
    let views = schema::view_docs();
    assert_eq!(
        workdir.column("select name from sqlite_schema where type = 'view' order by name"),
        views.iter().map(|view| view.name).collect::<Vec<_>>()
    );
    for view in views {
        let described: Vec<&str> = view.columns.iter().map(|(column, _)| *column).collect();
        assert_eq!(
            workdir.column(&format!(
                "select name from pragma_table_info('{}')",
                view.name
            )),
            described,
            "{}",
            view.name
        );
        assert!(view.about.starts_with("One row is"), "{}", view.name);
    }
    let reference = include_str!("../../docs/schema.md");
    assert!(
        workdir.ok(&["schema", "--markdown"]) == reference,
        "run `kashi schema --markdown > docs/schema.md`"
    );
}

#[test]
fn every_worked_query_finds_something_in_the_sample() {
    let workdir = Workdir::with_sample(&GENRES);
    let queries = schema::files("queries");
    assert!(queries.len() >= 12);
    let metadata: serde_json::Value =
        serde_json::from_str(&workdir.ok(&["schema", "--datasette"])).unwrap();
    for (name, sql) in queries {
        assert!(
            !workdir.rows(&["sql", "--example", name]).is_empty(),
            "{name}"
        );
        assert_eq!(metadata["databases"]["kashi"]["queries"][name]["sql"], sql);
    }
}

#[test]
fn sums_and_the_word_index_agree_with_the_tokens() {
    let workdir = Workdir::with_sample(&GENRES);
    let pairs = [
        (
            "select genre, word, tokens, songs, artists from word_frequencies",
            "select genre, surface, count(*), count(distinct song_id), count(distinct artist)
             from tokens join song_genres using (song_id) join songs using (song_id) group by 1, 2",
        ),
        (
            "select genre, moras, lines from line_lengths",
            "select genre, moras, count(*) from lines join song_genres using (song_id) where moras is not null group by 1, 2",
        ),
        (
            "select genre, moras, phrases from phrase_lengths",
            "select genre, moras, count(*) from (
                select song_id, sum(moras) as moras from tokens group by song_id, line_no, phrase_no having count(moras) = count(*)
             ) join song_genres using (song_id) group by 1, 2",
        ),
        ("select genre, pos, tokens from parts_of_speech", "select genre, pos, count(*) from tokens join song_genres using (song_id) group by 1, 2"),
        (
            "select song_id, line_no, position from occurrences where word in ('the', '雨')",
            "select song_id, line_no, position from tokens where surface in ('the', '雨')",
        ),
        (
            "select song_id, line_no, position from tokens where surface = '雨'",
            "select song_id, line_no, position from occurrences where word = '雨'",
        ),
        ("select sum(words) from lines", "select count(*) from tokens"),
        (
            "select tokens from collocations where genre = 'gospel' and first = 'in' and second = 'the'",
            "select count(*) from (
                select surface, lead(surface) over (partition by song_id, line_no order by position) as next
                from tokens join song_genres using (song_id) where genre = 'gospel'
             ) where surface = 'in' and next = 'the'",
        ),
    ];
    for (stored, counted) in pairs {
        let [stored_rows, counted_rows] = [stored, counted].map(|sql| {
            let mut rows: Vec<String> = workdir
                .ok(&["sql", sql, "--format", "csv"])
                .lines()
                .skip(1)
                .map(String::from)
                .collect();
            rows.sort();
            rows
        });
        assert!(
            !stored_rows.is_empty() && stored_rows == counted_rows,
            "{stored}"
        );
    }
}

#[test]
fn tokens_are_numbered_by_phrase_and_bunsetsu() {
    let workdir = Workdir::new();
    workdir.write("songs/ja.txt", "あなたの肩に 雪が降る");
    workdir.write("songs/en.txt", "Carry me home, and we will sing");
    workdir.ok(&["import", "songs"]);
    let numbers = |column: &str, language: &str| {
        workdir.value(&format!(
            "select group_concat({column}, ' ') from tokens join songs using (song_id) where language = '{language}'"
        ))
    };
    assert_eq!(numbers("phrase_no", "ja"), "1 1 1 1 2 2 2");
    assert_eq!(numbers("bunsetsu_no", "ja"), "1 1 2 2 3 3 4");
    assert_eq!(numbers("phrase_no", "en"), "1 1 1 2 2 2 2");
}

#[test]
fn regexp_matches_text_and_numbers_and_names_a_bad_pattern() {
    let workdir = Workdir::new();
    workdir.write("song.txt", "The river runs\nA river bends\n");
    workdir.ok(&["import", "song.txt"]);
    assert_eq!(
        workdir.column("select line_no from lines where text regexp '^A r.*s$'"),
        [2]
    );
    assert_eq!(
        workdir.value("select (1999 regexp '^19') + ((null regexp 'a') is null)"),
        2
    );
    workdir.fails(&["sql", "select 'a' regexp '('"], &["unclosed group"]);
}

#[test]
fn keyness_matches_a_calculation_by_hand() {
    let workdir = Workdir::new();
    workdir.write("songs.csv", "title,genre,lyrics\none,x,the rain the rain the rain in you\ntwo,y,the rain is on the road to you and me and all of us at home\n");
    workdir.ok(&["import", "songs.csv"]);
    // Three of 8 words against one of 16.
    let rain = &workdir.sql("select * from keyness where genre = 'x' and word = 'rain'")[0];
    let expected = 2.0 * (3.0 * (3.0f64 / (4.0 / 3.0)).ln() + (1.0f64 / (8.0 / 3.0)).ln());
    assert!((rain["log_likelihood"].as_f64().unwrap() - expected).abs() < 1e-9);
    assert!((rain["log_ratio"].as_f64().unwrap() - 6f64.log2()).abs() < 1e-9);
    assert_eq!(workdir.value("select round(log_likelihood + (select log_likelihood from keyness where genre = 'y' and word = 'rain'), 9) from keyness_between where genre = 'x' and against = 'y' and word = 'rain'"), 0.0);
}

#[test]
fn keyness_counts_a_word_only_on_the_side_that_is_asked_for() {
    let workdir = Workdir::new();
    workdir.write("songs.csv", "title,genre,lyrics\none,x,the rain in the night\ntwo,y,the rain and the rain\nthree,z,you and me on the road\n");
    workdir.ok(&["import", "songs.csv"]);
    let against = |word: &str| {
        workdir.value(&format!(
            "select group_concat(against || tokens_against, ' ' order by against)
             from keyness_between where genre = 'x' and word = '{word}'"
        ))
    };
    assert_eq!(against("the"), "*3 y2 z1");
    assert_eq!(against("rain"), "*2 y2 z0");
    assert_eq!(against("night"), "*0 y0 z0");
    // One of 5 words against none of 11.
    let night = workdir.value("select log_likelihood from keyness where word = 'night'");
    assert!((night.as_f64().unwrap() - 2.0 * (16.0f64 / 5.0).ln()).abs() < 1e-9);
}

#[test]
fn a_mistake_says_where_to_look() {
    let workdir = Workdir::with_sample(&["gospel"]);
    for (sql, said) in [
        (
            "select genre from songs",
            "no such column: genre; `kashi schema VIEW`",
        ),
        (
            "select * from song_list",
            "no such table: song_list; `kashi schema`",
        ),
        ("selec 1", "syntax error\n"),
    ] {
        workdir.fails(&["sql", sql], &[said]);
    }
}

#[test]
fn changes_nothing_unless_asked() {
    let workdir = Workdir::with_sample(&["gospel"]);
    let before = std::fs::read(workdir.path("kashi.db")).unwrap();
    for sql in [
        "delete from song",
        "select 1; drop view songs",
        "pragma user_version = 99",
        "vacuum into 'copy.db'",
        "pragma journal_mode = delete",
    ] {
        workdir.fails(&["sql", sql], &["--write"]);
    }
    workdir.fails(&["sql", "attach 'other.db' as other"], &["not authorized"]);
    assert!(std::fs::read(workdir.path("kashi.db")).unwrap() == before);
    assert!(!workdir.path("other.db").exists() && !workdir.path("copy.db").exists());
    workdir.ok(&["sql", "--write", "create table notes as select 7 as note"]);
    assert_eq!(workdir.value("select note from notes"), 7);
}

#[test]
fn a_saved_view_survives_refreshes_and_upgrades_and_can_be_trained_on() {
    let workdir = Workdir::with_sample(&["gospel"]);
    workdir.ok(&[
        "sql",
        "--save",
        "my \"own\"",
        "select song_id from songs where artist like '% 1'",
    ]);
    workdir.fails(
        &["sql", "--save", "Songs", "select 1"],
        &["kashi's own views"],
    );
    workdir.fails(
        &["sql", "--save", "broken", "select nothing_here from songs"],
        &["nothing_here"],
    );
    // As a database from a release with other views would be.
    workdir.ok(&[
        "sql",
        "--write",
        "update setting set value = 'older' where name = 'views'; drop view keyness",
    ]);
    workdir.ok(&[
        "import",
        &format!("{}/corpora/sample/hip-hop", env!("CARGO_MANIFEST_DIR")),
        "--genre",
        "hip-hop",
    ]);
    assert!(!workdir.sql("select * from keyness limit 1").is_empty());
    let trained = workdir.rows(&["train", "ngram", "--name", "mine", "--view", "my \"own\""]);
    assert_eq!(
        trained[0]["train_songs"],
        workdir.value("select count(*) from songs where artist like '% 1' and split = 'train'")
    );
    workdir.fails(
        &["train", "ngram", "--name", "mine", "--view", "genre_stats"],
        &["song_id"],
    );
}

#[test]
fn tables_align_japanese_and_keep_text_as_text() {
    let workdir = Workdir::with_sample(&["enka"]);
    let sql = "select '帰り道' as word, 5 as n union all select 'home', 10";
    assert_eq!(
        workdir.ok(&["sql", sql]),
        "word     n\n------  --\n帰り道   5\nhome    10\n"
    );
    assert_eq!(
        workdir.ok(&["sql", "select '=1+1' as a, -2 as b", "--format", "csv"]),
        "a,b\n'=1+1,-2\n"
    );
    assert!(
        !workdir
            .ok(&["sql", "select char(27) || '[2J'"])
            .contains('\x1b')
    );
    assert_eq!(
        workdir.ok(&["sql", "select 1 as a, 2 as a", "--format", "json"]),
        "[\n{\"a\":1,\"a:1\":2}\n]\n"
    );
    assert!(workdir.sql("select 1 where 0").is_empty());
}

#[test]
fn concordance_finds_words_phrases_and_lemmas() {
    let workdir = Workdir::new();
    workdir.write(
        "songs/A/en.txt",
        "Down by the River we sing\nA river of rain",
    );
    workdir.write("songs/A/ja.txt", "君は泣いた\n僕も泣くよ");
    workdir.ok(&["import", "songs"]);
    let found = |args: &[&str]| -> Vec<String> {
        let show = |row: &serde_json::Value| {
            ["before", "word", "after"]
                .map(|part| row[part].as_str().unwrap())
                .join("|")
        };
        workdir
            .rows(&[&["concordance", "--context", "2"], args].concat())
            .iter()
            .map(show)
            .collect()
    };
    assert_eq!(
        found(&["River"]),
        ["by the|river|we sing", "a|river|of rain"]
    );
    assert_eq!(found(&["the river"]), ["down by|the river|we sing"]);
    assert_eq!(found(&["泣く"]), ["僕も|泣く|よ"]);
    assert_eq!(
        found(&["泣く", "--lemma"]),
        ["君は|泣い|た", "僕も|泣く|よ"]
    );
    assert!(found(&["zebra"]).is_empty());
}
