"""Looks for cliffs: inputs that cost an operation far more than standard-normal ones do."""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import scipy.special
import scipy.stats
import torch
from timing import Call, best_time

import logaddexp
import logaddexp.torch

LIMIT = 15
RANDOM = np.random.default_rng(0)

Array = Any
Shape = tuple[int, ...]


def normal(shape: Shape) -> Array:
    return RANDOM.standard_normal(shape)


def masked(fill: float, shape: Shape) -> Array:
    """Half of the terms, and a quarter of the rows whole."""
    is_masked = (RANDOM.random(shape) < 0.5) | (RANDOM.random((*shape[:-1], 1)) < 0.25)
    return np.where(is_masked, fill, normal(shape))


def dominated(gap: float, shape: Shape) -> Array:
    return np.where(np.arange(shape[-1]) == 0, 0, normal(shape) - gap)


def pmf(distribution: Callable[[int], Any], shape: Shape) -> Array:
    return np.resize(distribution(shape[-1]).logpmf(np.arange(shape[-1])), shape)


KINDS: dict[str, Callable[[Shape], Array]] = {
    "normalised": lambda shape: scipy.special.log_softmax(3 * normal(shape), -1),
    "peaked": lambda shape: scipy.special.log_softmax(30 * normal(shape), -1),
    "sorted": lambda shape: -np.sort(-scipy.special.log_softmax(3 * normal(shape), -1)),
    **{f"one leads by {gap}": partial(dominated, gap) for gap in (30, 95, 700, 5000)},
    "ascending": lambda shape: np.cumsum(abs(normal(shape)), -1),
    **{f"masks of {fill:g}": partial(masked, fill) for fill in (-math.inf, -1e9, -1e30)},
    "some NaN": lambda shape: np.where(RANDOM.random(shape) < 0.01, math.nan, normal(shape)),
    "some +inf": lambda shape: np.where(RANDOM.random(shape) < 0.01, math.inf, normal(shape)),
    "any size": lambda shape: normal(shape) * 2.0 ** RANDOM.integers(-100, 100, shape),
    "near -1e6": lambda shape: normal(shape) - 1e6,
    "ties": lambda shape: np.round(normal(shape)),
    "uniform": lambda shape: np.full(shape, -math.log(shape[-1])),
    "Poisson": partial(pmf, lambda n: scipy.stats.poisson(n / 5)),
    "binomial": partial(pmf, lambda n: scipy.stats.binom(n - 1, 0.3)),
    "geometric": partial(pmf, lambda n: scipy.stats.geom(0.05)),
    "t log-density": lambda shape: scipy.stats.t.logpdf(10 * normal(shape), 3),
    "normal log-CDF": lambda shape: scipy.stats.norm.logcdf(15 * normal(shape)),
}


def both_passes(function: Callable[..., Any], *arrays: Array) -> Call:
    inputs = [torch.from_numpy(array).requires_grad_() for array in arrays]
    grad = torch.ones_like(function(*inputs))
    return lambda: torch.autograd.grad(function(*inputs), inputs, grad)


def calls_on(x: Array) -> dict[str, Call]:
    ours, other = logaddexp.torch, np.roll(x, 1, -1)
    signs = np.resize(np.array([1, -1], x.dtype), x.shape[-1])
    columns = normal((x.shape[-1], 16)).astype(x.dtype)
    return {
        "logaddexp": partial(logaddexp.logaddexp, x, other),
        "logaddexp2": partial(logaddexp.logaddexp2, x, other),
        "logsubexp": partial(logaddexp.logsubexp, np.maximum(x, other), np.minimum(x, other)),
        "logsumexp": both_passes(lambda x: ours.logsumexp(x, -1), x),
        "weighted logsumexp": partial(logaddexp.logsumexp, x, -1, signs, return_sign=True),
        "logcumsumexp": partial(logaddexp.logcumsumexp, x, -1),
        "reverse logcumsumexp": both_passes(lambda x: ours.logcumsumexp(x, -1, reverse=True), x),
        "log_softmax": both_passes(lambda x: ours.log_softmax(x, -1), x),
        "softmax": both_passes(lambda x: ours.softmax(x, -1), x),
        "matrix by vector": both_passes(ours.logmatmulexp, x, x[0].copy()),
        "logmatmulexp": both_passes(ours.logmatmulexp, x, columns),
    }


def seconds(call: Call) -> float:
    return min(best_time(call, None, 1, 0.002) for _ in range(2))


def by_data(size: int) -> Iterator[tuple[str, float]]:
    for dtype, length in itertools.product((np.float32, np.float64), (4, 100, size // 4)):
        shape = size // length, length
        usual = {
            name: seconds(call) for name, call in calls_on(normal(shape).astype(dtype)).items()
        }
        for kind, make in KINDS.items():
            for name, call in calls_on(make(shape).astype(dtype)).items():
                yield f"{name}, {kind}, {dtype.__name__} {list(shape)}", seconds(call) / usual[name]


def thin_shapes(size: int, rank: int) -> Iterator[Shape]:
    """Of about that size, with each axis either short or as long as the other long ones."""
    for extents in itertools.product((1, 2, 3, 4, 0), repeat=rank):
        if count := extents.count(0):
            side = round((size / math.prod(filter(None, extents))) ** (1 / count))
            yield tuple(extent or side for extent in extents)


def by_shape(size: int) -> Iterator[tuple[str, float]]:
    """For each term, over a square matrix's sum. A product's terms are what broadcasting makes."""
    ours, square = logaddexp.torch, (math.isqrt(size),) * 2
    for dtype in (np.float32, np.float64):

        def cost(function: Callable[..., Any], *shapes: Shape, dtype: Any = dtype) -> float:
            return seconds(both_passes(function, *(normal(s).astype(dtype) for s in shapes)))

        for name in ("logsumexp", "logcumsumexp", "log_softmax"):
            along = partial(getattr(ours, name), dim=1)
            usual = cost(along, square)
            for shape in thin_shapes(size, 3):
                yield f"{name}, {dtype.__name__} {list(shape)}", cost(along, shape) / usual
        usual = cost(partial(ours.logsumexp, dim=1), square)
        for batch, n, k, m in thin_shapes(size, 4):
            time = cost(ours.logmatmulexp, (batch, n, k), (batch, k, m))
            yield f"logmatmulexp, {dtype.__name__} {[batch, n, k]} by {[batch, k, m]}", time / usual


def hunt(sizes: list[int], only: str) -> None:
    print(f"Each input that costs over {LIMIT} times as much as standard-normal data:\n")
    for size, search in itertools.product(sizes, (by_data, by_shape)):
        if only in search.__name__:
            ratios = dict(search(size))
            for work in sorted(ratios, key=ratios.__getitem__, reverse=True):
                if ratios[work] > LIMIT:
                    print(f"{ratios[work]:6.0f}x {work}")
            print(f"Tried {len(ratios)} {search.__name__.replace('_', ' ')}, of {size} terms.")
