//! CSV, JSON and LRCLIB's dump.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value, json};

use super::{column, gzip, import, refused, shift_jis, songs, utf16};
use crate::workdir::Workdir;

const CSV: &str = "artist,title,year,genre,lyrics
Artist A,Tide,1999,folk,\"row on
say \"\"ho\"\"\"
歌手B,朝の舟,2001,enka,\"小さな舟が沖へ出てゆく

私は岸で待っている\"
";

fn expected() -> Value {
    json!([
        {"artist": "Artist A", "title": "Tide", "year": 1999, "text": "row on\nsay \"ho\"", "genres": "folk"},
        {"artist": "歌手B", "title": "朝の舟", "year": 2001, "text": "小さな舟が沖へ出てゆく\n\n私は岸で待っている", "genres": "enka"},
    ])
}

#[test]
fn csv_gives_the_same_songs_however_it_was_saved() {
    let header = |names: &str| CSV.replacen("artist,title,year,genre,lyrics", names, 1);
    let forms: [(&str, Vec<u8>); 13] = [
        ("a.csv", CSV.into()),
        (
            "a.csv",
            format!("\u{feff}{}", CSV.replace('\n', "\r\n")).into(),
        ),
        ("a.csv", CSV.replace('\n', "\r").into()),
        ("a.csv", shift_jis(CSV)),
        ("a.csv", format!("sep=;\n{}", CSV.replace(',', ";")).into()),
        (
            "a.txt",
            utf16(&format!("\u{feff}{}", CSV.replace(',', "\t"))),
        ),
        ("a.tsv.gz", gzip(CSV.replace(',', "\t"))),
        (
            "a.csv",
            format!("Lyrics,,,,\nmade in May, by me\n\n{CSV},,,,\n\n").into(),
        ),
        (
            "a.csv",
            header(" Artist Name ,SONG,Release_Date,Genre,Lyrics").into(),
        ),
        ("a.csv", header("歌手,曲名,発売年,ジャンル,歌詞").into()),
        (
            "a.csv",
            CSV.replace("1999", "31/12/1999")
                .replace("2001", "2001.0")
                .into(),
        ),
        (
            "a.csv",
            CSV.replace("歌手B", "artist,title,year,genre,lyrics\n 歌手B\u{200b}")
                .into(),
        ),
        ("a.CSV", CSV.trim_end().into()),
    ];
    for (index, (name, contents)) in forms.into_iter().enumerate() {
        let (workdir, said) = import(name, contents, &[]);
        assert_eq!(songs(&workdir), expected(), "form {index}");
        assert!(!said.contains(", line "), "form {index}: {said}");
    }
}

#[test]
fn an_encoding_is_guessed_where_ascii_ends_or_can_be_given() {
    let filler = format!("Artist C,Long,,,{}\n", "la ".repeat(60_000));
    let (workdir, _) = import(
        "a.csv",
        shift_jis(&CSV.replacen('\n', &format!("\n{filler}"), 1)),
        &[],
    );
    assert_eq!(songs(&workdir)[2], expected()[1]);
    refused("a.csv", utf16("artist,lyrics\nA,row on"), &["UTF-16"]);
    assert_eq!(
        songs(&import("a.csv", utf16(CSV), &["--encoding", "utf-16le"]).0),
        expected()
    );
}

#[test]
fn a_song_with_a_list_of_its_own_is_still_a_song() {
    let song = json!({"title": "Tide", "tracks": [], "lyrics": "row on"});
    let album =
        json!({"title": "Sea", "text": "notes", "tracks": [{"title": "Moon", "lyrics": "rise"}]});
    let (workdir, _) = import("a.jsonl", format!("{song}\n{album}"), &[]);
    assert_eq!(column(&workdir, "title"), json!(["Moon", "Tide"]));
}

