//! Sites that misbehave.

use std::time::Duration;

use serde_json::json;

use super::mock::{HTML, JSON, Mock, Response};
use super::world::{SCRAPE, World, artists, outcomes, recordings, texts, titles, wiki_error};
use crate::workdir::Workdir;

const CUT: &str =
    "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 900\r\n\r\n{\"id\": 1";

#[test]
fn run_goes_from_a_list_to_a_report_through_every_passing_fault() {
    let world = World::new(artists(5, 8));
    world.wiki.once("/", wiki_error("maxlag"));
    world
        .wiki
        .once("/", wiki_error("internal_api_error_DBQueryError"));
    world.brainz.once("/artist", Response::new(503, &[], ""));
    let error = Response::json(200, json!({"error": "Try later", "help": ""}));
    world.brainz.once("/recording", error);
    let faults = [
        Response::new(429, &["Retry-After: 0"], ""),
        Response::new(502, &[HTML], "<h1>Bad gateway</h1>"),
        Response::html("Down for maintenance"),
        Response::json(
            200,
            json!({"message": "Oh", "name": "UnknownError", "statusCode": 500}),
        ),
        Response::new(200, &[JSON], "{\"id\": 1, \"plainLy"),
        Response::raw(CUT),
        Response::raw(""),
        Response::Hang,
    ];
    for (number, fault) in faults.into_iter().enumerate() {
        world.lrclib.once(&format!("Song+A{number}"), fault);
    }
    let workdir = Workdir::new();
    let model = "[[model]]\nname = 'words'\nkind = 'ngram'\n[[eval]]\nmodels = ['words']";
    world.recipe(&workdir, "timeout = 1", model);

    workdir.ok(&["run", "recipe.toml"]);
    assert_eq!(titles(&workdir).len(), 40);
    assert_eq!(
        texts(&workdir, "select distinct outcome from fetches"),
        ["found"]
    );
    assert!(workdir.read("kashi-report/index.html").contains("hip-hop"));
}

#[test]
fn lasting_faults_fail_one_song_each_and_name_their_cause() {
    let world = World::new(artists(1, 6));
    let elsewhere = Mock::new(|_| Response::html(""));
    let huge = format!("\"{}\"", "a".repeat(17 << 20));
    let faults = [
        (
            Response::redirect("?track_name=Song+A0"),
            "more than 5 redirects",
        ),
        (
            Response::redirect(&elsewhere.address),
            "off the recipe's hosts",
        ),
        (Response::new(200, &[JSON], huge), "limit of 16 MiB"),
        (Response::html("Oh"), "expected JSON"),
        (Response::new(404, &[HTML], ""), "is this LRCLIB's address?"),
    ];
    for (number, (fault, _)) in faults.iter().enumerate() {
        (world.lrclib).always(&format!("Song+A{number}"), fault.clone());
    }
    let workdir = world.workdir();
    assert!(workdir.said(&SCRAPE).contains("5 failed"));
    let details = "select detail from fetches where outcome = 'failed' order by title";
    let details = texts(&workdir, details);
    assert_eq!(details.len(), faults.len());
    for (detail, (_, cause)) in details.iter().zip(faults) {
        assert!(detail.contains(cause), "{detail}");
    }
    assert_eq!(titles(&workdir), ["Song A5"]);
    assert_eq!(elsewhere.requests(), 0);
}

