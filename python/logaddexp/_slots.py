"""A ufunc's `at`: gathers the terms of each element of the target, and reduces them at once."""

import math
from typing import Any

import numpy as np

from logaddexp._arguments import has_kernel, native
from logaddexp._containers import Array, read


def plain_index(index: Any) -> Any:
    """As NumPy reads an index, but a mask is refused."""
    if index is None or index is ... or isinstance(index, slice):
        return index
    values, kept = read(index)
    if kept is not None:
        raise ValueError("indices has masked elements; leave their terms out")
    return values.astype(np.intp) if not values.size and values.dtype != bool else values


def _slots(shape: tuple[int, ...], indices: Any) -> Array:
    """The flat position of each element of a[indices], in time that does not grow with a.size."""
    parts = tuple(map(plain_index, indices if isinstance(indices, tuple) else (indices,)))
    slots = np.asarray(np.broadcast_to(np.intp(0), shape)[parts])  # NumPy checks the indices
    if not slots.size:
        return slots
    if all(isinstance(part, np.ndarray) and part.dtype != bool for part in parts) and parts:
        outer, inner = shape[: len(parts)], math.prod(shape[len(parts) :])
        rows = np.ravel_multi_index([part.astype(np.intp) for part in parts], outer, "wrap")
        return np.reshape(rows[..., None] * inner + np.arange(inner), slots.shape)
    for coordinate, extent in zip(np.indices(shape, sparse=True), shape, strict=True):
        slots = slots * extent + np.broadcast_to(coordinate, shape)[parts]
    return np.asarray(slots)


def reduce_into(ufunc: np.ufunc, a: Array, indices: Any, b: Array) -> None:
    slots = _slots(a.shape, indices)
    try:
        terms = np.broadcast_to(b, slots.shape)
    except ValueError:
        message = f"b has shape {b.shape}, which does not broadcast to the indexed {slots.shape}"
        raise ValueError(message) from None
    if not slots.size:
        return
    order = slots.argsort(None)
    slots, terms = slots.ravel()[order], terms.ravel()[order]
    ends = np.flatnonzero(slots[1:] != slots[:-1]) + 1
    if len(ends) == len(slots) - 1 and terms.dtype == a.dtype:  # each slot gets one term
        a.flat[slots] = ufunc(a.flat[slots], terms).astype(a.dtype, copy=False)
        return
    starts = np.concatenate([[0], ends])
    counts, slots = np.concatenate([ends, [len(slots)]]) - starts, slots[starts]
    results = a.flat[slots].astype(native(a.dtype))
    wide = np.result_type(results, terms)

    # Slots whose counts round up to one power of two share a table, padded with -inf.
    powers = np.frexp(counts - 1)[1]
    for power in np.flatnonzero(np.bincount(powers)):
        rows = np.flatnonzero(powers == power)
        columns = np.arange(counts[rows].max())
        table = np.empty((len(rows), 1 + len(columns)), wide)
        table[:, 0] = results[rows]
        table[:, 1:] = terms.take(starts[rows, None] + columns, mode="clip")
        table[:, 1:][columns >= counts[rows, None]] = -np.inf
        out = np.empty(len(rows), results.dtype if has_kernel(wide) else wide)
        results[rows] = ufunc.reduce(table, 1, out=out)
    a.flat[slots] = results
