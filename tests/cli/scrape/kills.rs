//! SIGKILL at random moments of importing, fetching and storing.

use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::json;

use super::world::{SCRAPE, World, artists, lyrics, outcomes};
use crate::workdir::Workdir;

const IMPORT: [&str; 4] = ["import", "songs.jsonl", "--genre", "gospel"];

/// Runs a command and kills it once `wait` returns. Says whether it was still running.
fn kill_after(workdir: &Workdir, args: &[&str], wait: impl FnOnce(&mut Child)) -> bool {
    let mut process = workdir.process(args);
    let process = process.stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = process.spawn().unwrap();
    wait(&mut child);
    child.kill().unwrap();
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    std::assert_matches!(output.status.code(), None | Some(0), "{said}");
    !output.status.success()
}

#[test]
fn killed_at_fifty_moments_it_resumes_to_the_same_corpus() {
    let world = World::new(artists(3, 5));
    let fresh = || {
        let song =
            |seed| json!({"title": format!("File {seed}"), "lyrics": lyrics(seed)}).to_string();
        let workdir = world.workdir();
        workdir.write(
            "songs.jsonl",
            (500..520).map(song).collect::<Vec<_>>().join("\n"),
        );
        world.take_counts();
        workdir
    };
    let corpus = |workdir: &Workdir| {
        let lines = workdir.sql(
            "select artist, title, year, split, excluded, stanza_no, text
             from songs left join lines using (song_id) order by title, line_no",
        );
        (
            lines,
            outcomes(workdir),
            workdir.sql("select * from genre_stats"),
        )
    };
    let requests = || world.wiki.requests() + world.brainz.requests() + world.lrclib.requests();

    let (whole, start) = (fresh(), Instant::now());
    whole.ok(&IMPORT);
    let importing = start.elapsed();
    whole.ok(&SCRAPE);
    let all_requests = requests();
    let storing = world.lrclib.take_log().last().unwrap().at.elapsed();
    let expected = corpus(&whole);

    let mut random = Xoshiro256PlusPlus::seed_from_u64(4);
    let (mut in_import, mut in_fetching, mut in_storing) = (0, 0, 0);
    while in_import < 15 || in_fetching < 20 || in_storing < 15 {
        let workdir = fresh();
        // The moments come later and later, until a run outlives its own.
        let mut patience = 0.25;
        while kill_after(&workdir, &IMPORT, |_| {
            sleep(importing.mul_f64(patience * random.random::<f64>()))
        }) {
            in_import += 1;
            patience *= 1.5;
        }
        let (mut patience, mut repeats) = (0.25, 0);
        loop {
            // Counted in requests, so that a slow machine is killed no earlier.
            let moment = all_requests.min(requests() + random.random_range(1..10));
            let is_late = moment == all_requests;
            let span = if is_late {
                storing.mul_f64(patience)
            } else {
                Duration::from_millis(2)
            };
            let wait = |child: &mut Child| {
                while requests() < moment && child.try_wait().unwrap().is_none() {
                    sleep(Duration::from_micros(200));
                }
                sleep(span.mul_f64(random.random()));
            };
            if !kill_after(&workdir, &SCRAPE, wait) {
                break;
            } else if is_late {
                in_storing += 1;
                patience *= 1.5;
            } else {
                in_fetching += 1;
            }
            // A request to each of two operators may have been under way.
            repeats += 2;
        }
        assert!(
            requests() <= all_requests + repeats,
            "finished work was done again"
        );
        assert_eq!(corpus(&workdir), expected);
        let database = rusqlite::Connection::open(workdir.path("kashi.db")).unwrap();
        let check = database.query_row("pragma integrity_check", [], |row| row.get(0));
        assert_eq!(check, Ok("ok".to_owned()));
    }
}
