"""Prints the Japanese table of reports/text.md: mora counts and bunsetsu against labelled text."""

import argparse
import json
import re
import subprocess
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import sqrt
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


def analyse(kashi: Path, lines: Iterable[str]) -> list[dict[str, Any]]:
    command = [str(kashi), "analyze", "--language", "ja"]
    output = subprocess.run(command, input="\n".join(lines), encoding="utf-8", capture_output=True, check=True)
    return [json.loads(line) for line in output.stdout.splitlines()]


def rows(path: Path) -> list[list[str]]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]


def moras(reading: str) -> int:
    """Counted without the analyser's help: every katakana and ー but the small vowels and glides."""
    return len(re.sub("[^ァ-ヺー]|[ァィゥェォャュョヮ]", "", reading))


def exact_counts(kashi: Path, labelled: Sequence[tuple[str, int]]) -> str:
    analyses = analyse(kashi, (text for text, _ in labelled))
    right = sum(analysis["moras"] == count for analysis, (_, count) in zip(analyses, labelled, strict=True))
    share = right / len(labelled)
    margin = 1.96 * sqrt(share * (1 - share) / len(labelled))
    return f"{len(labelled):,} | exact mora count | {share:.1%} ± {100 * margin:.1f}"


def boundaries(bunsetsu: Iterable[str]) -> set[int]:
    """Where bunsetsu meet, counted in letters and digits."""
    lengths = (sum(c.isalnum() for c in unicodedata.normalize("NFKC", part)) for part in bunsetsu)
    ends = list(accumulate(lengths))
    return set(ends) - {0, *ends[-1:]}


def boundary_f1(kashi: Path, sentences: Sequence[str]) -> str:
    analyses = analyse(kashi, (sentence.replace("|", "") for sentence in sentences))
    shared = total = 0
    for sentence, analysis in zip(sentences, analyses, strict=True):
        theirs = boundaries(sentence.split("|"))
        ours = boundaries(part["text"] for part in analysis["bunsetsu"])
        shared += len(theirs & ours)
        total += len(theirs) + len(ours)
    return f"{len(sentences):,} | bunsetsu boundary F1 | {2 * shared / total:.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path, help="a folder with ita.tsv, rohan.tsv and bunsetsu.txt")
    parser.add_argument("--kashi", type=Path, default=ROOT / "target/release/kashi", help="the binary")
    parser.add_argument("--no-test", action="store_true", help="leave out the test rows, for use during development")
    arguments = parser.parse_args()
    gold, kashi = arguments.gold, arguments.kashi

    ita, rohan = ([(row[0], moras(row[1])) for row in rows(gold / name)[1:]] for name in ("ita.tsv", "rohan.tsv"))
    lyrics = [(row[0], int(row[2])) for row in rows(ROOT / "tests/cli/analyze/lyric_lines.tsv")]
    bunsetsu = [row[0] for row in rows(gold / "bunsetsu.txt")]
    print("| Set | Use | Lines | Measure | Result |\n|---|---|---|---|---|")
    if not arguments.no_test:
        print(f"| ITA | test | {exact_counts(kashi, ita)} |")
        print(f"| ROHAN, sentences 3, 7, 11… | test | {exact_counts(kashi, rohan[2::4])} |")
        print(f"| GSD, even sentences | test | {boundary_f1(kashi, bunsetsu[1::2])} |")
    others = [row for index, row in enumerate(rohan) if index % 4 != 2]
    print(f"| ROHAN, the other sentences | development | {exact_counts(kashi, others)} |")
    print(f"| Lyric-style lines | development | {exact_counts(kashi, lyrics)} |")
    print(f"| GSD, odd sentences | development | {boundary_f1(kashi, bunsetsu[0::2])} |")


if __name__ == "__main__":
    main()