#[test]
fn json_gives_the_same_songs_in_every_layout() {
    let rows = expected();
    let (first, second) = (&rows[0], &rows[1]);
    let nested = json!({"artist": {"name": "Artist A"}, "title": "Tide", "year": "1999-12-31", "genres": ["folk"], "lyrics": ["row on", "say \"ho\""]});
    let forms: [(&str, Vec<u8>); 7] = [
        ("a.jsonl", format!("\u{feff}{first}\r\n\r\n{second}").into()),
        ("a.json", format!("{first}\n{second}\n").into()),
        ("a.json.gz", gzip(rows.to_string())),
        ("a.jsonl", format!("{rows:#}").into()),
        ("a.jsonl", format!("{first:#}\n{second:#}").into()),
        (
            "a.json",
            format!("{:#}", json!({"name": "a collection", "songs": rows})).into(),
        ),
        ("a.jsonl", shift_jis(&format!("{nested}\n{second}"))),
    ];
    for (index, (name, contents)) in forms.into_iter().enumerate() {
        assert_eq!(
            songs(&import(name, contents, &[]).0),
            expected(),
            "form {index}"
        );
    }
}

#[test]
fn a_bad_row_is_named_by_its_line_and_the_rest_go_in() {
    let csv = "title,lyrics\nA,\"one\ntwo\"\n\nB,too,many\nC,\"left open\nD,\"four\nfive\"\nE\nF,\"Hi\" he said\nG,\"open again\nH,last\n";
    for line_end in ["\n", "\r\n", "\r"] {
        let (workdir, said) = import("a.csv", csv.replace('\n', line_end), &[]);
        assert_eq!(column(&workdir, "title"), json!(["A", "D", "F", "H"]));
        for fault in [
            "a.csv, line 5: expected 2 cells but found 3",
            "line 6: a quote",
            "line 9: expected 2",
            "line 11: a quote",
        ] {
            assert!(said.contains(fault), "{fault}: {said}");
        }
    }
    let lines = "{\"title\":\"A\",\"lyrics\":\"one\"}\n{\"title\":\"B\",\n{\"title\":\"C\"}\n7\n{\"title\":\"D\",\"lyrics\":{}}\n{\"title\":\"E\",\"lyrics\":null}";
    let (workdir, said) = import("a.jsonl", lines, &[]);
    assert_eq!(column(&workdir, "title"), json!(["A", "E"]));
    assert!(
        (2..=5).all(|line| said.contains(&format!("a.jsonl, line {line}:"))),
        "{said}"
    );
}

#[test]
fn a_stray_nul_or_tag_spoils_nothing_else() {
    let (workdir, said) = import(
        "a.csv",
        "title,lyrics\n<b>Tide</b>,row on\nOar,pull\0hard\n",
        &[],
    );
    assert_eq!(column(&workdir, "title"), json!(["Tide"]));
    assert!(said.contains("line 3: it holds NUL"), "{said}");
}

#[test]
fn a_cut_file_gives_what_it_has_and_says_so() {
    let (workdir, said) = import(
        "a.json",
        "[{\"title\":\"A\",\"lyrics\":\"one\"},\n{\"title\":\"B\",\"lyr",
        &[],
    );
    assert_eq!(column(&workdir, "title"), json!(["A"]));
    assert!(
        said.contains("line 2") && said.contains("the rest was not read"),
        "{said}"
    );
}

