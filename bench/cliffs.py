"""The rows for ordinary inputs that need a late stage, a thin product or a small call."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import scipy.special
import scipy.stats
import torch
from cases import Case, N, normal
from rows import Lazy, by_broadcasting
from timing import Call
from torch import Tensor
from torch.testing import assert_close

import logaddexp
import logaddexp.torch

Arguments = Callable[[], tuple[Any, ...]]


def survival_formula(a: Any) -> Any:
    taken = np.logaddexp.accumulate(np.append(-np.inf, a[1:]))
    return a[0] + np.log(-np.expm1(taken - a[0]))


FUNCTIONS: dict[str, tuple[Callable[..., Any], Callable[..., Any], str]] = {
    "logsumexp": (logaddexp.logsumexp, scipy.special.logsumexp, "SciPy"),
    "logcumsumexp": (logaddexp.logcumsumexp, np.logaddexp.accumulate, "NumPy"),
    "logaddexp": (logaddexp.logaddexp, np.logaddexp, "NumPy"),
    "logsubexp.accumulate": (logaddexp.logsubexp.accumulate, survival_formula, "NumPy"),
    "reduce": (logaddexp.logaddexp.reduce, np.logaddexp.reduce, "NumPy"),
}


def doubles(*shape: int) -> Any:
    return normal(*shape, dtype=torch.float64).numpy()


def on_arrays(work: str, name: str, make: Arguments) -> Case:
    (ours, theirs, peer), arguments = FUNCTIONS[name], make()
    size = arguments[0].size
    calls = partial(ours, *arguments), partial(theirs, *arguments)
    return Case(
        work,
        "float64",
        size if size > 100 else 1,
        *calls,
        peer,
        check=lambda: assert_close(*(np.exp(np.atleast_1d(call())[0]) for call in calls)),
    )


def normalised(length: int) -> tuple[Any, ...]:
    return scipy.special.log_softmax(doubles(N // 4 // length, length), 1), 1


def weighted_to_one() -> tuple[Any, ...]:
    """As in the multistate Bennett acceptance ratio: 25 states, each with a count of samples."""
    energies, counts = 3 * doubles(10_000, 25), np.arange(400.0, 425)
    return energies - scipy.special.logsumexp(energies, 1, counts, True), 1, counts


def cancelling(length: int) -> tuple[Any, ...]:
    """Every value comes twice, with opposite weights. One small term is left."""
    values, order = doubles(length // 2) - 20, np.random.default_rng(0).permutation(length + 1)
    weights = np.append(np.repeat([1.0, -1.0], length // 2), 1)
    return np.concatenate([values, values, [-200]])[order], None, weights[order], False, True


def logits(scale: float) -> tuple[Any, ...]:
    z = scale * doubles(N // 4)
    return scipy.special.log_expit(z), scipy.special.log_expit(-z)


def grid() -> tuple[Any, ...]:
    return (scipy.special.log_softmax(scipy.stats.norm.logpdf(np.linspace(-12, 12, 100_000))),)


ON_ARRAYS: list[tuple[str, str, Arguments]] = [
    *[("logsumexp", f"normalised rows of {n}", partial(normalised, n)) for n in (6, 1000)],
    ("logsumexp", "weighted to 1, rows of 25", weighted_to_one),
    *[("logsumexp", f"{n} that cancel", partial(cancelling, n)) for n in (10_000, 1_000_000)],
    ("logcumsumexp", "Poisson", lambda: (scipy.stats.poisson.logpmf(np.arange(10_000), 3000),)),
    ("logcumsumexp", "binomial", lambda: (scipy.stats.binom.logpmf(np.arange(2001), 2000, 0.3),)),
    ("logcumsumexp", "Gaussian grid", grid),
    (
        "logcumsumexp",
        "sorted",
        lambda: (-np.sort(-scipy.special.log_softmax(3 * doubles(50_000))),),
    ),
    *[("logaddexp", f"log_expit of {s}z", partial(logits, s)) for s in (1, 3, 8)],
    ("logsubexp.accumulate", "of 100000", lambda: (np.append(13, doubles(100_000)),)),
    ("reduce", "of 10", lambda: (doubles(10),)),
]

PRODUCTS = {
    "dot": ((1, N), (N, 1)),
    "outer": ((1024, 1), (1, 1024)),
    "[1,3] by [3,n]": ((1, 3), (3, N // 4)),
    "many tiny": ((100_000, 1, 4), (100_000, 4, 1)),
    "many 3 by 3": ((30_000, 3, 3), (30_000, 3, 3)),
    "matrix by vector": ((1000, 1000), (1000, 1)),
    "[64,1,128] by [128,128]": ((64, 1, 128), (128, 128)),
}


def product(work: str, left: tuple[int, ...], right: tuple[int, ...]) -> Case:
    inputs = normal(*left).requires_grad_(), normal(*right).requires_grad_()
    grad = normal(*torch.matmul(*inputs).shape)

    def both_passes(function: Callable[[Tensor, Tensor], Tensor]) -> Call:
        return lambda: torch.autograd.grad(function(*inputs), inputs, grad)

    ours, theirs = both_passes(logaddexp.torch.logmatmulexp), both_passes(by_broadcasting)
    return Case(
        work,
        "float32",
        grad.numel() * left[-1],
        ours,
        theirs,
        "broadcast",
        check=lambda: assert_close(ours(), theirs(), rtol=1e-3, atol=1e-3),
    )


def cliff_cases() -> Iterator[Lazy]:
    for name, data, make in ON_ARRAYS:
        work = f"cliff: {name} {data}"
        yield work, partial(on_arrays, work, name, make)
    for shape, operands in PRODUCTS.items():
        work = f"cliff: product, {shape}"
        yield work, partial(product, work, *operands)
