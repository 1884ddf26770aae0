//! `kashi concordance`.

use anyhow::Result;

use super::Context;
use crate::corpus::{Search, concordance};
use crate::progress::say;
use crate::store::Selection;
use crate::table::{Format, Table, Value};
use unicode_width::UnicodeWidthStr;

/// Show a word or phrase in its contexts
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kashi concordance \"the river\" --genre gospel
  kashi concordance 泣く --lemma")]
pub struct Command {
    /// A word, or several in a row
    words: String,
    /// Find every form of the words
    #[arg(long)]
    lemma: bool,
    /// The words to show on each side
    #[arg(long, default_value_t = 6)]
    context: usize,
    /// The most places to show
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    #[command(flatten)]
    selection: Selection,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        let search = Search {
            text: &self.words,
            by_lemma: self.lemma,
            context: self.context,
            limit: self.limit as usize,
        };
        let mut table = concordance(&context.open()?, &self.selection, &search)?;
        if context.format == Format::Table {
            align_on_word(&mut table);
        }
        context.print(&table)?;
        if table.rows.len() == search.limit {
            say(format_args!(
                "stopped at {} places; raise --limit for more",
                search.limit
            ));
        }
        Ok(())
    }
}

fn align_on_word(table: &mut Table) {
    let widest = table
        .rows
        .iter()
        .map(|row| row[0].readable().width())
        .max()
        .unwrap_or_default();
    for row in &mut table.rows {
        let before = row[0].readable();
        row[0] = Value::Text(" ".repeat(widest - before.width()) + &before);
    }
}
