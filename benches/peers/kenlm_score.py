"""Prints the natural log probability of a file of tokenised lines under a KenLM model: `kenlm_score.py MODEL FILE`."""

import math
import sys
from pathlib import Path

import kenlm


def main() -> None:
    """Counts each word, known or not, and each line's end."""
    model = kenlm.Model(sys.argv[1])
    with Path(sys.argv[2]).open(encoding="utf-8") as lines:
        print(math.fsum(model.score(line) for line in lines) * math.log(10))


if __name__ == "__main__":
    main()
