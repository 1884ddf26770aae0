"""Analyses songs on Spark with kashi, and writes Parquet that `kashi import` stores without analysing again.

    spark-submit spark/analyse.py songs.parquet analysed/ [--kashi BIN] [--profile plain ...]

Flags that this job does not know go to `kashi prepare`. Give `kashi import` the same ones.
"""

import argparse
import json
import subprocess
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from pyspark.sql import Row, SparkSession
from pyspark.sql.types import StringType, StructField, StructType

# Songs for one kashi process: enough to fill its caches, few enough for an executor's memory.
BATCH = 2000


def analyse(command: list[str], with_language: bool, partition: Iterable[Row]) -> Iterator[tuple[object, ...]]:
    """Each row, with its analysis after it."""
    rows = iter(partition)
    while batch := list(islice(rows, BATCH)):
        songs = ({"lyrics": row["lyrics"], "language": row["language"] if with_language else None} for row in batch)
        lines = "".join(json.dumps(song) + "\n" for song in songs).encode()
        analyses = subprocess.run(command, input=lines, stdout=subprocess.PIPE, check=True).stdout.splitlines()
        yield from ((*row, analysis.decode()) for row, analysis in zip(batch, analyses, strict=True))


def main() -> None:
    """Runs the job."""
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("songs", help="Parquet or JSON lines (.jsonl) with a `lyrics` column")
    parser.add_argument("out", help="a new folder for the Parquet files")
    parser.add_argument("--kashi", default="kashi", help="the binary's path on every executor")
    arguments, flags = parser.parse_known_args()

    spark = SparkSession.builder.appName("kashi").getOrCreate()
    if arguments.songs.endswith((".jsonl", ".jsonl.gz")):
        songs = spark.read.json(arguments.songs, mode="FAILFAST")
    else:
        songs = spark.read.parquet(arguments.songs)
    if "lyrics" not in songs.columns:
        parser.error(f"{arguments.songs} has no column `lyrics`; it has {', '.join(songs.columns)}")
    songs = songs.drop("analysis")
    # `kashi import` believes a language column only in a table that kashi exported.
    with_language = {"key", "genres", "language", "excluded"} <= set(songs.columns)
    rows = songs.rdd.mapPartitions(partial(analyse, [arguments.kashi, "prepare", *flags], with_language))
    schema = StructType([*songs.schema.fields, StructField("analysis", StringType())])
    spark.createDataFrame(rows, schema).write.parquet(arguments.out, compression="snappy")
    spark.stop()


if __name__ == "__main__":
    main()
