//! `kashi stats`.

use anyhow::{Result, ensure};

use super::Context;
use crate::progress::say;
use crate::store::{Selection, Store};
use crate::table::{Format, Table};

/// So many genres fit side by side in a terminal.
const SIDE_BY_SIDE: usize = 10;

/// Print the table of genres, or of their artists or years
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kashi stats
  kashi stats --by artist --genre gospel --format csv")]
pub struct Command {
    /// What one row is
    #[arg(long, value_enum, default_value_t)]
    by: By,
    /// Only this genre
    #[arg(long)]
    genre: Option<String>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum By {
    #[default]
    Genre,
    Artist,
    Year,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        let store = context.open()?;
        let selection = Selection {
            genre: self.genre,
            ..Selection::default()
        };
        ensure!(
            !store.languages(&selection)?.is_empty(),
            "there are no songs to count; import some, or see in `kashi status` why they were excluded"
        );
        let (view, order) = match self.by {
            By::Genre => ("genre_stats", "genre"),
            By::Artist => ("artist_stats", "genre, songs desc, artist"),
            By::Year => ("year_stats", "genre, year"),
        };
        let table = store.query(
            &format!("select * from {view} where ?1 is null or genre = ?1 order by {order}"),
            [&selection.genre],
        )?;
        if let By::Genre = self.by {
            for row in store
                .query(
                    "select sum(songs) from artist_stats where genre is null having count(*) > 0",
                    [],
                )?
                .rows
            {
                say(format_args!(
                    "songs without a genre: {}; `--by artist` shows them",
                    row[0].readable()
                ));
            }
            return context.print(&laid_out(table, context.format));
        }
        context.print(&table)
    }
}

pub fn genre_table(store: &Store, format: Format) -> Result<Table> {
    Ok(laid_out(
        store.query("select * from genre_stats order by genre", [])?,
        format,
    ))
}

/// A few genres read best as columns.
fn laid_out(genres: Table, format: Format) -> Table {
    if format == Format::Table && genres.rows.len() <= SIDE_BY_SIDE {
        genres.transposed()
    } else {
        genres
    }
}
