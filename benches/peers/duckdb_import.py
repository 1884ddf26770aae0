"""Usage: duckdb_import.py SOURCE DATABASE

Loads a folder of ARTIST/SONG.txt, or a JSON lines file, into DuckDB as lines, tokens and counts, on all threads.
Prints the version and the totals as JSON.
"""

import json
import sys
from pathlib import Path

import duckdb

SONGS_FROM_FOLDER = """
CREATE TABLE songs AS
SELECT (row_number() OVER ())::INTEGER AS song_id,
       parse_path(filename)[-2] AS artist,
       parse_filename(filename, true) AS title,
       decode(content, 'replace') AS lyrics
FROM read_blob(? || '/*/*.txt')
"""

SONGS_FROM_JSON = """
CREATE TABLE songs AS
SELECT (row_number() OVER ())::INTEGER AS song_id, artist, title, lyrics
FROM read_ndjson(?, columns = {artist: 'VARCHAR', title: 'VARCHAR', lyrics: 'VARCHAR'})
"""

ANALYSE = r"""
CREATE TABLE lines AS
SELECT song_id, line_no::INTEGER AS line_no, trim(text) AS text
FROM (
    SELECT song_id, generate_subscripts(parts, 1) AS line_no, unnest(parts) AS text
    FROM (SELECT song_id, string_split(lyrics, chr(10)) AS parts FROM songs)
)
WHERE trim(text) <> '';

CREATE TABLE tokens AS
SELECT song_id, line_no, generate_subscripts(words, 1)::INTEGER AS position, unnest(words) AS word
FROM (SELECT song_id, line_no, regexp_extract_all(lower(text), '[\pL\pN'']+') AS words FROM lines);

CREATE TABLE word_counts AS
SELECT word, count(*) AS tokens, count(DISTINCT song_id) AS songs FROM tokens GROUP BY word;

CREATE TABLE song_counts AS
SELECT *
FROM (SELECT song_id, count(*) AS lines, count(DISTINCT text) AS unique_lines FROM lines GROUP BY song_id)
JOIN (SELECT song_id, count(*) AS words, count(DISTINCT word) AS unique_words FROM tokens GROUP BY song_id)
USING (song_id);
"""


def main() -> None:
    """Imports the source named on the command line."""
    source, database = sys.argv[1:]
    with duckdb.connect(database, config={"preserve_insertion_order": False}) as db:
        db.execute("SET enable_progress_bar = false")
        # A literal, since binding a parameter makes the client import pandas.
        literal = "'" + source.replace("'", "''") + "'"
        db.execute((SONGS_FROM_FOLDER if Path(source).is_dir() else SONGS_FROM_JSON).replace("?", literal))
        db.execute(ANALYSE)
        db.execute("CHECKPOINT")
        totals = {
            name: db.sql(f"SELECT count(*) FROM {name}").fetchall()[0][0] for name in ("songs", "lines", "tokens")
        }
    print(json.dumps({"peer": f"DuckDB {duckdb.__version__}", **totals}))


if __name__ == "__main__":
    main()
