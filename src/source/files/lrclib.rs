//! LRCLIB's SQLite dump, of which only some artists' songs are wanted.

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OpenFlags};
use rustc_hash::FxHashSet;

use super::sink::Sink;
use super::walk::Entry;
use super::{artists, cells};
use crate::source::RawSong;

// `lyrics.track_id` would also give the versions that were superseded.
const SONGS: &str = "
    select tracks.id, tracks.name, tracks.artist_name, lyrics.plain_lyrics, lyrics.synced_lyrics, lyrics.instrumental
    from tracks left join lyrics on lyrics.id = tracks.last_lyrics_id
    where tracks.artist_name_lower = ?
    order by tracks.id";
const ARTISTS: &str =
    "select distinct artist_name_lower from tracks where artist_name_lower is not null order by 1";

pub(super) fn read(entry: &Entry, sink: &mut Sink) -> Result<()> {
    ensure!(
        !entry.name().gzipped,
        "a database cannot be read while gzipped; unpack it with gunzip"
    );
    let dump = Connection::open_with_flags(
        std::path::absolute(&entry.path)?,
        OpenFlags::SQLITE_OPEN_READ_ONLY,
    )?;
    // As text only: the code of this error would be taken for a fault of kashi's own database.
    let unlike = |error: rusqlite::Error| anyhow::anyhow!("it is not a whole LRCLIB dump: {error}");
    let mut songs = dump.prepare(SONGS).map_err(unlike)?;
    let wanted = sink
        .wanted_artists()
        .context("the dump holds millions of songs; choose some with --artists FILE")?;
    let wanted: FxHashSet<String> = wanted.map(loosely).collect();
    // The dump folds names in its own way, so its index is searched for all that might match.
    // The sink then compares each song's real name.
    let mut names = dump.prepare(ARTISTS).map_err(unlike)?;
    for name in names
        .query_map([], |row| row.get::<_, String>(0))
        .map_err(unlike)?
    {
        let name = name.map_err(unlike)?;
        if !wanted.contains(&loosely(&artists::identity(&name))) {
            continue;
        }
        for song in songs.query_map([&name], song).map_err(unlike)? {
            let place = format_args!("{}, artist {name}", entry.path.display());
            match song {
                Ok(song) => sink.song(song, place)?,
                Err(error @ rusqlite::Error::SqliteFailure(..)) => return Err(unlike(error)),
                Err(error) => sink.fault(format!("{place}: {error}"))?,
            }
        }
    }
    sink.passed_over();
    Ok(())
}

/// An identity without the strokes and voicing marks that the dump may have taken off.
fn loosely(identity: &str) -> String {
    let plain = |c| match c {
        '\u{3099}' | '\u{309a}' => None,
        'ø' => Some('o'),
        'ł' => Some('l'),
        'đ' => Some('d'),
        'ı' => Some('i'),
        other => Some(other),
    };
    identity.chars().filter_map(plain).collect()
}

fn song(row: &rusqlite::Row) -> rusqlite::Result<RawSong> {
    let text = |column| {
        Ok::<_, rusqlite::Error>(
            row.get::<_, Option<String>>(column)?
                .filter(|text| !text.trim().is_empty()),
        )
    };
    Ok(RawSong {
        key: row.get::<_, i64>(0)?.to_string(),
        title: text(1)?.as_deref().and_then(cells::tidy),
        artist: text(2)?.as_deref().and_then(cells::tidy),
        text: text(3)?.or(text(4)?).unwrap_or_default(),
        excluded: (row.get(5) == Ok(true)).then(|| "instrumental".into()),
        ..RawSong::default()
    })
}
