"""Sums and scans of Dask arrays, chunk by chunk. Partial results are carried in float64."""

from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from logaddexp import _rows, logaddexp
from logaddexp._rows import Array

_PARTIAL = np.dtype([("log", np.float64), ("sign", np.float64)])


def _partial_sum(a: Array, b: Array | None, where: Any, axes: tuple[int, ...], mode: Any) -> Array:
    options = {"keepdims": True, "where": where, "dtype": np.float64, "mode": mode}
    parts = _rows.logsumexp(a, axes, b, return_sign=b is not None, **options)  # type: ignore[arg-type]
    log, sign = (parts, 1) if b is None else parts
    result = np.empty(log.shape, _PARTIAL)
    result["log"], result["sign"] = log, sign
    return result


def _merge(partials: Array, axis: tuple[int, ...], keepdims: bool) -> Array:
    merged = _partial_sum(partials["log"], partials["sign"], None, axis, "accurate")
    return merged if keepdims else merged.squeeze(axis)


def _round(totals: Array, to: np.dtype[Any], is_signed: bool) -> Array:
    """As sums of one term, since `astype` may round twice."""
    log, sign = (np.expand_dims(totals[name], -1) for name in ("log", "sign"))
    out = np.empty(totals.shape, to)
    _rows.logsumexp(log, -1, sign, return_sign=is_signed, out=out)
    return out


def _cast(array: Any, dtype: np.dtype[Any]) -> Any:
    return array if _rows.can_hold(dtype, array.dtype) else array.astype(dtype)


def logsumexp(
    a: Any, axis: Any, b: Any, keepdims: bool, is_signed: bool, where: Any, dtype: Any, mode: Any
) -> Any:
    values = _cast(da.atleast_1d(a), dtype)
    if b is not None:
        values, b = da.broadcast_arrays(values, _cast(da.asarray(b), dtype))
    if where is not None:
        where = da.broadcast_to(da.asarray(where), values.shape)
        if where.dtype != bool:
            raise TypeError(f"where must hold bools, not {where.dtype}")
    axes, every = _rows.axes_of(axis, values.ndim), tuple(range(values.ndim))
    partials = da.blockwise(
        partial(_partial_sum, axes=axes, mode=mode),
        every,
        *(each for x in (values, b, where) for each in (x, None if x is None else every)),
        adjust_chunks=dict.fromkeys(axes, 1),
        meta=np.empty((0,) * values.ndim, _PARTIAL),
    )
    totals = da.reduction(partials, _merge, _merge, axes, keepdims, _PARTIAL, combine=_merge)
    result = totals.map_blocks(_round, dtype, is_signed, meta=np.empty((0,) * totals.ndim, dtype))
    return (result, totals["sign"].astype(dtype)) if is_signed else result


def _scan_from(chunk: Array, start: Array, axis: int, to: np.dtype[Any]) -> Array:
    terms = np.concatenate([start, chunk], axis)
    return np.delete(_rows.logcumsumexp(terms, axis, out=np.empty(terms.shape, to)), 0, axis)


def logcumsumexp(a: Any, axis: int | None, reverse: bool, dtype: np.dtype[Any]) -> Any:
    values = _cast(a.ravel() if axis is None or not a.ndim else a, dtype)
    (axis,) = _rows.axes_of(axis, values.ndim)
    if reverse:
        return da.flip(logcumsumexp(da.flip(values, axis), axis, False, dtype), axis)
    # One sum after another, so that a chunk never waits in memory for later ones.
    sums = values.map_blocks(
        partial(_rows.logsumexp, axis=axis, keepdims=True, dtype=np.float64),
        chunks=[(1,) * len(sizes) if i == axis else sizes for i, sizes in enumerate(values.chunks)],
        meta=np.empty((0,) * values.ndim),
    )
    before = (slice(None),) * axis
    nothing = da.full_like(sums[(*before, slice(1))], -np.inf)
    earlier = da.concatenate([nothing, sums[(*before, slice(-1))]], axis)
    starts = da.reductions.cumreduction(
        lambda x, axis, dtype=None: x, logaddexp, -np.inf, earlier, axis, np.float64
    )
    every = tuple(range(values.ndim))
    return da.blockwise(
        partial(_scan_from, axis=axis, to=dtype),
        *(every, values, every, starts, every),
        align_arrays=False,
        adjust_chunks={axis: values.chunks[axis]},
        meta=np.empty((0,) * values.ndim, dtype),
    )
