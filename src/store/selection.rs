//! Which songs a command is about.

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::{Store, choices, json_column, quoted};
use crate::text;

const GENRES: &str =
    "(select json_group_array(genre) from song_genre where song_id = song.song_id)";

/// Kept songs, narrowed by genre, view and language.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Selection {
    /// Only songs of this genre
    #[arg(long)]
    pub genre: Option<String>,
    /// Only songs whose song_id is in this view, which may be your own
    #[arg(long)]
    pub view: Option<String>,
    /// Only songs in this language (ja, en, ...); `all` mixes languages
    #[arg(long)]
    pub language: Option<String>,
}

/// A part of the corpus. Whole families go to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Split {
    Train,
    Dev,
    Test,
}

impl Split {
    pub fn name(self) -> &'static str {
        match self {
            Self::Train => "train",
            Self::Dev => "dev",
            Self::Test => "test",
        }
    }
}

impl Selection {
    /// The language that asks for songs of every language together.
    pub const ALL_LANGUAGES: &str = "all";

    /// The values for [`Store::filter`]'s `?1` and `?2`.
    pub(super) fn parameters(&self) -> [Option<&str>; 2] {
        let language = self
            .language
            .as_deref()
            .filter(|&code| code != Self::ALL_LANGUAGES);
        [self.genre.as_deref(), language]
    }
}

/// A selected song, without its lines.
pub struct SelectedSong {
    pub id: i64,
    pub family: i64,
    pub split: Split,
    pub genres: Vec<String>,
    pub has_stanzas: bool,
    pub lines: usize,
    pub words: usize,
}

/// A stored line, with its JSON arrays unparsed.
pub struct StoredLine<'a> {
    pub line_no: u32,
    pub stanza_no: Option<u32>,
    pub repeated: bool,
    pub chorus: bool,
    pub words: &'a [u8],
    pub phrase_ends: &'a [u8],
    pub bunsetsu_joins: &'a [u8],
}

impl Store {
    /// The condition on `song` for a selection, once its genre and view are known to exist.
    pub(super) fn filter(&self, selection: &Selection) -> Result<String> {
        if let Some(genre) = &selection.genre
            && !self
                .connection
                .prepare_cached("select 1 from song_genre where genre = ?")?
                .exists([genre])?
        {
            let genres: Vec<String> = self.collect(
                "select distinct genre from song_genre order by genre",
                [],
                |row| row.get(0),
            )?;
            bail!(
                "there is no genre {genre:?}; {}",
                choices(
                    "genres",
                    &genres,
                    "give songs one with `kashi import --genre`"
                )
            );
        }
        let mut filter = "(?1 is null or exists (select 1 from song_genre where song_id = song.song_id and genre = ?1))
            and (?2 is null or song.language = ?2)".to_owned();
        if let Some(view) = &selection.view {
            let columns: Vec<String> = self.collect(
                "select lower(name) from pragma_table_info(?)",
                [view],
                |row| row.get(0),
            )?;
            ensure!(
                !columns.is_empty(),
                "there is no view {view:?}; make one with `kashi sql --save NAME QUERY`"
            );
            ensure!(
                columns.iter().any(|name| name == "song_id"),
                "the view {view:?} has no song_id column; add one"
            );
            filter += &format!(
                " and song.song_id in (select song_id from {})",
                quoted(view)
            );
        }
        Ok(filter)
    }

    /// The languages of the selected kept songs, each with its songs, commonest first.
    pub fn languages(&self, selection: &Selection) -> Result<Vec<(String, i64)>> {
        let filter = self.filter(selection)?;
        let sql = format!(
            "select language, count(*) from song where excluded is null and {filter} group by 1 order by 2 desc, 1"
        );
        self.collect(&sql, selection.parameters(), |row| row.try_into())
    }

    /// The settings with which most of the selected songs were analysed.
    pub fn usual_analysis(&self, selection: &Selection) -> Result<text::Settings> {
        let sql = format!(
            "select analysis
             from (select source_id, count(*) as songs from song where {} group by 1) join source using (source_id)
             group by 1 order by sum(songs) desc, 1 limit 1",
            self.filter(selection)?
        );
        let mut found: Vec<_> =
            self.collect(&sql, selection.parameters(), |row| json_column(row, 0))?;
        Ok(found.pop().unwrap_or_default())
    }

    /// The selected kept songs, in an order that does not depend on when they were stored.
    pub(crate) fn selected_songs(&self, selection: &Selection) -> Result<Vec<SelectedSong>> {
        let sql = format!(
            "select song_id, family_id, split, {GENRES}, stanzas is not null, words, lines from song
             where excluded is null and words > 0 and {} order by key, content_hash, song_id",
            self.filter(selection)?
        );
        self.collect(&sql, selection.parameters(), |row| {
            let split = match row.get_ref(2)?.as_str()? {
                "train" => Split::Train,
                "dev" => Split::Dev,
                _ => Split::Test,
            };
            let (words, lines) = (
                row.get::<_, u32>(5)? as usize,
                row.get::<_, u32>(6)? as usize,
            );
            Ok(SelectedSong {
                id: row.get(0)?,
                family: row.get(1)?,
                split,
                genres: json_column(row, 3)?,
                has_stanzas: row.get(4)?,
                lines,
                words,
            })
        })
    }

    pub(crate) fn each_line(&self, song_id: i64, mut each: impl FnMut(StoredLine)) -> Result<()> {
        let mut select = self.connection.prepare_cached(
            "select line_no, stanza_no, repeated, chorus, words, phrase_ends, bunsetsu_joins
             from line where song_id = ? order by line_no",
        )?;
        let mut rows = select.query([song_id])?;
        while let Some(row) = rows.next()? {
            let array =
                |index| anyhow::Ok(row.get_ref(index)?.as_bytes_or_null()?.unwrap_or_default());
            each(StoredLine {
                line_no: row.get(0)?,
                stanza_no: row.get(1)?,
                repeated: row.get(2)?,
                chorus: row.get(3)?,
                words: array(4)?,
                phrase_ends: array(5)?,
                bunsetsu_joins: array(6)?,
            });
        }
        Ok(())
    }

    /// Stands for the selected songs as they are now. A model is stale if its own differs.
    pub fn data_digest(&self, selection: &Selection) -> Result<i64> {
        // A recipe asks this for each of its models and results, mostly about the same songs.
        let others = self
            .connection
            .pragma_query_value(None, "data_version", |row| row.get(0))?;
        let question = (selection.clone(), others, self.connection.total_changes());
        if let Some(&digest) = self.digests.borrow().get(&question) {
            return Ok(digest);
        }
        let sql = format!(
            "select song_id, analysis_hash, family_id, {GENRES} from song where excluded is null and {} order by song_id",
            self.filter(selection)?
        );
        let mut hasher = Xxh3::new();
        self.collect::<_, ()>(&sql, selection.parameters(), |row| {
            for index in 0..3 {
                hasher.update(&row.get::<_, i64>(index)?.to_le_bytes());
            }
            hasher.update(row.get_ref(3)?.as_bytes()?);
            Ok(())
        })?;
        let digest = hasher.digest() as i64;
        self.digests.borrow_mut().insert(question, digest);
        Ok(digest)
    }
}
