"""Both sides train the same network on the same songs and vocabulary, with the same batches, dropouts, clipping,
AdamW and schedule, on all cores. Times are those of the training loop, without start-up and loading; PyTorch's first
two steps are free. A shared machine's speed drifts, so the sides take three turns each at every speed, and each side's
median counts. A perplexity is from one run.

- **Time to the same dev perplexity.** Both run one short schedule on `gospel.jsonl`. The perplexity to reach is the
  worse of the two final ones, and the time is that of the first epoch to reach it, earlier checks of dev included.
  PyTorch (`benches/peers/torch_train.py`) is tuned: bf16 autocast if the processor has it, oneDNN's fused LSTM,
  fused AdamW, an allocator that keeps its memory, and kashi's own sampled softmax. Its fused layer cannot clear the
  state between songs, so it reads dev as it reads the training text, song after song.
  kashi has its default precision: bytes to train, and 16 bits to check dev.
- **The sampled softmax.** The full softmax gets the seconds that the sampled one took, with its schedule fitted into
  them. If it ends at a higher dev perplexity, the sampled softmax reaches that perplexity sooner.
- **Tokens a second, full softmax.** A few seconds of training, against PyTorch's defaults in f32.
- **Generation.** Plain sampling from the whole distribution, one token of one song at a time
  (`examples/sample_lstm.rs`), against the fastest of f32, bf16 and dynamic int8 on one thread or all
  (`benches/peers/torch_generate.py`), from the same weights. kashi steps the predictor that `kashi generate` writes
  with; neither side applies a form or a copy guard. That predictor rounds its weights to bytes, and rare words'
  vectors to 4 or 2 bits, so both sides are approximate. The note gives each one's mean total variation distance over
  1,000 drawn tokens: kashi's from the probabilities that score the model, and PyTorch's int8 from its f32. The `hiphop`
  network has trained for only seconds, which does not change its speed but makes both distances small.
- **Agreement.** PyTorch's `nn.LSTM` loads the exported weights and scores the dev songs in f32
  (`benches/peers/torch_score.py`). The run fails if it is more than 0.1% from `kashi eval`, or if training in narrower
  numbers ends more than 2% from training in f32.

The rows in 16 bits are in bf16 on a processor with AVX-512 BF16 and VNNI, and else in int16. Only bf16 has a target.
The topic needs at least AVX2.
"""

import json
import statistics
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from harness import BENCHES, Argument, Bench, CommandError, Row, measure
from topics.ngram import example

RECIPE = {
    "batch": 32,
    "window": 32,
    "learning-rate": 0.008,
    "dropout": 0.1,
    "embedding-dropout": 0.05,
    "weight-drop": 0.1,
    "weight-decay": 0.1,
    "clip": 0.25,
}
SMALL, LARGE = "256", "512,256"
SMALL_EPOCHS, LARGE_EPOCHS = 3, 2
TURNS = 3
SAMPLED = ("--samples", 1024)
BRIEFLY = ("--epochs", 1, "--minutes", "0.1")
TUNED_ALLOCATOR = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": "8000000000"}
GENERATED_TOKENS = 1000
MODEL = "lstm-bench"
FULL_SOFTMAX_TARGETS = {"f32": 2, "bf16": 4}

Curve = list[dict[str, float]]


