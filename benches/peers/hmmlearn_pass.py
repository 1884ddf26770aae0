"""Repeats a pass of EM that `examples/em_pass.rs` printed, with SciPy and hmmlearn's kernels: `hmmlearn_pass.py FILE`.

hmmlearn has no END, so END is one more state, which emits only a frame put after each sequence and leads to the start
distribution. That also joins all sequences into one, so each kernel is called once a pass.
"""

import json
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from hmmlearn import _hmmc
from scipy.sparse import csr_array

PASSES = 11


class Problem:
    """The bags of words and the parameters, in the shapes that the kernels take."""

    def __init__(self, given: dict[str, Any]) -> None:
        bags, before = given["bags"], given["before"]
        self.prior, self.states = given["prior"], len(before["start"])
        starts, ends = np.array(bags["unit_starts"]), np.array(bags["sequence_starts"][1:])
        starts = np.insert(starts, ends, starts[ends])
        self.end_frames = ends + np.arange(len(ends))
        features = np.array(bags["features"], dtype=np.int32)
        shape = (len(starts) - 1, bags["feature_count"])
        self.counts = csr_array((np.ones(len(features)), features, starts.astype(np.int32)), shape=shape)
        self.counts.sum_duplicates()
        self.start = np.append(before["start"], 0)
        onward = np.column_stack([np.reshape(before["transitions"], (self.states, -1)), before["end"]])
        self.transitions = np.vstack([onward, self.start])
        ln_emissions = np.reshape(before["ln_emissions"], (-1, self.states))
        self.ln_emissions = np.column_stack([ln_emissions, np.zeros(len(ln_emissions))])

    def evidence(self) -> Any:
        """ln P(frame | state)."""
        evidence = self.counts @ self.ln_emissions
        evidence[:, -1] = -np.inf
        evidence[self.end_frames] = np.append(np.full(self.states, -np.inf), 0)
        return evidence

    def em_pass(self) -> tuple[float, Any, Any]:
        """The log likelihood, and the new transitions (with START and END last) and log emissions."""
        likelihoods = self.evidence()
        greatest = likelihoods.max(axis=1, keepdims=True)
        likelihoods -= greatest
        np.exp(likelihoods, out=likelihoods)
        ln_prob, forward, scaling = _hmmc.forward_scaling(self.start, self.transitions, likelihoods)
        backward = _hmmc.backward_scaling(self.start, self.transitions, likelihoods, scaling)
        moves = _hmmc.compute_scaling_xi_sum(forward, self.transitions, backward, likelihoods)
        forward *= backward
        forward /= scaling[:, None]
        moves[-1] += forward[0]
        moves += self.prior
        moves[-1, -1] = 0
        emissions = (self.counts.T @ forward)[:, :-1] + self.prior
        return (
            float(ln_prob + greatest.sum()),
            moves / moves.sum(axis=1, keepdims=True),
            np.log(emissions / emissions.sum(axis=0)),
        )

    def viterbi(self) -> Any:
        """The likeliest state of each unit."""
        _, path = _hmmc.viterbi(self.start, self.transitions, self.evidence())
        return np.delete(path, self.end_frames)


def main() -> None:
    """Prints the median time of a pass, and how far its results are from kashi's."""
    given = json.loads(Path(sys.argv[1]).read_text())
    problem, seconds = Problem(given), []
    for _ in range(PASSES):
        start = time.perf_counter()
        ln_prob, transitions, ln_emissions = problem.em_pass()
        seconds.append(time.perf_counter() - start)
    after = given["after"]
    differences = (
        transitions[:-1, :-1].ravel() - after["transitions"],
        transitions[:-1, -1] - after["end"],
        transitions[-1, :-1] - after["start"],
        np.exp(ln_emissions).ravel() - np.exp(after["ln_emissions"]),
    )
    figures = {
        "seconds": statistics.median(seconds),
        "ln_prob": ln_prob,
        "greatest_difference": max(float(np.abs(difference).max()) for difference in differences),
        "other_states": int((problem.viterbi() != given["viterbi"]).sum()),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
