//! The tables' migrations and the views, and what each view says about itself.

use anyhow::Result;
use include_dir::{Dir, include_dir};
use rusqlite::{Connection, OptionalExtension, TransactionBehavior};
use rusqlite_migration::{M, Migrations};
use xxhash_rust::xxh3::Xxh3;

static SQL: Dir = include_dir!("$CARGO_MANIFEST_DIR/sql");

/// The files of one folder of `sql/`, as names without the extension and texts, by name.
pub fn files(folder: &str) -> Vec<(&'static str, &'static str)> {
    let files = SQL.get_dir(folder).into_iter().flat_map(Dir::files);
    let mut named: Vec<_> = files
        .filter_map(|file| Some((file.path().file_stem()?.to_str()?, file.contents_utf8()?)))
        .collect();
    named.sort_unstable();
    named
}

/// The migrations, by the number that opens each file's name.
fn migrations() -> Vec<M<'static>> {
    let mut files = files("migrations");
    files.sort_by_key(|(name, _)| {
        name.split('_')
            .next()
            .and_then(|number| number.parse::<u32>().ok())
    });
    files.into_iter().map(|(_, sql)| M::up(sql)).collect()
}

pub(super) fn version() -> i64 {
    files("migrations").len() as i64
}

/// Brings tables and views up to date. A current database is only read.
pub(super) fn upgrade(connection: &mut Connection, stored_version: i64) -> Result<()> {
    if stored_version < version() {
        Migrations::new(migrations()).to_latest(connection)?;
    }
    let views = files("views");
    let mut digest = Xxh3::new();
    views
        .iter()
        .for_each(|(_, sql)| digest.update(sql.as_bytes()));
    let digest = digest.digest().to_string();
    let stored: Option<String> = connection
        .query_row(
            "select value from setting where name = 'views'",
            [],
            |row| row.get(0),
        )
        .optional()?;
    if stored.as_ref() == Some(&digest) {
        return Ok(());
    }
    // Views hold no data, so they are replaced whole. A user's own are left alone.
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for (name, sql) in views {
        transaction.execute_batch(&format!("drop view if exists {name}; {sql}"))?;
    }
    transaction.execute("replace into setting values ('views', ?)", [digest])?;
    Ok(transaction.commit()?)
}

/// A view's documentation, read from the comments in its column list.
pub struct ViewDoc {
    pub name: &'static str,
    pub about: String,
    /// Each column with its meaning.
    pub columns: Vec<(&'static str, &'static str)>,
}

pub fn view_docs() -> Vec<ViewDoc> {
    let document = |(name, sql): (&'static str, &'static str)| {
        let list = sql
            .lines()
            .skip(1)
            .take_while(|line| !line.starts_with(')'));
        let (about, columns): (Vec<_>, Vec<_>) = list
            .filter_map(|line| line.split_once("--"))
            .map(|(column, comment)| {
                (
                    column.trim().trim_end_matches(',').trim_matches('"'),
                    comment.trim(),
                )
            })
            .partition(|(column, _)| column.is_empty());
        let about = about
            .iter()
            .map(|(_, comment)| *comment)
            .collect::<Vec<_>>()
            .join(" ");
        ViewDoc {
            name,
            about,
            columns,
        }
    };
    files("views").into_iter().map(document).collect()
}