#[test]
fn the_known_datasets_need_no_flags() {
    let layouts = [
        (
            ",index,song,year,artist,genre,lyrics",
            "0,0,Tide,1999,Artist A,folk,row on",
        ),
        (
            "title,tag,artist,year,views,features,lyrics,id,language_cld3,language_ft,language",
            "Tide,folk,Artist A,1999,5,{},row on,7,de,de,de",
        ),
        (
            "track_id,track_name,track_artist,lyrics,track_album_release_date,playlist_genre,key,mode",
            "x1,Tide,Artist A,row on,1999-01-05,folk,5,1",
        ),
        (
            ",artist_name,track_name,release_date,genre,lyrics,len,dating",
            "0,Artist A,Tide,1999,folk,row on,2,0.1",
        ),
    ];
    for ((header, row), key) in
        layouts
            .into_iter()
            .zip(["Artist A/Tide", "7", "x1", "Artist A/Tide"])
    {
        let (workdir, _) = import("a.csv", format!("{header}\n{row}\n"), &[]);
        assert_eq!(
            songs(&workdir),
            json!([{"artist": "Artist A", "title": "Tide", "year": 1999, "text": "row on", "genres": "folk"}])
        );
        assert_eq!(column(&workdir, "key"), json!([key]));
        assert_ne!(column(&workdir, "language"), json!(["de"]));
    }
    for path in ["in", "in/lyrics-data.csv"] {
        let workdir = Workdir::new();
        workdir.write(
            "in/lyrics-data.csv",
            "ALink,SName,SLink,Lyric,language\n/the-a/,Tide,/the-a/tide.html,row on,en\n",
        );
        workdir.write(
            "in/artists-data.csv",
            "Artist,Genres,Songs,Popularity,Link\nArtist A,Folk; Rock,1,0.5,/the-a/\n",
        );
        assert!(!workdir.said(&["import", path]).contains("artists-data"));
        assert_eq!(
            songs(&workdir),
            json!([{"artist": "Artist A", "title": "Tide", "year": null, "text": "row on", "genres": "Folk+Rock"}])
        );
    }
}

#[test]
fn columns_can_be_mapped() {
    let csv = "who,text,words,tongue\nArtist A,a note,row on,es\n";
    let (workdir, _) = import(
        "a.csv",
        csv,
        &[
            "--lyrics-column",
            "Words",
            "--artist-column",
            "who",
            "--language-column",
            "tongue",
        ],
    );
    assert_eq!(songs(&workdir)[0]["text"], "row on");
    assert_eq!(
        column(&workdir, "artist || ' ' || language"),
        json!(["Artist A es"])
    );
    workdir.fails(
        &["import", "a.csv", "--lyrics-column", "verse"],
        &["`verse`", "`who`, `text`"],
    );
    refused(
        "a.csv",
        "artist;verse\nA;row on",
        &["`artist`, `verse`", "--lyrics-column"],
    );
    refused("a.csv", "artist,lyrics\n", &["no songs"]);
}

#[test]
fn a_list_of_artists_chooses_songs_or_gives_genres() {
    let workdir = Workdir::new();
    workdir.write(
        "a.csv",
        "artist,song,link,text\nrene-a,Tide,/t,row on\nArtist B,Oar,/o,pull hard\n",
    );
    workdir.write("folk.txt", "René A\nArtist Y\n");
    workdir.write("genres.csv", "artist;genre\nARTIST B;shanty\n");
    let said = workdir.said(&[
        "import",
        "a.csv",
        "--artists",
        "folk.txt",
        "--genre",
        "folk",
    ]);
    assert!(
        said.contains("without a song: 1, such as Artist Y"),
        "{said}"
    );
    assert_eq!(column(&workdir, "title"), json!(["Tide"]));
    let said = workdir.said(&["import", "a.csv", "--artist-genres", "genres.csv"]);
    assert_eq!(workdir.column("select genre from song_genres"), ["shanty"]);
    assert!(said.contains("rene-a"), "{said}");
    workdir.write("folk.txt", "Artist Z\n");
    workdir.fails(
        &["import", "a.csv", "--artists", "folk.txt"],
        &["folk.txt", "spelling"],
    );
}

#[test]
fn translations_and_instrumentals_are_kept_with_their_reason() {
    let rows = json!([
        {"id": 1, "artistName": "Genius English Translations", "plainLyrics": "row on"},
        {"id": 2, "artistName": "Artist A", "plainLyrics": null, "instrumental": true},
        {"id": 3, "artistName": "Artist A", "plainLyrics": null, "syncedLyrics": "[00:01.00]pull hard"},
    ]);
    let (workdir, _) = import("a.json", rows.to_string(), &[]);
    assert_eq!(
        column(&workdir, "excluded"),
        json!(["translation", "instrumental", null])
    );
}

