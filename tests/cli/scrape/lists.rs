//! Artist lists, and who their artists are.

use kashi::source::web::list_entries;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::json;

use super::mock::Response;
use super::world::{Artist, SCRAPE, World, artists, texts, titles};
use crate::workdir::Workdir;

/// Each entry as `name` or `name>page`.
fn entries(html: &str, column: Option<&str>) -> Vec<String> {
    let entries = list_entries(html, column).unwrap().into_iter();
    entries
        .map(|entry| match entry.page {
            Some(page) => format!("{}>{page}", entry.name),
            None => entry.name,
        })
        .collect()
}

#[test]
fn bullets_give_names_without_remarks_navigation_or_appendices() {
    let html = r##"
        <div role="note" class="hatnote"><ul><li>Hatnote</li></ul></div>
        <div class="hlist"><ul><li><a href="#A">A</a></li></ul></div>
        <div class="mw-heading mw-heading2"><h2>A</h2><span class="mw-editsection">[edit]</span></div>
        <div class="div-col"><ul>
          <li><a href="/wiki/A" title="Artist A (rapper)">Artist A</a><sup class="reference">[1]</sup> – <i>Work</i></li>
          <li><span class="flagicon"><a href="/wiki/J" title="Japan">JP</a></span> <a href="/wiki/B" title="B (band)">Artist B (band)</a>
            <ul><li><i>Album</i></li><li><a href="/wiki/C" title="C">Artist&nbsp;C</a></li></ul></li>
          <li><a href="/w/index.php?redlink=1" class="new" title="D (page does not exist)">Artist D</a> [<a class="extiw" title="ja:D">ja</a>]</li>
          <li>Artist E – <a href="/wiki/W" title="Work">Work</a></li>
          <li>Artist F-G &amp; Co., Ltd (born 1970)</li>
          <li><a href="/wiki/L" title="List of more">M–Z</a></li>
          <li><a href="/wiki/L#G" title="List of more">Artist G</a></li>
          <li><a href="/wiki/P" title="Portal:Music">Music portal</a></li>
          <li class="mw-empty-elt"></li>
        </ul></div>
        <h2><span class="mw-headline">See also</span><span class="mw-editsection">[edit]</span></h2>
        <h3>More</h3><ul><li>Other</li></ul>
        <h2>あ行</h2>
        <ul><li>（バンド）<ul><li><a href="/wiki/H" title="歌手甲 (バンド)">歌手甲</a>（かしゅこう）☆（乙・丙）</li>
          <li>歌手丁☆（かしゅてい）</li></ul></li></ul>
        <h2>関連項目</h2><ul><li>別の頁</li></ul>
        <h2>Z</h2><div class="navbox"><ul><li>Navigation</li></ul></div>
        <ol class="references"><li>Note</li></ol>"##;
    let expected = [
        "Artist A>Artist A (rapper)",
        "Artist B>B (band)",
        "Artist C>C",
        "Artist D",
        "Artist E",
        "Artist F-G & Co., Ltd",
        "Artist G>List of more",
        "歌手甲>歌手甲 (バンド)",
        "歌手丁",
    ];
    assert_eq!(entries(html, None), expected);
}

