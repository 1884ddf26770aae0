//! A first scrape, and those that follow it.

use serde_json::{Value, json};

use super::mock::Response;
use super::world::{SCRAPE, Track, World, artists, lyrics, outcomes, texts, titles};

const ALL_STALE: &str = "list-days = 0\nlyrics-days = 0\nabsent-days = 0";

#[test]
fn a_list_becomes_songs_with_their_outcomes() {
    let world = World::new(artists(1, 5));
    world.artists()[0].songs[1].1 = Track::Absent;
    world.artists()[0].songs[2].1 = Track::Instrumental;
    (world.lrclib).always("Song+A3", Response::new(500, &[], ""));
    let workdir = world.workdir();

    let summary = json!({
        "source": "rap", "artists": 1, "doubtful_artists": 0, "absent_artists": 0,
        "found": 2, "absent": 1, "instrumental": 1, "refused": 0, "failed": 1
    });
    assert_eq!(workdir.rows(&SCRAPE), [summary]);
    let expected = [
        "A0 found",
        "A1 absent",
        "A2 instrumental",
        "A3 failed",
        "A4 found",
    ];
    assert_eq!(outcomes(&workdir), expected.map(|it| format!("Song {it}")));
    let untimed = "select count(*) from fetches where unixepoch(asked_at) < unixepoch() - 3600";
    assert_eq!(workdir.value(untimed), 0);
    assert_eq!(
        workdir.sql("select artist, title, year, genre, excluded from songs join song_genres using (song_id) order by title limit 2"),
        [
            json!({"artist": "Artist A", "title": "Song A0", "year": 1999, "genre": "hip-hop", "excluded": null}),
            json!({"artist": "Artist A", "title": "Song A2", "year": 1999, "genre": "hip-hop", "excluded": "instrumental"}),
        ]
    );
    assert_eq!(
        workdir.sql("select list, revision, artist, page from listed_artists"),
        [
            json!({"list": "List of rappers", "revision": 77, "artist": "Artist A", "page": "Artist A (rapper)"})
        ]
    );

    world.take_counts();
    world.lrclib.mend();
    assert!(workdir.said(&SCRAPE).contains("1 added"));
    assert_eq!(
        world.take_counts(),
        [0, 0, 1],
        "only the failure is asked again"
    );
    assert!(workdir.said(&SCRAPE).contains("up to date"));
    assert_eq!(world.take_counts(), [0, 0, 0]);
}

#[test]
fn a_refresh_asks_for_the_new_and_says_what_changed() {
    let world = World::new(artists(2, 2));
    let workdir = world.workdir();
    workdir.ok(&SCRAPE);

    world.take_counts();
    workdir.ok(&["scrape", "recipe.toml", "--relist"]);
    assert_eq!(world.take_counts(), [1, 2, 0], "lists, and no lyrics");
    workdir.ok(&SCRAPE);
    assert_eq!(world.take_counts(), [0, 0, 0], "they are fresh again");

    world.recipe(&workdir, "list-days = 0", "");
    workdir.ok(&SCRAPE);
    assert_eq!(world.take_counts(), [1, 2, 0], "stale lists, and no lyrics");

    let new = ("Song A9".into(), Track::Lyrics(lyrics(9)));
    world.artists()[0].songs.push(new);
    world.artists()[1].unlisted = true;
    let said = workdir.said(&SCRAPE);
    assert!(
        said.contains("1 added") && said.contains("2 gone"),
        "{said}"
    );
    assert_eq!(world.take_counts(), [1, 1, 1]);
    assert_eq!(
        texts(&workdir, "select artist from artist_matches"),
        ["Artist A"]
    );

    world.artists()[0].songs[0].1 = Track::Lyrics(lyrics(10));
    world.artists()[0].songs[1].1 = Track::Absent;
    world.recipe(&workdir, ALL_STALE, "");
    let said = workdir.said(&SCRAPE);
    assert!(
        said.contains("1 changed") && said.contains("1 gone"),
        "{said}"
    );
    assert_eq!(titles(&workdir), ["Song A0", "Song A9"]);

    world.artists()[1].unlisted = false;
    world.recipe(&workdir, "list-days = 0", "");
    world.take_counts();
    assert!(workdir.said(&SCRAPE).contains("2 added"));
    assert_eq!(
        world.take_counts()[2],
        0,
        "songs that come back are still cached"
    );
}

