//! What a source asks for, and what a reply can say of it.

use url::Url;

use super::service::Service;
use crate::store::scrape::Subject;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Robots,
    List,
    Index,
    Artist,
    Titles,
    Song,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Robots => "robots",
            Self::List => "list",
            Self::Index => "index",
            Self::Artist => "artist",
            Self::Titles => "titles",
            Self::Song => "song",
        }
    }
}

/// Something to ask for.
#[derive(Clone)]
pub struct Target {
    pub kind: Kind,
    pub service: Service,
    pub url: Url,
    /// Tried in turn while the answer is "no such thing".
    pub fallbacks: Vec<Url>,
    /// A reply kept under another version is stale.
    pub version: Option<i64>,
    pub subject: Subject,
}

impl Target {
    pub fn new(kind: Kind, service: Service, url: Url, listed_under: Option<&str>) -> Self {
        let subject = Subject {
            key: url.to_string(),
            listed_under: listed_under.map(Into::into),
            ..Subject::default()
        };
        Self::about(kind, service, url, subject)
    }

    pub fn about(kind: Kind, service: Service, url: Url, subject: Subject) -> Self {
        Self {
            kind,
            service,
            url,
            fallbacks: Vec::new(),
            version: None,
            subject,
        }
    }
}

/// What a reply says, once understood.
pub enum Reading<T> {
    Found(T),
    Instrumental(T),
    Absent(&'static str),
}

impl<T> Reading<T> {
    pub fn outcome(&self) -> (&'static str, Option<&'static str>) {
        match self {
            Self::Found(_) => ("found", None),
            Self::Instrumental(_) => ("instrumental", None),
            Self::Absent(why) => ("absent", Some(why)),
        }
    }
}
