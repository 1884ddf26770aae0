//! `kashi stats`.

use anyhow::{Result, ensure};

use super::Context;
use crate::progress::say;
use crate::store::{Selection, Store};
use crate::table::{Format, Table, Value};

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

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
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
        if self.by != By::Genre {
            return context.print(&table);
        }
        let unsorted = store.query(
            "select sum(songs) from artist_stats where genre is null",
            [],
        )?;
        if let (Value::Integer(songs), None) = (&unsorted.rows[0][0], selection.genre) {
            say(format_args!(
                "songs without a genre: {songs}; `--by artist` shows them"
            ));
        }
        context.print(&laid_out(table, context.format))
    }
}

/// Every genre, for a terminal; `None` if no song has one.
pub fn genre_table(store: &Store) -> Result<Option<Table>> {
    let genres = store.query("select * from genre_stats order by genre", [])?;
    Ok((!genres.rows.is_empty()).then(|| laid_out(genres, Format::Table)))
}

/// A few genres read best as columns.
fn laid_out(genres: Table, format: Format) -> Table {
    if format == Format::Table && genres.rows.len() <= SIDE_BY_SIDE {
        genres.transposed()
    } else {
        genres
    }
}
