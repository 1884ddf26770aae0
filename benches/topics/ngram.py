"""Both sides estimate modified Kneser-Ney with the whole vocabulary, from the same training tokens, on all threads.

- **Train** is the median wall time of three runs. kashi runs `kashi train ngram --vocab all`, from the database to a
  saved model. KenLM runs `lmplz -S 2G` and then `build_binary probing`, from the text that `kashi export tokens` wrote
  beforehand; its peak memory is the greater of the two programs'.
- **Train within** is one more run, under `--memory`. It must keep to the limit and give the same file.
- **File** compares kashi's model file, which also holds what writing needs, with KenLM's probing file.
- **Score** is events (words and line ends) of the test split a second on one thread, with words already turned into
  ids and the model in memory: `examples/score_ngram.rs` against `kenlm_benchmark`. Each gives the median of five
  passes. A shared machine's speed drifts, so the sides take five turns each, and the median turn counts.
- **Perplexity** is on the test split, unknown words included. The run fails unless kashi's is within 0.1% of that of
  KenLM's own model, and within 0.001% of what KenLM gets from kashi's ARPA file.
- **Load and score** is the whole process of `kashi rank` with one candidate, the median of eleven.

The index was chosen by its speed on the dev splits of `hiphop` and of `genres.jsonl` (its English songs).
`gospel.jsonl` is a check on input whose speed was not tuned to; its file's size did bear on how sparse the index is.
"""

import json
import math
import re
import statistics
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Argument, Bench, Command, CommandError, Measurement, Row, measure

REPEATS = 3
SCORING_PASSES = 5
SCORING_TURNS = 5
LOAD_LIMIT_MS = 50
MEMORY_LIMIT_MIB = 192
REQUESTS = {
    "en": {"draft": "the night is long\n___", "candidates": ["and the road runs home"]},
    "ja": {"draft": "長い夜が明ける\n___", "candidates": ["坂の上で君を待つ"]},
}


def example(bench: Bench, name: str, *arguments: Argument) -> Command:
    """The command line for a program of `examples/`, built beside kashi."""
    return [bench.kashi.parent / "examples" / name, *arguments]


def load_and_score(bench: Bench, db: Path, name: str, language: str, source: str) -> Row:
    """Times a whole process that opens a model and scores one line."""
    request = json.dumps(REQUESTS[language])
    milliseconds = 1000 * measure(bench.command("rank", name, db=db), stdin=request + "\n", repeats=11).wall_seconds
    verdict = "met" if milliseconds < LOAD_LIMIT_MS else "**missed**"
    note = f"Target: under {LOAD_LIMIT_MS} ms, {verdict}"
    return Row(job=f"Load `{name}` and score a line", input=source, unit="ms", ours=milliseconds, note=note)


def train_kenlm(bench: Bench, order: int, text: Path, binary: Path) -> Measurement:
    """Times KenLM's two steps as one."""
    arpa = binary.with_suffix(".arpa")
    lmplz = bench.peer_program("lmplz", "-o", order, "-S", "2G", "-T", binary.parent, "--text", text, "--arpa", arpa)
    estimated = measure(lmplz, repeats=REPEATS)
    built = measure(bench.peer_program("build_binary", "probing", arpa, binary), repeats=REPEATS)
    return replace(
        built,
        wall_seconds=estimated.wall_seconds + built.wall_seconds,
        cpu_seconds=estimated.cpu_seconds + built.cpu_seconds,
        peak_bytes=max(estimated.peak_bytes, built.peak_bytes),
    )


def kenlm_ids(bench: Bench, binary: Path, text: Path) -> Path:
    """A text as the word ids that `kenlm_benchmark` scores."""
    ids = binary.with_suffix(".ids")
    convert = bench.peer_program("kenlm_benchmark", "-v", "-m", binary)
    measure(["sh", "-c", '"$@" >"$0"', ids, *convert], stdin=text)
    return ids


def kenlm_seconds(bench: Bench, binary: Path, ids: Path) -> float:
    """The time that `kenlm_benchmark` takes to score word ids, without loading."""
    seconds = []
    for _ in range(SCORING_PASSES):
        said = measure(bench.peer_program("kenlm_benchmark", "-q", "-t", 1, "-m", binary), stdin=ids)
        found = re.search(r"Excluding load, CPU: \S+ Wall: (\S+)", said.stdout + said.stderr)
        if not found:
            raise CommandError(f"kenlm_benchmark gave no time: {said.stdout}")
        seconds.append(float(found[1]))
    return statistics.median(seconds)


