"""Sums and scans of Dask arrays, chunk by chunk. Partial results are carried in float64."""

from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask._task_spec import DataNode, Task, TaskRef, convert_legacy_graph
from dask.base import clone_key
from dask.graph_manipulation import checkpoint, chunks
from dask.highlevelgraph import HighLevelGraph

from logaddexp import _rows, logaddexp
from logaddexp._rows import Array

_PARTIAL = np.dtype([("log", np.float64), ("weight", np.float64)])  # the sum is weight e^log


def _partial_sum(a: Array, b: Array | None, where: Any, axes: tuple[int, ...], mode: Any) -> Array:
    total = partial(_rows.logsumexp, axis=axes, keepdims=True, where=where, dtype=np.float64)
    log, sign = (total(a, mode=mode), 1) if b is None else total(a, b=b, return_sign=True)
    result = np.empty(log.shape, _PARTIAL)
    result["log"], result["weight"] = log, sign
    # A huge value, such as a mask, would swallow weights that have yet to cancel.
    if b is not None and (is_huge := np.isfinite(log) & (abs(log) >= 1024)).any():
        with np.errstate(all="ignore"):
            rest, _ = total(a - log, b=b, return_sign=True)
            result["weight"] *= np.where(is_huge, np.exp(rest), 1)
    return result


def _merge(partials: Array, axis: tuple[int, ...], keepdims: bool) -> Array:
    merged = _partial_sum(partials["log"], partials["weight"], None, axis, "accurate")
    return merged if keepdims else merged.squeeze(axis)


def _round(totals: Array, to: np.dtype[Any], is_signed: bool) -> Array:
    """As sums of one term, since `astype` may round twice."""
    log, weight = (np.expand_dims(totals[name], -1) for name in ("log", "weight"))
    out = np.empty(totals.shape, to)
    _rows.logsumexp(log, -1, weight, return_sign=is_signed, out=out)
    return out


def _cast(array: Any, dtype: np.dtype[Any]) -> Any:
    return array if _rows.can_hold(dtype, array.dtype) else array.astype(dtype)


def logsumexp(
    a: Any, axis: Any, b: Any, keepdims: bool, is_signed: bool, where: Any, dtype: Any, mode: Any
) -> Any:
    values = _cast(da.atleast_1d(a), dtype)
    b = None if b is None else _cast(da.asarray(b), dtype)
    shape = values.shape if b is None else da.core.broadcast_shapes(values.shape, b.shape)
    if where is not None:
        where = da.asarray(where)
        if where.dtype != bool:
            raise TypeError(f"where must hold bools, not {where.dtype}")
        if not np.isnan([*shape, *where.shape]).any():
            where = da.broadcast_to(where, shape)
    axes, every = _rows.axes_of(axis, len(shape)), tuple(range(len(shape)))
    indices = [None if x is None else every[len(every) - x.ndim :] for x in (values, b, where)]
    partials = da.blockwise(
        partial(_partial_sum, axes=axes, mode=mode),
        every,
        *(each for pair in zip((values, b, where), indices, strict=True) for each in pair),
        adjust_chunks=dict.fromkeys(axes, 1),
        meta=np.empty((0,) * len(shape), _PARTIAL),
    )
    totals = da.reduction(partials, _merge, _merge, axes, keepdims, _PARTIAL, combine=_merge)
    result = totals.map_blocks(_round, dtype, is_signed, meta=np.empty((0,) * totals.ndim, dtype))
    return (result, np.sign(totals["weight"]).astype(dtype)) if is_signed else result


def _scan_from(chunk: Array, start: Array, axis: int, to: np.dtype[Any]) -> Any:
    terms = np.concatenate([start, chunk], axis)
    return np.delete(_rows.logcumsumexp(terms, axis, out=np.empty(terms.shape, to)), 0, axis)


def _computed_anew(array: Any, after: Any) -> Any:
    """Dask's own `bind` leaves sliced and reshaped chunks depending on the originals."""
    gate: Any = checkpoint(after)
    nodes = convert_legacy_graph(dict(array.dask))  # without the chunks that workers hold
    names = {key: clone_key(key, gate.key) for key in array.dask}
    copies = {}
    for key, name in names.items():
        node = nodes.get(key)
        if node is None or isinstance(node, DataNode):
            copies[name] = Task(name, chunks.bind, TaskRef(key), TaskRef(gate.key))
        elif node.dependencies:
            copies[name] = node.substitute({k: names.get(k, k) for k in node.dependencies}, name)
        else:
            copies[name] = Task(name, chunks.bind, node, TaskRef(gate.key))
    name = clone_key(array.name, gate.key)
    graph = HighLevelGraph.from_collections(name, copies, [array, gate])
    return da.Array(graph, name, array.chunks, meta=array)


def logcumsumexp(a: Any, axis: int | None, reverse: bool, dtype: np.dtype[Any]) -> Any:
    values = _cast(a.ravel() if axis is None or not a.ndim else a, dtype)
    (axis,) = _rows.axes_of(axis, values.ndim)
    if reverse:
        return da.flip(logcumsumexp(da.flip(values, axis), axis, False, dtype), axis)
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
    # Chunks are computed anew once the starts are known, or they would pile up waiting for them.
    again = _computed_anew(values, after=starts)
    every = tuple(range(values.ndim))
    return da.blockwise(
        partial(_scan_from, axis=axis, to=dtype),
        *(every, again, every, starts, every),
        align_arrays=False,
        adjust_chunks={axis: values.chunks[axis]},
        meta=np.empty((0,) * values.ndim, dtype),
    )
