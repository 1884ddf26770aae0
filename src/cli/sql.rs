//! `kashi sql`.

use anyhow::{Context as _, Error, Result, anyhow};

use super::{Context, stdout};
use crate::progress::say;
use crate::source::files;
use crate::store::schema;

/// Run a query; it cannot change data unless you pass --write
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kashi sql \"select * from top_words where genre = 'gospel' limit 20\"
  kashi sql --save nineties \"select song_id from songs where year between 1990 and 1999\"
  kashi sql --example key_words")]
pub struct Command {
    /// SQL, or - to read it from standard input; `kashi schema` lists the views
    #[arg(required_unless_present = "example", allow_hyphen_values = true)]
    query: Option<String>,
    /// Run one of the worked queries
    #[arg(long, conflicts_with = "query", value_name = "NAME",
          value_parser = schema::files("queries").into_iter().map(|(name, _)| name).collect::<Vec<_>>())]
    example: Option<String>,
    /// Save the query as a view of your own, which `kashi train --view` can take
    #[arg(long, value_name = "NAME")]
    save: Option<String>,
    /// Allow changes. Keep them to tables and views of your own: kashi's depend on each other
    #[arg(long)]
    write: bool,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        let store = context.open()?;
        let example = schema::files("queries")
            .into_iter()
            .find(|(name, _)| Some(*name) == self.example.as_deref());
        let query = match self.query.as_deref() {
            Some("-") => files::read_lines(std::io::stdin())?
                .collect::<Result<Vec<_>>>()?
                .join("\n"),
            typed => typed
                .or(example.map(|(_, sql)| sql))
                .context("give a query")?
                .to_owned(),
        };
        let outcome = match &self.save {
            Some(name) => store
                .save_view(name, &query)
                .map(|()| say(format_args!("saved the view {name}"))),
            None => store.run_sql(&query, self.write, context.format, &mut stdout()),
        };
        outcome.map_err(explained)
    }
}

/// SQLite's own words for a mistake in a query, with where to look.
fn explained(error: Error) -> Error {
    let message = match error.downcast_ref() {
        Some(rusqlite::Error::SqlInputError { msg, .. }) => msg,
        Some(rusqlite::Error::SqliteFailure(cause, Some(message)))
            if cause.code == rusqlite::ErrorCode::Unknown =>
        {
            message
        }
        _ => return error,
    };
    let remedy = match message.split(':').next() {
        Some("no such table") => "; `kashi schema` lists the views",
        Some("no such column") => "; `kashi schema VIEW` lists a view's columns",
        _ => "",
    };
    anyhow!("{message}{remedy}")
}
