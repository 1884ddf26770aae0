"""Synthetic songs: invented text with a real corpus's word frequencies, an open vocabulary, and duplicates."""

import json
import sqlite3
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import numpy as np

from harness import Bench

GENRES = 8
SONGS_AN_ARTIST = 20
COPIES, REMIXES = 0.02, 0.03
# The share of tokens that are compounds of two words, so that the vocabulary grows with the corpus.
COMPOUNDS, COMPOUND_TYPES = 0.01, 2_000_000
BATCH = 2000


def write_songs(bench: Bench, path: Path, songs: int, lines_a_stanza: int, seed: int) -> Path:
    """Writes JSON lines. A song has six stanzas, two of them one chorus, of lines of 4 to 12 words."""
    with closing(sqlite3.connect(bench.database("hiphop"))) as database:
        query = "select word, tokens from word_frequencies where language = 'en' order by tokens desc, word"
        words, counts = zip(*database.execute(query), strict=True)
    common = [word for word in words if word.isalpha()][:2000]
    compounds = [common[rank % len(common)] + common[rank // len(common)] for rank in range(COMPOUND_TYPES)]
    vocabulary = np.array([*words, *compounds], dtype=object)
    # One entry a token of the real corpus, so that a draw is a look-up.
    tokens = np.repeat(np.arange(len(words), dtype=np.int32), counts)
    random = np.random.default_rng(seed)

    def stanzas(count: int) -> list[str]:
        ends = random.integers(4, 13, count * lines_a_stanza).cumsum()
        ids = tokens[random.integers(len(tokens), size=ends[-1])]
        rare = np.flatnonzero(random.random(len(ids)) < COMPOUNDS)
        ids[rare] = len(words) + (COMPOUND_TYPES ** random.random(len(rare))).astype(np.int32) - 1
        text, bounds = vocabulary[ids].tolist(), [0, *ends.tolist()]
        lines = [" ".join(text[start:end]) for start, end in pairwise(bounds)]
        return ["\n".join(lines[start : start + lines_a_stanza]) for start in range(0, len(lines), lines_a_stanza)]

    with path.open("w", encoding="utf-8") as file:
        for first in range(0, songs, BATCH):
            count = min(BATCH, songs - first)
            new, parts = stanzas(5 * count), list[str]()
            for index, (chance, artist) in enumerate(zip(random.random(count), random.random(count), strict=True)):
                one, chorus, two, three, four = new[5 * index : 5 * index + 5]
                if not parts or chance >= COPIES + REMIXES:
                    parts = [one, chorus, two, chorus, three, four]
                elif chance >= COPIES:
                    parts = [*parts[:-1], four]
                # Artists come in no order, which is the hard case for per-artist counts.
                number = int(artist * max(songs // SONGS_AN_ARTIST, 1))
                song = {
                    "artist": f"Synthetic {number}",
                    "title": f"Synthetic {seed}-{first + index}",
                    "genre": f"synthetic-{number % GENRES}",
                    "year": 1970 + number % 50,
                    "lyrics": "\n\n".join(parts),
                }
                file.write(json.dumps(song) + "\n")
    return path
