"""Each figure is the median wall time of five imports into a new database, from process start to exit. The sides
take turns, and read the same files, already in the page cache. Peak memory is the highest resident size of the five.

- **kashi** runs `kashi import` with its default profile and all threads: decoding, cleaning, exclusions, duplicate
  families, readings, moras and aggregates.
- **DuckDB** (`benches/peers/duckdb_import.py`) reads the files in SQL on all threads, and persists songs, lines,
  tokens and counts by word and by song. It does not clean, find duplicates or count syllables.
- **fugashi** with IPADIC (`benches/peers/fugashi_import.py`) stores lines and tokens with readings and moras through
  `sqlite3`, on one thread and in one transaction, and caches each word's fields.

`genres.jsonl` is a check on input that kashi's import was not tuned to: songs as scraped, in several languages, with
HTML left in. It has no target.
"""

import json

from harness import Bench, Row, measure, remove_database, typical

TURNS = 5


def compare(bench: Bench, job: str, corpus: str, script: str, target: float | None) -> Row:
    """Times kashi and a peer script on one corpus."""
    source, db = bench.source(corpus), bench.scratch / "importing.db"
    for path in source.rglob("*.txt") if source.is_dir() else [source]:
        path.read_bytes()  # Fills the page cache, so that neither side pays for the disk.
    sides = (bench.import_command(corpus, db), bench.peer_script(script, source, db))
    turns = [[measure(command, before=lambda: remove_database(db)) for command in sides] for _ in range(TURNS)]
    ours, theirs = map(typical, zip(*turns, strict=True))
    remove_database(db)
    summary = json.loads(theirs.stdout)
    return Row.timed(
        job,
        f"`{source.name}`, {summary['songs']:,} songs",
        ours,
        summary["peer"],
        theirs,
        target=target,
        note=f"CPU time {ours.cpu_seconds:.1f} s against {theirs.cpu_seconds:.1f} s",
    )


def run(bench: Bench) -> list[Row]:
    """Imports English, Japanese and mixed corpora."""
    return [
        compare(bench, "Import and count, English", "hiphop", "duckdb_import", target=2),
        compare(bench, "Import with readings, Japanese", "japanese", "fugashi_import", target=3),
        compare(bench, "Import and count, mixed", "genres", "duckdb_import", target=None),
    ]
