"""The functions on rows of Dask arrays, chunk by chunk.

Each chunk is computed once, except for the rows of a sum whose weighted terms cancel.
"""

import math
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask.base import compute, tokenize
from dask.delayed import delayed
from dask.highlevelgraph import HighLevelGraph

from logaddexp import _arguments, _containers, _kernels, _partial, _weights
from logaddexp._arguments import DType, Shape
from logaddexp._containers import Array
from logaddexp._partial import PartialSum
from logaddexp._terms import terms_of


def _refuse(out: object) -> None:
    if out is not None:
        raise TypeError("out cannot take the lazy result of a Dask array")


def _lazy(operand: Any, read: Any = _containers.read) -> Any:
    if _containers.is_lazy(operand):
        return operand
    values, kept = read(operand)
    whole = values if kept is None else np.ma.array(values, mask=~kept)
    return da.from_array(whole, -1 if whole.dtype == object else "auto", asarray=False)


def _meta(rank: int, dtype: Any) -> Array:
    return np.empty((0,) * rank, dtype)


def _is_known(*shapes: Shape) -> bool:
    return not any(math.isnan(extent) for shape in shapes for extent in shape)


def _mask(where: Any, shape: Shape) -> Any:
    if where is None:
        return None
    where = _lazy(where, _arguments.read_where)
    own = where.shape if _is_known(shape, where.shape) else (1,) * where.ndim
    _arguments.check_where(where.dtype, own, shape)
    return where


def _with_indices(operands: list[Any], rank: int, whole_axes: tuple[int, ...]) -> list[Any]:
    """As `blockwise` takes them, and with a single chunk along each of those axes."""
    pairs = []
    for x in operands:
        own = tuple(range(rank - x.ndim, rank)) if _containers.is_lazy(x) else None
        merged = {own.index(i): -1 for i in whole_axes if own and i in own}
        pairs += [x.rechunk(merged) if merged else x, own]
    return pairs


def in_whole_rows(function: Any, x: Any, axis: Any, where: Any, dtype: Any, out: object) -> Any:
    """function(x, axes, where, dtype=...) keeps the shape. It gets chunks that hold whole rows."""
    _refuse(out)
    values = _lazy(x)
    chosen = _arguments.result_type(_arguments.floating("x", values.dtype, x), dtype, None)
    axes, rank = _arguments.axes_along(axis, values.ndim), values.ndim
    pairs = _with_indices([values, axes, _mask(where, values.shape)], rank, axes)
    return da.blockwise(
        partial(function, dtype=chosen), range(rank), *pairs, meta=_meta(rank, chosen)
    )


def _sum_of_chunk(
    a: Array, b: Any, where: Any, axes: tuple[int, ...], to: DType, exact: bool = False
) -> PartialSum:
    return _partial.of(terms_of(a, axes, b, where, to)[0], exact=exact)


def _sum_of_rows(
    a: Array, b: Any, where: Any, axes: tuple[int, ...], to: DType, fast: bool, is_signed: bool
) -> Any:
    terms, _ = terms_of(a, axes, b, where, to)
    return _kernels.add_up(terms, True, to, True, None, fast, is_signed)


def _unchanged(part: PartialSum, **_: Any) -> PartialSum:
    return part


def _merge(parts: Any, **_: Any) -> PartialSum:
    """Dask nests them in a list for each axis."""
    return _partial.merge(list(map(_merge, parts))) if isinstance(parts, list) else parts


def _in_rows(part: PartialSum, rows: Array) -> Array:
    return np.stack([part.values[:, rows], part.weights[:, rows]])


class _SecondPass:
    """Fetches the terms of the rows that have cancelled, by computing their chunks again.

    It hides those chunks from Dask. If they were dependencies, every sum with weights would keep
    its whole input in memory until the end, in case a row cancels.
    """

    def __init__(self, exact_parts: Any, axes: tuple[int, ...]) -> None:
        self.exact_parts, self.axes = exact_parts, axes

    def terms(self, block: tuple[int, ...], rows: Array) -> Array:
        """The values and the weights of those rows of a block of the result."""
        along = tuple(slice(None) if i in self.axes else n for i, n in enumerate(block))
        parts = self.exact_parts.to_delayed()[along].flat
        return np.concatenate(compute(*(delayed(_in_rows)(p, rows) for p in parts)), 1)


def _finish(
    total: PartialSum, again: _SecondPass | None, to: DType, is_signed: bool, block_id: Any = None
) -> Any:
    results = _partial.finish(total.values, total.weights, to, is_signed)
    if again is not None and (rows := _partial.has_cancelled(total, to)).any():
        values, weights = again.terms(block_id, rows)
        exact = _partial.finish(values, weights, to, is_signed)
        for old, new in zip(results, exact, strict=True) if is_signed else [(results, exact)]:
            old[rows] = new
    return results


def _can_cancel(weights: Any) -> bool:
    if _containers.is_lazy(weights):
        return weights.dtype.kind not in "bu"
    with np.errstate(invalid="ignore"):
        return bool((weights < 0).any() and (weights > 0).any())


def _select(results: Any, index: int | None) -> Any:
    return results if index is None else results[index]


