"""Usage: fugashi_import.py SONGS.jsonl DATABASE

Loads Japanese songs into SQLite as lines and tokens with readings and moras, in one transaction.
Prints the version and the totals as JSON.
"""

import json
import re
import sqlite3
import sys
from contextlib import closing
from functools import cache
from importlib.metadata import version
from pathlib import Path

import fugashi
import ipadic

SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE songs (song_id INTEGER PRIMARY KEY, artist, title, genre, lyrics);
CREATE TABLE lines (song_id, line_no, text, reading, moras, PRIMARY KEY (song_id, line_no)) WITHOUT ROWID;
CREATE TABLE tokens (
    song_id, line_no, position, surface, reading, pos, lemma, moras, PRIMARY KEY (song_id, line_no, position)
) WITHOUT ROWID;
"""

# Every katakana is a mora, except the small ones that merge with the one before.
MORA = re.compile("(?![ァィゥェォャュョヮ])[ァ-ヺー]")
POS_FIELD, LEMMA_FIELD, READING_FIELD = 0, 6, 7


@cache
def describe(node: str) -> tuple[str, str, str, str, int]:
    """The surface, reading, part of speech, lemma and moras in one line of MeCab's output."""
    surface, _, features = node.partition("\t")
    fields = features.split(",")
    reading = fields[READING_FIELD] if len(fields) > READING_FIELD else surface
    return surface, reading, fields[POS_FIELD], fields[LEMMA_FIELD], len(MORA.findall(reading))


def store_song(db: sqlite3.Connection, tagger: fugashi.GenericTagger, song_id: int, song: dict[str, str]) -> None:
    """Analyses a song and inserts it with its lines and tokens."""
    lines = []
    tokens: list[tuple[str | int, ...]] = []
    for line_no, text in enumerate(filter(str.strip, song["lyrics"].splitlines()), 1):
        # Text output is cheaper than node objects. Its last line is "EOS".
        words = [describe(node) for node in tagger.parse(text).split("\n")[:-1]]
        lines.append((song_id, line_no, text, "".join(word[1] for word in words), sum(word[4] for word in words)))
        tokens += [(song_id, line_no, position, *word) for position, word in enumerate(words, 1)]
    db.execute(
        "INSERT INTO songs VALUES (?, ?, ?, ?, ?)",
        (song_id, song["artist"], song["title"], song["genre"], song["lyrics"]),
    )
    db.executemany("INSERT INTO lines VALUES (?, ?, ?, ?, ?)", lines)
    db.executemany("INSERT INTO tokens VALUES (?, ?, ?, ?, ?, ?, ?, ?)", tokens)


def main() -> None:
    """Imports the file named on the command line."""
    source, database = sys.argv[1:]
    tagger = fugashi.GenericTagger(ipadic.MECAB_ARGS)
    with closing(sqlite3.connect(database)) as db, Path(source).open(encoding="utf-8") as records:
        db.executescript(SCHEMA)
        for song_id, record in enumerate(records, 1):
            store_song(db, tagger, song_id, json.loads(record))
        db.commit()
        totals = {
            name: db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in ("songs", "lines", "tokens")
        }
    print(json.dumps({"peer": f"fugashi {version('fugashi')}", **totals}))


if __name__ == "__main__":
    main()
