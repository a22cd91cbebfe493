"""Sums of parts of rows, for arrays that are cut into chunks or shards.

A part's sum is not rounded to a logarithm. It is a few terms, weight e^value, that add up to it
within 2^-80 of the sum of the original terms' magnitudes. Integer weights of equal values add
up exactly. `condense` makes one, `merge` joins several, and `finish` rounds the whole once.
That is not enough for a row whose terms cancel, which `has_cancelled` finds.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from logaddexp import _kernels, _native
from logaddexp._arguments import DType
from logaddexp._containers import Array
from logaddexp._kernels import Terms

_FEW_TERMS = 4  # in a row. Condensing so few would save no memory
_SMALL_PART = 4096  # terms in all its rows
# A row is summed again if it cancels by more bits than this, for the size of the result's type.
# Otherwise the 80 bits leave four more than the type has.
_MOST_CANCELLED_BITS = {2: 80 - 11 - 4, 4: 80 - 24 - 4, 8: 80 - 53 - 4}


@dataclass(frozen=True)
class PartialSum:
    """All in float64. Each row's terms lie along the first axis, which `size` lacks."""

    values: Array
    weights: Array
    size: Array  # the logarithm of the magnitude to which rounding errors are relative


def _along_first_axis(values: Array, weights: Array) -> Terms:
    """An array that has come from another process may not be aligned."""
    values, weights = (np.require(each, requirements="A") for each in (values, weights))
    return values, weights, None, values.shape, (0,)


def _is_small(shape: Sequence[int], axes: Sequence[int]) -> bool:
    return math.prod(shape) <= _SMALL_PART or math.prod(shape[i] for i in axes) <= _FEW_TERMS


def _without_first_axis(part: PartialSum) -> PartialSum:
    return PartialSum(part.values[:, 0], part.weights[:, 0], part.size[0])


def condense(terms: Terms) -> PartialSum:
    """Three terms of one value for each row. The axes that are summed stay, with an extent of 1."""
    values, weights, mask, shape, axes = terms
    sums = np.empty([1 if i in axes else n for i, n in enumerate(shape)] + [5])
    _native.run(_native.ROW_OPERATIONS["partial_sum"], (values, weights, mask, sums), axes)
    members = np.moveaxis(sums, -1, 0)
    shift, digits, size = members[0], members[1:4], members[4]
    with np.errstate(all="ignore"):
        return PartialSum(np.broadcast_to(shift, digits.shape), digits, shift + np.log(size))


def of(terms: Terms, *, exact: bool = False) -> PartialSum:
    """As `condense`, but a small part keeps its terms as they are, and so does an `exact` one."""
    if _kernels.has_integers(terms):
        return _without_first_axis(of(_kernels.with_digits(terms), exact=exact))
    if not (exact or _is_small(*terms[3:])):
        return condense(terms)
    values, weights = _kernels.in_rows(terms)
    weights = np.broadcast_to(1.0, values.shape) if weights is None else weights.astype(float)
    return PartialSum(values.astype(float), weights, np.broadcast_to(-np.inf, values.shape[1:]))


def merge(parts: Sequence[PartialSum]) -> PartialSum:
    values = np.concatenate([part.values for part in parts])
    weights = np.concatenate([part.weights for part in parts])
    size = np.max([part.size for part in parts], 0)
    if _is_small(values.shape, [0]):
        return PartialSum(values, weights, size)
    # The largest value stays apart, so that a small rest keeps all its digits.
    top = np.where(weights == 0, -np.inf, values).argmax(0, keepdims=True)
    top_value, top_weight = np.take_along_axis(values, top, 0), np.take_along_axis(weights, top, 0)
    np.put_along_axis(weights, top, 0, 0)
    rest = _without_first_axis(condense(_along_first_axis(values, weights)))
    return PartialSum(
        np.concatenate([top_value, rest.values]),
        np.concatenate([top_weight, rest.weights]),
        np.maximum(size, rest.size),
    )


def finish(values: Array, weights: Array, dtype: DType, is_signed: bool) -> Any:
    """The logarithm of the sum along the first axis, or that of its magnitude and its sign."""
    terms = _along_first_axis(values, weights)
    return _kernels.add_up(terms, False, dtype, True, None, is_signed=is_signed)


def has_cancelled(total: PartialSum, dtype: DType) -> Array:
    """For each row, whether its sum is so small that the errors of its parts could show."""
    result, _ = finish(total.values, total.weights, np.dtype(float), is_signed=True)
    # Where the logarithms are so large that this rounds, it must not hide a loss of bits.
    bits = _MOST_CANCELLED_BITS[dtype.itemsize]
    return np.asarray(np.isfinite(total.size) & (result <= total.size - bits * math.log(2)))


@np.errstate(all="ignore")
def without_weights(values: Array, axis: int) -> Array:
    """At most three float64 values along the axis, with the same logsumexp. A scan starts so.

    They are one of the largest values, most of the rest, and what that leaves of the rest.
    """
    if values.shape[axis] <= 3:
        return values.astype(float)
    whole = condense((values, None, None, values.shape, (axis,)))
    shift, (lead, high, low) = whole.values[0], whole.weights
    log_of_rest = np.log(lead - 1 + high)
    # Low enough to leave something, of which the kernels' vector stage is still sure.
    most = np.nextafter(shift + (log_of_rest - 2.0**-38 * (1 + abs(log_of_rest))), -np.inf)
    has_rest = np.isfinite(shift) & np.isfinite(most)
    weights = np.stack([lead - 1, high, low, np.full_like(low, -1)]) * has_rest
    left = condense(_along_first_axis(np.stack([shift, shift, shift, most]), weights))
    last = left.values[0, 0] + np.log(left.weights.sum(0)[0])
    return np.concatenate([shift, np.where(has_rest, most, -np.inf), last], axis)
