//! The values of a recipe's `[scrape]`. Each is checked as it is read, so that errors name their line.

use scraper::Selector;
use serde::{Deserialize, Deserializer, de::Error};
use url::Url;

/// A CSS selector, with its text for messages.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Css {
    pub text: String,
    pub selector: Selector,
}

impl TryFrom<String> for Css {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let selector = Selector::parse(&text)
            .map_err(|_| format!("{text:?} is not a CSS selector, such as \"div.lyrics\""))?;
        Ok(Self { text, selector })
    }
}

impl std::fmt::Debug for Css {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "`{}`", self.text)
    }
}

/// A web address.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Address(pub Url);

impl TryFrom<String> for Address {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match Url::parse(&text) {
            Ok(url) if !url.username().is_empty() || url.password().is_some() => {
                Err("an address must not hold a password or user: it is stored with songs".into())
            }
            Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(Self(url)),
            _ => Err(format!(
                "{text:?} is not an address that begins with https:// or http://"
            )),
        }
    }
}

impl Address {
    /// An API's endpoint under this address, which may end with the API's `root` already.
    pub(super) fn endpoint(&self, root: &str, path: &str, query: &[(&str, &str)]) -> Url {
        let base = self.0.path().trim_end_matches('/');
        let base = base.trim_suffix(root);
        let mut url = self.0.clone();
        url.set_path(&format!("{base}{root}{path}"));
        url.set_query(None);
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        url
    }
}

/// How an operator can reach whoever runs the job.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Contact(pub String);

impl TryFrom<String> for Contact {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.trim();
        let is_mail = (text.split_once('@'))
            .is_some_and(|(user, domain)| !user.is_empty() && domain.contains('.'));
        let is_page = text.contains("https://") || text.contains("http://");
        let fits_header = text.len() <= 200
            && (text.chars()).all(|c| matches!(c, ' '..='~') && !matches!(c, '(' | ')' | '\\'));
        match (is_mail || is_page) && fits_header {
            true => Ok(Self(text.into())),
            false => Err(format!(
                "the contact {text:?} must be your own e-mail address or web page, in ASCII without brackets"
            )),
        }
    }
}

/// An artist's id: MusicBrainz's is text and VocaDB's a number.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Id(pub String);

impl TryFrom<toml::Value> for Id {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let is_id = |id: &str| {
            !id.is_empty() && (id.chars()).all(|c| c.is_ascii_alphanumeric() || c == '-')
        };
        match value {
            toml::Value::Integer(id @ 0..) => Ok(Self(id.to_string())),
            toml::Value::String(id) if is_id(&id) => Ok(Self(id)),
            _ => Err("expected the id that ends the address of the artist's page"),
        }
    }
}

/// Seconds between requests to one operator; `None` is each operator's own.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Pace(pub Option<f64>);

impl TryFrom<toml::Value> for Pace {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        match value.as_str() {
            Some("default") => Ok(Self(None)),
            _ => Ok(Self(Some(number(&value)?))),
        }
    }
}

/// A number of seconds or days. It may be text, as `[settings]` are.
fn number(value: &toml::Value) -> Result<f64, String> {
    let number = match value {
        toml::Value::Integer(number) => Some(*number as f64),
        toml::Value::Float(number) => Some(*number),
        other => other.as_str().and_then(|text| text.parse().ok()),
    };
    let in_range = number.filter(|number| (0.0..=100_000.0).contains(number));
    in_range.ok_or_else(|| format!("expected a number from 0 to 100000, not {value}"))
}

pub fn amount<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    number(&toml::Value::deserialize(deserializer)?).map_err(D::Error::custom)
}

pub fn positive<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    match amount(deserializer)? {
        0.0 => Err(D::Error::custom("expected a number above 0")),
        number => Ok(number),
    }
}

pub fn one_or_more<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Address>, D::Error> {
    let values = match toml::Value::deserialize(deserializer)? {
        toml::Value::Array(values) if !values.is_empty() => values,
        value => vec![value],
    };
    let address = |value: toml::Value| match value {
        toml::Value::String(text) => text.try_into().map_err(D::Error::custom),
        _ => Err(D::Error::custom("expected an address, or a list of them")),
    };
    values.into_iter().map(address).collect()
}
