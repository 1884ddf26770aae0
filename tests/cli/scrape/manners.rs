//! What operators are owed: a contact, a pace and a daily cap.

use std::time::Duration;

use kashi::source::web::{Operator, Service, Settings};

use super::mock::{Mock, Request, Response};
use super::world::{SCRAPE, World, artists, titles};
use crate::workdir::Workdir;

pub fn least_gap(log: &[Request]) -> Duration {
    let gaps = log.windows(2).map(|pair| pair[1].at - pair[0].at);
    gaps.min().unwrap()
}

#[test]
fn each_operator_keeps_its_pace_across_sources_and_runs_while_others_go_on() {
    let world = World::new(artists(4, 2));
    let workdir = Workdir::new();
    let second = "[[scrape.source]]\nname = 'more'\nartists = ['Artist A']";
    world.recipe(&workdir, "pace = 0.1", second);
    workdir.ok(&["scrape", "recipe.toml", "--limit", "3"]);
    workdir.ok(&SCRAPE);

    let (brainz, lrclib) = (world.brainz.take_log(), world.lrclib.take_log());
    assert_eq!((brainz.len(), lrclib.len()), (10, 10));
    assert!(least_gap(&brainz).min(least_gap(&lrclib)) >= Duration::from_millis(100));
    assert!(lrclib[0].at < brainz[9].at);
    let agent = format!("kashi/{} (tester@example.org) ", env!("CARGO_PKG_VERSION"));
    assert!(
        brainz
            .iter()
            .chain(&lrclib)
            .all(|it| it.agent.starts_with(&agent))
    );
}

#[test]
fn by_default_musicbrainz_is_asked_once_a_second_even_by_the_next_run() {
    let world = World::new(artists(1, 0));
    let workdir = Workdir::new();
    let source = "name = 'one'\nartists = ['Artist A']\nids = { 'Artist A' = 'id-A' }";
    world.recipe_of(&workdir, "pace = 'default'\nlist-days = 0", source);
    workdir.ok(&SCRAPE);
    workdir.ok(&SCRAPE);
    assert!(least_gap(&world.brainz.take_log()) >= Duration::from_secs(1));
}

/// Only works the rules out: no address here is asked.
#[test]
fn settings_cannot_relax_a_real_operators_rules() {
    let settings: Settings = toml::from_str("pace = 0\ndaily-cap = 100000").unwrap();
    let cases = [
        (
            "https://ja.wikisource.org",
            Service::Wiki,
            "Wikimedia",
            0.5,
            100_000,
        ),
        (
            "https://en.wikipedia.org.",
            Service::Site,
            "Wikimedia",
            0.5,
            100_000,
        ),
        (
            "https://MusicBrainz.org:8443",
            Service::MusicBrainz,
            "MusicBrainz",
            1.0,
            100_000,
        ),
        (
            "https://lrclib.net",
            Service::Lrclib,
            "LRCLIB",
            0.5,
            100_000,
        ),
        ("https://vocadb.net", Service::VocaDb, "VocaDB", 2.0, 500),
        (
            "https://www.example.org",
            Service::Site,
            "example.org",
            1.0,
            100_000,
        ),
        (
            "https://example.org",
            Service::Lrclib,
            "LRCLIB at example.org",
            0.0,
            100_000,
        ),
    ];
    for (url, service, name, pace, cap) in cases {
        let expected = Operator {
            name: name.into(),
            pace,
            daily_cap: Some(cap),
        };
        assert_eq!(
            Operator::at(&url.parse().unwrap(), service, &settings),
            expected
        );
    }
}

#[test]
fn the_daily_cap_holds_across_runs_until_the_next_day() {
    let world = World::new(artists(1, 4));
    let workdir = Workdir::new();
    world.recipe(&workdir, "daily-cap = 3", "");
    assert!(workdir.said(&SCRAPE).contains("daily cap"));
    workdir.ok(&SCRAPE);
    assert_eq!((world.lrclib.requests(), titles(&workdir).len()), (3, 3));

    let database = rusqlite::Connection::open(workdir.path("kashi.db")).unwrap();
    database
        .execute("update operator set day = day - 1", [])
        .unwrap();
    workdir.ok(&SCRAPE);
    assert_eq!(titles(&workdir).len(), 4);
}

#[test]
fn without_a_usable_contact_nothing_is_asked() {
    let world = World::new(artists(1, 1));
    let workdir = world.workdir();
    let recipe = workdir.read("recipe.toml");
    for contact in ["", "contact = 'me'", r#"contact = "a@example.org\r\nX: y""#] {
        let recipe = recipe.replace("contact = 'tester@example.org'", contact);
        workdir.write("recipe.toml", recipe);
        workdir.fails(&SCRAPE, &["contact", "your own e-mail address"]);
    }
    assert_eq!(world.take_counts(), [0, 0, 0]);
}

#[test]
fn this_machine_is_not_asked_through_a_proxy() {
    let (world, proxy) = (World::new(artists(1, 1)), Mock::new(|_| Response::html("")));
    let workdir = world.workdir();
    let mut process = workdir.process(&SCRAPE);
    process.env_remove("no_proxy").env_remove("NO_PROXY");
    process.envs(["http_proxy", "HTTP_PROXY"].map(|name| (name, &proxy.address)));
    assert!(process.output().unwrap().status.success());
    assert_eq!((proxy.requests(), titles(&workdir).len()), (0, 1));
}
