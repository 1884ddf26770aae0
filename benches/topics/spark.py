"""`spark/analyse.py` runs in Spark's local mode over four Parquet files, and `kashi import` takes in what it writes.
The topic fails unless every song is taken as already analysed, and the genre table, the word frequencies and every
song's family and split equal those of a plain import. Figures are one run's wall time, Java's start included.

On one machine Spark only adds work: this topic checks the route, and does not recommend it.
"""

import os
import shutil
import sys
from pathlib import Path

import pyarrow.parquet

from harness import BENCHES, Bench, Command, CommandError, Row, measure

PARTS = 4
STATISTICS = """
    select * from genre_stats order by genre;
    select * from word_frequencies order by genre, language, word;
    select key, language, family_id, split, excluded from songs order by key
"""


def compare(bench: Bench, corpus: str, folder: Path) -> list[Row]:
    """Takes one corpus through Spark, and checks it against a plain import."""
    plain, db, name = bench.database(corpus), folder / "spark.db", f"`{bench.source(corpus).name}`"
    bench.run("export", "songs", "--out", folder / "songs.parquet", db=plain)
    songs = pyarrow.parquet.read_table(folder / "songs.parquet")
    (folder / "parts").mkdir()
    size = -(-len(songs) // PARTS)
    for part in range(PARTS):
        pyarrow.parquet.write_table(songs.slice(part * size, size), folder / "parts" / f"{part}.parquet")
    job: Command = [
        sys.executable,
        BENCHES.parent / "spark" / "analyse.py",
        "parts",
        "analysed",
        "--kashi",
        bench.kashi,
    ]
    spark = measure(job, cwd=folder, env={"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"})
    taken = measure(bench.command("import", folder / "analysed", db=db))
    if f"{len(songs):,} already analysed" not in taken.stderr:
        raise CommandError(f"some songs were analysed again: {taken.stderr}")
    if len({bench.run("sql", STATISTICS, "--format", "csv", db=each) for each in (plain, db)}) > 1:
        raise CommandError(f"the statistics of {corpus} differ from a plain import's")
    return [
        Row(job="The Spark job", input=name, unit="s", ours=spark.wall_seconds, note=f"{os.cpu_count()} cores"),
        Row.timed("Import of its output", name, taken, note=f"{len(songs):,} songs; statistics equal"),
    ]


def run(bench: Bench) -> list[Row]:
    """Checks a Japanese corpus and a mixed one."""
    rows = []
    for corpus in ("japanese", "genres"):
        folder = bench.scratch / "spark"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        rows += compare(bench, corpus, folder)
    return rows
