//! LRC, saved pages and Aozora books. The markup imitates the sites'; the words are invented.

use serde_json::json;

use super::{column, import, refused, shift_jis, songs};

#[test]
fn lrc_names_its_own_artist_and_title() {
    let (workdir, _) = import(
        "0012.lrc",
        "\u{feff}[ti:Tide]\n[ar: Artist A]\n[00:01.00]row on\n[00:02.00]\n[00:03.00]pull hard",
        &[],
    );
    assert_eq!(
        column(&workdir, "artist || '/' || title || '/' || stanzas"),
        json!(["Artist A/Tide/2"])
    );
}

const GENIUS: &str = r#"<title>Artist A – Tide Lyrics | Genius Lyrics</title>
<div data-lyrics-container="true"><div data-exclude-from-selection="true">3 Contributors</div>[Verse]<br>row <a>on, it's</a> late<br><div class="ad"></div></div>
<div data-lyrics-container="true">pull hard</div>"#;

fn genius_state(lyrics: serde_json::Value) -> String {
    let facts =
        json!([{"key": "Tag", "value": "folk"}, {"key": "Release Date", "value": "1999-12-31"}]);
    let state = json!({"songPage": {"lyricsData": lyrics, "trackingData": facts}}).to_string();
    let literal = state
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('\'', "\\'")
        .replace('/', "\\/");
    format!("{GENIUS}<script>window.__PRELOADED_STATE__ = JSON.parse('{literal}');</script>")
}

#[test]
fn a_genius_page_is_read_from_its_state_if_it_has_one() {
    let state = genius_state(
        json!({"body": {"html": "<p>[Verse]<br>\nrow <a href=\"/1\">on, it's</a> late<br>\n<br>\npull hard</p>"}}),
    );
    assert_eq!(
        songs(&import("a.html", state, &[]).0),
        json!([{"artist": "Artist A", "title": "Tide", "year": 1999, "text": "[Verse]\nrow on, it's late\n\npull hard", "genres": "folk"}])
    );
    let visible = songs(&import("a.html", GENIUS, &[]).0);
    assert_eq!(
        (&visible[0]["title"], &visible[0]["text"]),
        (
            &json!("Tide"),
            &json!("[Verse]\nrow on, it's late\npull hard")
        )
    );
    let (workdir, _) = import(
        "a.html",
        genius_state(json!({"lyricsPlaceholderReason": "instrumental"})),
        &[],
    );
    assert_eq!(column(&workdir, "excluded"), json!(["instrumental"]));
}

#[test]
fn ruby_is_kept_apart_from_its_word_and_hidden_text_is_not_read() {
    let page = r#"<h2 class="newLyricTitle__main">朝の舟 <span class="newLyricTitle_afterTxt">歌詞</span></h2>
        <div class="hiragana">
          <span class="ruby"><span class="rb">舟</span><span class="rt">ふね</span></span>がでてゆく<br><br><br>
          <ruby>沖<rp>(</rp><rt>おき</rt><rp>)</rp>合<rt>あい</rt></ruby>へ<span style="display: none">okiai e</span>
        </div>"#;
    let found = songs(&import("a.htm", shift_jis(page), &[]).0);
    assert_eq!(found[0]["title"], "朝の舟");
    assert_eq!(
        found[0]["text"],
        "｜舟《ふね》がでてゆく\n\n｜沖《おき》｜合《あい》へ"
    );
}

#[test]
fn a_page_of_another_site_needs_a_selector() {
    let page = "<nav>Home</nav><div id=words><p>row on<br>pull hard</p><p>low tide<br>home</p><script>ad()</script></div>";
    // Comparisons in a script are not tags, and do not count as nesting.
    let page = &page.replace("ad()", &"a<b;".repeat(2000));
    refused("a.html", page, &["--selector"]);
    let (workdir, _) = import("a.html", page, &["--selector", "#words"]);
    assert_eq!(
        songs(&workdir)[0]["text"],
        "row on\npull hard\n\nlow tide\nhome"
    );
    workdir.fails(
        &["import", "a.html", "--selector", "##"],
        &["not a CSS selector"],
    );
}

#[test]
fn an_aozora_book_gives_a_song_for_each_heading() {
    let book = "舟の歌集\n作者A\n
-------------------------------------------------------
【テキスト中に現れる記号について】

《》：ルビ
-------------------------------------------------------

［＃１字下げ］はしがき［＃「はしがき」は大見出し］

　この本は舟の歌を集めたものである。

［＃大見出し］海の巻［＃大見出し終わり］

［＃２字下げ］朝の舟《ふね》［＃「朝の舟」は中見出し］

［＃３字下げ］一［＃「一」は小見出し］
舟《ふね》が出る
　（ヨイサ）
［＃３字下げ］二［＃「二」は小見出し］
波がゆら／＼
［＃ここから４字下げ］
（註。舟は小舟なり）
［＃ここで字下げ終わり］

底本：「舟の歌集」
入力：入力者A
";
    let (workdir, _) = import("1_ruby_2.txt", shift_jis(&book.replace('\n', "\r\n")), &[]);
    assert_eq!(
        column(&workdir, "artist || '/' || title"),
        json!(["作者A/はしがき", "作者A/朝の舟"])
    );
    assert_eq!(column(&workdir, "excluded"), json!(["prose", null]));
    let lines = workdir.column("select stanza_no || text from lines order by line_no");
    assert_eq!(lines, ["1舟が出る", "1(ヨイサ)", "2波がゆらゆら"]);
}
