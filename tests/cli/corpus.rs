//! What `kashi import` stores: statistics, copies, families, and refreshes that equal a rebuild.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value, json};

use crate::workdir::Workdir;

const WORDS: [&str; 24] = [
    "the", "and", "you", "we", "in", "of", "river", "stone", "morning", "light", "home", "road",
    "sing", "carry", "over", "water", "night", "golden", "slow", "rain", "heart", "door", "open",
    "wind",
];

/// Invented lines that no other call shares.
pub fn verse(random: &mut Xoshiro256PlusPlus, lines: usize) -> String {
    let mut line = || {
        (0..9)
            .map(|_| *WORDS.choose(random).unwrap())
            .collect::<Vec<_>>()
            .join(" ")
            + "\n"
    };
    (0..lines).map(|_| line()).collect()
}

fn write_songs(workdir: &Workdir, name: &str, songs: &[Value]) {
    workdir.write(
        name,
        songs
            .iter()
            .map(|song| format!("{song}\n"))
            .collect::<String>(),
    );
}

/// All that the corpus views say, without the ids that depend on when a song was stored.
pub fn contents(workdir: &Workdir) -> String {
    let by_song = |view: &str, columns: &str| {
        format!(
            "select key, {columns} from {view} join (select song_id, key from songs) using (song_id)"
        )
    };
    let queries = [
        "select key, artist, title, language, family_id, split, excluded, words, moving_ttr from songs".into(),
        by_song("song_genres", "genre"),
        by_song("lines", "line_no, stanza_no, text, reading, moras, repeated, chorus"),
        by_song("tokens", "line_no, position, surface, reading, pos"),
        by_song("occurrences", "word, line_no, position"),
        "select language, surface from word where word_id = spelling_id".into(),
    ];
    let views = [
        "genre_stats",
        "artist_stats",
        "word_frequencies",
        "line_lengths",
        "languages",
        "exclusions",
    ];
    let all: Vec<String> = queries
        .into_iter()
        .chain(views.map(|view| format!("select * from {view}")))
        .collect();
    let printed = workdir.ok(&["sql", &all.join(";"), "--format", "csv"]);
    let mut rows: Vec<&str> = printed.lines().collect();
    rows.sort_unstable();
    rows.join("\n")
}

#[test]
fn words_spelt_like_language_codes_keep_their_own_languages() {
    let workdir = Workdir::new();
    let codes = ["de", "en", "es"];
    let song = |code| json!({"title": code, "lang": code, "lyrics": format!("de en es {code}")});
    write_songs(&workdir, "songs.jsonl", &codes.map(song));
    workdir.ok(&["import", "songs.jsonl", "--language-column", "lang"]);
    let query =
        "select group_concat(language || ':' || word || '=' || tokens, ' ' order by language, word)
        from word_frequencies";
    assert_eq!(
        workdir
            .ok(&["sql", query, "--format", "csv"])
            .lines()
            .last(),
        Some("de:de=2 de:en=1 de:es=1 en:de=1 en:en=2 en:es=1 es:de=1 es:en=1 es:es=2")
    );
}

#[test]
fn counts_a_song_that_can_be_checked_by_hand() {
    let workdir = Workdir::new();
    let text = "I walk the road, alone\nI carry a stone\n\nSing it again\nSing it again\n\nSing it again\nSing it again\n";
    workdir.write("songs/Artist A/one.txt", text);
    workdir.ok(&["import", "songs", "--genre", "folk"]);
    let stats = &workdir.rows(&["stats"])[0];
    let expected = json!({"genre": "folk", "artists": 1, "songs": 1, "lines": 6, "words": 21, "words_per_line": 3.5,
        "unique_lines_per_song": 3.0, "unique_lines_pct": 50.0, "unique_words_per_song": 11.0, "moving_ttr_pct": null});
    for (column, value) in expected.as_object().unwrap() {
        assert_eq!(&stats[column], value, "{column}");
    }
    assert_eq!(
        workdir.column("select stanza_no from lines order by line_no"),
        [1, 1, 2, 2, 3, 3]
    );
    assert_eq!(
        workdir.column("select repeated from lines order by line_no"),
        [0, 0, 0, 1, 1, 1]
    );
    assert_eq!(
        workdir.column("select chorus || repeated from stanzas order by stanza_no"),
        ["00", "10", "11"]
    );
    assert_eq!(
        workdir.column("select phrase_no from tokens where line_no = 1 order by position"),
        [1, 1, 1, 1, 2]
    );
    assert_eq!(
        workdir.column("select moras from lines where line_no < 4 order by line_no"),
        [6, 5, 4]
    );
    // "alone" and "stone" rhyme, and share two vowels with the word before; "again" only repeats.
    assert_eq!(workdir.value("select rhymed_lines from songs"), 1);
    assert_eq!(
        workdir.value("select round(rhyme_density * lines) from songs"),
        2.0
    );
}

