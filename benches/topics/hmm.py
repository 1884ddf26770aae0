"""A content model of 10 states over the 5,000 commonest words is trained for five passes on every token. From its
parameters, each side then makes one pass of EM (both steps) over the training split, eleven times, and gives its
median. A pass takes milliseconds and a shared machine's speed drifts, so the sides take five turns each, and the median
turn counts. Neither side's time includes reading the songs.

- **kashi** runs `examples/em_pass.rs`, in single precision. The target applies to one thread, which is all that the
  peer can use; the note gives all threads.
- **The peer** (`benches/peers/hmmlearn_pass.py`) takes emissions from SciPy's sparse products and calls each of
  hmmlearn's scaled C kernels once, on all sequences joined through an END state, in double precision.

The run fails unless the log likelihoods agree to one part in a million, the new parameters to 0.0001, and the Viterbi
paths on all but one unit in 10,000 (paths that tie within single precision may differ).

"Load and score" is the whole process of `kashi rank` with one candidate, the median of eleven. `genres.jsonl` is a
check on input that the code was not tuned to.
"""

import json
import statistics

from harness import Bench, CommandError, Row, measure
from topics.ngram import example, load_and_score

STATES = 10
TURNS = 5


def compare(bench: Bench, corpus: str, language: str, unit: str) -> list[Row]:
    """Times and checks one pass on one corpus."""
    db, name = bench.database(corpus), f"hmm-{unit}"
    settings = ("--unit", unit, "--states", str(STATES), "--evidence", "all", "--restarts", "1", "--passes", "5")
    bench.run("train", "hmm", "--name", name, "--language", language, "--vocab", "all", *settings, db=db)
    command = example(bench, "em_pass", db, name)
    given = bench.scratch / "hmm-pass.json"
    turns = []
    for _ in range(TURNS):
        given.write_text(measure(command, env={"RAYON_NUM_THREADS": "1"}).stdout)
        theirs = json.loads(measure(bench.peer_script("hmmlearn_pass", given)).stdout)
        ours = json.loads(given.read_text())
        turns.append((ours["seconds"], theirs["seconds"]))
    given.unlink()
    our_seconds, their_seconds = map(statistics.median, zip(*turns, strict=True))
    ratios = [peer / own for own, peer in turns]
    threaded = json.loads(measure(command).stdout)

    units = len(ours["viterbi"])
    apart = abs(ours["ln_prob"] / theirs["ln_prob"] - 1)
    agreement = (
        f"log likelihoods differ by {apart:.1e} of their size, new parameters by at most "
        f"{theirs['greatest_difference']:.1e}, and Viterbi paths at {theirs['other_states']} {unit}s"
    )
    if not (apart < 1e-6 and theirs["greatest_difference"] < 1e-4 and theirs["other_states"] <= units / 10_000):
        raise CommandError(f"on {corpus}, kashi and hmmlearn disagree: {agreement}")
    source = f"`{bench.source(corpus).name}`, {units:,} {unit}s"
    timed = Row(
        job="One EM pass, one thread",
        input=source,
        unit="ms",
        ours=1000 * our_seconds,
        peer="SciPy and hmmlearn",
        theirs=1000 * their_seconds,
        target=5,
        note=f"Turns gave {min(ratios):.1f} to {max(ratios):.1f}×; {1000 * threaded['seconds']:.3g} ms on all threads; "
        f"{agreement}",
    )
    return [timed, load_and_score(bench, db, name, language, source)]


def run(bench: Bench) -> list[Row]:
    """Compares both kinds of model."""
    return [
        *compare(bench, "japanese", "ja", "stanza"),
        *compare(bench, "hiphop", "en", "line"),
        *compare(bench, "genres", "en", "line"),
    ]
