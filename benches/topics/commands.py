"""Every command runs once through the binary, in order, on a new database of each corpus. A figure is the wall time
from process start to exit, with the files in the page cache.

- **Small:** `genres.jsonl`, scraped songs of several languages that nothing was tuned to. Models take its English.
- **Ten times `hiphop/`:** 280,630 **synthetic** songs of about the same length (`benches/synthetic.py`). Random text
  holds more distinct n-grams than real lyrics do.

The LSTM and the blend are timed on `gospel.jsonl` alone, with default settings, since their training takes minutes.
`scrape` reads an imitation site on this machine with no pause between requests; at a real site, its pace sets the time.
The rows that name SQLite run through Python's own `sqlite3`, as an analyst's would.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Bench, Command, Row, measure
from imitation_site import serve_songs
from synthetic import write_songs

DRAFT = "I walk the long road home\n___\nand the night is cold\n"
RANK = json.dumps({"draft": DRAFT, "candidates": ["the stars are out tonight", "we count the money slow"]}) + "\n"
TASKS = ("perplexity", "cloze", "next-line")
QUERY = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute(sys.argv[2]).fetchall()"


def time_commands(bench: Bench, name: str, source: Path, folder: Path) -> list[Row]:
    """Times each command on one corpus."""
    db, recipe, draft = folder / "kashi.db", folder / "recipe.toml", folder / "draft.txt"
    recipe.write_text(f'[[source]]\npath = {json.dumps(str(source))}\ngenre = "main"\n')
    draft.write_text(DRAFT)
    english = ("--genre", "main", "--language", "en")

    def kashi(*arguments: str | Path) -> Command:
        return bench.command(*arguments, db=db)

    def sqlite(query: str) -> Command:
        return [sys.executable, "-I", "-S", "-c", QUERY, db, query]

    jobs: list[tuple[str, Command]] = [
        ("`run`: import and report", kashi("run", recipe)),
        ("`run` again", kashi("run", recipe)),
        ("`import` of 3,418 more", bench.import_command("gospel", db)),
        ("`status`", kashi("status")),
        ("`stats`", kashi("stats")),
        ("SQLite: `genre_stats`", sqlite("select * from genre_stats")),
        ("SQLite: `keyness`", sqlite("select * from keyness where genre = 'main' limit 50")),
        ("SQLite: a rare word's `occurrences`", sqlite("select * from occurrences where word = 'zebra'")),
        ("SQLite: the same through `tokens`", sqlite("select * from tokens where surface = 'zebra'")),
        ("`sql`: `top_words`", kashi("sql", "select * from top_words where genre = 'main' limit 50")),
        ("`concordance`", kashi("concordance", "the river")),
        ("`correct`, one song", kashi("correct", "--song", "7", "--set-artist", "Artist A")),
        ("`remove`, one song", kashi("remove", "--song", "8")),
        ("`undo`", kashi("undo", "1")),
        ("`train ngram`", kashi("train", "ngram", "--name", "trigram", *english)),
        ("`train hmm`", kashi("train", "hmm", "--name", "hmm", *english)),
        ("`eval`: perplexity, trigram", kashi("eval", "trigram", "--task", "perplexity")),
        ("`eval`: cloze, HMM", kashi("eval", "hmm", "--task", "cloze")),
        ("`eval`: next line, HMM", kashi("eval", "hmm", "--task", "next-line")),
        ("`rank`, one draft", kashi("rank", "hmm")),
        ("`generate`, a song", kashi("generate", "trigram", "--seed", "1")),
        ("`fill`", kashi("fill", "hmm", draft, "--seed", "1")),
        ("`blind`", kashi("blind", "trigram", "--key", "key.csv", "--seed", "1")),
        ("`report`", kashi("report")),
        ("`export songs` to Parquet", kashi("export", "songs", "--out", "songs.parquet")),
        ("`export model` to ARPA", kashi("export", "model", "trigram", "--out", "trigram.arpa")),
        ("`export tokens`", kashi("export", "tokens", "--model", "trigram", "--split", "train")),
        ("`snapshot`", kashi("snapshot", "frozen.db")),
    ]
    # Only `rank` reads its standard input.
    return [Row.timed(job, name, measure(command, cwd=folder, stdin=RANK)) for job, command in jobs]


def time_networks(bench: Bench, folder: Path) -> list[Row]:
    """Times the commands of an LSTM and a blend."""
    db, draft = folder / "gospel.db", folder / "draft.txt"
    draft.write_text(DRAFT)
    measure(bench.import_command("gospel", db))
    jobs: list[tuple[str, list[str | Path]]] = []
    for model in ("lstm", "blend"):
        jobs.append((f"`train {model}`", ["train", model, "--name", model]))
        jobs += [(f"`eval`: {task}, {model}", ["eval", model, "--task", task]) for task in TASKS]
        jobs.append((f"`rank`, one draft, {model}", ["rank", model]))
        jobs.append((f"`generate`, a song, {model}", ["generate", model, "--seed", "1"]))
        jobs.append((f"`fill`, {model}", ["fill", model, draft, "--seed", "1"]))
    jobs.append(("`export model` to safetensors", ["export", "model", "lstm", "--out", "lstm.safetensors"]))
    return [
        Row.timed(job, "`gospel.jsonl`", measure(bench.command(*words, db=db), cwd=folder, stdin=RANK))
        for job, words in jobs
    ]


def time_scrape(bench: Bench, folder: Path) -> list[Row]:
    """Times a first scrape and an unchanged refresh, at two sizes."""
    songs = [json.loads(row)["lyrics"] for row in bench.source("gospel").read_text(encoding="utf-8").splitlines()]
    rows = []
    for count in (len(songs) // 10, len(songs)):
        recipe, db = folder / "site.toml", folder / f"site-{count}.db"
        with serve_songs(songs[:count]) as text:
            recipe.write_text(text)
            for job in ("`scrape`", "`scrape` again"):
                rows.append(Row.timed(job, f"{count:,} pages", measure(bench.command("scrape", recipe, db=db))))
    return rows


def run(bench: Bench) -> list[Row]:
    """Times every command on three sizes of corpus."""
    tenfold = write_songs(bench, bench.scratch / "tenfold.jsonl", 280_630, lines_a_stanza=11, seed=1)
    corpora = {"small": bench.source("genres"), "`hiphop/`": bench.source("hiphop"), "ten times, synthetic": tenfold}
    columns = []
    for name, source in corpora.items():
        with TemporaryDirectory(dir=bench.scratch) as folder:
            columns.append(time_commands(bench, name, source, Path(folder)))
    tenfold.unlink()
    rows = [row for job in zip(*columns, strict=True) for row in job]
    with TemporaryDirectory(dir=bench.scratch) as folder:
        rows += time_networks(bench, Path(folder)) + time_scrape(bench, Path(folder))
    for corpus in ("japanese", "genres"):
        songs = bench.source(corpus).read_text(encoding="utf-8").splitlines()
        lines = "\n".join(json.loads(song)["lyrics"] or "" for song in songs).split("\n")
        for text in (lines[:1], lines):
            timing = measure(bench.command("analyze"), stdin="\n".join(text) + "\n")
            rows.append(Row.timed("`analyze`", f"`{corpus}.jsonl`, lines: {len(text):,}", timing))
    return rows
