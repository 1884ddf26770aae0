"""The songs are **synthetic** (`benches/synthetic.py`): words drawn at random with the frequencies of `hiphop/`, with
1% invented compounds so that the vocabulary keeps growing; 2% are exact copies and 3% remixes; 50,000 artists in eight
genres come in no order. Random text holds far more distinct n-grams than real lyrics, so the trigram's job is harder
than a real one. Each figure is one run's wall time, from process start to exit. The run needs about 30 GB of disk.

The queries during the import go through Python's own SQLite, once a second.
"""

import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from harness import Bench, Row, measure
from synthetic import write_songs

SONGS = 1_000_000
INPUT = "a million synthetic songs"
MEMORY = "2G"


def run(bench: Bench) -> list[Row]:
    """Imports a million songs, queries them, adds to them and trains on them."""
    folder = bench.scratch / "scale"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    db = folder / "scale.db"
    million = write_songs(bench, folder / "million.jsonl", SONGS, lines_a_stanza=5, seed=1)
    thousand = write_songs(bench, folder / "thousand.jsonl", 1000, lines_a_stanza=5, seed=2)

    waits = []
    with ThreadPoolExecutor() as pool:
        importing = pool.submit(measure, bench.command("import", million, db=db))
        time.sleep(2)
        while not importing.done():
            started = time.perf_counter()
            with closing(sqlite3.connect(db)) as reader:
                reader.execute("select * from genre_stats").fetchall()
            waits.append(time.perf_counter() - started)
            time.sleep(1)
    words = bench.run("sql", "select sum(words) from genre_stats", "--format", "csv", db=db).split()[-1]
    size = f"{int(words):,} words; {db.stat().st_size / 1e9:.1f} GB stored"
    rows = [
        Row.timed("Import", INPUT, importing.result(), note=f"Goal: 900 s and 4 GB. {size}"),
        Row(
            job="Genre table during the import", input=INPUT, unit="s", ours=max(waits), note=f"Slowest of {len(waits)}"
        ),
    ]
    jobs = [
        ("Genre table", ["stats"], "Goal: 1 s"),
        ("Keyness list", ["sql", "select * from keyness where genre = 'synthetic-0' limit 50"], ""),
        ("Add 1,000 songs", ["import", str(thousand)], "Goal: 10 s"),
        ("Train a trigram", ["train", "ngram", "--name", "scale", "--memory", MEMORY], f"`--memory {MEMORY}`"),
        ("Report", ["report", "--out", str(folder / "report")], ""),
    ]
    rows += [Row.timed(job, INPUT, measure(bench.command(*words, db=db)), note=note) for job, words, note in jobs]
    shutil.rmtree(folder)
    return rows
