"""What the benchmark's topics share: paths, timing and the report."""

import os
import platform
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Self

BENCHES = Path(__file__).resolve().parent

# Each corpus's path in the data folder, and the flags that `kashi import` needs for it.
CORPORA: Mapping[str, tuple[str, tuple[str, ...]]] = {
    "hiphop": ("hiphop", ("--genre", "hip-hop")),
    "gospel": ("gospel.jsonl", ("--genre", "gospel")),
    "japanese": ("japanese.jsonl", ()),
    "genres": ("genres.jsonl", ()),
}

Argument = str | int | Path
Command = Sequence[Argument]


class CommandError(Exception):
    """A command of the benchmark failed."""


@dataclass(frozen=True)
class Measurement:
    """A command's cost: median times, the highest peak memory, and the last run's output."""

    wall_seconds: float
    cpu_seconds: float
    peak_bytes: int
    stdout: str
    stderr: str


def measure(
    command: Command,
    *,
    repeats: int = 1,
    env: Mapping[str, str] | None = None,
    stdin: str | Path | None = None,
    cwd: Path | None = None,
    before: Callable[[], object] | None = None,
) -> Measurement:
    """Times a command, and raises `CommandError` if it fails.

    `env` adds to the environment, `stdin` is text or a file, and `before` runs untimed ahead of each repeat.
    """
    runs = []
    for _ in range(repeats):
        if before:
            before()
        runs.append(_measure_once([str(part) for part in command], env or {}, stdin or "", cwd))
    return typical(runs)


def typical(runs: Sequence[Measurement]) -> Measurement:
    """Several runs of one command as one measurement."""
    return Measurement(
        wall_seconds=statistics.median(run.wall_seconds for run in runs),
        cpu_seconds=statistics.median(run.cpu_seconds for run in runs),
        peak_bytes=max(run.peak_bytes for run in runs),
        stdout=runs[-1].stdout,
        stderr=runs[-1].stderr,
    )


def _measure_once(command: list[str], env: Mapping[str, str], stdin: str | Path, cwd: Path | None) -> Measurement:
    # Files rather than pipes, so that the command never waits for this process.
    with tempfile.TemporaryDirectory() as folder:
        text, out, err, report = (Path(folder, name) for name in ("stdin", "stdout", "stderr", "report"))
        if isinstance(stdin, str):
            text.write_text(stdin, encoding="utf-8")
            stdin = text
        with stdin.open("rb") as source, out.open("wb") as sink, err.open("wb") as log, report.open("wb") as figures:
            subprocess.run(
                [sys.executable, "-I", "-S", BENCHES / "stopwatch.py", str(figures.fileno()), *command],
                stdin=source,
                stdout=sink,
                stderr=log,
                pass_fds=[figures.fileno()],
                env={**os.environ, **env},
                cwd=cwd,
                check=True,
            )
        code, wall, cpu, peak = report.read_text().split()
        stdout, stderr = (path.read_text(encoding="utf-8", errors="replace") for path in (out, err))
    if code != "0":
        raise CommandError(f"`{shlex.join(command)}` exited with {code}:\n{stderr[-2000:]}")
    return Measurement(float(wall), float(cpu), int(peak), stdout, stderr)


