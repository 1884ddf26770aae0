"""Trains kashi's LSTM in PyTorch, and prints its learning curve as JSON. Flags mean what they mean to kashi."""

import argparse
import json
import random
import time
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from peers.torch_lyrics import PEER, START, Network, State, inputs_for, perplexity, read_songs

WARM_UP = 0.02
UNTIMED_STEPS = 2


def parse_arguments() -> argparse.Namespace:
    """Reads the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("--dev", type=Path, help="scored after each epoch")
    parser.add_argument("--events", type=int, required=True, help="the vocabulary's ids and the two ends")
    parser.add_argument("--songs", type=int, help="read only so many training songs")
    parser.add_argument("--tuned", action="store_true", help="fused AdamW, and bf16 autocast if the processor has it")
    parser.add_argument("--layers", type=lambda text: [int(width) for width in text.split(",")], required=True)
    parser.add_argument("--samples", type=int, help="sample the softmax")
    parser.add_argument("--minutes", type=float, default=float("inf"))
    for name in ("epochs", "batch", "window"):
        parser.add_argument(f"--{name}", type=int, required=True)
    for name in ("learning-rate", "dropout", "embedding-dropout", "weight-drop", "weight-decay", "clip"):
        parser.add_argument(f"--{name}", type=float, required=True)
    return parser.parse_args()


def inclusion_chances(counts: Tensor, size: int) -> Tensor:
    """Chances in proportion to count^0.75, capped at one, that sum to `size`."""
    weights = counts**0.75
    certain = torch.zeros_like(weights, dtype=torch.bool)
    while True:
        chances = (weights * (size - certain.sum()) / weights[~certain].sum()).clamp(max=1)
        if torch.equal(certain, chances >= 1):
            return chances
        certain = chances >= 1


class Trainer:
    """A network with its optimiser and its sampler."""

    def __init__(self, settings: argparse.Namespace, text: Tensor) -> None:
        """Starts the network off as the unigram model of the text."""
        self.settings, self.network = settings, Network(settings.events, settings.layers)
        # Without the instructions, bf16 is emulated and far slower than f32.
        self.in_bf16 = settings.tuned and torch.ops.mkldnn._is_mkldnn_bf16_supported()
        self.dtype = torch.bfloat16 if self.in_bf16 else torch.float32
        counts = torch.bincount(text, minlength=settings.events).clamp(min=1).float()
        counts[START] = 1e-20
        self.network.decoder.bias.data = (counts / counts.sum()).log()
        self.chances = inclusion_chances(counts, settings.samples) if settings.samples else None
        self.parameters = list(self.network.parameters())
        groups = [
            {"params": [each for each in self.parameters if each.dim() == rank], "weight_decay": decay}
            for rank, decay in ((2, settings.weight_decay), (1, 0.0))
        ]
        self.optimizer = torch.optim.AdamW(groups, fused=True if settings.tuned else None)

    def mask(self, rate: float, *shape: int) -> Tensor:
        """A dropout mask to broadcast."""
        return functional.dropout(torch.ones(shape, dtype=self.dtype), rate)

    def loss(self, inputs: Tensor, targets: Tensor, state: State) -> Tensor:
        """The mean loss of a window, which `state` is moved past."""
        settings, network, targets = self.settings, self.network, targets.flatten()
        if self.chances is None:
            flow = network.embedding(inputs)
        else:
            # One look-up, so that the backward pass builds the embedding's dense gradient once.
            candidates = (torch.rand(settings.events) < self.chances).nonzero()[:, 0]
            # oneDNN compiles a kernel for each shape, so the set is padded with a word that is never predicted.
            candidates = functional.pad(candidates, (0, -len(candidates) % 64), value=START)
            vectors = network.embedding(torch.cat([inputs.flatten(), targets, candidates])).to(self.dtype)
            flow, target_vectors, candidate_vectors = vectors.split([len(targets), len(targets), len(candidates)])
        flow = flow.view(*inputs.shape, -1) * self.mask(settings.embedding_dropout, settings.events, 1)[inputs]
        for index, layer in enumerate(network.layers):
            flow = flow * self.mask(settings.dropout, *flow.shape[1:])
            recurrent = functional.dropout(layer.weight_hh_l0.to(self.dtype), settings.weight_drop)
            weights = [
                each.to(self.dtype) for each in (layer.weight_ih_l0, recurrent, layer.bias_ih_l0, layer.bias_hh_l0)
            ]
            flow, h, c = torch.lstm(flow, state[index], weights, True, 1, 0.0, True, False, False)
            state[index] = (h.detach(), c.detach())
        flow = (flow * self.mask(settings.dropout, *flow.shape[1:])).flatten(0, 1)
        if self.chances is None:
            return functional.cross_entropy(network.decoder(flow), targets)
        biases = network.decoder.bias - self.chances.log().clamp(min=-20)
        own = (flow * target_vectors).sum(1, dtype=torch.float32) + biases[targets]
        rivals = functional.linear(flow, candidate_vectors, biases[candidates])
        places = torch.searchsorted(candidates[candidates != START], targets).clamp(max=len(candidates) - 1)
        hits = (candidates[places] == targets).nonzero()[:, 0]
        rivals[hits, places[hits]] = -1e4
        logits = torch.cat([own[:, None].to(self.dtype), rivals], 1)
        return functional.cross_entropy(logits, torch.zeros_like(targets))

    def step(self, inputs: Tensor, targets: Tensor, state: State, share: float) -> None:
        """Updates the weights, at this share of the schedule."""
        for group in self.optimizer.param_groups:
            group["lr"] = self.settings.learning_rate * min(share / WARM_UP, (1 - share) / (1 - WARM_UP))
        with torch.autocast("cpu", torch.bfloat16, enabled=self.in_bf16):
            loss = self.loss(inputs, targets, state)
        self.optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.parameters, self.settings.clip)
        self.optimizer.step()


def train(settings: argparse.Namespace) -> list[dict[str, float]]:
    """One point after each epoch, or when time is up."""
    songs = read_songs(settings.train, settings.events, settings.songs)
    dev = read_songs(settings.dev, settings.events) if settings.dev else []
    # The fused layer cannot clear its state within a window, so dev is read as training is: song after song.
    dev_streams = [torch.cat(dev[first::32]) for first in range(min(32, len(dev)))]
    trainer = Trainer(settings, torch.cat(songs))
    step_tokens = settings.batch * settings.window
    epoch_steps = sum(map(len, songs)) // step_tokens
    curve, steps, started = [], 0, time.perf_counter()
    for _ in range(settings.epochs):
        random.shuffle(songs)
        text = torch.cat(songs)
        inputs, targets = (
            each[: epoch_steps * step_tokens].view(settings.batch, -1).t().contiguous().split(settings.window)
            for each in (inputs_for(text, settings.events), text)
        )
        state = trainer.network.zero_state(settings.batch, trainer.dtype)
        for window in zip(inputs, targets, strict=True):
            trainer.step(window[0], window[1], state, (steps + 0.5) / (settings.epochs * epoch_steps))
            steps += 1
            if steps == UNTIMED_STEPS:
                started = time.perf_counter()
            if time.perf_counter() - started > 60 * settings.minutes:
                break
        curve.append({"tokens": (steps - UNTIMED_STEPS) * step_tokens, "seconds": time.perf_counter() - started})
        if dev_streams:
            with torch.autocast("cpu", torch.bfloat16, enabled=trainer.in_bf16):
                curve[-1]["dev_perplexity"] = perplexity(trainer.network, dev_streams)
    return curve


if __name__ == "__main__":
    random.seed(1)
    torch.manual_seed(1)
    print(json.dumps({"peer": PEER, "curve": train(parse_arguments())}))
