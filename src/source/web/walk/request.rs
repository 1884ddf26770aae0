//! Asks for a target: through redirects and robots.txt, and only while the source may go on.

use anyhow::Result;
use url::Url;

use super::Walk;
use crate::source::web::http::{Answer, Stop};
use crate::source::web::service::{Service, same_host};
use crate::source::web::target::{Kind, Target};
use crate::store::scrape::Reply;

const MAX_REDIRECTS: usize = 5;
const MAX_FAILURES_IN_A_ROW: u32 = 10;

impl Walk<'_> {
    /// Stops the source when a service is down, or its pages are not what the recipe describes.
    pub(super) fn watch_failures(&self, service: Service, failure: Option<String>) {
        let mut state = self.state.borrow_mut();
        let count = state.failures_in_a_row.entry(service).or_default();
        *count = if failure.is_some() { *count + 1 } else { 0 };
        if let Some(why) = failure.filter(|_| *count == MAX_FAILURES_IN_A_ROW) {
            drop(state);
            self.stop(Stop::Broken(format!(
                "{MAX_FAILURES_IN_A_ROW} fetches in a row from {} failed, the last with: {why}",
                service.name()
            )));
        }
    }

    /// Asks for a target, unless the source has stopped. Nothing is cached.
    pub async fn ask(&self, target: &Target) -> Result<Answer> {
        // Artist lists are read whatever the limit, so that `--limit 0` fetches them alone.
        let is_unlimited = matches!(target.kind, Kind::Song | Kind::List | Kind::Robots);
        if self.options.dry_run || !(is_unlimited || self.is_within_limit()) {
            return Ok(Answer::Unasked);
        }
        let mut answer = self.follow(&target.url, target.service).await?;
        for url in &target.fallbacks {
            if matches!(answer, Answer::Reply(Reply { body: None, .. })) {
                answer = self.follow(url, target.service).await?;
            }
        }
        Ok(answer)
    }

    async fn follow(&self, first: &Url, service: Service) -> Result<Answer> {
        let mut url = first.clone();
        for _ in 0..=MAX_REDIRECTS {
            let crawl_delay = match service {
                Service::Site => match self.robots.crawl_delay(self, &url).await? {
                    Ok(delay) => delay,
                    Err(answer) => return Ok(answer),
                },
                _ => 0.0,
            };
            if self.state.borrow().report.stop.is_some() {
                return Ok(Answer::Unasked);
            }
            let (answer, stop) = self.http.get(&url, service, crawl_delay).await?;
            stop.into_iter().for_each(|stop| self.stop(stop));
            url = match answer {
                Answer::Moved(to) if same_host(&to, first) || self.allows(&to) => to,
                Answer::Moved(to) => {
                    let why = format!("it redirects to {to}, which is off the recipe's hosts");
                    return Ok(Answer::Failed(why));
                }
                answer => return Ok(answer),
            };
        }
        Ok(Answer::Failed(format!(
            "more than {MAX_REDIRECTS} redirects"
        )))
    }
}
