//! What a walk came to.

use std::collections::BTreeMap;

use url::Url;

use crate::source::web::http::Stop;
use crate::source::web::target::Kind;

/// How many things of one kind were current, and how many were left for another run.
#[derive(Default)]
pub struct Tally {
    pub current: usize,
    pub waiting: usize,
    pub first_waiting: Option<Url>,
}

/// What a walk came to.
#[derive(Default)]
pub struct Report {
    pub tallies: BTreeMap<Kind, Tally>,
    /// Failed fetches and listings that were cut short.
    pub problems: usize,
    pub stop: Option<Stop>,
    /// Lists that gave nothing, now or ever.
    pub unread_lists: Vec<String>,
    /// When the first of the replies in use grows stale.
    pub stale_at: Option<f64>,
}

impl Report {
    /// How many things are known to be left for another run.
    pub fn waiting(&self) -> usize {
        self.tallies.values().map(|tally| tally.waiting).sum()
    }
}
