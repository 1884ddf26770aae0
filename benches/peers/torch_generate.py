"""Usage: torch_generate.py WEIGHTS TOKENS

Samples songs a token at a time from kashi's exported weights, in several ways, and prints the fastest as JSON.
"""

import json
import sys
import time
from collections.abc import Callable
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


def tokens_a_second(network: Network, way: str, tokens: int) -> float:
    """Steps the cells by hand and inverts the cumulative sum, to spare the overheads of `nn.LSTM` and `multinomial`."""
    cells = [
        product(torch.cat([layer.weight_ih_l0, layer.weight_hh_l0], 1), layer.bias_ih_l0 + layer.bias_hh_l0, way)
        for layer in network.layers
    ]
    decode, vectors = product(network.decoder.weight, network.decoder.bias, way), network.embedding.weight
    song_end = event = len(vectors) - 1
    for count in range(UNTIMED_TOKENS + tokens):
        if count == UNTIMED_TOKENS:
            started = time.perf_counter()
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
        sums = decode(flow).softmax(0).cumsum(0)
        event = min(int(torch.searchsorted(sums, torch.rand(1))), song_end)
    return tokens / (time.perf_counter() - started)


def main() -> None:
    """Tries each way on one thread and on all."""
    network, tokens, speeds = Network.load(Path(sys.argv[1])).requires_grad_(requires_grad=False), int(sys.argv[2]), {}
    with torch.inference_mode():
        for threads in {1, torch.get_num_threads()}:
            torch.set_num_threads(threads)
            for way in ("f32", "bf16", "int8"):
                speeds[f"{way}, threads: {threads}"] = tokens_a_second(network, way, tokens)
    print(json.dumps({"peer": PEER, "tokens_a_second": speeds}))


if __name__ == "__main__":
    main()
