//! Wikisource: the verse of rendered pages, each with its licence.

use std::sync::LazyLock;

use anyhow::Result;
use scraper::Selector;
use url::Url;

use super::service::Service;
use super::target::{Kind, Reading, Target};
use super::walk::Walk;
use super::wiki::{self, Rendered};
use super::{list_page, year_of};
use crate::source::RawSong;
use crate::source::files;
use crate::source::files::html::{self, css};
use crate::store::scrape::Subject;

static FURNITURE: LazyLock<Selector> = LazyLock::new(|| {
    css(
        "style, script, .ws-noexport, .noprint, .headertemplate, .wst-header, #headerContainer,
         .licenseContainer, .licensetpl, .navbox, .toc, .pagenum, .ws-pagenum, .wst-pline,
         .ws-poem-linenum, .ws-poem-versenum, .reference, .references, .reflist, .mw-editsection,
         .mw-ext-score, .thumb, figure",
    )
});
static EDITIONS: LazyLock<Selector> = LazyLock::new(|| css("#disambigbox, #disambig"));
static POEM: LazyLock<Selector> = LazyLock::new(|| css(".poem, .ws-poem-stanza"));
/// How verse is set where a page has no poem element.
static LOOSE_VERSE: LazyLock<Selector> = LazyLock::new(|| css("p:has(br), dl, pre"));
static LINKED_BULLET: LazyLock<Selector> = LazyLock::new(|| css("li:has(a)"));
static AUTHOR: LazyLock<Selector> = LazyLock::new(|| css("#ws-author"));
static YEAR: LazyLock<Selector> = LazyLock::new(|| css("#ws-year"));

pub async fn walk(walk: &Walk<'_>) -> Result<()> {
    let wiki = (walk.source.wiki.as_ref()).unwrap_or(&walk.settings.wikisource);
    let lists = wiki::lists(walk, wiki).await?;
    let entries = lists.into_iter().flat_map(|list| list.entries);
    let titles = (walk.source.pages.iter().cloned()).chain(entries.filter_map(|entry| entry.page));
    let titles: Vec<_> = titles.collect();
    for (number, title) in (1..).zip(&titles) {
        let detail = format!("{}: page {number} of {}", walk.source.name, titles.len());
        walk.http.progress.detail(detail);
        let key = title.replace('_', " ");
        let url = wiki::page_url(wiki, &key);
        let subject = Subject {
            title: Some(key.clone()),
            key,
            ..Subject::default()
        };
        (walk.song(Target::about(Kind::Song, Service::Wiki, url, subject))).await?;
    }
    Ok(())
}

pub fn read(api: &Url, body: &str) -> Result<Reading<RawSong>> {
    let rendered = Rendered::read(body)?;
    let mut document = html::parse(&rendered.html)?;
    let field = |selector| document.select(selector).find_map(html::text);
    let (artist, year) = (field(&AUTHOR), field(&YEAR));
    let lists_editions = document.select(&EDITIONS).next().is_some()
        || (rendered.templates.iter()).any(|name| {
            ["Versions", "Translations", "Disambiguation", "Aimai"].contains(&name.as_str())
        });
    if lists_editions {
        return Ok(Reading::Absent("the page lists editions"));
    }

    html::remove(&mut document, &FURNITURE);
    let content = html::article(&document);
    let markup = html::Markup::default();
    let mut verses = html::verses(content, &POEM, &markup);
    if verses.is_empty() {
        verses = html::verses(content, &LOOSE_VERSE, &markup);
    }
    let text = verses.join("\n\n");
    let lines = text.lines().filter(|line| !line.is_empty()).count();
    // Contents and prose often open with a few lines of verse.
    if lines < 2
        || lines <= content.select(&LINKED_BULLET).count()
        || text.len() * 10 < html::lyric_text(content, &markup).len()
    {
        return Ok(Reading::Absent("the page is not a song"));
    }

    let is_licence = |name: &&String| {
        let name = name.to_uppercase();
        let families = ["PD-", "CC-", "CC0", "GFDL"];
        families.iter().any(|family| name.starts_with(family)) && !name.contains('/')
    };
    let licences: Vec<_> = rendered
        .templates
        .iter()
        .filter(is_licence)
        .cloned()
        .collect();
    let mut url = api.join("index.php")?;
    // The revision's own address, since the page may change.
    (url.query_pairs_mut())
        .extend_pairs(rendered.title.iter().map(|title| ("title", title)))
        .extend_pairs(rendered.revision.map(|id| ("oldid", id.to_string())));
    let title = rendered.title.as_deref().map(list_page::without_qualifier);
    Ok(Reading::Found(RawSong {
        artist,
        title: title.and_then(files::tidy),
        year: year.as_deref().and_then(year_of),
        url: Some(url.into()),
        licence: (!licences.is_empty()).then(|| licences.join(", ")),
        text,
        ..RawSong::default()
    }))
}