@dataclass(frozen=True)
class Job:
    """A network on a corpus. Exports are those of the model that kashi trained last."""

    bench: Bench
    corpus: str
    layers: str

    @property
    def db(self) -> Path:
        """The corpus's database."""
        return self.bench.database(self.corpus)

    def table(self, *arguments: Argument) -> list[Any]:
        """The rows that a kashi command prints."""
        return list(json.loads(self.bench.run(*arguments, "--format", "json", db=self.db)))

    def flags(self) -> list[Argument]:
        """The settings that both sides take."""
        return ["--layers", self.layers, *(f"--{name}={value}" for name, value in RECIPE.items())]

    def train(self, *flags: Argument) -> tuple[Curve, int]:
        """Our learning curve and peak memory."""
        cost = measure(self.bench.command("train", "lstm", "--name", MODEL, *self.flags(), *flags, db=self.db))
        return self.table(
            "sql", f"select * from learning_curves where model = '{MODEL}' order by step"
        ), cost.peak_bytes

    def words(self) -> int:
        """The size of the vocabulary, without its three markers."""
        return int(
            self.table("sql", f"select vocabulary_size from models where name = '{MODEL}'")[0]["vocabulary_size"]
        )

    def songs(self, split: str) -> Path:
        """A split as word ids."""
        path = self.bench.scratch / f"{MODEL}.{split}.jsonl"
        path.write_text(self.bench.run("export", "tokens", "--model", MODEL, "--split", split, "--songs", db=self.db))
        return path

    def weights(self) -> Path:
        """The weights as safetensors."""
        path = self.bench.scratch / f"{MODEL}.safetensors"
        path.unlink(missing_ok=True)
        self.bench.run("export", "model", MODEL, "--out", path, db=self.db)
        return path

    def peer(self, script: str, *arguments: Argument, tuned: bool = True) -> tuple[dict[str, Any], int]:
        """A PyTorch script's output and peak memory."""
        command = self.bench.peer_script(script, *arguments, environment="torch")
        cost = measure(command, env={"PYTHONPATH": str(BENCHES), **(TUNED_ALLOCATOR if tuned else {})})
        return json.loads(cost.stdout), cost.peak_bytes

    def train_peer(self, *flags: Argument, tuned: bool) -> tuple[dict[str, Any], int]:
        """PyTorch's learning curve and peak memory."""
        arguments = [self.songs("train"), "--events", self.words() + 5, *self.flags(), *flags]
        return self.peer("torch_train", *arguments, *(["--tuned"] if tuned else []), tuned=tuned)

    def describe(self) -> str:
        """The row's input."""
        return f"`{self.bench.source(self.corpus).name}`, {self.words():,} words, layers {self.layers}"


def sixteen_bits(job: Job) -> str:
    """bf16 if kashi trains in it on this processor, and else int16."""
    try:
        job.train("--epochs", 1, "--minutes", "0.01", "--precision", "bf16")
    except CommandError:
        return "int16"
    return "bf16"


def in_turns(turn: Callable[[], list[Row]]) -> list[Row]:
    """Each side's median over several turns, and each turn's ratio."""
    return [
        replace(
            rows[-1],
            ours=statistics.median(row.ours for row in rows),
            theirs=statistics.median(row.theirs or 0 for row in rows),
            note=". ".join(filter(None, [rows[-1].note, f"Turns gave {', '.join(f'{r.ratio:.2f}' for r in rows)}×"])),
        )
        for rows in zip(*(turn() for _ in range(TURNS)), strict=True)
    ]


def heat(job: Job, epochs: int) -> Row:
    """Time to the same dev perplexity: each side trains once."""
    ours, our_peak = job.train("--epochs", epochs, *SAMPLED)
    peer, their_peak = job.train_peer("--epochs", epochs, *SAMPLED, "--dev", job.songs("dev"), tuned=True)
    finals = [curve[-1]["dev_perplexity"] for curve in (ours, peer["curve"])]
    our_time, their_time = (
        next(point["seconds"] for point in curve if point["dev_perplexity"] <= max(finals))
        for curve in (ours, peer["curve"])
    )
    return Row(
        job="Time to the same dev perplexity",
        input=job.describe(),
        unit="s",
        ours=our_time,
        peer=f"{peer['peer']}, tuned",
        theirs=their_time,
        target=2,
        our_peak_bytes=our_peak,
        their_peak_bytes=their_peak,
        note=f"{epochs} epochs end at {finals[0]:.1f} against {finals[1]:.1f}",
    )


def throughput(job: Job, narrow: str) -> list[Row]:
    """Tokens a second under the full softmax, in each precision."""
    precisions = ("f32", narrow, "int8")
    ours = [job.train(*BRIEFLY, "--softmax", "full", "--precision", precision) for precision in precisions]
    peer, their_peak = job.train_peer(*BRIEFLY, "--songs", 3000, tuned=False)
    return [
        Row(
            job=f"Training, full softmax, {precision}",
            input=job.describe(),
            unit="tokens/s",
            ours=curve[0]["tokens"] / curve[0]["seconds"],
            peer=f"{peer['peer']}, default",
            theirs=peer["curve"][0]["tokens"] / peer["curve"][0]["seconds"],
            higher_is_better=True,
            target=FULL_SOFTMAX_TARGETS.get(precision),
            our_peak_bytes=our_peak,
            their_peak_bytes=their_peak,
        )
        for (curve, our_peak), precision in zip(ours, precisions, strict=True)
    ]


