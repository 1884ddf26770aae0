//! What a response means. Its status is not enough: errors and challenges come as 200 too.

use std::time::SystemTime;

use encoding_rs::{Encoding, UTF_8};
use reqwest::StatusCode;
use reqwest::header::{self, HeaderMap};
use serde_json::Value;
use url::Url;

use super::service::Service;
use crate::source::files;

/// Found only in the pages that bot defences show in place of the one asked for.
const CHALLENGES: [&str; 7] = [
    "_cf_chl_opt",
    "<title>Just a moment...</title>",
    "<title>Attention Required! | Cloudflare</title>",
    "id=\"anubis_challenge\"",
    "captcha-delivery.com/captcha",
    "id=\"px-captcha\"",
    "Incapsula incident ID",
];

pub enum Verdict {
    Body(String),
    Missing,
    Moved(Url),
    /// The operator asks us to slow down.
    Throttled(String),
    /// The operator is overloaded, or only this page is.
    Unavailable(String),
    /// Worth another try.
    Glitch(String),
    Failed(String),
    Refused(String),
}

pub struct Response {
    pub url: Url,
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Response {
    fn header(&self, name: impl header::AsHeaderName) -> Option<&str> {
        Some(self.headers.get(name)?.to_str().ok()?.trim())
    }

    /// The seconds that the operator asks us to wait.
    pub fn retry_after(&self) -> Option<f64> {
        let value = self.header(header::RETRY_AFTER)?;
        let seconds = value.parse().ok().filter(|seconds: &f64| *seconds >= 0.0);
        seconds.or_else(|| {
            let until = httpdate::parse_http_date(value).ok()?;
            // The operator's clock set the date, and may differ from ours.
            let sent = self.header(header::DATE);
            let sent = sent.and_then(|date| httpdate::parse_http_date(date).ok());
            let wait = until.duration_since(sent.unwrap_or_else(SystemTime::now));
            Some(wait.unwrap_or_default().as_secs_f64())
        })
    }

    pub fn verdict(&self, service: Service) -> Verdict {
        let content_type = self.header(header::CONTENT_TYPE).unwrap_or_default();
        let content_type = content_type.to_ascii_lowercase();
        let is_json = content_type.contains("json");
        let declared = (content_type.split_once("charset="))
            .and_then(|(_, rest)| rest.trim_matches('"').split(['"', ';']).next())
            .and_then(|label| Encoding::for_label(label.as_bytes()));
        let text = files::decode(&self.body, declared.or(is_json.then_some(UTF_8))).0;
        let status = format!("HTTP {}", self.status);

        let is_challenge = self.header("cf-mitigated") == Some("challenge")
            || self.header("x-amzn-waf-action").is_some()
            || (!is_json && CHALLENGES.iter().any(|mark| text.contains(mark)));
        match self.status.as_u16() {
            _ if is_challenge => Verdict::Refused(format!("a bot challenge ({status})")),
            401 | 402 | 403 | 407 | 451 => Verdict::Refused(status),
            429 => Verdict::Throttled(status),
            503 => Verdict::Unavailable(status),
            408 | 500.. => Verdict::Glitch(status),
            301 | 302 | 303 | 307 | 308 => self.redirect(),
            400.. if service == Service::Robots => Verdict::Missing,
            404 | 410 if is_own_not_found(service, &text) => Verdict::Missing,
            404 if service.is_api() => {
                Verdict::Failed(format!("{status}; is this {}'s address?", service.name()))
            }
            200 if service == Service::Robots => Verdict::Body(text.into_owned()),
            200 if service.is_api() && is_json => judge_json(service, text.into_owned()),
            200 if service.is_api() => {
                Verdict::Glitch(format!("expected JSON, but got {content_type:?}"))
            }
            200 if !content_type.is_empty() && !content_type.contains("html") => {
                Verdict::Failed(format!("expected HTML, but got {content_type:?}"))
            }
            200 if self.is_cut(&text) => Verdict::Glitch("the page breaks off".into()),
            200 => Verdict::Body(text.into_owned()),
            _ => Verdict::Failed(status),
        }
    }

    fn redirect(&self) -> Verdict {
        // Sites put unescaped UTF-8 here, which `to_str` would reject.
        let location = self.headers.get(header::LOCATION);
        let location = location.map(|value| String::from_utf8_lossy(value.as_bytes()));
        match location.and_then(|location| self.url.join(&location).ok()) {
            Some(url) => Verdict::Moved(url),
            None => Verdict::Failed("a redirect that names no address".into()),
        }
    }

    /// Where only the closed connection ends a body, nothing but the markup shows that it was cut.
    fn is_cut(&self, page: &str) -> bool {
        let is_framed = [header::CONTENT_LENGTH, header::TRANSFER_ENCODING]
            .iter()
            .any(|name| self.headers.contains_key(name));
        !is_framed && {
            let page = page.to_ascii_lowercase();
            page.contains("<html") && !page.contains("</html") && !page.contains("</body")
        }
    }
}

/// Whether a 404 is about the thing asked for, and not the sign of a wrong base address.
fn is_own_not_found(service: Service, text: &str) -> bool {
    let json = || serde_json::from_str::<Value>(text).unwrap_or_default();
    match service {
        Service::Lrclib => json()["name"] == "TrackNotFound",
        Service::MusicBrainz => json()["error"].is_string(),
        Service::Wiki | Service::VocaDb => false,
        Service::Site | Service::Robots => true,
    }
}

fn judge_json(service: Service, text: String) -> Verdict {
    let json: Value = match serde_json::from_str(&text) {
        Ok(json) => json,
        Err(error) => return Verdict::Glitch(format!("broken JSON: {error}")),
    };
    let (code, message) = match (service, &json["error"]) {
        (Service::Wiki, Value::Object(_)) => (&json["error"]["code"], &json["error"]["info"]),
        (_, Value::Null) if json["statusCode"].is_null() => return Verdict::Body(text),
        (_, Value::Null) => (&json["name"], &json["message"]),
        (_, error) => (&Value::Null, error),
    };
    let code = code.as_str().unwrap_or("error");
    let message = message.as_str().unwrap_or("no reason given");
    let said = format!("{code}: {message}").chars().take(300).collect();
    match code {
        "maxlag" | "ratelimited" => Verdict::Throttled(said),
        "missingtitle" | "TrackNotFound" => Verdict::Missing,
        "invalidtitle" | "invalidcategory" | "ValidationError" => Verdict::Failed(said),
        "readapidenied" | "permissiondenied" | "blocked" => Verdict::Refused(said),
        _ => Verdict::Glitch(said),
    }
}
