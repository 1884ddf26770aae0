//! Asks each operator one thing at a time, at its pace, with bounded waits and retries.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use indicatif::HumanDuration;
use reqwest::{Client, redirect};
use tokio::sync::Mutex;
use url::Url;

use super::service::{Operator, Service, is_loopback};
use super::settings::Settings;
use super::verdict::{Response, Verdict};
use crate::progress::{Progress, say};
use crate::store::Store;
use crate::store::scrape::{Reply, Usage};

pub const DAY: f64 = 86_400.0;
const ATTEMPTS: i32 = 4;
const MAX_REPLY_BYTES: usize = 16 << 20;
/// Seconds. Asked for a longer pause, a source stops, and a later run goes on.
const LONGEST_WAIT: f64 = 300.0;
const LONGEST_BACKOFF: f64 = 60.0;

/// Seconds since 1970.
pub fn now() -> f64 {
    let elapsed = SystemTime::UNIX_EPOCH.elapsed();
    elapsed.unwrap_or_default().as_secs_f64()
}

/// Why a source asks for no more.
#[derive(Clone, Debug)]
pub enum Stop {
    /// It did what it may for now.
    Paused(String),
    Broken(String),
}

/// How a request ended.
#[derive(Clone)]
pub enum Answer {
    Reply(Reply),
    Moved(Url),
    Failed(String),
    Refused(String),
    Unasked,
}

/// What is known of an operator in this run.
#[derive(Default)]
struct Line {
    client: Option<Client>,
    stop: Option<Stop>,
}

pub struct Http<'a> {
    store: &'a Store,
    settings: &'a Settings,
    pub progress: Progress,
    lines: RefCell<HashMap<String, Rc<Mutex<Line>>>>,
}

impl<'a> Http<'a> {
    pub fn new(store: &'a Store, settings: &'a Settings) -> Self {
        Self {
            store,
            settings,
            progress: Progress::new("requests", None),
            lines: RefCell::default(),
        }
    }

    /// Asks once, with retries. Says too whether the operator is to be left alone from now on.
    pub async fn get(
        &self,
        url: &Url,
        service: Service,
        crawl_delay: f64,
    ) -> Result<(Answer, Option<Stop>)> {
        let mut operator = Operator::at(url, service, self.settings);
        operator.pace = operator.pace.max(crawl_delay);
        let name = &operator.name;
        let line = (self.lines.borrow_mut().entry(name.clone()).or_default()).clone();
        let mut line = line.lock().await;
        let mut answer = Answer::Unasked;
        for attempt in 1..=ATTEMPTS {
            if line.stop.is_none() {
                line.stop = self.await_turn(&operator).await?;
            }
            if line.stop.is_some() {
                break;
            }
            let client = match &mut line.client {
                Some(client) => client,
                none => none.insert(self.client(url)?),
            };
            self.progress.advance(1);
            let (verdict, retry_after) = match self.exchange(client, url).await {
                Ok(response) => (response.verdict(service), response.retry_after()),
                Err(verdict) => (verdict, None),
            };
            let backoff = operator.pace * 2_f64.powi(attempt);
            let pause = match verdict {
                // At Wikimedia's pace this is the five seconds that maxlag calls for.
                Verdict::Throttled(_) | Verdict::Unavailable(_) => 5.0 * backoff,
                Verdict::Glitch(_) => backoff,
                _ => 0.0,
            };
            let pause = pause.min(LONGEST_BACKOFF).max(retry_after.unwrap_or(0.0));
            self.hold(&operator, pause.min(DAY).max(operator.pace))?;

            let reply = |body| {
                Answer::Reply(Reply {
                    at: now(),
                    url: url.to_string(),
                    version: None,
                    body,
                })
            };
            answer = match verdict {
                Verdict::Body(body) => return Ok((reply(Some(body)), None)),
                Verdict::Missing => return Ok((reply(None), None)),
                Verdict::Moved(to) => return Ok((Answer::Moved(to), None)),
                Verdict::Failed(why) => return Ok((Answer::Failed(why), None)),
                Verdict::Glitch(why) | Verdict::Unavailable(why) => Answer::Failed(why),
                Verdict::Throttled(why) => {
                    if attempt == ATTEMPTS {
                        line.stop = Some(Stop::Broken(format!(
                            "{name} is still too busy after {ATTEMPTS} tries ({why}); run again later"
                        )));
                    }
                    Answer::Failed(why)
                }
                Verdict::Refused(why) => {
                    line.stop = Some(Stop::Broken(format!(
                        "{name} refused {url} with {why}. kashi does not work around a refusal: ask the operator, or use another source"
                    )));
                    Answer::Refused(why)
                }
            };
        }
        Ok((answer, line.stop.clone()))
    }