#[test]
fn moving_ratio_is_the_mean_over_windows() {
    let workdir = Workdir::new();
    let text = verse(&mut Xoshiro256PlusPlus::seed_from_u64(1), 14);
    workdir.write("songs/Artist A/one.txt", &text);
    workdir.ok(&["import", "songs"]);
    let words: Vec<&str> = text.split_whitespace().collect();
    let ratio = |window: &[&str]| {
        window
            .iter()
            .collect::<std::collections::HashSet<_>>()
            .len() as f64
            / 50.0
    };
    let expected = words.windows(50).map(ratio).sum::<f64>() / (words.len() - 49) as f64;
    assert!(
        (workdir
            .value("select moving_ttr from songs")
            .as_f64()
            .unwrap()
            - expected)
            .abs()
            < 1e-6
    );
}

#[test]
fn copies_are_excluded_and_versions_share_a_family() {
    let (workdir, mut random) = (Workdir::new(), Xoshiro256PlusPlus::seed_from_u64(2));
    let (original, guest_verse) = (verse(&mut random, 40), verse(&mut random, 6));
    let songs = [
        ("original", "rock", format!("{original}{guest_verse}")),
        (
            "original, shouted",
            "pop",
            format!("{original}{guest_verse}").to_uppercase(),
        ),
        (
            "rebroken",
            "rock",
            original.replace("\n", " ").replace(" the ", "\nthe "),
        ),
        (
            "with a guest verse",
            "rock",
            verse(&mut random, 30) + &guest_verse,
        ),
        (
            "with one quoted line",
            "rock",
            verse(&mut random, 30) + original.lines().next().unwrap(),
        ),
    ];
    let songs = songs.map(|(title, genre, lyrics)| json!({"artist": "Artist A", "title": title, "genre": genre, "lyrics": lyrics}));
    write_songs(&workdir, "songs.jsonl", &songs);
    workdir.ok(&["import", "songs.jsonl"]);
    assert_eq!(
        workdir.column("select title from songs where excluded = 'copy'"),
        ["original, shouted"]
    );
    assert_eq!(
        workdir.column("select genre || songs from genre_stats order by genre"),
        ["pop1", "rock4"]
    );
    let outsiders = "select title from songs where family_id <> (select family_id from songs where title = 'original')";
    assert_eq!(workdir.column(outsiders), ["with one quoted line"]);

    workdir.ok(&["import", "songs.jsonl", "--profile", "plain"]);
    assert_eq!(workdir.value("select count(excluded) from songs"), 0);
}

#[test]
fn a_chain_of_guest_verses_does_not_swallow_the_corpus() {
    let (workdir, mut random) = (Workdir::new(), Xoshiro256PlusPlus::seed_from_u64(3));
    let verses: Vec<String> = (0..101).map(|_| verse(&mut random, 4)).collect();
    let song = |(title, pair): (usize, &[String])| json!({"title": title.to_string(), "lyrics": pair.concat() + &verse(&mut random, 8)});
    write_songs(
        &workdir,
        "songs.jsonl",
        &verses.windows(2).enumerate().map(song).collect::<Vec<_>>(),
    );
    workdir.ok(&["import", "songs.jsonl"]);
    let largest = workdir
        .value("select max(songs) from families")
        .as_i64()
        .unwrap();
    assert!((2..=20).contains(&largest), "{largest}");
    assert_eq!(workdir.value("select count(*) from (select 1 from songs group by family_id having count(distinct split) > 1)"), 0);
}

#[test]
fn any_run_of_refreshes_equals_a_rebuild() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(4);
    let mut texts: Vec<String> = (0..8).map(|_| verse(&mut random, 7)).collect();
    texts.extend([
        String::new(),
        "帰り道\n降り始めた雪".into(),
        "zebra and the kite\n".into(),
        texts[0].clone() + &texts[1],
    ]);
    let refreshed = Workdir::new();
    let mut songs = vec![Value::Null; 14];
    for _ in 0..8 {
        for (id, song) in songs.iter_mut().enumerate() {
            if random.random_bool(0.4) {
                let (artist, genre) = (
                    [Some("A"), Some("B"), None].choose(&mut random),
                    [Some("x"), Some("y"), None].choose(&mut random),
                );
                let new = json!({"id": id, "title": id.to_string(), "artist": artist, "genre": genre, "lyrics": texts.choose(&mut random)});
                *song = if random.random_bool(0.8) {
                    new
                } else {
                    Value::Null
                };
            }
        }
        let rebuilt = Workdir::new();
        for workdir in [&refreshed, &rebuilt] {
            write_songs(
                workdir,
                "songs.jsonl",
                &songs
                    .iter()
                    .filter(|song| !song.is_null())
                    .cloned()
                    .collect::<Vec<_>>(),
            );
            workdir.ok(&["import", "songs.jsonl", "--prune"]);
        }
        assert_eq!(contents(&refreshed), contents(&rebuilt));
    }
}