def compare(bench: Bench, corpus: str, order: int, folder: Path) -> list[Row]:
    """Trains, sizes, scores and checks one order on one corpus."""
    db, name = bench.database(corpus), f"ngram-{order}"
    train = ("train", "ngram", "--name", name, "--language", "en", "--vocab", "all")
    ours = measure(bench.command(*train, "--order", order, db=db), repeats=REPEATS)
    texts = {split: folder / f"{split}.txt" for split in ("train", "test")}
    for split, path in texts.items():
        path.write_text(bench.run("export", "tokens", "--model", name, "--split", split, db=db), encoding="utf-8")
    binary, our_arpa = folder / "kenlm.bin", folder / "kashi.arpa"
    theirs = train_kenlm(bench, order, texts["train"], binary)
    bench.run("export", "model", name, "--out", our_arpa, db=db)

    ids, turns = kenlm_ids(bench, binary, texts["test"]), []
    for _ in range(SCORING_TURNS):
        scored = json.loads(measure(example(bench, "score_ngram", db, name, "test")).stdout)
        turns.append((scored["seconds"], kenlm_seconds(bench, binary, ids)))
    events = scored["events"]
    ln_probs = [
        float(measure(bench.peer_script("kenlm_score", model, texts["test"])).stdout) for model in (binary, our_arpa)
    ]
    perplexity, of_kenlm, of_our_arpa = (math.exp(-ln_prob / events) for ln_prob in (scored["ln_prob"], *ln_probs))
    if not (abs(perplexity / of_kenlm - 1) < 1e-3 and abs(perplexity / of_our_arpa - 1) < 1e-5):
        raise CommandError(f"perplexities differ: kashi {perplexity}, KenLM {of_kenlm}, kashi's ARPA {of_our_arpa}")

    query = f"select train_words, file from model where name = '{name}'"
    [stored] = json.loads(bench.run("sql", query, "--format=json", db=db))
    our_file = Path(f"{db}.models", stored["file"])
    unlimited = our_file.read_bytes()
    limited = measure(bench.command(*train, "--order", order, "--memory", f"{MEMORY_LIMIT_MIB}M", db=db))
    if limited.peak_bytes > MEMORY_LIMIT_MIB << 20 or our_file.read_bytes() != unlimited:
        raise CommandError(f"under --memory, order {order} took {limited.peak_bytes:,} bytes or gave another file")
    source = f"`{bench.source(corpus).name}`, {stored['train_words']:,} tokens"
    cpu = f"CPU time {ours.cpu_seconds:.2f} s against {theirs.cpu_seconds:.2f} s"

    def row(job: str, unit: str, ours: float, theirs: float, target: float | None) -> Row:
        job = f"{job}, order {order}"
        return Row(job=job, input=source, unit=unit, ours=ours, peer="KenLM", theirs=theirs, target=target)

    rates = (events / seconds / 1e6 for seconds in map(statistics.median, zip(*turns, strict=True)))
    return [
        Row.timed(f"Train, order {order}", source, ours, "KenLM", theirs, target=3, note=cpu),
        Row.timed(f"Train within {MEMORY_LIMIT_MIB} MiB, order {order}", source, limited),
        row("Peak memory", "MB", ours.peak_bytes / 1e6, theirs.peak_bytes / 1e6, target=1),
        row("File", "MB", our_file.stat().st_size / 1e6, binary.stat().st_size / 1e6, target=1),
        replace(row("Score", "M events/s", next(rates), next(rates), target=2), higher_is_better=True),
        replace(
            row("Perplexity", "", perplexity, of_kenlm, target=None),
            note=f"{perplexity:.4f} against {of_kenlm:.4f}; KenLM gets {of_our_arpa:.4f} from kashi's ARPA file",
        ),
        load_and_score(bench, db, name, "en", source),
    ]


def run(bench: Bench) -> list[Row]:
    """Compares orders 3 and 5 on each corpus."""
    rows = []
    for corpus in ("hiphop", "genres", "gospel"):
        for order in (3, 5):
            with TemporaryDirectory(dir=bench.scratch) as folder:
                rows += compare(bench, corpus, order, Path(folder))
    return rows
