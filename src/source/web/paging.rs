//! Listings that come in pages, and that must end even if the site never says so.

use std::collections::HashSet;
use std::hash::Hash;

use anyhow::{Context, Result};
use url::Url;

use super::target::Target;
use super::walk::Walk;
use crate::store::scrape::Reply;

pub struct Page<T> {
    pub items: Vec<T>,
    pub next: Option<Url>,
}

pub struct Pages<'w, T> {
    walk: &'w Walk<'w>,
    next: Option<Target>,
    read: &'w dyn Fn(&Url, &str) -> Result<Page<T>>,
    visited: HashSet<Url>,
    items: HashSet<T>,
}

impl<'w, T: Clone + Eq + Hash> Pages<'w, T> {
    /// `read` is given a page's address and body.
    pub fn new(
        walk: &'w Walk<'w>,
        first: Target,
        read: &'w dyn Fn(&Url, &str) -> Result<Page<T>>,
    ) -> Self {
        Self {
            walk,
            next: Some(first),
            read,
            visited: HashSet::new(),
            items: HashSet::new(),
        }
    }

    /// The next page's address, and those of its items that no earlier page had.
    pub async fn next(&mut self) -> Result<Option<(Url, Vec<T>)>> {
        let Some(target) = self.next.take() else {
            return Ok(None);
        };
        let read = |reply: &Reply| {
            let body = reply.body.as_deref().context("there is no such page")?;
            (self.read)(&reply.url.parse()?, body)
        };
        let Some((Page { mut items, next }, at)) = self.walk.obtain(&target, read).await? else {
            return Ok(None);
        };
        let was_empty = items.is_empty();
        items.retain(|item| self.items.insert(item.clone()));
        self.visited.insert(target.url.clone());

        let max_pages = self.walk.settings.max_pages.get() as usize;
        let is_loop = next.as_ref().is_some_and(|url| self.visited.contains(url));
        match next {
            None => {}
            // Sites often let the last page link to itself or to the first.
            Some(_) if is_loop && !target.service.is_api() => {}
            Some(_) if is_loop || (items.is_empty() && !was_empty) => {
                let why = "the pages repeat themselves, so no more were asked for";
                self.walk.problem(&target, why);
            }
            Some(url) if !target.service.is_api() && !self.walk.allows(&url) => {
                let why = format!("its next page, {url}, is off the recipe's hosts");
                self.walk.problem(&target, &why);
            }
            Some(_) if self.visited.len() >= max_pages => {
                let why = format!("the listing goes on beyond `max-pages` = {max_pages}");
                self.walk.problem(&target, &why);
            }
            Some(url) => {
                let under = target.subject.listed_under.as_deref();
                // Items move between pages, so a page goes stale when the one before is renewed.
                self.next = Some(Target {
                    version: Some((at * 1e3) as i64),
                    ..Target::new(target.kind, target.service, url, under)
                });
            }
        }
        Ok(Some((target.url, items)))
    }

    pub async fn all(mut self) -> Result<Vec<T>> {
        let mut all = Vec::new();
        while let Some((_, items)) = self.next().await? {
            all.extend(items);
        }
        Ok(all)
    }
}

/// An address with one parameter set.
pub fn with_parameter(url: &Url, name: &str, value: &str) -> Url {
    let mut changed = url.clone();
    (changed.query_pairs_mut().clear())
        .extend_pairs(url.query_pairs().filter(|(other, _)| other != name))
        .append_pair(name, value);
    changed
}
