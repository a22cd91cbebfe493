"""A hidden Markov model with Gaussian emissions, trained by Baum-Welch and decoded by Viterbi.

Given a file's name, it also plots the posteriors there, which needs Matplotlib.
"""

import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from logaddexp import chain_marginals, chain_viterbi

Array = NDArray[Any]


class Model(NamedTuple):
    start: Array
    transitions: Array
    means: Array
    variances: Array

    def scores(self, x: Array) -> dict[str, Any]:
        squares = (x[:, None] - self.means) ** 2 / self.variances
        with np.errstate(divide="ignore"):  # a probability of 0 is a score of -inf
            return {
                "emissions": -(squares + np.log(2 * np.pi * self.variances)) / 2,
                "transitions": np.log(self.transitions),
                "start": np.log(self.start),
            }


def improve(model: Model, x: Array) -> Model:
    """One round of Baum-Welch."""
    _, posteriors, counts = chain_marginals(**model.scores(x))
    shares = posteriors / posteriors.sum(0)
    means = x @ shares
    variances = (shares * (x[:, None] - means) ** 2).sum(0)
    return Model(posteriors[0], counts / counts.sum(1, keepdims=True), means, variances)


def plot(path: str, x: Array, levels: Array, posteriors: Array) -> None:
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "hmm"})
    _, (top, bottom) = plt.subplots(2, sharex=True, figsize=(8, 4), layout="constrained")
    top.plot(x, color="silver", linewidth=1, label="Observed")
    top.plot(levels, color="black", drawstyle="steps-mid", label="Mean of the decoded state")
    bottom.stackplot(range(len(x)), posteriors.T, labels=["Low", "Middle", "High"])
    bottom.set(xlabel="Step", ylabel="Posterior", xlim=(0, len(x) - 1), ylim=(0, 1))
    for axes in (top, bottom):
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False)
    plt.savefig(path, metadata={"Date": None} if path.endswith(".svg") else None)


def main() -> None:
    random = np.random.default_rng(0)
    jumps = (random.random(10_000) < 0.04) * random.integers(1, 3, 10_000)
    states = jumps.cumsum() % 3
    x = random.normal(1.5 * states, 1)

    model = Model(
        np.full(3, 1 / 3), 0.1 + 0.7 * np.eye(3), np.quantile(x, [0.1, 0.5, 0.9]), np.ones(3)
    )
    for _ in range(30):
        model = improve(model, x)
    total, posteriors, _ = chain_marginals(**model.scores(x))
    _, path = chain_viterbi(**model.scores(x))
    print(f"log-likelihood {total:.1f}, means {model.means.round(2)}")
    print(f"{np.mean(path == states):.0%} of the states are right")
    if len(sys.argv) > 1:
        plot(sys.argv[1], x[:300], model.means[path[:300]], posteriors[:300])


if __name__ == "__main__":
    main()
