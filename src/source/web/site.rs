//! Any HTML site that a recipe describes with selectors.

use std::collections::HashSet;
use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use scraper::{ElementRef, Selector};
use url::{Position, Url};

use super::paging::{Page, Pages};
use super::service::{Service, same_host};
use super::settings::Site;
use super::target::{Kind, Reading, Target};
use super::values::Css;
use super::walk::Walk;
use crate::progress::warn;
use crate::source::RawSong;
use crate::source::files::html::{self, css};
use crate::store::scrape::Subject;

static ANCHOR: LazyLock<Selector> = LazyLock::new(|| css("a[href]"));
static BASE: LazyLock<Selector> = LazyLock::new(|| css("base[href]"));
static READING: LazyLock<Selector> = LazyLock::new(|| css("rt, rp"));

/// Where a link leads, and its words.
type Link = (Url, Option<String>);

pub async fn walk(walk: &Walk<'_>, site: &Site) -> Result<()> {
    let mut crawl = Crawl {
        walk,
        site,
        visited: HashSet::new(),
        foreign: HashSet::new(),
    };
    for index in &site.index {
        let any = match &site.artist_link {
            Some(artist_link) => crawl.artists(&index.0, artist_link).await?,
            None => crawl.songs(&index.0, None).await?,
        };
        if !any {
            walk.unread_list(index.0.as_str());
        }
    }
    Ok(())
}

struct Crawl<'w> {
    walk: &'w Walk<'w>,
    site: &'w Site,
    /// Artists' pages.
    visited: HashSet<Url>,
    /// The hosts that links were not followed to.
    foreign: HashSet<url::Origin>,
}

impl Crawl<'_> {
    /// Visits the artists that an index lists, and says whether it lists any.
    async fn artists(&mut self, index: &Url, artist_link: &Css) -> Result<bool> {
        let (walk, site) = (self.walk, self.site);
        let read = |url: &Url, body: &str| listing(site, artist_link, url, body);
        let first = Target::new(Kind::Index, Service::Site, index.clone(), None);
        let mut pages = Pages::new(walk, first, &read);
        let mut any = false;
        while let Some((_, links)) = pages.next().await? {
            for (url, name) in links {
                any = true;
                if self.may_follow(&url)
                    && !walk.is_removed("", name.as_deref())
                    && self.visited.insert(url.clone())
                {
                    self.songs(&url, name).await?;
                }
            }
        }
        Ok(any)
    }

    /// Fetches the songs that a page and those after it list, and says whether they list any.
    async fn songs(&mut self, first: &Url, artist: Option<String>) -> Result<bool> {
        let (walk, site) = (self.walk, self.site);
        let under = site.artist_link.as_ref().map(|_| self.key(first));
        let read = |url: &Url, body: &str| listing(site, &site.song_link, url, body);
        let first = Target::new(Kind::Index, Service::Site, first.clone(), under.as_deref());
        let mut pages = Pages::new(walk, first, &read);
        let mut any = false;
        while let Some((page, links)) = pages.next().await? {
            (walk.http.progress).detail(format!("{}: {page}", walk.source.name));
            for (url, title) in links {
                if self.may_follow(&url) {
                    any = true;
                    let subject = Subject {
                        key: self.key(&url),
                        listed_under: under.clone(),
                        artist: artist.clone(),
                        title,
                        year: None,
                    };
                    (walk.song(Target::about(Kind::Song, Service::Site, url, subject))).await?;
                }
            }
        }
        if !any {
            walk.keep_songs(under.as_deref());
        }
        Ok(any)
    }

    fn may_follow(&mut self, url: &Url) -> bool {
        let allowed = self.site.has(url);
        if !allowed && self.foreign.len() < 5 && self.foreign.insert(url.origin()) {
            warn(format_args!(
                "{}: links to {} are not followed, as it is not among the site's `hosts`",
                self.walk.source.name,
                &url[..Position::BeforePath]
            ));
        }
        allowed
    }

    /// A page's name, which stays when the site's base address changes.
    fn key(&self, url: &Url) -> String {
        match same_host(url, &self.site.index[0].0) {
            true => url[Position::BeforePath..].into(),
            false => url[Position::BeforeHost..].into(),
        }
    }
}

fn listing(site: &Site, wanted: &Css, url: &Url, body: &str) -> Result<Page<Link>> {
    let document = html::parse(body)?;
    let base = document.select(&BASE).find_map(|base| base.attr("href"));
    let base = base.and_then(|base| url.join(base).ok());
    let link = |element: ElementRef| {
        let inner = || element.select(&ANCHOR).next()?.attr("href");
        let href = element.attr("href").or_else(inner)?;
        let mut to = base.as_ref().unwrap_or(url).join(href).ok()?;
        to.set_fragment(None);
        let is_page = matches!(to.scheme(), "http" | "https") && to != *url;
        is_page.then(|| (to, html::text(element)))
    };
    let items: Vec<_> = document.select(&wanted.selector).filter_map(link).collect();
    ensure!(!items.is_empty(), "no link on the page matches {wanted:?}");
    let next = (site.next.as_ref()).and_then(|next| document.select(&next.selector).find_map(link));
    let next = next.map(|(url, _)| url);
    Ok(Page { items, next })
}

pub fn read(site: &Site, url: &Url, body: &str) -> Result<Reading<RawSong>> {
    let mut document = html::parse(body)?;
    let shows = |sign: &Option<Css>| {
        (sign.as_ref()).is_some_and(|sign| document.select(&sign.selector).next().is_some())
    };
    let (is_instrumental, is_absent) = (shows(&site.instrumental), shows(&site.absent));
    let selector = |css: &Option<Css>| css.as_ref().map(|css| css.selector.clone());
    let markup = html::Markup {
        ruby: selector(&site.ruby),
        reading: selector(&site.reading),
        skip: None,
    };
    if let Some(skip) = &site.skip {
        html::remove(&mut document, &skip.selector);
    }
    let verses = html::verses(document.root_element(), &site.text.selector, &markup);
    // Some sites give each line an element, and others each stanza.
    let are_lines = verses.iter().all(|verse| !verse.contains('\n'));

    // Names are kept without their readings.
    html::remove(&mut document, markup.reading.as_ref().unwrap_or(&READING));
    let field = |css: &Option<Css>| {
        (document.root_element().select(&css.as_ref()?.selector)).find_map(html::text)
    };
    let mut song = RawSong {
        artist: field(&site.artist),
        title: field(&site.title),
        url: Some(url.to_string()),
        ..RawSong::default()
    };
    if is_instrumental {
        Ok(Reading::Instrumental(song))
    } else if is_absent {
        Ok(Reading::Absent("the page says that it has no lyrics"))
    } else if verses.is_empty() {
        bail!("no text on the page matches {:?}", site.text)
    } else {
        song.text = verses.join(if are_lines { "\n" } else { "\n\n" });
        Ok(Reading::Found(song))
    }
}
