//! The only code that touches kashi's SQLite database.

mod bulk;
mod changes;
mod console;
mod corrections;
mod functions;
mod models;
pub mod results;
pub mod schema;
pub mod scrape;
mod search;
mod selection;
mod snapshot;
pub(crate) mod songs;
mod sources;
pub(crate) mod spellings;
pub(crate) mod sums;
pub(crate) mod words;
mod writing;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::types::{FromSqlError, ToSqlOutput, ValueRef};
use rusqlite::{
    Connection, ErrorCode, OpenFlags, OptionalExtension, Params, Row, ToSql, TransactionBehavior,
};

use crate::table::{Table, Value};
pub(crate) use changes::Relative;
pub use corrections::{Corrected, Correction, Corrections, Target};
pub use models::ModelRecord;
pub(crate) use models::TrainingRecord;
pub(crate) use selection::StoredLine;
pub use selection::{Selection, Split};
pub(crate) use sources::KnownSong;
pub use sources::Source;

/// "KASH", in the file's header.
const APPLICATION_ID: i32 = 0x4B41_5348;
/// How long to wait for another writer.
const PATIENCE: Duration = Duration::from_secs(5);

/// An open database.
pub struct Store {
    connection: Connection,
    path: PathBuf,
    /// Data digests, by selection and by how much others and we had written at the time.
    digests: RefCell<HashMap<(Selection, i64, u64), i64>>,
}

impl Store {
    /// Opens a database that exists.
    pub fn open(path: &Path) -> Result<Self> {
        ensure!(
            path.exists(),
            "there is no database at {}; make one with `kashi import` or `kashi run`, or name another with --db",
            path.display()
        );
        Self::create(path)
    }

    /// Opens a database, making it if need be. A foreign or newer one is refused untouched.
    pub fn create(path: &Path) -> Result<Self> {
        let connection = connect(path).with_context(|| format!("cannot use {}", path.display()))?;
        Ok(Self {
            connection,
            path: path.to_owned(),
            digests: RefCell::default(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The folder beside the database that holds its models' files.
    pub fn models_folder(&self) -> PathBuf {
        models_folder(&self.path)
    }

    /// Does the work in one transaction, or as part of the one that is open.
    pub fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let transaction = self.begin_writing()?;
        let value = work()?;
        transaction.commit().map(|()| value)
    }

    /// Does the work on one snapshot, whatever others write meanwhile.
    pub fn read<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let transaction = self.begin(TransactionBehavior::Deferred)?;
        let value = work()?;
        transaction.commit().map(|()| value)
    }

    pub(crate) fn begin_writing(&self) -> Result<Transaction<'_>> {
        self.begin(TransactionBehavior::Immediate)
    }

    fn begin(&self, behavior: TransactionBehavior) -> Result<Transaction<'_>> {
        let outermost = self.connection.is_autocommit();
        let begin = || rusqlite::Transaction::new_unchecked(&self.connection, behavior);
        Ok(Transaction(outermost.then(begin).transpose()?))
    }

    fn execute(&self, sql: &str, parameters: impl Params) -> Result<()> {
        self.connection.prepare_cached(sql)?.execute(parameters)?;
        Ok(())
    }

    fn collect<T, C: FromIterator<T>>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<C> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let rows: rusqlite::Result<C> = statement.query_map(parameters, read)?.collect();
        Ok(rows?)
    }

    /// The whole result of one of kashi's own queries.
    pub fn query(&self, sql: &str, parameters: impl Params) -> Result<Table> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let mut table = Table::new(&statement.column_names().collect::<Vec<_>>());
        table.rows = statement
            .query_map(parameters, cells)?
            .collect::<Result<_, _>>()?;
        Ok(table)
    }

    /// Inserts rows into a table, each with one more column that says whose they are.
    pub(crate) fn insert_rows(&self, name: &str, owner: (&str, i64), table: &Table) -> Result<()> {
        let columns: Vec<String> = table.columns.iter().map(|column| quoted(column)).collect();
        let sql = format!(
            "insert into {name} ({}, {}) values ({}{})",
            owner.0,
            columns.join(", "),
            owner.1,
            ", ?".repeat(columns.len())
        );
        let mut insert = self.connection.prepare(&sql)?;
        for row in &table.rows {
            insert.execute(rusqlite::params_from_iter(row))?;
        }
        Ok(())
    }

    pub fn setting(&self, name: &str) -> Result<Option<String>> {
        let sql = "select value from setting where name = ?";
        Ok(self
            .connection
            .query_row(sql, [name], |row| row.get(0))
            .optional()?)
    }

    /// Stores a setting, or with `None` forgets it. Writes nothing if it is so already.
    pub fn set_setting(&self, name: &str, value: Option<&str>) -> Result<()> {
        if self.setting(name)?.as_deref() != value {
            match value {
                Some(value) => self
                    .connection
                    .execute("replace into setting values (?, ?)", [name, value])?,
                None => self
                    .connection
                    .execute("delete from setting where name = ?", [name])?,
            };
        }
        Ok(())
    }
}

