//! A site that a recipe describes with selectors.

use std::time::Duration;

use serde_json::json;

use super::manners::least_gap;
use super::mock::{Mock, Response};
use super::world::{SCRAPE, World, lyrics, outcomes, texts, titles};
use crate::workdir::Workdir;

fn links(numbers: &[usize]) -> String {
    let link =
        |number| format!(r#"<li class="song"><a href="/song/{number}#top">Link {number}</a></li>"#);
    numbers.iter().map(link).collect()
}

/// An index of two pages, with three songs.
pub fn two_pages() -> Mock {
    Mock::new(|request| match (request.url.path(), request.get("page")) {
        ("/index", None) => {
            Response::html(links(&[1, 2]) + r#"<a rel="next" href="?page=2">On</a>"#)
        }
        ("/index", Some(_)) => {
            Response::html(links(&[2, 3]) + r#"<a rel="next" href="/index">Back</a>"#)
        }
        (path, _) => match path.strip_prefix("/song/") {
            Some(number) => Response::html(format!(
                r#"<h1>Page {number}<span class="ad"> Lyrics</span></h1><h2>Artist A</h2>
                   <div id="words">{}<div class="ad">Buy now</div></div>"#,
                lyrics(number.parse().unwrap()).replace('\n', "<br>\n")
            )),
            None => Response::new(404, &[], ""),
        },
    })
}

pub fn source(site: &Mock, more: &str) -> String {
    format!(
        "name = 'site'\nlyrics = 'site'\n[scrape.source.site]\nindex = '{}/index'\nnext = 'a[rel=next]'\n\
         song-link = '.song'\ntitle = 'h1'\nartist = 'h2'\ntext = '#words'\nskip = '.ad'\n{more}",
        site.address
    )
}

fn workdir(settings: &str, source: &str) -> Workdir {
    let workdir = Workdir::new();
    World::new(Vec::new()).recipe_of(&workdir, settings, source);
    workdir
}

fn paths(site: &Mock) -> Vec<String> {
    let log = site.take_log();
    log.iter().map(|it| it.url.path().to_owned()).collect()
}

#[test]
fn pages_are_followed_and_a_mended_selector_needs_no_request() {
    let site = two_pages();
    let workdir = workdir("", &source(&site, ""));
    let right = workdir.read("recipe.toml");
    let wrong = right.replace("#words", "#wrods");
    workdir.write("recipe.toml", &wrong);
    workdir.fails(&SCRAPE, &["no text on the page matches `#wrods`"]);
    let expected = [
        "/robots.txt",
        "/index",
        "/song/1",
        "/song/2",
        "/index",
        "/song/3",
    ];
    assert_eq!(paths(&site), expected);

    workdir.write("recipe.toml", &right);
    assert!(workdir.said(&SCRAPE).contains("3 added"));
    assert_eq!(
        outcomes(&workdir),
        ["Page 1 found", "Page 2 found", "Page 3 found"]
    );
    let lines =
        "select text from lines join songs using (song_id) where title = 'Page 1' order by line_no";
    assert_eq!(
        texts(&workdir, lines).join("\n"),
        lyrics(1).replace("\n\n", "\n")
    );

    workdir.write("recipe.toml", &wrong);
    workdir.output(&SCRAPE, "");
    assert_eq!(
        titles(&workdir).len(),
        3,
        "a wrong selector removes no song"
    );
    assert_eq!(site.requests(), 0);
}

#[test]
fn robots_txt_is_obeyed_on_every_hop() {
    let site = two_pages();
    let rules = "User-agent: other\nDisallow: /\n\nUser-agent: *\nDisallow: /*/2\nDisallow: /private\nCrawl-delay: 0.1";
    site.always(
        "/robots.txt",
        Response::new(200, &["Content-Type: text/plain"], rules),
    );
    site.always("/song/3", Response::redirect("/private/3"));
    let workdir = workdir("", &source(&site, ""));
    workdir.ok(&SCRAPE);
    assert_eq!(
        outcomes(&workdir),
        ["Link 2 refused", "Link 3 refused", "Page 1 found"]
    );
    let log = site.take_log();
    assert!(!log.iter().any(|it| it.has("/song/2") || it.has("/private")));
    assert!(least_gap(&log) >= Duration::from_millis(100));
}

#[test]
fn a_site_that_forbids_all_or_hides_its_rules_is_not_read() {
    let cases = [
        (
            Response::new(200, &[], "User-agent: kashi\nDisallow: /"),
            "robots.txt disallows it",
        ),
        (
            Response::new(500, &[], ""),
            "no page there may be asked for",
        ),
        (Response::new(403, &[], ""), "refused"),
    ];
    for (rules, cause) in cases {
        let site = two_pages();
        site.always("/robots.txt", rules);
        workdir("", &source(&site, "")).fails(&SCRAPE, &[cause]);
        assert!(paths(&site).iter().all(|path| path == "/robots.txt"));
    }
}

#[test]
fn links_and_redirects_stay_on_the_recipes_hosts() {
    let (site, other) = (two_pages(), two_pages());
    let away = &other.address;
    let index = format!(
        r#"{}<a class="song" href="{away}/song/7">7</a><a class="song" href="javascript:go()">8</a>
           <a rel="next" href="{away}/index?page=2">On</a>"#,
        links(&[1, 2])
    );
    site.always("/index", Response::html(index));
    site.always("/song/2", Response::redirect(&format!("{away}/song/9")));
    let kept = workdir("", &source(&site, ""));
    assert!(kept.said(&SCRAPE).contains("not among the site's `hosts`"));
    assert_eq!(titles(&kept), ["Page 1"]);
    assert_eq!(other.requests(), 0);

    let widened = workdir("", &source(&site, &format!("hosts = ['{away}']")));
    widened.ok(&SCRAPE);
    assert_eq!(
        titles(&widened),
        [1, 1, 2, 3, 7, 9].map(|it| format!("Page {it}"))
    );
}

#[test]
fn an_error_page_or_a_cut_one_never_replaces_a_song() {
    let site = two_pages();
    let workdir = workdir("lyrics-days = 0", &source(&site, ""));
    workdir.ok(&SCRAPE);
    let before = texts(&workdir, "select text from lines order by song_id, line_no");
    site.always("/song/1", Response::html("<h1>Something went wrong</h1>"));
    let cut = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<html><div id=words>we carry the";
    site.always("/song/2", Response::raw(cut));
    workdir.ok(&SCRAPE);
    assert_eq!(
        outcomes(&workdir),
        ["Page 1 failed", "Page 2 failed", "Page 3 found"]
    );
    assert_eq!(
        texts(&workdir, "select text from lines order by song_id, line_no"),
        before
    );
}

#[test]
fn artists_pages_shift_jis_and_a_sites_own_ruby_are_read() {
    let site = two_pages();
    site.always(
        "/index",
        Response::html(r#"<a class="artist" href="/by/1">歌手甲</a>"#),
    );
    site.always("/by/1", Response::html(links(&[1, 2, 3, 4])));
    let page = r#"<h1>題</h1><div id="words"><span class="ruby"><span>宇宙</span><span class="rt">そら</span></span>を見上げる<br>
        遠い町へ歩く<div style="display: none">sora wo miageru</div></div>"#;
    let bytes = encoding_rs::SHIFT_JIS.encode(page).0;
    site.always(
        "/song/1",
        Response::new(200, &["Content-Type: text/html; charset=Shift_JIS"], bytes),
    );
    site.always("/song/2", Response::html("<p class=no-voice>"));
    site.always("/song/3", Response::html("<p class=soon>"));
    site.always("/song/4", Response::new(410, &[], ""));
    let more = "artist-link = '.artist'\nruby = '.ruby'\nreading = '.rt'\ninstrumental = '.no-voice'\nabsent = '.soon'";
    let workdir = workdir("", &source(&site, more));
    workdir.ok(&SCRAPE);

    let expected = [
        "Link 2 instrumental",
        "Link 3 absent",
        "Link 4 absent",
        "題 found",
    ];
    assert_eq!(outcomes(&workdir), expected);
    let lines = "select artist, text from lines join songs using (song_id) order by line_no";
    let expected =
        ["宇宙を見上げる", "遠い町へ歩く"].map(|text| json!({"artist": "歌手甲", "text": text}));
    assert_eq!(workdir.sql(lines), expected);
    assert_eq!(
        workdir.value("select reading from tokens where surface = '宇宙'"),
        "ソラ"
    );
}
