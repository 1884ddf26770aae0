//! What is particular to MusicBrainz with LRCLIB, to VocaDB and to Wikisource.

use serde_json::{Value, json};

use super::mock::Response;
use super::world::{SCRAPE, World, artists, lyrics, outcomes, parsed, recordings, texts, titles};
use crate::workdir::Workdir;

#[test]
fn each_song_is_asked_for_once_whatever_its_issues_are_called() {
    let world = World::new(artists(1, 0));
    let names = "It’s One|IT'S ONE (Live at the Hall)|It's One - 2011 Remaster|It's One (feat. B) [radio edit]|\
        It's One (B remix)|It's One (instrumental)|[untitled]|Live|Two (Live Forever)|歌 (オリジナル・カラオケ)";
    let recording = |(id, title)| json!({"id": format!("{id}"), "title": title, "first-release-date": format!("{}", 2000 - id)});
    let mut page: Vec<_> = (0..).zip(names.split('|')).map(recording).collect();
    let credits = json!([{"artist": {"id": "id-other"}}, {"artist": {"id": "id-A"}}]);
    page.push(json!({"id": "guest", "title": "Guest Verse", "artist-credit": credits}));
    let page = recordings(0, page.len(), page);
    world.brainz.always("/recording", Response::json(200, page));
    let timed = lyrics(1).replace("we ", "[00:01.00] we ");
    let track = json!({"id": 1, "instrumental": false, "plainLyrics": null, "syncedLyrics": timed});
    world.lrclib.once("One", Response::json(200, track));
    let empty = json!({"id": 2, "instrumental": false, "plainLyrics": null, "syncedLyrics": null});
    world.lrclib.once("Two", Response::json(200, empty));

    let workdir = world.workdir();
    workdir.ok(&SCRAPE);
    let log = world.lrclib.take_log();
    let asked: Vec<_> = log.iter().map(|it| it.get("track_name").unwrap()).collect();
    assert_eq!(
        asked,
        [
            "It's One",
            "It's One (B remix)",
            "Live",
            "Two (Live Forever)"
        ]
    );
    assert_eq!(
        workdir.sql("select title, year from songs"),
        [json!({"title": "It’s One", "year": 1997})]
    );
    assert_eq!(
        workdir.value("select count(*) from lines where text like 'we %'"),
        8
    );
}

fn vocadb_song(id: usize, version: usize, types: &[&str]) -> Value {
    let text = |kind: &&str| match *kind {
        "Original" => {
            json!({"translationType": kind, "cultureCodes": ["ja"], "value": format!("青い窓を開けて\r\n\r\n{id}番目の朝を{version}度待つ")})
        }
        _ => json!({"translationType": kind, "cultureCodes": ["ja"], "value": "aoi mado wo akete"}),
    };
    json!({
        "id": id, "name": format!("歌{id}"), "artistString": "作者甲 feat. 声乙", "songType": "Original",
        "publishDate": "2021-08-29T00:00:00Z", "version": version, "lyrics": types.iter().map(text).collect::<Vec<_>>()
    })
}

