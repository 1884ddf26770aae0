//! Saved pages of lyrics sites.

use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow};
use scraper::{Html, Selector};
use serde_json::Value;

use super::cells;
use super::html::{self, Markup, css, lyric_text};
use crate::source::RawSong;
use crate::text::clean::pattern;

/// Where a site puts things, as CSS selectors.
struct Site {
    lyrics: &'static str,
    /// The title and the artist, where the page's own title is not enough.
    names: Option<[&'static str; 2]>,
    /// What stands between two parts of the lyrics.
    between: &'static str,
}

const POEM: &str = "div.poem";

#[rustfmt::skip]
const SITES: [Site; 6] = [
    // Genius
    Site { lyrics: "div[data-lyrics-container=true]", names: None, between: "\n" },
    // UtaTen
    Site { lyrics: "div.hiragana", names: Some([".newLyricTitle__main", ".newLyricWork__name"]), between: "\n\n" },
    // Uta-Net
    Site { lyrics: "#kashi_area", names: Some(["h2.kashi-title", "[itemprop~=byArtist]"]), between: "\n\n" },
    // J-Lyric
    Site { lyrics: "p#Lyric", names: None, between: "\n\n" },
    // LyricWiki
    Site { lyrics: "div.lyricbox", names: None, between: "\n\n" },
    // Wikisource
    Site { lyrics: POEM, names: Some(["#ws-title, #firstHeading", "#ws-author"]), between: "\n\n" },
];

static MARKUP: LazyLock<Markup> = LazyLock::new(|| Markup {
    ruby: Some(css("span.ruby")),
    reading: Some(css("span.rt")),
    skip: Some(css(
        ".newLyricTitle_afterTxt, .pagenum, .ws-pagenum, .reference, .ws-noexport, .noprint",
    )),
});

/// The song on a page. `named` holds what the file's path says, for what the page does not.
pub(super) fn song(source: &str, selector: Option<&str>, named: RawSong) -> Result<RawSong> {
    let page = html::parse(source)?;
    let element = |selector: &str| page.select(&css(selector)).next();
    let first = |selector| cells::tidy(&lyric_text(element(selector)?, &MARKUP));
    let joined = |selector: &Selector, between| {
        let parts = html::verses(page.root_element(), selector, &MARKUP);
        page.select(selector).next().map(|_| parts.join(between))
    };
    let mut song = RawSong {
        url: element("link[rel=canonical]").and_then(|link| Some(link.attr("href")?.into())),
        ..RawSong::default()
    };
    if let Some(names) = first("title").as_deref().and_then(names_in_title) {
        (song.artist, song.title) = names;
    }
    if let Some(css) = selector {
        let selector = Selector::parse(css)
            .map_err(|_| anyhow!("--selector `{css}` is not a CSS selector"))?;
        song.text = joined(&selector, "\n\n")
            .with_context(|| format!("nothing on the page matches --selector `{css}`"))?;
    } else if let Some(state) = genius_state(source) {
        read_genius_state(&state["songPage"], &mut song)?;
    } else if let Some((site, text)) = SITES
        .iter()
        .find_map(|site| Some((site, joined(&css(site.lyrics), site.between)?)))
        && !(site.lyrics == POEM && is_quotation(&text, &page))
    {
        song.text = text;
        if let Some([title, artist]) = site.names {
            song.title = first(title).or(song.title);
            song.artist = first(artist).or(song.artist);
        }
    } else {
        let notice = first("[class^=LyricsPlaceholder__Message]");
        song.text = notice
            .context("no lyrics were found on the page; say where they are with --selector CSS")?;
    }
    Ok(RawSong {
        key: named.key,
        artist: song.artist.or(named.artist),
        title: song.title.or(named.title),
        year: song.year.or(named.year),
        genres: if named.genres.is_empty() {
            song.genres
        } else {
            named.genres
        },
        ..song
    })
}

/// Whether verse is only a small part of a wiki's page, as a motto is.
fn is_quotation(verse: &str, page: &Html) -> bool {
    verse.len() * 3 < lyric_text(html::article(page), &MARKUP).len()
}

/// The artist and the title, from the usual forms of a page's title.
fn names_in_title(title: &str) -> Option<(Option<String>, Option<String>)> {
    let english = pattern!(r"^(?<artist>.+?)(?: [–-] |:)(?<title>.+?) Lyrics(?: [|-] .*)?$");
    let japanese =
        pattern!(r"^(?<title>.+) 歌詞 (?<artist>[^|｜-]+?)(?: ふりがな付.*| ?[|｜-].*)?$");
    let found = english
        .captures(title)
        .or_else(|| japanese.captures(title))?;
    Some((cells::tidy(&found["artist"]), cells::tidy(&found["title"])))
}

/// The data that Genius's scripts start from. Unlike the visible markup, it keeps the stanza
/// breaks at which advertisements stand.
fn genius_state(source: &str) -> Option<Value> {
    let (_, literal) = source.split_once("__PRELOADED_STATE__ = JSON.parse('")?;
    let (mut json, mut characters) = (String::new(), literal.chars());
    loop {
        match characters.next()? {
            '\'' => break,
            '\\' => json.push(characters.next()?),
            other => json.push(other),
        }
    }
    serde_json::from_str(&json)
        .ok()
        .filter(|state: &Value| state["songPage"]["lyricsData"].is_object())
}

fn read_genius_state(page: &Value, song: &mut RawSong) -> Result<()> {
    let fact = |key: &str| {
        let facts = page["trackingData"].as_array()?;
        cells::tidy(facts.iter().find(|fact| fact["key"] == key)?["value"].as_str()?)
    };
    song.title = fact("Title").or(song.title.take());
    song.artist = fact("Primary Artist").or(song.artist.take());
    song.year = fact("Release Date").as_deref().and_then(cells::year);
    song.genres = fact("Tag").into_iter().collect();
    let lyrics = &page["lyricsData"];
    match lyrics["lyricsPlaceholderReason"].as_str() {
        Some("instrumental") => song.excluded = Some("instrumental".into()),
        Some(_) => song.excluded = Some("placeholder".into()),
        None => {
            let body = html::parse(lyrics["body"]["html"].as_str().unwrap_or_default())?;
            song.text = lyric_text(body.root_element(), &MARKUP);
        }
    }
    Ok(())
}
