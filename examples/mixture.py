"""The E-step of a mixture of Gaussians with diagonal covariances."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import logaddexp

Array = NDArray[Any]


def e_step(
    points: Array,
    weights: Array,
    means: Array,
    variances: Array,
    logsumexp: Callable[..., Array] = logaddexp.logsumexp,
) -> tuple[Any, Array]:
    """The mean log-likelihood, and each component's responsibility for each point."""
    constants = np.log(weights) - (np.log(2 * np.pi * variances) + means**2 / variances).sum(1) / 2
    joint = np.hstack([points, points**2]) @ np.hstack([means / variances, -0.5 / variances]).T
    joint += constants
    evidence = logsumexp(joint, axis=1, keepdims=True)
    joint -= evidence
    return evidence.mean(), np.exp(joint, out=joint)


def problem() -> tuple[Array, Array, Array, Array]:
    random = np.random.default_rng(0)
    means, variances = random.normal(0, 2, (10, 4)), random.uniform(0.5, 2, (10, 4))
    points = means[random.integers(10, size=100_000)] + random.normal(size=(100_000, 4))
    return points, np.full(10, 0.1), means, variances


if __name__ == "__main__":
    print(f"mean log-likelihood {e_step(*problem())[0]:.4f}")