#[test]
fn tables_give_the_artist_column_whatever_spans_it() {
    let html = r#"<table class="wikitable">
        <tr><th colspan="3">Hits</th></tr>
        <tr><th>Year</th><th>Song</th><th>Artist(s)</th></tr>
        <tr><th rowspan="3">1990</th><td>One</td><td rowspan="2"><span class="sortkey">A, Artist</span>Artist A</td></tr>
        <tr><td>Two</td></tr>
        <tr><td><ul><li>Three</li></ul></td><td>Artist B featuring Artist C</td></tr>
        <tr><td colspan="3">No chart</td></tr>
        <tr><td colspan="2">Unknown</td><td>Artist D<br>Artist E</td></tr>
        </table>
        <table><tr><td><ul><li>Artist F</li></ul></td><td><ul><li>Artist G</li></ul></td></tr></table>"#;
    let expected = ["A", "A", "B", "D", "F", "G"].map(|it| format!("Artist {it}"));
    assert_eq!(entries(html, None), expected);
    assert_eq!(entries(html, Some("song"))[..3], ["One", "Two", "Three"]);

    let films = "<table><tr><th>Film</th><th>Year</th></tr><tr><td>One</td><td>1</td></tr></table>";
    let error = list_entries(films, None).unwrap_err().to_string();
    assert!(
        error.contains(r#"set `column` to one of ["Film", "Year"]"#),
        "{error}"
    );
}

#[test]
fn any_jumble_of_markup_gives_tidy_names_or_an_error() {
    let parts: Vec<_> = "<ul>|</ul>|<li>|<table>|</table>|<tr>|<td rowspan=99999999999>|<td colspan=0>|\
        <th colspan=4000000000>|<th>Artist</th>|<a title=T>|</a>|<h2>Notes</h2>|<h2>A</h2>|<br>|<i>| (|)|（| – |名|Name| "
        .split('|')
        .collect();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut names = 0;
    for _ in 0..500 {
        let html: String = (0..30)
            .map(|_| parts[random.random_range(0..parts.len())])
            .collect();
        for entry in list_entries(&html, None).unwrap_or_default() {
            assert!(
                !entry.name.is_empty() && entry.name.trim() == entry.name,
                "{html}"
            );
            names += 1;
        }
    }
    assert!(names > 100);
}

#[test]
fn a_name_is_listed_once_for_each_article_that_it_links_to() {
    let world = World::new(artists(2, 1));
    let html = r#"<ul><li><a title="A (band)">Artist A</a><li>Artist A<li>Artist B<li>Artist B
        <li><a title="A (singer)">Artist A</a></ul>"#;
    let page = json!({"parse": {"title": "List of rappers", "revid": 1, "text": {"*": html}}});
    world.wiki.always("action=parse", Response::json(200, page));
    let workdir = Workdir::new();
    world.recipe(&workdir, "", "");
    workdir.ok(&SCRAPE);
    let query = "select coalesce(page, artist) from listed_artists order by position";
    assert_eq!(
        texts(&workdir, query),
        ["A (band)", "Artist B", "A (singer)"]
    );
}

#[test]
fn categories_are_paged_and_entered_to_a_depth_once_each() {
    let world = World::new(artists(3, 1));
    let members = |members: &[(u8, &str)]| {
        let members = members
            .iter()
            .map(|(ns, title)| json!({"ns": ns, "title": title}));
        json!({"batchcomplete": "", "query": {"categorymembers": members.collect::<Vec<_>>()}})
    };
    let mut first = members(&[
        (0, "Artist A (band)"),
        (100, "Portal:Rock"),
        (0, "List of bands"),
    ]);
    first["continue"] = json!({"cmcontinue": "page|2", "continue": "-||"});
    let pages = [
        (
            "cmcontinue=page%7C2&continue=-%7C%7C",
            members(&[(14, "Category:Sub"), (14, "Category:Bare")]),
        ),
        ("Category%3ATop", first),
        (
            "Category%3ASub",
            members(&[(0, "Artist B"), (14, "Category:Top"), (14, "Category:Deep")]),
        ),
        ("Category%3A", json!({"batchcomplete": ""})),
    ];
    for (part, page) in pages {
        world.wiki.always(part, Response::json(200, page));
    }
    let workdir = Workdir::new();
    workdir.write("names.txt", "\u{feff}# More\r\nArtist C\r\n\r\n");
    let source = "name = 'rock'\ncategories = ['Top']\ndepth = 1\nartists-file = 'names.txt'";
    world.recipe_of(&workdir, "", source);
    workdir.ok(&SCRAPE);
    assert_eq!(titles(&workdir), ["Song A0", "Song B0", "Song C0"]);
    assert_eq!(world.wiki.requests(), 4);

    workdir.write("names.txt", "Artist A");
    assert!(workdir.said(&SCRAPE).contains("1 gone"));

    world.recipe_of(
        &workdir,
        "",
        "name = 'rock'\ncategories = ['Tpo']\nlists = ['Lsit']",
    );
    workdir.fails(
        &SCRAPE,
        &["empty or misspelt", "no such page", "Lsit, Category:Tpo"],
    );
    assert_eq!(titles(&workdir), ["Song A0", "Song B0"]);
}

#[test]
fn artists_match_by_name_or_alias_and_namesakes_are_doubted_until_settled() {
    let mut all = artists(3, 1);
    all[1].alias = Some("B \"the\" Great & Co".into());
    all.push(Artist {
        id: "id-namesake".into(),
        name: "ARTIST C".into(),
        unlisted: true,
        ..Artist::default()
    });
    let world = World::new(all);
    let workdir = Workdir::new();
    let matches = || {
        let query = "select outcome || coalesce(' ' || matched_by || ' ' || id, '')
                     from artist_matches order by artist";
        texts(&workdir, query)
    };
    world.recipe(&workdir, "", "artists = ['Artist']");
    assert!(workdir.said(&SCRAPE).contains("namesakes"));
    assert_eq!(
        matches(),
        [
            "absent",
            "matched name id-A",
            "doubtful",
            "matched alias id-B"
        ]
    );
    // LRCLIB has Artist B's song under the alias alone.
    assert_eq!(titles(&workdir), ["Song A0", "Song B0"]);
    let candidates =
        "select json_array_length(candidates) from artist_matches where outcome = 'doubtful'";
    assert_eq!(workdir.value(candidates), 2);
    let quoted = r#"artist:"B \"the\" Great & Co" OR alias:"B \"the\" Great & Co""#;
    let log = world.brainz.take_log();
    assert!(
        log.iter()
            .any(|it| it.get("query").as_deref() == Some(quoted))
    );

    world.recipe(&workdir, "", "ids = { 'Artist C (rapper)' = 'id-C' }");
    workdir.ok(&SCRAPE);
    assert_eq!(matches()[1], "matched recipe id-C");

    world.recipe(&workdir, "", "");
    workdir.ok(&SCRAPE);
    assert_eq!(matches()[1], "doubtful");
    assert_eq!(titles(&workdir).len(), 3, "a doubt removes no song");

    let relations = json!({"relations": [{"type": "wikidata", "artist": {"id": "id-C"}}]});
    world
        .brainz
        .always("wiki%2FQ1", Response::json(200, relations));
    world.recipe(&workdir, "absent-days = 0", "");
    workdir.ok(&SCRAPE);
    assert_eq!(matches()[1], "matched wikidata id-C");
}
