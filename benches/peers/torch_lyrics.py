"""What the PyTorch peers share: the network, kashi's exported songs, and exact perplexity."""

import json
import math
from itertools import islice
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional

LINE_END, START = 0, 1
PADDING = -1
PEER = f"PyTorch {torch.__version__}"

State = list[tuple[Tensor, Tensor]]


class Network(nn.Module):  # type: ignore[misc]
    """LSTM layers between a tied embedding and decoder. The last two events end a stanza and a song."""

    def __init__(self, events: int, widths: list[int]) -> None:
        """Starts from the same distributions as kashi."""
        super().__init__()
        self.widths = widths
        self.embedding = nn.Embedding(events, widths[-1])
        self.layers = nn.ModuleList(nn.LSTM(widths[index - 1], width) for index, width in enumerate(widths))
        self.decoder = nn.Linear(widths[-1], events)
        self.decoder.weight = self.embedding.weight
        nn.init.uniform_(self.embedding.weight, -0.1, 0.1)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Reads the file that `kashi export model` writes."""
        with safe_open(path, "pt") as file:
            about = json.loads(file.metadata()["kashi"])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        network = cls(len(about["labels"]), about["layers"])
        network.load_state_dict({**tensors, "decoder.weight": tensors["embedding.weight"]})
        return network

    def zero_state(self, streams: int, dtype: Any = torch.float32) -> State:
        """Each layer's h and c before any text."""
        return [(torch.zeros(1, streams, width, dtype=dtype),) * 2 for width in self.widths]


def read_songs(path: Path, events: int, limit: int | None = None) -> list[Tensor]:
    """The events of each song that `kashi export tokens --songs` printed."""
    songs = []
    with path.open() as file:
        for row in islice(file, limit):
            song: list[int] = []
            for stanza in json.loads(row)["stanzas"]:
                for line in stanza:
                    song += [*line, LINE_END]
                song[-1] = events - 2
            song[-1] = events - 1
            songs.append(torch.tensor(song))
    return songs


def inputs_for(targets: Tensor, events: int) -> Tensor:
    """What is read before each event of whole songs laid end to end."""
    before = targets.roll(1)
    return before.masked_fill(before == events - 1, START)


def perplexity(network: Network, texts: list[Tensor]) -> float:
    """Reads each text from a zero state, under the full softmax. An end scores as the three ends together."""
    events = network.embedding.num_embeddings
    ends = torch.tensor([LINE_END, events - 2, events - 1])
    texts, loss = sorted(texts, key=len), 0.0
    with torch.no_grad():
        for first in range(0, len(texts), 32):
            batch = texts[first : first + 32]
            targets = nn.utils.rnn.pad_sequence(batch, padding_value=PADDING)
            flow = network.embedding(nn.utils.rnn.pad_sequence([inputs_for(text, events) for text in batch]))
            for layer in network.layers:
                flow = layer(flow)[0]
            real = targets != PADDING
            for states, wanted in zip(flow[real].split(256), targets[real].split(256), strict=True):
                ln_probs = functional.log_softmax(network.decoder(states), 1, dtype=torch.float32)
                own = ln_probs.gather(1, wanted[:, None])[:, 0]
                loss -= torch.where(torch.isin(wanted, ends), ln_probs[:, ends].logsumexp(1), own).sum().item()
    return math.exp(loss / sum(map(len, texts)))
