//! `kashi scrape`.

use std::path::PathBuf;

use anyhow::{Context as _, Result};

use super::{Context, RecipeFlags};
use crate::pipeline::recipe::Recipe;
use crate::pipeline::{self, scrape};
use crate::source::web::Options;
use crate::store::Store;
use crate::text::Analyser;

/// Fetch a recipe's artist lists, then their lyrics; run it again to resume or refresh
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kashi scrape corpora/scrape/hip-hop-gospel.toml --set contact=you@example.org --limit 20
  kashi scrape my-corpus.toml --dry-run
  kashi scrape my-corpus.toml --relist

Lyrics are usually under copyright: keep what you fetch to yourself.")]
pub struct Command {
    /// A recipe with [[scrape.source]] entries
    recipe: PathBuf,
    #[command(flatten)]
    recipe_flags: RecipeFlags,
    #[command(flatten)]
    options: Options,
    /// Ask for the lists of artists and titles again now, however fresh they are
    #[arg(long)]
    relist: bool,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut recipe = Recipe::read(&self.recipe, &self.recipe_flags.set)?;
        if let Some(settings) = recipe.scrape.as_mut().filter(|_| self.relist) {
            settings.list_days = 0.0;
        }
        let settings = (recipe.scrape.as_ref()).filter(|scrape| !scrape.sources.is_empty());
        let settings = settings.with_context(|| {
            let recipe = self.recipe.display();
            format!("{recipe} has no [[scrape.source]]; `kashi run` reads a recipe's files")
        })?;
        if self.options.dry_run {
            let scratch = tempfile::tempdir()?;
            let store = match context.db.exists() {
                true => context.open()?,
                false => Store::create(&scratch.path().join("empty.db"))?,
            };
            return context.print(&scrape::plan(&store, settings)?);
        }
        let analyser = Analyser::new(recipe.analysis.clone())?;
        let store = Store::create(&context.db)?;
        pipeline::claim(&store, &recipe)?;
        let outcome = scrape::refresh_up_to(&store, &analyser, settings, self.options.limit);
        let printed = context.print(&store.scrape_summary(&settings.source_names())?);
        outcome.and(printed)
    }
}