#[test]
fn the_lrclib_dump_gives_the_latest_lyrics_of_listed_artists() {
    let workdir = Workdir::new();
    let dump = "
        create table tracks (id integer primary key, name, artist_name, artist_name_lower, last_lyrics_id);
        create index by_artist on tracks (artist_name_lower);
        create table lyrics (id integer primary key, instrumental, synced_lyrics, plain_lyrics, track_id);
        insert into tracks values (1, 'Tide', 'René''s B.A.N.D.', 'renes b a n d', 2), (2, 'Hum', 'Bjørn A', 'bjorn a', 3),
            (3, 'Oar', 'Artist C', 'artist c', 4), (4, null, null, null, null);
        insert into lyrics values (1, 0, null, 'superseded', 1), (2, 0, null, 'row on', 1), (3, 1, null, null, 2),
            (4, 0, null, 'unwanted', 3);";
    rusqlite::Connection::open(workdir.path("dump.sqlite3"))
        .unwrap()
        .execute_batch(dump)
        .unwrap();
    workdir.write("list.txt", "René’s Band\nBjørn A\n");
    workdir.fails(&["import", "dump.sqlite3"], &["--artists"]);
    workdir.ok(&["import", "dump.sqlite3", "--artists", "list.txt"]);
    assert_eq!(column(&workdir, "excluded"), json!([null, "instrumental"]));
    assert_eq!(workdir.column("select text from lines"), ["row on"]);
    refused("dump.sqlite3.gz", gzip(""), &["gunzip"]);
    refused("dump.sqlite3", "not a database", &["LRCLIB"]);
}

#[test]
fn input_beyond_the_limits_is_refused() {
    let endless = "la ".repeat(6 << 20);
    refused(
        "a.csv",
        format!("title,lyrics\nA,\"{endless}"),
        &["line 2", "16 MiB"],
    );
    refused(
        "a.jsonl",
        format!("{{\"lyrics\":\"{endless}"),
        &["line 1", "16 MiB"],
    );
    refused(
        "a.txt.gz",
        gzip(vec![b'a'; 1 << 20]).repeat(1000),
        &["32 MiB"],
    );
    refused(
        "a.json",
        format!("{{\"lyrics\":{}", "[".repeat(10_000)),
        &["recursion limit"],
    );
    refused("a.html", "<div>".repeat(100_000), &["nests"]);
}

#[test]
fn every_row_of_a_damaged_table_is_a_song_or_a_fault() {
    use kashi::source::{Found, files};
    let (workdir, mut random) = (Workdir::new(), Xoshiro256PlusPlus::seed_from_u64(1));
    let rows = [
        "{n},plain\n",
        "{n},\"two\nlines, \"\"quoted\"\"\"\r\n",
        "{n},one,too many\n",
        "{n},\"left open\n",
        "\n",
    ];
    for _ in 0..300 {
        let kinds: Vec<usize> = (0..12)
            .map(|_| random.random_range(0..rows.len()))
            .chain([0])
            .collect();
        let body: String = kinds
            .iter()
            .enumerate()
            .map(|(number, &kind)| rows[kind].replace("{n}", &number.to_string()))
            .collect();
        workdir.write("a.csv", format!("title,lyrics\n{body}"));
        let mut found = Vec::new();
        files::read(
            &workdir.path("a.csv"),
            &files::Settings::default(),
            &mut |next| {
                found.push(matches!(next, Found::Song(_)));
                Ok(())
            },
        )
        .unwrap();
        let is_good: Vec<bool> = kinds
            .iter()
            .filter(|&&kind| kind < 4)
            .map(|&kind| kind < 2)
            .collect();
        assert_eq!(found, is_good, "{body}");
    }
}
