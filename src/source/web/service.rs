//! The kinds of site that are asked, and what their operators demand.

use url::{Host, Url};

use super::settings::Settings;

const VOCADB_DAILY_CAP: u32 = 500;
/// The operators whose rules are known, by their domains.
const DOMAINS: [(&str, Service); 8] = [
    ("wikipedia.org", Service::Wiki),
    ("wikisource.org", Service::Wiki),
    ("wikimedia.org", Service::Wiki),
    ("musicbrainz.org", Service::MusicBrainz),
    ("lrclib.net", Service::Lrclib),
    ("vocadb.net", Service::VocaDb),
    ("utaitedb.net", Service::VocaDb),
    ("touhoudb.com", Service::VocaDb),
];
/// The least pause before another machine's page, in seconds.
const LEAST_SITE_PACE: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Service {
    Wiki,
    MusicBrainz,
    Lrclib,
    VocaDb,
    /// HTML pages, which robots.txt governs. The others are APIs with policies of their own.
    Site,
    Robots,
}

impl Service {
    pub fn name(self) -> &'static str {
        match self {
            Self::Wiki => "Wikimedia",
            Self::MusicBrainz => "MusicBrainz",
            Self::Lrclib => "LRCLIB",
            Self::VocaDb => "VocaDB",
            Self::Site | Self::Robots => "the site",
        }
    }

    /// Seconds from the end of one request to the start of the next.
    fn pace(self) -> f64 {
        match self {
            Self::Wiki | Self::Lrclib => 0.5,
            Self::MusicBrainz => 1.0,
            Self::VocaDb | Self::Site | Self::Robots => 2.0,
        }
    }

    fn daily_cap(self) -> Option<u32> {
        (self == Self::VocaDb).then_some(VOCADB_DAILY_CAP)
    }

    pub fn is_api(self) -> bool {
        !matches!(self, Self::Site | Self::Robots)
    }
}

/// Whoever answers at an address, with the rules for asking them.
#[derive(Debug, PartialEq)]
pub struct Operator {
    /// Requests under one name share one budget.
    pub name: String,
    pub pace: f64,
    pub daily_cap: Option<u32>,
}

impl Operator {
    /// Settings can relax the rules only for a mirror of an API, or for a site on this machine.
    pub fn at(url: &Url, service: Service, settings: &Settings) -> Self {
        let host = url.host_str().unwrap_or_default().trim_end_matches('.');
        let pace = settings.pace.0.unwrap_or(service.pace());
        let daily_cap = settings.daily_cap.map(u32::from);
        let known = DOMAINS.iter().find(|(domain, _)| {
            let prefix = host.strip_suffix(domain);
            prefix.is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('.'))
        });
        if let Some(&(_, owner)) = known {
            return Self {
                name: owner.name().into(),
                pace: pace.max(owner.pace()),
                daily_cap: daily_cap.into_iter().chain(owner.daily_cap()).min(),
            };
        }
        let port = url.port().map_or_default(|port| format!(":{port}"));
        let place = format!("{}{port}", host.trim_start_matches("www."));
        let (name, least_pace) = match service {
            Service::Wiki => (service.name().into(), 0.0),
            _ if service.is_api() => (format!("{} at {place}", service.name()), 0.0),
            _ if is_loopback(url) => (place, 0.0),
            _ => (place, LEAST_SITE_PACE),
        };
        Self {
            name,
            pace: pace.max(least_pace),
            daily_cap: daily_cap.or(service.daily_cap()),
        }
    }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Whether an address is a web address on the host and port of another.
pub fn same_host(url: &Url, other: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
        && url.host() == other.host()
        && url.port() == other.port()
}