#[test]
fn vocadb_gives_originals_and_sends_lyrics_again_only_after_an_edit() {
    let world = World::new(Vec::new());
    let vocadb = &world.lrclib;
    let serve = |version| {
        vocadb.mend();
        let artist = json!({"id": 7, "name": "Maker", "names": [{"value": "作者甲"}]});
        vocadb.always(
            "/api/artists",
            Response::json(200, json!({"items": [artist]})),
        );
        let first = vec![
            vocadb_song(1, 1, &["Romanized", "Original"]),
            vocadb_song(2, 1, &["Translation"]),
        ];
        for (start, mut items) in [
            (0, first),
            (2, vec![vocadb_song(3, version, &["Original"])]),
        ] {
            let page =
                |items: &[Value]| Response::json(200, json!({"items": items, "totalCount": 3}));
            vocadb.always(&format!("start={start}&fields=Lyrics"), page(&items));
            items
                .iter_mut()
                .for_each(|item| item["lyrics"] = Value::Null);
            vocadb.always(&format!("start={start}"), page(&items));
        }
    };
    let workdir = Workdir::new();
    let source = "name = 'voices'\nlyrics = 'vocadb'\nartists = ['作者甲']";
    world.recipe_of(&workdir, "list-days = 0", source);
    let lyrics_requests = || {
        workdir.ok(&SCRAPE);
        let log = vocadb.take_log();
        let mut pages = log.iter().filter(|it| it.has("/songs"));
        assert!(pages.all(|it| it.has("artistId%5B%5D=7&songTypes=Original")));
        log.iter().filter(|it| it.has("Lyrics")).count()
    };

    serve(1);
    assert_eq!(lyrics_requests(), 2);
    assert_eq!(outcomes(&workdir), ["歌1 found", "歌2 absent", "歌3 found"]);
    assert_eq!(
        workdir.sql("select distinct artist, year, language from songs"),
        [json!({"artist": "作者甲", "year": 2021, "language": "ja"})]
    );
    assert_eq!(lyrics_requests(), 0);
    serve(2);
    assert_eq!(lyrics_requests(), 1);
    assert_eq!(
        workdir.value("select count(*) from lines where text like '%2度%'"),
        1
    );
}

#[test]
fn wikisource_gives_verse_with_its_licence_and_passes_over_other_pages() {
    let header = r#"<div class="ws-noexport"><div class="poem">a note<br>in verse</div>
        <div id="ws-data" style="display:none"><span id="ws-author">Author A</span><span id="ws-year">1870</span></div></div>"#;
    let poem = format!(
        r#"{header}<div class="poem"><p>over the river<sup class="reference">[1]</sup><br>
        <span class="pagenum">12</span>&#160;&#160;under the hill<br><br>home in the morning<br></p></div>
        <div class="licenseContainer"><p>This work is free.<br>Truly.</p></div>"#
    );
    let loose = "<dl><dd><ruby>朝<rp>（</rp><rt>あした</rt><rp>）</rp></ruby>の川を渡る</dd><dd>山の向こうへ帰る</dd></dl>";
    let contents = r#"<div class="poem">a motto<br>in verse</div><ul><li><a>One</a></li><li><a>Two</a></li></ul>"#;
    let list = ["Hymn", "Song", "Book", "Editions", "Lost"];
    let list = list.map(|it| format!(r#"<li>"<a href="/wiki/{it}" title="{it}">{it}</a>"</li>"#));
    let world = World::new(Vec::new());
    let pages = [
        ("Hymns&", parsed("Hymns", &list.concat(), &[])),
        (
            "Hymn&",
            parsed(
                "Hymn (A)",
                &poem,
                &["Header", "PD-old", "PD-old/styles.css"],
            ),
        ),
        ("Song&", parsed("Song", loose, &[])),
        ("Book&", parsed("Book", contents, &[])),
        ("Editions&", parsed("Editions", &poem, &["Versions"])),
    ];
    for (part, page) in pages {
        world.wiki.always(part, page);
    }
    let workdir = Workdir::new();
    world.recipe_of(
        &workdir,
        "",
        "name = 'old'\nlyrics = 'wikisource'\nlists = ['Hymns']",
    );
    workdir.ok(&SCRAPE);

    let expected = [
        "Book absent",
        "Editions absent",
        "Hymn found",
        "Lost absent",
        "Song found",
    ];
    assert_eq!(outcomes(&workdir), expected);
    assert_eq!(titles(&workdir), ["Hymn", "Song"]);
    assert_eq!(
        workdir.sql(
            "select artist, year, licence from songs join raw_songs using (song_id) order by title"
        ),
        [
            json!({"artist": "Author A", "year": 1870, "licence": "PD-old"}),
            json!({"artist": null, "year": null, "licence": null}),
        ]
    );
    let lines = "select text from lines join songs using (song_id) order by title, line_no";
    let expected = [
        "over the river",
        "under the hill",
        "home in the morning",
        "朝の川を渡る",
        "山の向こうへ帰る",
    ];
    assert_eq!(texts(&workdir, lines), expected);
    assert_eq!(
        workdir.value("select reading from tokens where surface = '朝'"),
        "アシタ"
    );
}
