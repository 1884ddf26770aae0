//! MediaWiki's Action API: rendered pages, categories, and a page's Wikidata item.

use std::collections::{HashSet, VecDeque};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::list_page;
use super::paging::{Page, Pages, with_parameter};
use super::service::Service;
use super::target::{Kind, Target};
use super::values::Address;
use super::walk::Walk;
use crate::store::scrape::{ArtistList, Entry, Reply};

const ARTICLE: i64 = 0;
const TEMPLATE: i64 = 10;
const CATEGORY: i64 = 14;
const MAX_CATEGORIES: usize = 2_000;

fn endpoint(wiki: &Address, query: &[(&str, &str)]) -> Url {
    let query = [query, &[("format", "json"), ("maxlag", "5")]].concat();
    match wiki.0.path().ends_with("/api.php") {
        true => wiki.endpoint("", "", &query),
        false => wiki.endpoint("/w", "/api.php", &query),
    }
}

pub fn page_url(wiki: &Address, title: &str) -> Url {
    let query = [
        ("action", "parse"),
        ("page", title),
        ("redirects", "1"),
        ("prop", "text|revid|templates"),
    ];
    endpoint(wiki, &query)
}

/// A page as the wiki renders it.
pub struct Rendered {
    pub title: Option<String>,
    pub revision: Option<i64>,
    pub html: String,
    /// Without their namespace.
    pub templates: Vec<String>,
}

impl Rendered {
    pub fn read(body: &str) -> Result<Self> {
        let page = &serde_json::from_str::<Value>(body)?["parse"];
        let html = page["text"]["*"].as_str().or(page["text"].as_str());
        let templates = (page["templates"].as_array().into_iter().flatten())
            .filter(|template| template["ns"] == TEMPLATE)
            .filter_map(|template| Some(template["*"].as_str()?.split_once(':')?.1.to_owned()));
        Ok(Self {
            title: page["title"].as_str().map(Into::into),
            revision: page["revid"].as_i64(),
            html: html.context("the reply holds no page")?.into(),
            templates: templates.collect(),
        })
    }
}

/// The source's list pages and categories.
pub async fn lists(walk: &Walk<'_>, wiki: &Address) -> Result<Vec<ArtistList>> {
    let mut lists = Vec::new();
    for name in &walk.source.lists {
        let read = |reply: &Reply| {
            let body = reply.body.as_deref();
            let page = Rendered::read(body.context("the wiki has no such page")?)?;
            Ok(ArtistList {
                name: name.clone(),
                revision: page.revision,
                entries: list_page::entries(&page.html, walk.source.column.as_deref())?,
            })
        };
        let target = Target::new(Kind::List, Service::Wiki, page_url(wiki, name), None);
        match walk.obtain(&target, read).await? {
            Some((list, _)) => lists.push(list),
            None => walk.unread_list(name),
        }
    }
    for name in &walk.source.categories {
        let list = category(walk, wiki, name).await?;
        match list.entries.is_empty() {
            true => {
                walk.keep_songs(None);
                walk.unread_list(&list.name);
            }
            false => lists.push(list),
        }
    }
    Ok(lists)
}

#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
struct Member {
    ns: i64,
    title: String,
}

/// The articles of a category and of its subcategories, down to the source's depth.
async fn category(walk: &Walk<'_>, wiki: &Address, name: &str) -> Result<ArtistList> {
    let prefixes = ["Category:", "category:", "カテゴリ:"];
    let bare = prefixes.iter().find_map(|prefix| name.strip_prefix(prefix));
    let name = format!("Category:{}", bare.unwrap_or(name));
    let mut queue = VecDeque::from([(name.clone(), 0)]);
    let mut visited = HashSet::from([name.clone()]);
    let (mut entries, mut entered) = (Vec::new(), 0);
    while let Some((title, depth)) = queue.pop_front() {
        let query = [
            ("action", "query"),
            ("list", "categorymembers"),
            ("cmtitle", &title),
            ("cmlimit", "500"),
        ];
        let first = Target::new(Kind::List, Service::Wiki, endpoint(wiki, &query), None);
        entered += 1;
        if entered > MAX_CATEGORIES {
            let why = format!("{name} has more than {MAX_CATEGORIES} subcategories; lower `depth`");
            walk.problem(&first, &why);
            break;
        }
        let url = first.url.clone();
        let read = |at: &Url, body: &str| {
            let page = members(&url, body)?;
            // A category that does not exist looks just like an empty one.
            let is_empty = page.items.is_empty() && page.next.is_none() && *at == url;
            ensure!(depth > 0 || !is_empty, "the category is empty or misspelt");
            Ok(page)
        };
        for Member { ns, title } in Pages::new(walk, first, &read).all().await? {
            match ns {
                ARTICLE if !list_page::is_list(&title) && visited.insert(title.clone()) => entries
                    .push(Entry {
                        name: list_page::without_qualifier(&title).into(),
                        page: Some(title),
                    }),
                CATEGORY if depth < walk.source.depth && visited.insert(title.clone()) => {
                    queue.push_back((title, depth + 1))
                }
                _ => {}
            }
        }
    }
    Ok(ArtistList {
        name,
        revision: None,
        entries,
    })
}

fn members(first: &Url, body: &str) -> Result<Page<Member>> {
    let reply: Value = serde_json::from_str(body)?;
    let items = match &reply["query"]["categorymembers"] {
        Value::Null if reply.get("batchcomplete").is_some() => Vec::new(),
        members => Vec::deserialize(members).context("the reply lists no members")?,
    };
    let next = reply["continue"].as_object().map(|keys| {
        keys.iter().fold(first.clone(), |url, (key, value)| {
            let value = value.as_str().map_or_else(|| value.to_string(), Into::into);
            with_parameter(&url, key, &value)
        })
    });
    Ok(Page { items, next })
}

/// The Wikidata item, such as `Q42`, that a listed artist's article is about.
/// `None` if the wiki did not answer; `Some(None)` if there is no such item.
pub async fn item(
    walk: &Walk<'_>,
    wiki: &Address,
    entry: &Entry,
) -> Result<Option<Option<String>>> {
    let Some(page) = &entry.page else {
        return Ok(Some(None));
    };
    let query = [
        ("action", "query"),
        ("prop", "pageprops"),
        ("ppprop", "wikibase_item"),
        ("redirects", "1"),
        ("titles", page),
    ];
    let url = endpoint(wiki, &query);
    let target = Target::new(Kind::Artist, Service::Wiki, url, Some(&entry.name));
    let read = |reply: &Reply| {
        let reply: Value = serde_json::from_str(reply.body.as_deref().unwrap_or("{}"))?;
        let mut pages = reply["query"]["pages"].as_object().into_iter().flatten();
        let item = pages.find_map(|(_, page)| page["pageprops"]["wikibase_item"].as_str());
        Ok(item.map(String::from))
    };
    Ok(walk.obtain(&target, read).await?.map(|(item, _)| item))
}
