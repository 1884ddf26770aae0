"""Usage: torch_score.py WEIGHTS SONGS

Loads kashi's exported weights into `nn.LSTM`, and prints their f32 perplexity on exported songs as JSON.
"""

import json
import sys
from pathlib import Path

from peers.torch_lyrics import PEER, Network, perplexity, read_songs

if __name__ == "__main__":
    network = Network.load(Path(sys.argv[1]))
    songs = read_songs(Path(sys.argv[2]), network.embedding.num_embeddings)
    print(json.dumps({"peer": PEER, "perplexity": perplexity(network, songs)}))