def generation(job: Job) -> Row:
    """Tokens a second, one song at a time."""
    ours = json.loads(measure(example(job.bench, "sample_lstm", job.db, MODEL, 30 * GENERATED_TOKENS)).stdout)
    peer, _ = job.peer("torch_generate", job.weights(), GENERATED_TOKENS)
    speeds = peer["tokens_a_second"]
    best = max(speeds, key=speeds.get)
    unquantised = max(speed for way, speed in speeds.items() if not way.startswith("int8"))
    return Row(
        job="Generation, one song at a time",
        input=job.describe(),
        unit="tokens/s",
        ours=ours["tokens_a_second"],
        peer=f"{peer['peer']}, {best}",
        theirs=speeds[best],
        higher_is_better=True,
        target=4,
        note=f"Distance {ours['distance']:.1%} against int8's {peer['distance']:.1%}; "
        f"PyTorch's best without quantising: {unquantised:,.0f}",
    )


def agreement(job: Job, what: str, ours: float, peer: str, theirs: float, tolerance: float) -> Row:
    """Two perplexities that must be close."""
    apart = abs(ours / theirs - 1)
    if apart > tolerance:
        raise CommandError(f"{what}: {ours} against {theirs} is more than {tolerance:.1%} apart")
    note = f"{apart:.3%} apart; at most {tolerance:.1%}"
    return Row(job=what, input=job.describe(), unit="perplexity", ours=ours, peer=peer, theirs=theirs, note=note)


def dev_perplexity(job: Job) -> float:
    """As `kashi eval` gives it."""
    rows = job.table("eval", MODEL, "--split", "dev")
    return float(next(row["value"] for row in rows if row["metric"] == "perplexity"))


def same_weights(job: Job) -> Row:
    """Our perplexity beside that of PyTorch with our weights."""
    peer, _ = job.peer("torch_score", job.weights(), job.songs("dev"))
    return agreement(job, "The same weights", dev_perplexity(job), peer["peer"], peer["perplexity"], 0.001)


def same_training(job: Job, epochs: int, in_int8: float, narrow: str) -> list[Row]:
    """One schedule's perplexity in each precision. The model in 16 bits is trained last."""
    ends = []
    for precision in ("f32", narrow):
        job.train("--epochs", epochs, *SAMPLED, "--precision", precision)
        ends.append(dev_perplexity(job))
    return [
        agreement(job, f"Training in {precision}", perplexity, "kashi in f32", ends[0], 0.02)
        for precision, perplexity in ((narrow, ends[1]), ("int8", in_int8))
    ]


def same_time(job: Job, epochs: int, sampled: Row, perplexity: float) -> Row:
    """The sampled softmax's perplexity beside what the full one reaches in as many seconds."""
    curve, _ = job.train("--epochs", epochs, "--softmax", "full", "--minutes", f"{sampled.ours / 60}")
    return Row(
        job="The sampled softmax, for the same time",
        input=job.describe(),
        unit="perplexity",
        ours=perplexity,
        peer="kashi, full softmax",
        theirs=dev_perplexity(job),
        target=1,
        note=f"{epochs} epochs against {curve[-1]['epoch']:.1f}",
    )


def run(bench: Bench) -> list[Row]:
    """Races, checks and times a small and a large network. A row may use the model that the one before left."""
    small, large, wide = Job(bench, "gospel", SMALL), Job(bench, "gospel", LARGE), Job(bench, "hiphop", LARGE)
    narrow = sixteen_bits(small)
    [headline] = in_turns(lambda: [heat(small, SMALL_EPOCHS)])
    perplexity = dev_perplexity(small)
    return [
        headline,
        same_time(small, SMALL_EPOCHS, headline, perplexity),
        *same_training(small, SMALL_EPOCHS, perplexity, narrow),
        *in_turns(lambda: [generation(small)]),
        *in_turns(lambda: throughput(small, narrow)),
        *in_turns(lambda: [heat(large, LARGE_EPOCHS)]),
        same_weights(large),
        *in_turns(lambda: throughput(wide, narrow)),
        *in_turns(lambda: [generation(wide)]),
    ]
