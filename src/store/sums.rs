//! The per-genre sums.

use anyhow::Result;
use rusqlite::params;

use super::{Store, json_column};

/// How a kept song stands to the changes of this transaction.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    /// As it was before it was changed or removed.
    Before,
    After,
    Unchanged,
}

/// What one song adds to the sums.
pub struct Summary {
    pub standing: Standing,
    pub genres: Vec<String>,
    pub tallies: String,
    pub spellings: Vec<u8>,
}

impl Store {
    pub(crate) fn changed_artists(&self) -> Result<Vec<Option<String>>> {
        let sql = "select artist from retracted union select artist from changed cross join song using (song_id)";
        self.collect(sql, [], |row| row.get(0))
    }

    /// An artist's kept songs. Songs without an artist matter only if they changed.
    pub(crate) fn summaries(&self, artist: Option<&str>) -> Result<Vec<Summary>> {
        self.collect(
            "select null, genres, tallies, spellings from retracted where artist is ?1
             union all
             select song_id in changed,
                (select json_group_array(genre) from song_genre where song_id = song.song_id),
                tallies, spellings
             from song cross join song_summary using (song_id)
             where artist is ?1 and excluded is null and (?1 is not null or +song.song_id in changed)",
            [artist],
            |row| {
                let standing = match row.get(0)? {
                    None => Standing::Before,
                    Some(true) => Standing::After,
                    Some(false) => Standing::Unchanged,
                };
                Ok(Summary { standing, genres: json_column(row, 1)?, tallies: row.get(2)?, spellings: row.get(3)? })
            },
        )
    }

    pub(crate) fn recount_artist(&self, artist: Option<&str>) -> Result<()> {
        self.execute("delete from genre_artist where artist is ?", [artist])?;
        self.execute(
            "insert into genre_artist
             select coalesce(genre, ''), artist, count(*), sum(lines), sum(words), sum(unique_lines),
                sum(unique_words), sum(chorus_lines), sum(rhymed_lines), sum(rhymed_vowels),
                sum(unread_lines), total(moving_ttr), count(moving_ttr)
             from song left join song_genre using (song_id)
             where artist is ? and excluded is null
             group by genre",
            [artist],
        )
    }

    /// Adds to each spelling's tokens, songs and artists in a genre.
    pub(crate) fn add_to_spellings(&self, genre: &str, changes: &[(u32, [i64; 3])]) -> Result<()> {
        let add = "on conflict do update set tokens = tokens + excluded.tokens,
            songs = songs + excluded.songs, artists = artists + excluded.artists";
        self.insert_many("genre_spelling", 5, add, changes, |(id, counts), bind| {
            bind.value(genre)?;
            bind.value(id)?;
            counts.iter().try_for_each(|count| bind.value(count))
        })?;
        for (id, _) in changes.iter().filter(|(_, [_, songs, _])| *songs < 0) {
            self.execute(
                "delete from genre_spelling where genre = ? and spelling_id = ? and songs = 0",
                params![genre, id],
            )?;
        }
        Ok(())
    }

    pub(crate) fn add_to_tally(
        &self,
        genre: &str,
        measure: &str,
        value: &str,
        change: i64,
    ) -> Result<()> {
        self.execute(
            "insert into genre_tally values (?1, ?2, ?3, ?4) on conflict do update set count = count + ?4",
            params![genre, measure, value, change],
        )?;
        self.execute(
            "delete from genre_tally where (genre, measure, value, count) = (?, ?, ?, 0)",
            [genre, measure, value],
        )
    }
}
