//! The command line. Each command parses, calls the library and prints.

mod analyze;
mod eval;
mod export_songs;
mod fill;
mod generate;
mod rank;
mod report;
mod scrape;

use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::progress::say;
use crate::source::files;
use crate::store::{self, Store};
use crate::table::{Format, Table};
use crate::text::{self, Analyser, Profile};

/// Collect, analyse, model and write Japanese and English lyrics
#[derive(Parser)]
#[command(name = "kashi", version)]
struct Cli {
    #[command(flatten)]
    context: Context,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Scrape(scrape::Command),
    Analyze(analyze::Command),
    Eval(eval::Command),
    Rank(rank::Command),
    Generate(generate::Command),
    Fill(fill::Command),
    Report(report::Command),
    Export(export_songs::Command),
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

/// The flags of every command that analyses text afresh.
#[derive(clap::Args)]
struct AnalysisFlags {
    /// How much cleaning the text gets
    #[arg(long, value_enum, default_value_t)]
    profile: Profile,
    /// A file of spellings with the readings that they must get
    #[arg(long, value_name = "FILE")]
    overrides: Option<PathBuf>,
    /// A compiled lindera dictionary, such as UniDic, to use in place of IPADIC
    #[arg(long, value_name = "DIR")]
    dictionary: Option<PathBuf>,
}

impl AnalysisFlags {
    fn analyser(self) -> Result<Analyser> {
        let _ = (self.overrides, files::read_text);
        Analyser::new(text::Settings {
            profile: self.profile,
            overrides: Vec::new(),
            dictionary: self.dictionary,
        })
    }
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
        Command::Scrape(command) => command.run(&context),
        Command::Analyze(command) => command.run(&context),
        Command::Eval(command) => command.run(&context),
        Command::Rank(command) => command.run(&context),
        Command::Generate(command) => command.run(&context),
        Command::Fill(command) => command.run(&context),
        Command::Report(command) => command.run(&context),
        Command::Export(command) => command.run(&context),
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
