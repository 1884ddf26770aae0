//! Takes a recipe through every stage that is stale.

use std::path::PathBuf;

use anyhow::{Context, Error, Result, bail, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::models::{self, Loaded};
use super::recipe::{Placed, Recipe};
use super::{evaluate, import, sample, scrape, train, writing};
use crate::corpus::{self, Refresh};
use crate::progress::{say, warn};
use crate::report;
use crate::source::web;
use crate::store::{Selection, Store};
use crate::text::Analyser;

/// The lines to show from each of so many models.
const VERSE_LINES: usize = 4;
const VERSES: usize = 4;

/// What a run has to show.
pub struct Outcome {
    /// A few lines from one model of each set of songs, by model name.
    pub verses: Vec<(String, Vec<String>)>,
    pub report: PathBuf,
    /// Measurements that failed. They do not keep the others out of the report.
    pub failures: Vec<Error>,
}

/// Does whatever the recipe asks that the database does not hold yet.
pub fn run(store: &Store, recipe: &Recipe) -> Result<Outcome> {
    // A mistaken path is found before anything is removed.
    for Placed { place, step } in recipe.sources.iter().filter(|_| !recipe.built_in) {
        ensure!(
            step.path.exists(),
            "{place}: there is no {}; correct the path, or the setting in it",
            step.path.display()
        );
    }
    claim(store, recipe)?;
    refresh_corpus(store, recipe)?;
    ensure!(
        !store.languages(&Selection::default())?.is_empty(),
        "the corpus is empty; add a [[source]] that holds lyrics, or see in `kashi status` why its songs were excluded"
    );
    for Placed { place, step } in &recipe.models {
        let train = || {
            if step.is_met(store)? {
                Ok(())
            } else {
                train::train(store, step)
            }
        };
        train().with_context(|| format!("{place}: cannot train {:?}", step.common.name))?;
    }
    let evaluations = recipe.evaluations.iter().map(|Placed { place, step }| {
        evaluate::evaluate(store, &step.models, &step.settings)
            .map(drop)
            .context(place.clone())
    });
    let writings = recipe.writings.iter().map(|Placed { place, step }| {
        writing::measure(store, &step.models, &step.settings).context(place.clone())
    });
    let failures = evaluations
        .chain(writings)
        .filter_map(Result::err)
        .collect();
    Ok(Outcome {
        failures,
        report: refresh_report(store, recipe)?,
        verses: verses(store, recipe),
    })
}

/// Makes the database this recipe's. Two recipes in one would drop each other's songs.
pub fn claim(store: &Store, recipe: &Recipe) -> Result<()> {
    let database = store.path().display();
    match store.setting("recipe")?.as_deref() {
        Some(owner) if owner == recipe.name => return Ok(()),
        Some(sample::NAME) => {
            say(format_args!("removing the sample from {database}"));
            remove_sample_models(store)?;
        }
        Some(owner) => bail!(
            "{database} holds the corpus of the recipe {owner:?}; pass --db with another file, or, if this is that recipe, give it name = {owner:?}"
        ),
        None => ensure!(
            !recipe.built_in || store.sources()?.is_empty(),
            "{database} holds songs of your own, and the sample must not mix with them; pass --db with another file, or name a recipe"
        ),
    }
    store.set_setting("recipe", Some(&recipe.name))
}

/// Its songs go as those of any source that has left the recipe.
fn remove_sample_models(store: &Store) -> Result<()> {
    let requests = Recipe::sample(&[])?.models;
    for model in store.models()? {
        // A blend's parts are named after it.
        let whole = model.name.split('.').next();
        if requests
            .iter()
            .any(|it| Some(&*it.step.common.name) == whole)
        {
            models::remove(store, &model.name)?;
        }
    }
    Ok(())
}

fn refresh_corpus(store: &Store, recipe: &Recipe) -> Result<()> {
    let analyser = Analyser::new(recipe.analysis.clone())?;
    for Placed {
        place,
        step: source,
    } in &recipe.sources
    {
        let refresh = Refresh {
            source: &source.name,
            from_recipe: true,
            prune: true,
        };
        let changes = match recipe.built_in {
            true => sample::import(store, &analyser, &refresh, source),
            false => import::import(store, &analyser, &refresh, &source.path, &source.settings),
        };
        if let Some(changes) = changes.with_context(|| place.clone())? {
            say(format_args!("{}: {changes}", source.name));
        }
    }
    if let Some(settings) = &recipe.scrape {
        scrape::refresh(store, &analyser, settings)?;
    }
    let mut named: Vec<String> = recipe
        .scrape
        .iter()
        .flat_map(web::Settings::source_names)
        .collect();
    named.extend(recipe.sources.iter().map(|source| source.step.name.clone()));
    for source in store
        .sources()?
        .iter()
        .filter(|source| source.from_recipe && !named.contains(&source.name))
    {
        let gone = corpus::drop_source(store, source)?.gone;
        say(format_args!(
            "{}: not in the recipe, so its {gone} songs are gone",
            source.name
        ));
    }
    Ok(())
}

/// Writes the report, unless the page that is there was made from this recipe and these data.
fn refresh_report(store: &Store, recipe: &Recipe) -> Result<PathBuf> {
    let stamp = |page: &PathBuf| {
        let data = store.query(
            "select (select count(*) || '/' || sum(input_hash % 1000000007) from song),
                (select group_concat(model_id) from model),
                (select count(*) || '/' || total(value) from all_results),
                (select count(*) from comparisons),
                (select count(*) from writing_measures)",
            [],
        )?;
        let made_from = format!("{recipe:?}{data:?}{}", env!("CARGO_PKG_VERSION"));
        let page_hash = xxh3_64(&std::fs::read(page).unwrap_or_default());
        anyhow::Ok(format!("{:x}/{page_hash:x}", xxh3_64(made_from.as_bytes())))
    };
    let page = recipe.report.page();
    if store.setting("report")? == Some(stamp(&page)?) {
        return Ok(page);
    }
    let page = report::write(store, &recipe.report)?;
    store.set_setting("report", Some(&stamp(&page)?))?;
    Ok(page)
}

fn verses(store: &Store, recipe: &Recipe) -> Vec<(String, Vec<String>)> {
    let mut firsts: Vec<&train::Common> = Vec::new();
    for model in recipe.models.iter().map(|model| &model.step.common) {
        if firsts
            .iter()
            .all(|first| first.selection != model.selection)
        {
            firsts.push(model);
        }
    }
    let write = |name: &String| {
        let lines = Loaded::open(store, name)
            .and_then(|model| model.lyricist().sample(VERSE_LINES, train::Common::SEED));
        Some((
            name.clone(),
            lines
                .inspect_err(|error| warn(format_args!("{name} wrote nothing: {error:#}")))
                .ok()?,
        ))
    };
    firsts
        .into_iter()
        .take(VERSES)
        .filter_map(|model| write(&model.name))
        .collect()
}
