//! The command line. Each command parses, calls the library and prints.

mod analyze;
mod blind;
mod completions;
mod concordance;
mod correct;
mod eval;
mod export;
mod export_songs;
mod fill;
mod generate;
mod import;
mod prepare;
mod rank;
mod report;
mod run;
mod schema;
mod scrape;
mod snapshot;
mod sql;
mod stats;
mod status;
mod train;

use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::pipeline::import::Analysis as AnalysisFlags;
use crate::progress::say;
use crate::store::{self, Store};
use crate::table::{Format, Table};

/// Collect, analyse, model and write Japanese and English lyrics
#[derive(Parser)]
#[command(
    name = "kashi",
    version,
    after_help = "Start with `kashi run`, which takes a built-in sample through every stage."
)]
struct Cli {
    #[command(flatten)]
    context: Context,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Command),
    Import(import::Command),
    Scrape(scrape::Command),
    Status(status::Command),
    Stats(stats::Command),
    Sql(sql::Command),
    Schema(schema::Command),
    Concordance(concordance::Command),
    Analyze(analyze::Command),
    Prepare(prepare::Command),
    Correct(correct::Correct),
    Remove(correct::Remove),
    Undo(correct::Undo),
    Train(train::Command),
    Eval(eval::Command),
    Rank(rank::Command),
    Generate(generate::Command),
    Fill(fill::Command),
    Blind(blind::Command),
    Report(report::Command),
    Snapshot(snapshot::Command),
    Export(export::Command),
    Completions(completions::Command),
}

/// The flags that every command takes.
#[derive(clap::Args)]
struct Context {
    /// The database
    #[arg(
        long,
        global = true,
        value_name = "FILE",
        default_value = "kashi.db",
        display_order = 900
    )]
    db: PathBuf,
    /// How to print tables
    #[arg(long, global = true, value_enum, default_value_t, display_order = 901)]
    format: Format,
}

impl Context {
    fn open(&self) -> Result<Store> {
        Store::open(&self.db)
    }

    fn print(&self, table: &Table) -> Result<()> {
        Ok(table.write(self.format, &mut stdout())?)
    }
}

/// Buffered standard output; flush it. Unlike `println!`, writing to it fails without a panic.
fn stdout() -> BufWriter<StdoutLock<'static>> {
    BufWriter::new(io::stdout().lock())
}

fn print_lines(lines: impl IntoIterator<Item = impl std::fmt::Display>) -> Result<()> {
    let mut out = stdout();
    lines
        .into_iter()
        .try_for_each(|line| writeln!(out, "{line}"))?;
    Ok(out.flush()?)
}

/// The arguments of every command that reads a recipe, after its path.
#[derive(clap::Args)]
struct RecipeFlags {
    /// Give one of the recipe's [settings] a value
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.into(), value.into()))
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let Cli { context, command } = Cli::parse();
    let outcome = match command {
        Command::Run(command) => command.run(&context),
        Command::Import(command) => command.run(&context),
        Command::Scrape(command) => command.run(&context),
        Command::Status(command) => command.run(&context),
        Command::Stats(command) => command.run(&context),
        Command::Sql(command) => command.run(&context),
        Command::Schema(command) => command.run(&context),
        Command::Concordance(command) => command.run(&context),
        Command::Analyze(command) => command.run(),
        Command::Prepare(command) => command.run(),
        Command::Correct(command) => command.run(&context),
        Command::Remove(command) => command.run(&context),
        Command::Undo(command) => command.run(&context),
        Command::Train(command) => command.run(&context),
        Command::Eval(command) => command.run(&context),
        Command::Rank(command) => command.run(&context),
        Command::Generate(command) => command.run(&context),
        Command::Fill(command) => command.run(&context),
        Command::Blind(command) => command.run(&context),
        Command::Report(command) => command.run(&context),
        Command::Snapshot(command) => command.run(&context),
        Command::Export(command) => command.run(&context),
        Command::Completions(command) => command.run(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            say(format_args!("error: {error:#}"));
            store::remedy(&error).into_iter().for_each(say);
            ExitCode::FAILURE
        }
    }
}

/// Whether the reader of our output has merely seen enough, as `head` does.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
    let kind = kind.or_else(|| error.downcast_ref::<serde_json::Error>()?.io_error_kind());
    kind == Some(io::ErrorKind::BrokenPipe)
}
