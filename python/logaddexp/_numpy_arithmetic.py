"""The functions on rows in NumPy's own arithmetic, for long double and the complex types."""

import math
from typing import Any

import numpy as np

from logaddexp._containers import Array


def in_rows(array: Array, shape: tuple[int, ...], axes: tuple[int, ...]) -> Array:
    """Broadcast to that shape, with the axes merged into a new first one, and 1 left for each."""
    moved = np.moveaxis(np.broadcast_to(array, shape), axes, range(len(axes)))
    kept = [1 if i in axes else n for i, n in enumerate(shape)]
    return moved.reshape(math.prod(shape[i] for i in axes), *kept)


def _log_of_size(lead: Array, rest: Array) -> Array:
    """log|lead + rest|, with the digits of a small rest."""
    ratio = rest / lead
    near: Array = np.log(abs(lead)) + np.log1p(ratio.real * (2 + ratio.real) + ratio.imag**2) / 2
    far: Array = np.log(abs(lead + rest))
    return np.where(abs(ratio) < 0.5, near, far)


@np.errstate(all="ignore")
def total(values: Array, weights: Array | None, is_signed: bool) -> tuple[Array, Array]:
    """The logarithm of the sum along the first axis, or of its magnitude; and its sign."""
    if not len(values):
        values, weights = np.full((1, *values.shape[1:]), -np.inf, values.dtype), None
    if weights is not None:
        values = np.where(weights == 0, -np.inf, values)
    top = values.real.argmax(0, keepdims=True)
    shift = np.take_along_axis(values.real, top, 0)[0]
    shift = np.where(np.isfinite(shift), shift, 0)
    terms = np.exp(values - shift)
    if weights is not None:
        terms = terms * weights
    lead = np.take_along_axis(terms, top, 0)[0]
    np.put_along_axis(terms, top, 0, 0)
    rest = terms.sum(0)
    whole, size = lead + rest, shift + _log_of_size(lead, rest)
    if is_signed:
        return size, np.sign(whole)
    if whole.dtype.kind != "c":
        return np.where(whole < 0, np.nan, size), np.sign(whole)
    result = np.array(np.log(whole))
    result.real = size
    return result, np.sign(whole)


@np.errstate(over="ignore")
def integer_gaps(x: Any, axes: tuple[int, ...], where: Any, dtype: Any) -> Any:
    """Each less its row's largest, before a conversion can round them alike. It takes JAX's too."""
    kept = True if where is None else where
    largest = x.max(axes, keepdims=True, where=kept, initial=x.dtype.type(np.iinfo(x.dtype).min))
    return 0 - (largest - x).astype(f"u{x.itemsize}").astype(dtype)


@np.errstate(all="ignore")
def log_softmax(values: Array, axes: tuple[int, ...], temperature: float) -> Array:
    largest = values.max(axes, keepdims=True, initial=-np.inf)
    is_dropped = (values == -np.inf) & ~np.isnan(largest)
    gaps = np.where(values == largest, 0, values - largest) / temperature
    gaps = np.where(is_dropped, -np.inf, gaps)
    return np.where(is_dropped, gaps, gaps - total(in_rows(gaps, gaps.shape, axes), None, False)[0])


def _pairs(x: Array, y: Array) -> Array:
    return total(np.stack([x, y]), None, False)[0]


def prefixes(values: Array, out: Array) -> None:
    """Along the first axis. A complex scan halves its length at each level, so it takes O(n)."""
    if values.dtype.kind != "c":
        with np.errstate(all="ignore"):
            np.logaddexp.accumulate(values, out=out)
        return
    values = values.copy()  # `out` may overlap it
    out[:1] = total(values[None, :1], None, False)[0]
    if len(values) > 1:
        prefixes(_pairs(values[:-1:2], values[1::2]), out[1::2])
        out[2::2] = _pairs(out[1:-1:2], values[2::2])


@np.errstate(all="ignore")
def product(a: Array, b: Array, out: Array) -> None:
    """One row of the result at a time, so that the terms take no more memory than `b`."""
    left, right = np.atleast_2d(a), b[:, None] if b.ndim == 1 else b
    batch = np.broadcast_shapes(left.shape[:-2], right.shape[:-2])
    result = np.empty((*batch, left.shape[-2], right.shape[-1]), out.dtype)
    for i in range(left.shape[-2]):
        terms = np.moveaxis(left[..., i, :, None] + right, -2, 0)
        result[..., i, :] = total(terms, None, False)[0]
    out[...] = result.reshape(out.shape)