#[test]
fn a_failed_fetch_never_removes_a_song() {
    let world = World::new(artists(1, 6));
    let workdir = world.workdir();
    workdir.ok(&SCRAPE);
    let before = titles(&workdir);
    world.recipe(&workdir, ALL_STALE, "");

    let mocks = [&world.wiki, &world.brainz, &world.lrclib];
    let faults = [
        Response::new(500, &[], ""),
        Response::new(404, &[], "no such host here"),
        Response::new(403, &[], ""),
        Response::json(200, json!({})),
    ];
    for fault in faults {
        for mock in mocks {
            mock.always("/", fault.clone());
            workdir.output(&SCRAPE, "");
            assert_eq!(titles(&workdir), before);
            mock.mend();
        }
    }

    // A new song pushes an old one onto the second page, which then fails.
    (world.artists()[0].songs).insert(0, ("Song A".into(), Track::Absent));
    world.brainz.always("offset=4", Response::new(500, &[], ""));
    workdir.ok(&SCRAPE);
    assert_eq!(titles(&workdir), before);

    // Nothing is cached under other addresses.
    let moved = World::new(Vec::new());
    moved.wiki.always("/", Response::new(500, &[], ""));
    moved.recipe(&workdir, ALL_STALE, "");
    workdir.fails(&SCRAPE, &["nothing could be read from List of rappers"]);
    assert_eq!(titles(&workdir), before);
}

#[test]
fn a_dry_run_asks_and_writes_nothing_and_a_limit_resumes() {
    let world = World::new(artists(2, 3));
    let workdir = world.workdir();
    let plan = || {
        let rows = workdir.rows(&["scrape", "recipe.toml", "--dry-run"]);
        let line = |row: &Value| format!("{} {}", row["kind"].as_str().unwrap(), row["to_ask"]);
        rows.iter().map(line).collect::<Vec<_>>()
    };
    assert_eq!(plan(), ["list 1"]);
    assert!(!workdir.path("kashi.db").exists());

    workdir.ok(&["scrape", "recipe.toml", "--limit", "0"]);
    assert_eq!(plan(), ["list 0", "artist 2"]);
    assert_eq!(world.take_counts(), [1, 0, 0]);
    assert_eq!(workdir.value("select count(*) from listed_artists"), 2);

    let said = workdir.said(&["scrape", "recipe.toml", "--limit", "4"]);
    assert!(
        said.contains("4 added") && said.contains("more to ask for"),
        "{said}"
    );
    workdir.ok(&SCRAPE);
    assert_eq!(titles(&workdir).len(), 6);
    assert_eq!(world.take_counts(), [0, 4, 6]);
}

#[test]
fn a_removed_song_is_forgotten_and_not_asked_for_again() {
    let world = World::new(artists(2, 2));
    let workdir = world.workdir();
    workdir.ok(&SCRAPE);
    let id = workdir.value("select song_id from songs where title = 'Song A0'");
    workdir.ok(&["remove", "--song", &id.to_string()]);
    workdir.ok(&["remove", "--artist", "Artist B"]);
    let cached = "select title from fetch where kind = 'song' and body is not null";
    assert_eq!(texts(&workdir, cached), ["Song A1"]);

    world.recipe(&workdir, ALL_STALE, "");
    world.take_counts();
    workdir.ok(&SCRAPE);
    assert_eq!(world.take_counts(), [1, 2, 1]);
    assert_eq!(titles(&workdir), ["Song A1"]);
}

#[test]
fn a_removed_source_is_not_asked_for_again() {
    let world = World::new(artists(1, 1));
    let workdir = world.workdir();
    workdir.ok(&SCRAPE);
    workdir.ok(&["remove", "--source", "rap"]);
    world.recipe(&workdir, ALL_STALE, "");
    world.take_counts();
    assert!(workdir.said(&SCRAPE).contains("you removed"));
    assert_eq!(world.take_counts(), [0, 0, 0]);
}