def logsumexp(
    a: Any,
    axis: Any,
    b: Any,
    keepdims: bool,
    is_signed: bool,
    where: Any,
    dtype: Any,
    out: object,
    fast: bool,
) -> Any:
    _refuse(out)
    values = da.atleast_1d(_lazy(a))
    shape, natural = values.shape, _arguments.floating("a", values.dtype, a)
    if b is not None:
        weights = b if _containers.is_lazy(b) else _weights.read(b)[0]
        natural = _weights.promoted(a, values.dtype, b, weights)
        if _is_known(shape, weights.shape):
            _arguments.shape_of_terms(shape, weights.shape)
        shape = da.core.broadcast_shapes(shape, weights.shape)
        b = b if type(b) in _weights.NUMBERS else _lazy(b, _weights.read)
    where = _mask(where, shape)
    chosen = _arguments.result_type(natural, dtype, None)
    axes, every = _arguments.axes_of(axis, len(shape)), tuple(range(len(shape)))

    whole_axes = () if _arguments.has_kernel(chosen) else axes  # the rest have no partial sums
    pairs = _with_indices([values, b, where], len(shape), whole_axes)
    meta = _meta(len(shape), object)
    each_chunk = partial(da.blockwise, adjust_chunks=dict.fromkeys(axes, 1), meta=meta)
    of_chunk = partial(_sum_of_chunk, axes=axes, to=chosen)
    results = each_chunk(of_chunk, every, *pairs)
    if all(results.numblocks[i] == 1 for i in axes):  # no row is cut
        whole = partial(_sum_of_rows, axes=axes, to=chosen, fast=fast, is_signed=is_signed)
        results = each_chunk(whole, every, *pairs)
    else:
        totals = da.reduction(
            results, _unchanged, _merge, axes, True, object, concatenate=False, meta=meta
        )
        again = None
        if b is not None and _can_cancel(weights):
            parts = each_chunk(partial(of_chunk, exact=True), every, *pairs)
            again = delayed(_SecondPass(parts, axes), name=f"again-{parts.name}")
        results = totals.map_blocks(_finish, again, chosen, is_signed, meta=meta)

    def select(index: int | None, to: DType) -> Any:
        result = results.map_blocks(_select, index, meta=_meta(len(shape), to))
        return result if keepdims else result.squeeze(axes)

    if is_signed:
        return select(0, _meta(0, chosen).real.dtype), select(1, chosen)
    return select(None, chosen)


def _terms_in(chunk: Array, dtype: DType) -> Array:
    values, kept = _containers.read(chunk)
    return _containers.filled(_arguments.readable(values, dtype), kept)


def _total_of(chunk: Array, axis: int, dtype: DType) -> Array:
    return _partial.without_weights(_terms_in(chunk, dtype), axis)


def _join(first: Array, second: Array, axis: int) -> Array:
    return _partial.without_weights(np.concatenate([first, second], axis), axis)


def _scan(chunk: Array, axis: int, reverse: bool, dtype: DType) -> Any:
    return _kernels.scan(_terms_in(chunk, dtype), axis, reverse, dtype, True, None)


def _scan_from(start: Array, chunk: Array, axis: int, reverse: bool, dtype: DType) -> Any:
    order = (*[slice(None)] * axis, slice(None, None, -1 if reverse else 1))
    terms = np.concatenate([start, _terms_in(chunk, dtype)[order]], axis)
    results = _kernels.scan(terms, axis, False, dtype, True, None)
    return np.split(results, [start.shape[axis]], axis)[1][order]


def logcumsumexp(a: Any, axis: int | None, reverse: bool, dtype: Any, out: object) -> Any:
    """Each chunk is scanned from the sum of those before it, as in Dask's own `cumsum`."""
    _refuse(out)
    chosen = _arguments.result_type(_arguments.floating("a", a.dtype, a), dtype, None)
    values = a.ravel() if axis is None or not a.ndim else a
    axis = 0 if axis is None else _arguments.axis_of(axis, values.ndim)
    if not _arguments.has_kernel(chosen):  # there is no partial sum of such a type
        values = values.rechunk({axis: -1})
    scan = partial(_scan, axis=axis, reverse=reverse, dtype=chosen)
    scan_from = partial(_scan_from, axis=axis, reverse=reverse, dtype=chosen)
    total_of, join = partial(_total_of, axis=axis, dtype=chosen), partial(_join, axis=axis)

    token = tokenize(values, axis, reverse, chosen)
    name, steps = f"logcumsumexp-{token}", range(values.numblocks[axis])[:: -1 if reverse else 1]
    tasks: dict[Any, Any] = {}
    for others in np.ndindex(values.numblocks[:axis] + values.numblocks[axis + 1 :]):
        start = None
        for step in steps:
            place = (*others[:axis], step, *others[axis:])
            chunk = (values.name, *place)
            tasks[(name, *place)] = (scan, chunk) if start is None else (scan_from, start, chunk)
            if step == steps[-1]:
                break
            total = (f"logcumsumexp-total-{token}", *place)
            tasks[total] = (total_of, chunk)
            if start is not None:
                joined = (f"logcumsumexp-start-{token}", *place)
                tasks[joined], total = (join, start, total), joined
            start = total
    graph = HighLevelGraph.from_collections(name, tasks, [values])
    return da.Array(graph, name, values.chunks, meta=_meta(values.ndim, chosen))