def remove_database(path: Path) -> None:
    """Deletes a SQLite or DuckDB file and its journals, if they exist."""
    for suffix in ("", "-wal", "-shm", "-journal", ".wal"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


@dataclass(frozen=True)
class Bench:
    """Where a run finds kashi, the data and the peers, and where it may write."""

    kashi: Path
    data: Path
    peers: Path
    scratch: Path

    def command(self, *arguments: Argument, db: Path | None = None) -> Command:
        """The command line for kashi, to pass to `measure`."""
        return [self.kashi, *arguments, *(("--db", db) if db else ())]

    def run(self, *arguments: Argument, db: Path | None = None, stdin: str | Path | None = None) -> str:
        """Runs kashi for its effect or its output, which is returned."""
        return measure(self.command(*arguments, db=db), stdin=stdin, cwd=self.scratch).stdout

    def source(self, corpus: str) -> Path:
        """The file or folder that holds one of `CORPORA`."""
        return self.data / CORPORA[corpus][0]

    def import_command(self, corpus: str, db: Path) -> Command:
        """The command line that imports one of `CORPORA`."""
        return self.command("import", self.source(corpus), *CORPORA[corpus][1], db=db)

    def database(self, corpus: str) -> Path:
        """A database of one of `CORPORA`, imported on first use. Topics share it: name models after the topic."""
        db, finished = self.scratch / f"{corpus}.db", self.scratch / f"{corpus}.imported"
        if not (db.exists() and finished.exists()):
            finished.unlink(missing_ok=True)
            remove_database(db)
            measure(self.import_command(corpus, db))
            finished.touch()
        return db

    def peer_script(self, name: str, *arguments: Argument, environment: str = "venv") -> Command:
        """The command line for `peers/NAME.py`, under the Python of `environment`: "venv" or "torch"."""
        return [self.peers / environment / "bin" / "python", BENCHES / "peers" / f"{name}.py", *arguments]

    def peer_program(self, name: str, *arguments: Argument) -> Command:
        """The command line for one of KenLM's programs."""
        return [self.peers / "bin" / name, *arguments]


@dataclass(frozen=True, kw_only=True)
class Row:
    """One job's figure, beside its peer's if it has one. `target` is the least acceptable `ratio`."""

    job: str
    input: str
    unit: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    higher_is_better: bool = False
    target: float | None = None
    our_peak_bytes: int | None = None
    their_peak_bytes: int | None = None
    note: str = ""

    @classmethod
    def timed(
        cls,
        job: str,
        input: str,
        ours: Measurement,
        peer: str = "",
        theirs: Measurement | None = None,
        *,
        target: float | None = None,
        note: str = "",
    ) -> Self:
        """A row of wall times and peak memories."""
        return cls(
            job=job,
            input=input,
            unit="s",
            ours=ours.wall_seconds,
            peer=peer,
            theirs=theirs.wall_seconds if theirs else None,
            target=target,
            our_peak_bytes=ours.peak_bytes,
            their_peak_bytes=theirs.peak_bytes if theirs else None,
            note=note,
        )

    @property
    def ratio(self) -> float | None:
        """How many times better than the peer kashi is: above 1, kashi leads."""
        if not self.ours or not self.theirs:
            return None
        return self.ours / self.theirs if self.higher_is_better else self.theirs / self.ours


@dataclass(frozen=True)
class Machine:
    """The conditions of a run."""

    processor: str
    cores: int
    load_average: float
    day: date

    @classmethod
    def now(cls) -> Self:
        """This machine at this moment."""
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        return cls(_processor(), cores, os.getloadavg()[0], datetime.now(UTC).date())


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())


def _figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _megabytes(size: int | None) -> str:
    return "" if size is None else f"{size / 1e6:,.0f}"


def _verdict(row: Row) -> str:
    if row.target is None or row.ratio is None:
        return ""
    return f"{row.target:g}×, {'met' if row.ratio >= row.target else '**missed**'}"


def _cells(row: Row) -> dict[str, str]:
    return {
        "Job": row.job,
        "Input": row.input,
        "Peer": row.peer,
        "Unit": row.unit,
        "kashi": _figure(row.ours),
        "Peer's figure": _figure(row.theirs),
        "Ratio": "" if row.ratio is None else f"{row.ratio:.2f}×",
        "Target": _verdict(row),
        "kashi's peak, MB": _megabytes(row.our_peak_bytes),
        "Peer's peak, MB": _megabytes(row.their_peak_bytes),
        "Note": row.note,
    }


def markdown_table(rows: Sequence[Row]) -> str:
    """The rows as a table, without the columns that all of them leave empty."""
    records = [_cells(row) for row in rows]
    headings = [heading for heading in records[0] if any(record[heading] for record in records)]
    lines = [headings, ["---"] * len(headings), *([record[heading] for heading in headings] for record in records)]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def write_report(folder: Path, topic: str, method: str, machine: Machine, rows: Sequence[Row]) -> Path:
    """Writes `TOPIC.md` into the folder, and returns its path."""
    paragraphs = [
        f"# Benchmark: {topic}",
        markdown_table(rows),
        "A ratio is how many times better than its peer kashi is: above 1, kashi leads.",
        f"Measured on {machine.day} on {machine.processor}, {machine.cores} cores, with a load average of "
        f"{machine.load_average:.2f} at the start. To regenerate: `benches/run.py --data DIR {topic}`.",
        "## Method",
        method,
    ]
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{topic}.md"
    path.write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")
    return path
