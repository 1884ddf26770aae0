#!/usr/bin/env python3
"""Times kashi beside its peers, and writes one report a topic.

A topic is a module in `topics/` with `run(bench: Bench) -> list[Row]`. Its docstring is the report's method.
"""

import argparse
import importlib
import inspect
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import BENCHES, Bench, CommandError, Machine, markdown_table, write_report

PROJECT = BENCHES.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", PROJECT / "target")).resolve()


def absolute(path: str) -> Path:
    """A path that still holds when a command runs in another folder."""
    return Path(path).resolve()


def parse_arguments() -> argparse.Namespace:
    """Reads the command line, and refuses a bad one before anything is installed."""
    known = sorted(path.stem for path in (BENCHES / "topics").glob("[!_]*.py"))
    parser = argparse.ArgumentParser(description=__doc__)

    def path_option(flag: str, description: str, default: Path | None = None, metavar: str = "DIR") -> None:
        parser.add_argument(flag, type=absolute, default=default, metavar=metavar, help=description)

    parser.add_argument("--data", type=absolute, required=True, metavar="DIR", help="hiphop/ and the .jsonl corpora")
    path_option("--peers", "where the peers are installed (default: target/peers)", TARGET / "peers")
    path_option("--kashi", "the binary to time (default: a fresh release build)", metavar="BIN")
    path_option("--scratch", "keeps imported databases between runs (default: a temporary folder)")
    path_option("--out", "where reports go (default: reports/benchmark)", PROJECT / "reports" / "benchmark")
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"any of {', '.join(known)} (default: all)")
    arguments = parser.parse_args()
    if unknown := [topic for topic in arguments.topics if topic not in known]:
        parser.error(f"no topic named {', '.join(unknown)}: choose from {', '.join(known)}")
    if not arguments.data.is_dir():
        parser.error(f"--data: {arguments.data} is not a folder")
    if arguments.kashi and not arguments.kashi.is_file():
        parser.error(f"--kashi: {arguments.kashi} is not a file")
    arguments.topics = arguments.topics or known
    return arguments


def enter_peers(peers: Path) -> None:
    """Installs the peers that are missing and starts again under their Python, unless already under it."""
    venv = peers / "venv"
    if Path(sys.prefix).resolve() != venv.resolve():
        subprocess.run([BENCHES / "install.sh", peers], check=True)
        python = venv / "bin" / "python"
        os.execv(python, [str(python), *sys.argv])


def build_kashi() -> Path:
    """Builds the release binary, and returns its path."""
    subprocess.run(["cargo", "build", "--release", "--bins", "--examples", "--locked"], cwd=PROJECT, check=True)
    return TARGET / "release" / "kashi"


def run_topic(topic: str, bench: Bench, out: Path) -> bool:
    """Runs a topic and writes its report. Returns whether it finished."""
    print(f"Running {topic}", file=sys.stderr)
    module = importlib.import_module(f"topics.{topic}")
    machine = Machine.now()
    try:
        rows = module.run(bench)
    except CommandError as error:
        print(f"{topic} failed: {error}", file=sys.stderr)
        return False
    print(markdown_table(rows), flush=True)
    print(f"Wrote {write_report(out, topic, inspect.getdoc(module) or '', machine, rows)}", file=sys.stderr)
    return True


def main() -> int:
    """Runs every chosen topic, even after one fails."""
    arguments = parse_arguments()
    enter_peers(arguments.peers)
    kashi = arguments.kashi or build_kashi()
    with tempfile.TemporaryDirectory(prefix="kashi-bench-") as temporary:
        bench = Bench(kashi, arguments.data, arguments.peers, arguments.scratch or Path(temporary))
        bench.scratch.mkdir(parents=True, exist_ok=True)
        finished = [run_topic(topic, bench, arguments.out) for topic in arguments.topics]
    return 0 if all(finished) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as failure:
        sys.exit(f"{failure.cmd[0]} exited with {failure.returncode}")