#[test]
fn importing_again_removes_nothing_unasked() {
    let workdir = Workdir::new();
    let song = |title: &str| json!({"title": title, "lyrics": format!("we sing of the {title}\nand of the road")});
    write_songs(&workdir, "songs.jsonl", &[song("river"), song("stone")]);
    workdir.ok(&["import", "songs.jsonl"]);
    assert!(
        workdir
            .said(&["import", "songs.jsonl"])
            .contains("unchanged")
    );
    write_songs(&workdir, "songs.jsonl", &[song("rain")]);
    assert!(
        workdir
            .said(&["import", "songs.jsonl"])
            .contains("2 not found again but kept")
    );

    workdir.write(
        "songs.jsonl",
        format!("{}\n{{\"title\": \"river\", \"lyr\n", song("rain")),
    );
    workdir.ok(&["import", "songs.jsonl", "--prune"]);
    assert_eq!(
        workdir.value("select count(*) from songs"),
        3,
        "an unreadable row may be a song that is still there"
    );
    write_songs(&workdir, "songs.jsonl", &[song("rain")]);
    assert!(
        workdir
            .said(&["import", "songs.jsonl", "--prune"])
            .contains("2 gone")
    );
}

#[test]
fn rows_that_share_a_key_are_all_stored() {
    let workdir = Workdir::new();
    let songs = ["river", "stone", "rain"].map(|word| json!({"artist": "A", "title": "Untitled", "lyrics": format!("we sing of the {word}")}));
    write_songs(&workdir, "songs.jsonl", &songs);
    workdir.ok(&["import", "songs.jsonl"]);
    assert_eq!(
        workdir.value("select count(distinct key) from songs where excluded is null"),
        3
    );
}

#[test]
fn removals_and_corrections_survive_a_refresh_and_can_be_undone() {
    let workdir = Workdir::new();
    workdir.write(
        "songs/Artist A/one.txt",
        "we sing of the zebra\nand of the road",
    );
    workdir.write(
        "songs/Artist B/two.txt",
        "we sing of the river\nand of the rain",
    );
    workdir.write("songs/Artist B/three.txt", "no me digas\nque no");
    let import = ["import", "songs", "--genre", "folk"];
    workdir.ok(&import);
    let before = contents(&workdir);
    let three = workdir
        .value("select song_id from songs where title = 'three'")
        .to_string();
    workdir.ok(&["remove", "--artist", "Artist A"]);
    workdir.ok(&[
        "correct",
        "--artist",
        "Artist B",
        "--set-artist",
        "Artist C",
    ]);
    workdir.ok(&["correct", "--artist", "Artist C", "--set-genre", "pop"]);
    workdir.ok(&["correct", "--song", &three, "--set-language", "pt"]);
    for _ in 0..2 {
        let songs = workdir.column("select artist || genre || language from songs join song_genres using (song_id) order by title");
        assert_eq!(songs, ["Artist Cpoppt", "Artist Cpopen"]);
        assert_eq!(
            workdir.value("select count(*) from word where surface = 'zebra'"),
            0
        );
        assert_eq!(workdir.value("select count(*) from raw_songs"), 2);
        workdir.ok(&import);
    }
    for id in ["1", "2", "3", "4"] {
        workdir.ok(&["undo", id]);
    }
    workdir.ok(&import);
    assert_eq!(contents(&workdir), before);

    workdir.fails(
        &["remove", "--artist", "Nobody"],
        &["no stored song matches"],
    );
    workdir.ok(&["remove", "--source", "songs"]);
    assert_eq!(
        workdir
            .value("select (select count(*) from songs) + (select count(*) from word_frequencies)"),
        0
    );
}

#[test]
fn an_analysis_made_elsewhere_is_used_only_if_it_fits_the_text() {
    let plain = Workdir::with_sample(&["enka", "hip-hop"]);
    let exported = plain.ok(&["export", "songs"]);
    let (analyses, _) = plain.piped(&["prepare"], &exported);
    let mut analyses: Vec<&str> = analyses.lines().collect();
    analyses.swap(0, 1);
    analyses[2] = "{";
    let with_analysis = |(song, analysis): (&str, &str)| {
        let mut song: Value = serde_json::from_str(song).unwrap();
        song["analysis"] = analysis.into();
        song
    };
    let prepared = Workdir::new();
    write_songs(
        &prepared,
        "songs.jsonl",
        &exported
            .lines()
            .zip(analyses)
            .map(with_analysis)
            .collect::<Vec<_>>(),
    );
    let said = prepared.said(&["import", "songs.jsonl"]);
    assert!(
        said.contains("64 added") && said.contains("61 already analysed"),
        "{said}"
    );
    assert!(contents(&prepared) == contents(&plain));
}
