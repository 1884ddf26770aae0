//! robots.txt, which governs pages. Documented APIs follow their own policies instead.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;
use texting_robots::Robot;
use url::Url;

use super::http::{Answer, DAY, Stop, now};
use super::service::{Operator, Service};
use super::target::{Kind, Target};
use super::walk::Walk;
use crate::store::scrape::Reply;

/// The rules of each host met so far, with the time when they were read.
#[derive(Default)]
pub struct Robots(RefCell<HashMap<Url, (Rc<Robot>, f64)>>);

impl Robots {
    /// The seconds to leave between pages, or else why this page is not asked for.
    pub async fn crawl_delay(&self, walk: &Walk<'_>, page: &Url) -> Result<Result<f64, Answer>> {
        let url = page.join("/robots.txt")?;
        let remembered = self.0.borrow().get(&url).cloned();
        let rules = match remembered.filter(|(_, at)| now() < at + DAY) {
            Some((rules, _)) => rules,
            None => {
                let target = Target::new(Kind::Robots, Service::Robots, url.clone(), None);
                let Some((rules, at)) = Box::pin(walk.obtain(&target, read)).await? else {
                    // RFC 9309: rules that cannot be reached forbid everything.
                    walk.stop(Stop::Broken(format!(
                        "{url} cannot be read, so no page there may be asked for"
                    )));
                    return Ok(Err(Answer::Unasked));
                };
                // The delay was not known when the rules themselves were asked for.
                let operator = Operator::at(&url, Service::Site, walk.settings);
                walk.http.hold(&operator, at + delay(&rules) - now())?;
                self.0.borrow_mut().insert(url, (rules.clone(), now()));
                rules
            }
        };
        Ok(match rules.allowed(page.as_str()) {
            true => Ok(delay(&rules)),
            false => Err(Answer::Refused("robots.txt disallows it".into())),
        })
    }
}

fn delay(rules: &Robot) -> f64 {
    f64::from(rules.delay.unwrap_or(0.0)).min(DAY)
}

fn read(reply: &Reply) -> Result<Rc<Robot>> {
    let text = reply.body.as_deref().unwrap_or_default();
    Robot::new("kashi", text.as_bytes()).map(Rc::new)
}
