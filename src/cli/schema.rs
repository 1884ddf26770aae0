//! `kashi schema`.

use anyhow::{Context as _, Result};
use serde_json::{Map, Value, json};

use super::{Context, print_lines};
use crate::store::schema::{self, ViewDoc};
use crate::table::Table;

/// Describe the views, or one view's columns
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kashi schema
  kashi schema keyness
  kashi schema --datasette > metadata.json && datasette kashi.db --metadata metadata.json")]
pub struct Command {
    /// The view to describe
    view: Option<String>,
    /// Print metadata for Datasette: the descriptions and the worked queries
    #[arg(long, conflicts_with_all = ["view", "markdown"])]
    datasette: bool,
    /// Print the whole reference as Markdown
    #[arg(long, conflicts_with = "view")]
    markdown: bool,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        let views = schema::view_docs();
        if self.datasette {
            return print_lines([format!("{:#}", datasette(&views, context)?)]);
        } else if self.markdown {
            return print_lines(markdown(&views));
        }
        let (subject, meanings): (_, Vec<(&str, &str)>) = match &self.view {
            None => (
                "view",
                views.iter().map(|view| (view.name, &*view.about)).collect(),
            ),
            Some(name) => {
                let view = views
                    .iter()
                    .find(|view| view.name.eq_ignore_ascii_case(name));
                let view = view.context("kashi has no such view; `kashi schema` lists them")?;
                ("column", view.columns.clone())
            }
        };
        let mut table = Table::new(&[subject, "meaning"]);
        for (name, meaning) in meanings {
            table.push([name.into(), meaning.into()]);
        }
        context.print(&table)
    }
}

fn markdown(views: &[ViewDoc]) -> Vec<String> {
    let mut lines = vec!["# Schema\n\nMade by `kashi schema --markdown` from the comments in `sql/views/`. See also [SQL](sql.md).".to_owned()];
    for view in views {
        lines.push(format!(
            "\n## {}\n\n{}\n\n| Column | Meaning |\n|---|---|",
            view.name, view.about
        ));
        lines.extend(
            view.columns.iter().map(|(column, meaning)| {
                format!("| `{column}` | {} |", meaning.replace('|', "\\|"))
            }),
        );
    }
    lines
}

fn datasette(views: &[ViewDoc], context: &Context) -> Result<Value> {
    let describe = |view: &ViewDoc| {
        let columns: Map<_, _> = view
            .columns
            .iter()
            .map(|&(column, meaning)| (column.into(), meaning.into()))
            .collect();
        (
            view.name.to_owned(),
            json!({ "description": view.about, "columns": columns }),
        )
    };
    let mut tables: Map<_, _> = views.iter().map(describe).collect();
    let store = context.open()?;
    for row in store
        .query("select name from pragma_table_list where strict", [])?
        .rows
    {
        tables.insert(row[0].readable(), json!({ "hidden": true }));
    }
    let canned = |(name, sql): (&str, &str)| {
        let title = sql
            .lines()
            .next()
            .unwrap_or_default()
            .trim_start_matches("-- ");
        (name.to_owned(), json!({ "title": title, "sql": sql }))
    };
    let queries: Map<_, _> = schema::files("queries").into_iter().map(canned).collect();
    let database = context.db.file_stem().unwrap_or_default().to_string_lossy();
    Ok(
        json!({ "title": "kashi", "databases": { database: { "tables": tables, "queries": queries } } }),
    )
}
