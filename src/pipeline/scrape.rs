//! The scraping stage: fetch what is new, failed or stale, then store the songs.

use anyhow::{Result, ensure};
use xxhash_rust::xxh3::xxh3_64;

use crate::corpus::{self, Refresh};
use crate::progress::{say, warn};
use crate::source::files;
use crate::source::web::{self, Options, Report, Source, Stop};
use crate::store::Store;
use crate::table::Table;
use crate::text::Analyser;

/// Brings every scraped source up to date.
pub fn refresh(store: &Store, analyser: &Analyser, settings: &web::Settings) -> Result<()> {
    refresh_up_to(store, analyser, settings, None)
}

/// Asks for at most `limit` songs of each source. It fails if a source was stopped, but only
/// after all that was fetched has been stored.
pub fn refresh_up_to(
    store: &Store,
    analyser: &Analyser,
    settings: &web::Settings,
    limit: Option<usize>,
) -> Result<()> {
    settings.contact()?;
    let corrections = store.corrections()?;
    let (mut sources, mut signatures) = (Vec::new(), Vec::new());
    for source in &settings.sources {
        let signature = signature(analyser, settings, source)?;
        if corrections.is_removed(&source.name, "", None) {
            say(format_args!(
                "{}: left out, as you removed it (see the corrections view)",
                source.name
            ));
        } else if store.is_settled(&source.name, signature, web::now())? {
            say(format_args!(
                "{}: up to date; `kashi scrape --relist` asks for its lists again now",
                source.name
            ));
        } else {
            store.unsettle(&source.name)?;
            sources.push(source);
            signatures.push(signature);
        }
    }
    let options = Options {
        limit,
        dry_run: false,
    };
    let reports = web::fetch(store, settings, &sources, options)?;

    let mut errors = Vec::new();
    for ((source, signature), report) in sources.iter().zip(signatures).zip(reports) {
        let (name, report) = (&source.name, report?);
        // The cache holds every song's last good reply, so what it lacks is truly gone.
        let refresh = Refresh {
            source: name,
            from_recipe: true,
            prune: true,
        };
        let changes = corpus::ingest(store, analyser, &refresh, |found| {
            web::songs(store, source, found)
        })?;
        say(format_args!("{name}: {changes}"));
        tell_what_is_left(store, name, &report)?;

        let has_songs = changes.added + changes.changed + changes.unchanged > 0;
        let error = match &report.stop {
            Some(Stop::Broken(why)) => Some(format!("{name} was stopped: {why}")),
            _ if !report.unread_lists.is_empty() => Some(format!(
                "{name}: nothing could be read from {}",
                report.unread_lists.join(", ")
            )),
            _ if report.problems > 0 && !has_songs => {
                Some(format!("{name}: no song could be fetched"))
            }
            _ => None,
        };
        if error.is_none() && report.problems + report.waiting() + changes.faults == 0 {
            store.settle(name, signature, report.stale_at.unwrap_or(0.0))?;
        }
        errors.extend(error);
    }
    ensure!(errors.is_empty(), errors.join("\n"));
    Ok(())
}

fn tell_what_is_left(store: &Store, name: &str, report: &Report) -> Result<()> {
    if let Some(Stop::Paused(why)) = &report.stop {
        say(format_args!("{name}: {why}"));
    }
    if let waiting @ 1.. = report.waiting() {
        say(format_args!(
            "{name}: at least {waiting} more to ask for; the next run goes on from here"
        ));
    }
    if let problems @ 1.. = report.problems {
        warn(format_args!(
            "{name}: {problems} failed, refused or cut short, and no song was removed for it; see the `fetches` view"
        ));
    }
    if let doubts @ 1.. = store.doubtful_artists(name)? {
        warn(format_args!(
            "{name}: {doubts} listed artists have namesakes and were not asked for; pick among the candidates in the `artist_matches` view with the source's `ids`"
        ));
    }
    Ok(())
}

/// Changes whenever the same replies could give other songs.
fn signature(analyser: &Analyser, settings: &web::Settings, source: &Source) -> Result<i64> {
    let names = source.artists_file.as_deref().map(files::read_names);
    let inputs = (
        env!("CARGO_PKG_VERSION"),
        analyser.fingerprint(),
        settings,
        names.transpose()?,
    );
    Ok(xxh3_64(format!("{inputs:?}").as_bytes()) as i64)
}

/// What a refresh would ask for first. More comes to light as lists are read.
pub fn plan(store: &Store, settings: &web::Settings) -> Result<Table> {
    let sources: Vec<_> = settings.sources.iter().collect();
    let options = Options {
        limit: None,
        dry_run: true,
    };
    let mut table = Table::new(&["source", "kind", "current", "to_ask", "first"]);
    for (source, report) in (sources.iter()).zip(web::fetch(store, settings, &sources, options)?) {
        for (kind, tally) in report?.tallies {
            table.push([
                source.name.as_str().into(),
                kind.name().into(),
                tally.current.into(),
                tally.waiting.into(),
                tally.first_waiting.map(String::from).into(),
            ]);
        }
    }
    Ok(table)
}
