//! `kashi run`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::{Context, RecipeFlags, stats, stdout};
use crate::pipeline::{self, recipe::Recipe};
use crate::progress::say;
use crate::report;
use crate::store::Store;
use crate::table::Format;

/// Run every stage of a recipe that is stale, ending with the report
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kashi run
  kashi run corpora/gospel.toml --set data=../data --db gospel.db")]
pub struct Command {
    /// A TOML recipe [default: the built-in sample, which needs no network]
    recipe: Option<PathBuf>,
    #[command(flatten)]
    flags: RecipeFlags,
    /// The report's folder, in place of the recipe's
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut recipe = match &self.recipe {
            Some(path) => Recipe::read(path, &self.flags.set)?,
            None => Recipe::sample(&self.flags.set)?,
        };
        recipe.report.out = self.out.or(recipe.report.out);
        let store = Store::create(&context.db)?;
        let outcome = pipeline::run(&store, &recipe)?;
        let printed = print(&store, &outcome, context);
        outcome
            .failures
            .iter()
            .for_each(|failure| say(format_args!("error: {failure:#}")));
        if !outcome.failures.is_empty() {
            bail!("the report lacks what could not be measured");
        }
        printed
    }
}

fn print(store: &Store, outcome: &pipeline::Outcome, context: &Context) -> Result<()> {
    let (models, report) = (
        report::model_table(store)?,
        format!("Report: {}", outcome.report.display()),
    );
    if context.format != Format::Table {
        say(report);
        return context.print(&models);
    }
    let mut out = stdout();
    let models = Some(models).filter(|models| !models.rows.is_empty());
    for (heading, table) in [("Genres", stats::genre_table(store)?), ("Models", models)] {
        if let Some(table) = table {
            writeln!(out, "{heading}")?;
            table.write(Format::Table, &mut out)?;
            writeln!(out)?;
        }
    }
    for (model, lines) in &outcome.verses {
        writeln!(out, "Written by {model}\n  {}\n", lines.join("\n  "))?;
    }
    writeln!(out, "{report}")?;
    Ok(out.flush()?)
}
