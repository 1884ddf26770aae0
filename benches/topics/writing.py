"""**Meter and rhyme.** Each pattern is the phrase lengths of two successive lines of a test song, drawn with seed 1.
Half of the patterns are written with `--rhyme AA`. `kashi analyze` then reads the printed text afresh, and a line
agrees if its phrases have the lengths asked for and, under the scheme, it rhymes with its partner on another word.
A Japanese line of one mora has only one vowel to rhyme with.
A line that was not written counts as a disagreement. The target is 99%. The note gives the share of the unrhymed
lines that were exact samples; the others had patterns too rare for rejection, and came from particles.

**Speed.** Wall time from process start to exit, with the model's file in the page cache: the median over seeds 1 to
9 for a line (`--moras 5,7`, target 0.2 s), and over seeds 1 to 3 for a verse (`--lines 16 --rhyme AABB`, target 2 s).
Neither paper's code writes to a meter or a rhyme scheme, so there is no peer.

Models have default settings, except that the n-gram is of order 5 and each LSTM trains for one minute: it has its
full size, which is what decides the speed. Models called `writing-KIND` in a kept `--scratch` are used as they are.
"""

import json
import random
import statistics
import subprocess
from pathlib import Path
from typing import Any

from harness import Bench, Row, measure

PATTERNS = 1000
KINDS = {"ngram": ("--order", "5"), "hmm": (), "lstm": ("--minutes", "1"), "blend": ()}
SPEEDS = [
    ("A line to a meter", ("--moras", "5,7"), 9, 0.2),
    ("A rhymed verse of 16 lines", ("--lines", "16", "--rhyme", "AABB"), 3, 2.0),
]

Analysis = dict[str, Any]


def train(bench: Bench, db: Path) -> None:
    """Trains a model of each kind, unless the database has it."""
    known = bench.run("sql", "select name from models", "--format", "csv", db=db).split()
    for kind, flags in KINDS.items():
        if f"writing-{kind}" not in known:
            bench.run("train", kind, "--name", f"writing-{kind}", *flags, db=db)


def analyse(bench: Bench, lines: list[str], language: str) -> list[Analysis]:
    """What `kashi analyze` makes of each line."""
    output = bench.run("analyze", "--language", language, stdin="\n".join(lines))
    return [json.loads(line) for line in output.splitlines()]


def pattern(line: Analysis) -> str:
    """A line's phrase lengths, as `--moras` takes them."""
    return ",".join(str(phrase["moras"]) for phrase in line["phrases"])


def draw_patterns(bench: Bench, db: Path, language: str) -> list[str]:
    """Patterns of two lines from the test songs, where both lines have a known length."""
    query = f"""select one.text as first, two.text as second
        from songs join lines one using (song_id)
        join lines two on two.song_id = one.song_id and two.line_no = one.line_no + 1
        where split = 'test' and language = '{language}' and one.moras > 0 and two.moras > 0
        order by one.song_id, one.line_no"""
    couplets = random.Random(1).sample(json.loads(bench.run("sql", query, "--format", "json", db=db)), PATTERNS)
    lines = analyse(bench, [text for couplet in couplets for text in couplet.values()], language)
    return [f"{pattern(first)}/{pattern(second)}" for first, second in zip(lines[::2], lines[1::2], strict=True)]


def agreement(bench: Bench, db: Path, kind: str, language: str, patterns: list[str], rhymed: bool) -> tuple[int, int]:
    """Counts the lines that meet their patterns when read afresh, and those that were exact samples."""
    file = bench.scratch / "patterns.txt"
    file.write_text("\n".join(patterns), encoding="utf-8")
    flags = ("--seed", "1", "--format", "json", *(("--rhyme", "AA") if rhymed else ()))
    command = bench.command("generate", f"writing-{kind}", "--patterns", file, *flags, db=db)
    # A pattern that cannot be met fails the command, which still prints the others.
    rows = json.loads(subprocess.run([str(part) for part in command], capture_output=True, check=False).stdout)
    lines = analyse(bench, [row["text"] for row in rows], language)
    agreed = 0
    for index, (row, line) in enumerate(zip(rows, lines, strict=True)):
        partner = lines[index ^ 1]
        short, long = sorted((line["rhyme"] or "", partner["rhyme"] or ""), key=len)
        alike = short == long or (language == "ja" and short == long[1:])
        rhymes = bool(short) and alike and line["tokens"][-1]["surface"] != partner["tokens"][-1]["surface"]
        agreed += pattern(line) == patterns[row["song"] - 1].split("/")[row["line"] - 1] and (rhymes or not rhymed)
    return agreed, sum(row["exact"] for row in rows)


def meter_rows(bench: Bench, corpus: str, language: str) -> list[Row]:
    """How often each kind of model meets patterns from a corpus's test songs."""
    db = bench.database(corpus)
    train(bench, db)
    patterns, rows = draw_patterns(bench, db, language), []
    for kind in KINDS:
        plain, exact = agreement(bench, db, kind, language, patterns[::2], rhymed=False)
        rhymed, _ = agreement(bench, db, kind, language, patterns[1::2], rhymed=True)
        rows.append(
            Row(
                job=f"Lines that meet their pattern and rhyme, {kind}",
                input=f"`{bench.source(corpus).name}`, {PATTERNS:,} patterns",
                unit="%",
                ours=100 * (plain + rhymed) / (2 * PATTERNS),
                higher_is_better=True,
                note=f"{exact / PATTERNS:.1%} exact" if exact else "",
            )
        )
    return rows


def speed_rows(bench: Bench) -> list[Row]:
    """How long each kind of hip-hop model takes, start-up included."""
    db, rows = bench.database("hiphop"), []
    train(bench, db)
    for job, flags, seeds, limit in SPEEDS:
        for kind in KINDS:
            # Seed 0 only fills the page cache.
            commands = (
                bench.command("generate", f"writing-{kind}", *flags, "--seed", s, db=db) for s in range(seeds + 1)
            )
            runs = [measure(command) for command in commands][1:]
            seconds = [run.wall_seconds for run in runs]
            verdict = "met" if statistics.median(seconds) < limit else "**missed**"
            rows.append(
                Row(
                    job=f"{job}, {kind}",
                    input="`hiphop`",
                    unit="s",
                    ours=statistics.median(seconds),
                    our_peak_bytes=max(run.peak_bytes for run in runs),
                    note=f"under {limit:g} s: {verdict}; slowest {max(seconds):.2f} s",
                )
            )
    return rows


def run(bench: Bench) -> list[Row]:
    """Checks meter and rhyme in both languages, and times the hip-hop models."""
    return [*meter_rows(bench, "japanese", "ja"), *meter_rows(bench, "gospel", "en"), *speed_rows(bench)]