/// Rolls back if dropped. Inside another transaction it does nothing.
pub(crate) struct Transaction<'a>(Option<rusqlite::Transaction<'a>>);

impl Transaction<'_> {
    pub(crate) fn commit(self) -> Result<()> {
        Ok(self.0.map_or(Ok(()), rusqlite::Transaction::commit)?)
    }
}

fn models_folder(database: &Path) -> PathBuf {
    database.with_added_extension("models")
}

fn connect(path: &Path) -> Result<Connection> {
    ensure!(
        !path.is_dir(),
        "it is a folder; give --db the name of a file"
    );
    // Without SQLITE_OPEN_URI, so that a name is only ever a file's name.
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE
        | OpenFlags::SQLITE_OPEN_CREATE
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut connection = Connection::open_with_flags(std::path::absolute(path)?, flags)?;
    connection.busy_timeout(PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(64);
    let (owner, version, objects): (i32, i64, i64) = connection.query_row(
        "select application_id, user_version, (select count(*) from sqlite_schema)
         from pragma_application_id, pragma_user_version",
        [],
        |row| row.try_into(),
    )?;
    match owner {
        APPLICATION_ID if version > schema::version() => {
            bail!(
                "a newer kashi wrote it (format {version}); upgrade kashi. The file was not changed"
            )
        }
        APPLICATION_ID => {}
        0 if objects == 0 && version == 0 => {}
        _ => bail!(
            "it is not a kashi database; name another file with --db. The file was not changed"
        ),
    }
    if version == 0 {
        connection.execute_batch(&format!(
            "pragma page_size = 16384; pragma journal_mode = wal; pragma application_id = {APPLICATION_ID};"
        ))?;
    }
    connection.execute_batch(
        "pragma synchronous = normal; pragma foreign_keys = on; pragma cache_size = -65536;
         pragma journal_size_limit = 67108864;",
    )?;
    functions::register(&connection)?;
    schema::upgrade(&mut connection, version)?;
    Ok(connection)
}

/// Whether a file is a SQLite database, which no export may overwrite.
pub fn is_database(path: &Path) -> bool {
    let mut header = [0; 16];
    let read =
        |header: &mut [u8]| std::io::Read::read_exact(&mut std::fs::File::open(path)?, header);
    path.is_file() && read(&mut header).is_ok() && header == *b"SQLite format 3\0"
}

/// What to do about an error, if the state of a database caused it.
pub fn remedy(error: &anyhow::Error) -> Option<&'static str> {
    let code = error
        .chain()
        .find_map(|cause| cause.downcast_ref::<rusqlite::Error>()?.sqlite_error_code())?;
    Some(match code {
        ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked => {
            "Another program is writing to the database. Wait until it has finished, then try again."
        }
        ErrorCode::DatabaseCorrupt => {
            "The database is damaged. Restore a copy, salvage it with sqlite3's `.recover`, or import again with another --db."
        }
        ErrorCode::NotADatabase => {
            "The file is damaged, or was never a SQLite database. Name another with --db."
        }
        ErrorCode::DiskFull => {
            "The disk is full. Free some space and try again: what was stored before is intact."
        }
        ErrorCode::CannotOpen => {
            "Check that the database's folder exists, and that you may write to it."
        }
        ErrorCode::ReadOnly => {
            "The database or its folder is read-only. Copy it to where you may write."
        }
        _ => return None,
    })
}

/// The end of a message about an unknown name: the known ones, or how to make one.
fn choices(plural: &str, names: &[String], if_none: &str) -> String {
    const SHOWN: usize = 30;
    match names.len() {
        0 => if_none.to_owned(),
        1..=SHOWN => format!("the {plural} are: {}", names.join(", ")),
        all => format!(
            "the first of {all} {plural} are: {}",
            names[..SHOWN].join(", ")
        ),
    }
}

fn json_column<T: serde::de::DeserializeOwned>(row: &Row, index: usize) -> rusqlite::Result<T> {
    Ok(serde_json::from_slice(row.get_ref(index)?.as_bytes()?).map_err(FromSqlError::other)?)
}

/// A name as SQL text, whatever it holds.
fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn cells(row: &Row) -> rusqlite::Result<Vec<Value>> {
    let cell = |index| {
        Ok(match row.get_ref(index)? {
            ValueRef::Null => Value::Null,
            ValueRef::Integer(number) => Value::Integer(number),
            ValueRef::Real(number) => Value::Real(number),
            ValueRef::Text(text) => Value::Text(String::from_utf8_lossy(text).into_owned()),
            ValueRef::Blob(bytes) => {
                Value::Text(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
            }
        })
    };
    (0..row.as_ref().column_count()).map(cell).collect()
}

impl ToSql for Value {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(ToSqlOutput::Borrowed(match self {
            Self::Null => ValueRef::Null,
            Self::Integer(number) => ValueRef::Integer(*number),
            Self::Real(number) => ValueRef::Real(*number),
            Self::Text(text) => ValueRef::Text(text.as_bytes()),
        }))
    }
}