    /// Waits for the operator's next turn and takes it. The database is asked each time, since
    /// the last turn may have been another run's.
    async fn await_turn(&self, operator: &Operator) -> Result<Option<Stop>> {
        let name = &operator.name;
        loop {
            let wait = self.store.write(|| {
                let (usage, now) = (self.store.usage(name)?, now());
                let day = (now / DAY) as i64;
                let requests = if usage.day == day { usage.requests } else { 0 };
                if operator.daily_cap.is_some_and(|cap| requests >= cap) {
                    return Ok(None);
                }
                if usage.next_at <= now {
                    let taken = Usage {
                        next_at: now + operator.pace,
                        day,
                        requests: requests + 1,
                    };
                    self.store.save_usage(name, &taken)?;
                }
                Ok(Some(usage.next_at - now))
            })?;
            let wait = match wait {
                Some(..=0.0) => return Ok(None),
                Some(wait) => wait,
                None => {
                    return Ok(Some(Stop::Paused(format!(
                        "{name} has had its daily cap of requests; run again after midnight UTC"
                    ))));
                }
            };
            let duration = Duration::from_secs_f64(wait);
            let shown = HumanDuration(duration);
            if wait > LONGEST_WAIT {
                return Ok(Some(Stop::Broken(format!(
                    "{name} is not to be asked for another {shown}; run again then"
                ))));
            }
            if wait > 10.0 + operator.pace {
                say(format_args!("waiting {shown} for {name}"));
            }
            tokio::time::sleep(duration).await;
        }
    }

    /// Leaves an operator alone for at least so long.
    pub fn hold(&self, operator: &Operator, seconds: f64) -> Result<()> {
        self.store.write(|| {
            let mut usage = self.store.usage(&operator.name)?;
            usage.next_at = usage.next_at.max(now() + seconds);
            self.store.save_usage(&operator.name, &usage)
        })
    }

    fn client(&self, url: &Url) -> Result<Client> {
        let contact = self.settings.contact()?;
        let version = env!("CARGO_PKG_VERSION");
        let builder = Client::builder()
            .user_agent(format!("kashi/{version} ({contact}) reqwest/0.13"))
            .timeout(Duration::from_secs_f64(self.settings.timeout))
            // Each hop is a request like any other: paced, counted and checked.
            .redirect(redirect::Policy::none());
        Ok(match is_loopback(url) {
            true => builder.no_proxy().build()?,
            false => builder.build()?,
        })
    }

    async fn exchange(&self, client: &Client, url: &Url) -> Result<Response, Verdict> {
        let glitch = |error: reqwest::Error| {
            Verdict::Glitch(match error.is_timeout() {
                true => format!("no whole reply within {} s", self.settings.timeout),
                false => anyhow::Error::new(error).root_cause().to_string(),
            })
        };
        let mut response = client.get(url.clone()).send().await.map_err(glitch)?;
        let (status, mut body) = (response.status(), Vec::new());
        loop {
            match response.chunk().await {
                Ok(Some(chunk)) if body.len() + chunk.len() <= MAX_REPLY_BYTES => {
                    body.extend_from_slice(&chunk)
                }
                Ok(None) => break,
                // A refusal or a plea to wait stands, whatever becomes of its body.
                _ if !status.is_success() => break,
                Err(error) => return Err(glitch(error)),
                Ok(Some(_)) => {
                    return Err(Verdict::Failed(format!(
                        "the reply is longer than the limit of {} MiB",
                        MAX_REPLY_BYTES >> 20
                    )));
                }
            }
        }
        Ok(Response {
            url: url.clone(),
            status,
            headers: std::mem::take(response.headers_mut()),
            body,
        })
    }
}
