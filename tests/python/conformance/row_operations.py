"""Every operation on rows: how to call it along an axis, and what mpmath gives for one row."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from mpmath import mp, mpf
from reference import exact_sum

inf = math.inf


def total(row, ln_base=1):
    finite = [v for v in row if v != -inf]
    if not all(map(math.isfinite, finite)) or not finite:
        return mpf(sum(finite) if finite else -inf)
    return exact_sum(finite, ln_base=ln_base)


def prefixes(row, ln_base=1):
    return [total(row[: i + 1], ln_base) for i in range(len(row))]


def log_softmax(row, temperature=1):
    if any(map(math.isnan, row)):
        return [mp.nan] * len(row)
    top = max(row, default=0)
    gaps = [
        mpf(-inf if v == -inf else 0 if v == top else mp.fsub(v, top, exact=True) / temperature)
        for v in row
    ]
    log = mp.log1p(mp.fsum([*(mp.exp(gap) for gap in gaps if gap), gaps.count(0) - 1]))
    # However small the logarithm is, it moves a gap off a midpoint.
    return [gap - max(log, gap * -(mpf(2) ** -300)) if gap != -inf else gap for gap in gaps]


def softmax(row, temperature=1):
    return list(map(mp.exp, log_softmax(row, temperature)))


def entropy(row, temperature=1):
    return [-mp.fsum(mp.exp(log) * log for log in log_softmax(row, temperature) if log != -inf)]


def kl(p, q, temperature=1):
    if any(map(math.isnan, [*p, *q])):
        return mp.nan
    pairs = zip(log_softmax(p, temperature), log_softmax(q, temperature), strict=True)
    return mp.fsum(mp.exp(a) * (a - b) for a, b in pairs if a != -inf)


def selective(library, x, axis, **options):
    """At the first, the last and again the first place of each row."""
    places = np.array([0, x.shape[axis] - 1, 0]).reshape(-1, *[1] * (x.ndim - 1 - axis % x.ndim))
    shape = [3 if own == axis % x.ndim else n for own, n in enumerate(x.shape)]
    index = np.broadcast_to(places, shape).copy()
    index = x.new_tensor([]).long().new_tensor(index) if hasattr(x, "new_tensor") else index
    return library.selective_log_softmax(x, index, axis, **options)


def of_each_row(function):
    """For one that drops the axis, and has a single mode."""

    def call(library, x, axis, mode="accurate", **options):
        return function(library, x, axis, **options)[(slice(None),) * (axis % x.ndim) + (None,)]

    return call


def from_uniform(library, x, axis, **options):
    zeros = x.new_zeros(x.shape) if hasattr(x, "new_zeros") else np.zeros_like(x)
    return library.softmax_kl(x, zeros, axis, **options)


def product(library, x, axis, **options):
    """With a column of ones."""
    rows, shape = x.swapaxes(axis, -1), (x.shape[axis], 1)
    ones = x.new_ones(shape) if hasattr(x, "new_ones") else np.ones(shape, x.dtype)
    return library.logmatmulexp(rows, ones, **options).swapaxes(axis, -1)


@dataclass(frozen=True)
class RowOperation:
    name: str
    call: Callable  # (library, x, axis, **options). The axis stays
    of_row: Callable  # (list of floats, **options) to a list
    options: frozenset = frozenset()  # that it takes, beside `mode`
    only_numpy: bool = False
    has_mode: bool = True

    def __str__(self):
        return self.name

    def expected(self, x, axis, **options):
        rows = np.moveaxis(x.astype(float), axis, -1)
        results = [self.of_row(row, **options) for row in rows.reshape(-1, rows.shape[-1]).tolist()]
        return np.moveaxis(np.array(results, object).reshape(*rows.shape[:-1], -1), -1, axis)


def named(name, **fixed):
    return lambda library, *given, **options: getattr(library, name)(*given, **fixed, **options)


def in_base_2(method, **fixed):
    def call(library, x, axis, mode="accurate", **options):
        ufunc = (library.fast if mode == "fast" else library).logaddexp2
        return getattr(ufunc, method)(x, axis, **fixed, **options)

    return call


SUMS, NORMALISERS = frozenset({"where", "dtype"}), frozenset({"where", "dtype", "temperature"})
TOKENS = frozenset({"dtype", "temperature"})
ROW_OPERATIONS = [
    RowOperation("logsumexp", named("logsumexp", keepdims=True), lambda row: [total(row)], SUMS),
    RowOperation(
        "weighted_logsumexp",
        named("logsumexp", keepdims=True, b=3),
        lambda row: [total(row) + mp.log(3)],
        SUMS,
    ),
    RowOperation("logcumsumexp", named("logcumsumexp"), prefixes, frozenset({"dtype"})),
    RowOperation("logmatmulexp", product, lambda row: [total(row) + 1]),
    RowOperation("log_softmax", named("log_softmax"), log_softmax, NORMALISERS),
    RowOperation("softmax", named("softmax"), softmax, NORMALISERS),
    RowOperation(
        "selective_log_softmax",
        selective,
        lambda row, **options: [log_softmax(row, **options)[i] for i in (0, -1, 0)],
        TOKENS,
    ),
    RowOperation(
        "softmax_entropy", of_each_row(named("softmax_entropy")), entropy, TOKENS, has_mode=False
    ),
    RowOperation(
        "softmax_kl",
        of_each_row(from_uniform),
        lambda row, **options: [kl(row, [0] * len(row), **options)],
        TOKENS,
        has_mode=False,
    ),
    RowOperation(
        "logaddexp2.reduce",
        in_base_2("reduce", keepdims=True),
        lambda row: [total(row, mp.ln2)],
        frozenset({"where"}),
        only_numpy=True,
    ),
    RowOperation(
        "logaddexp2.accumulate",
        in_base_2("accumulate"),
        lambda row: prefixes(row, mp.ln2),
        only_numpy=True,
    ),
]
