"""Usage: torch_generate.py WEIGHTS TOKENS

Samples songs a token at a time from kashi's exported weights, in several ways, and prints as JSON the speed of
each and how far int8 is from f32.
"""

import json
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor, nn

from peers.torch_lyrics import PEER, START, Network

UNTIMED_TOKENS = 20


def product(weight: Tensor, bias: Tensor, way: str) -> Callable[[Tensor], Tensor]:
    """A linear map of one f32 row, in one of PyTorch's ways."""
    weight, bias = weight.contiguous(), bias.contiguous()
    if way == "f32":
        return lambda row: torch.addmv(bias, weight, row)
    if way == "bf16":
        halved = weight.bfloat16()
        return lambda row: torch.mv(halved, row.bfloat16()) + bias
    linear = nn.Linear(weight.shape[1], weight.shape[0])
    linear.weight.data, linear.bias.data = weight, bias
    quantized = torch.ao.quantization.quantize_dynamic(nn.Sequential(linear))[0]
    return lambda row: quantized(row[None])[0]


def sample(network: Network, way: str, script: list[int] | None = None) -> Iterator[tuple[Tensor, int]]:
    """Each distribution, and the event drawn from it or taken from the script.

    Steps the cells by hand and inverts the cumulative sum, to spare the overheads of `nn.LSTM` and `multinomial`.
    """
    cells = [
        product(torch.cat([layer.weight_ih_l0, layer.weight_hh_l0], 1), layer.bias_ih_l0 + layer.bias_hh_l0, way)
        for layer in network.layers
    ]
    decode, vectors = product(network.decoder.weight, network.decoder.bias, way), network.embedding.weight
    song_end = event = len(vectors) - 1
    while True:
        if event == song_end:
            event, state = START, [(torch.zeros(width), torch.zeros(width)) for width in network.widths]
        flow = vectors[event]
        for index, cell in enumerate(cells):
            h, c = state[index]
            gates = cell(torch.cat([flow, h])).view(4, -1)
            keep_new, keep_old, _, show = gates.sigmoid()
            c = torch.addcmul(keep_old * c, keep_new, gates[2].tanh())
            flow = show * c.tanh()
            state[index] = (flow, c)
        probs = decode(flow).softmax(0)
        event = script.pop(0) if script else min(int(torch.searchsorted(probs.cumsum(0), torch.rand(1))), song_end)
        yield probs, event


def tokens_a_second(network: Network, way: str, tokens: int) -> float:
    """After a few untimed tokens."""
    steps = sample(network, way)
    deque(islice(steps, UNTIMED_TOKENS), maxlen=0)
    started = time.perf_counter()
    deque(islice(steps, tokens), maxlen=0)
    return tokens / (time.perf_counter() - started)


def int8_distance(network: Network, tokens: int) -> float:
    """The mean total variation distance from f32, which reads the same songs."""
    drawn = list(islice(sample(network, "int8"), tokens))
    exact = sample(network, "f32", [event for _, event in drawn])
    return sum(float((probs - next(exact)[0]).abs().sum()) / 2 for probs, _ in drawn) / tokens


def main() -> None:
    """Tries each way on one thread and on all."""
    network, tokens, speeds = Network.load(Path(sys.argv[1])).requires_grad_(requires_grad=False), int(sys.argv[2]), {}
    with torch.inference_mode():
        for threads in {1, torch.get_num_threads()}:
            torch.set_num_threads(threads)
            for way in ("f32", "bf16", "int8"):
                speeds[f"{way}, threads: {threads}"] = tokens_a_second(network, way, tokens)
        distance = int8_distance(network, tokens)
    print(json.dumps({"peer": PEER, "tokens_a_second": speeds, "distance": distance}))


if __name__ == "__main__":
    main()
