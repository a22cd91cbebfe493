"""The evidence from a run of nested sampling, by the trapezoid rule."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import logaddexp as lae

Array = NDArray[Any]


def evidence(
    log_likelihoods: Array,
    log_volumes: Array,
    logaddexp: np.ufunc = lae.logaddexp,
    logsumexp: Callable[..., Array] = lae.logsumexp,
) -> tuple[Any, Array]:
    """The logarithm of the evidence, and of its part up to each point."""
    log_shells = logsumexp([log_volumes[:-1], log_volumes[1:]], axis=0, b=[[0.5], [-0.5]])
    log_weights = logaddexp(log_likelihoods[1:], log_likelihoods[:-1]) + log_shells
    return logsumexp(log_weights), logaddexp.accumulate(log_weights)


def problem() -> tuple[Array, Array]:
    """A unit Gaussian in a ball of radius 10 in 10 dimensions, with 5,000 live points."""
    log_volumes = np.log(np.random.default_rng(0).uniform(size=200_000)).cumsum() / 5000
    return -50 * np.exp(log_volumes / 5), log_volumes


if __name__ == "__main__":
    print(f"log evidence {evidence(*problem())[0]:.3f}")