#[test]
fn retry_after_is_honoured_within_a_run_and_across_runs() {
    let world = World::new(artists(1, 2));
    let lag = json!({"error": {"code": "maxlag", "info": "Waiting"}}).to_string();
    (world.wiki).once("/", Response::new(200, &[JSON, "Retry-After: 1"], lag));
    let dates = [
        "Date: Mon, 01 Jan 2001 10:00:00 GMT",
        "Retry-After: Mon, 01 Jan 2001 11:00:00 GMT",
    ];
    world.lrclib.once("Song+A1", Response::new(429, &dates, ""));
    let workdir = world.workdir();

    workdir.fails(&SCRAPE, &["LRCLIB", "not to be asked for another"]);
    let log = world.wiki.take_log();
    assert!(log[1].at - log[0].at >= Duration::from_secs(1));
    assert_eq!(log[0].get("maxlag").unwrap(), "5");
    assert_eq!(titles(&workdir), ["Song A0"]);
    assert_eq!(world.take_counts()[2], 2);

    workdir.fails(&SCRAPE, &["not to be asked for another"]);
    assert_eq!(world.take_counts(), [0, 0, 0]);
}

#[test]
fn a_refusal_stops_its_source_at_once_while_others_finish() {
    let refusals = [
        (Response::new(403, &[HTML], "No"), "HTTP 403"),
        (
            Response::new(503, &["cf-mitigated: challenge"], ""),
            "bot challenge",
        ),
        (
            Response::html("<title>Just a moment...</title>"),
            "bot challenge",
        ),
    ];
    for (refusal, cause) in refusals {
        let world = World::new(artists(3, 3));
        world.lrclib.always("/", refusal);
        let other = super::site::two_pages();
        let workdir = Workdir::new();
        let more = format!("[[scrape.source]]\n{}", super::site::source(&other, ""));
        world.recipe(&workdir, "", &more);

        workdir.fails(&SCRAPE, &["rap was stopped", "refused", cause]);
        assert_eq!(world.lrclib.requests(), 1);
        assert_eq!(titles(&workdir), ["Page 1", "Page 2", "Page 3"]);
        let refused = "select count(*) from fetches where outcome = 'refused'";
        assert_eq!(workdir.value(refused), 1);
    }
}

#[test]
fn a_service_that_is_down_is_left_alone_and_its_failures_do_not_block_the_rest() {
    let world = World::new(artists(1, 30));
    world.lrclib.always("/", Response::new(400, &[], ""));
    let workdir = world.workdir();
    workdir.fails(&SCRAPE, &["10 fetches in a row from LRCLIB failed"]);
    assert_eq!(world.take_counts()[2], 10);

    world.lrclib.mend();
    world.lrclib.always("Song+A1", Response::new(400, &[], ""));
    workdir.output(&SCRAPE, "");
    workdir.ok(&SCRAPE);
    let found = outcomes(&workdir)
        .into_iter()
        .filter(|it| it.ends_with("found"));
    assert_eq!(found.count(), 19);
}

#[test]
fn endless_paging_ends() {
    let world = World::new(artists(1, 1));
    let endless = Mock::new(|request| {
        let offset = request.get("offset").map_or(0, |it| it.parse().unwrap());
        let page = vec![json!({"id": offset.to_string(), "title": "Song A0"})];
        Response::json(200, recordings(offset, usize::MAX, page))
    });
    let workdir = Workdir::new();
    world.recipe(&workdir, "max-pages = 7", "ids = { 'Artist A' = 'id-A' }");
    let recipe = workdir.read("recipe.toml");
    let line = |mock: &Mock| format!("musicbrainz = '{}'", mock.address);
    workdir.write(
        "recipe.toml",
        recipe.replace(&line(&world.brainz), &line(&endless)),
    );
    assert!(workdir.said(&SCRAPE).contains("beyond `max-pages` = 7"));
    assert_eq!(endless.requests(), 7);
    assert_eq!(titles(&workdir), ["Song A0"]);

    let page = json!({
        "continue": {"cmcontinue": "again", "continue": "-||"},
        "query": {"categorymembers": [{"ns": 0, "title": "Artist A"}]}
    });
    world.wiki.always("/", Response::json(200, page));
    world.recipe_of(&workdir, "", "name = 'rap'\ncategories = ['Rappers']");
    world.take_counts();
    assert!(
        workdir
            .said(&SCRAPE)
            .contains("the pages repeat themselves")
    );
    assert_eq!(world.take_counts()[0], 2);
}
