"""Sums, scans and products of arrays: from what NumPy allows to what the kernels take."""

import math
import sys
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import ArrayLike, DTypeLike, NDArray

from logaddexp import _native

Array = NDArray[Any]
Axes = int | tuple[int, ...] | None
Mode = Literal["accurate", "fast"]

_FLOATS = frozenset(map(np.dtype, (np.float16, np.float32, np.float64)))


def has_kernel(dtype: np.dtype[Any]) -> bool:
    return dtype in _FLOATS or dtype.name == "bfloat16"


def is_fast(mode: str) -> bool:
    if mode != "accurate" and mode != "fast":
        raise ValueError(f"unknown mode {mode!r}; the choices are 'accurate' and 'fast'")
    return mode == "fast"


def _floating(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The type of a result, given that of the operands."""
    if has_kernel(dtype):
        return dtype
    if dtype.kind not in "biuf":
        raise TypeError(f"only real numbers are supported, not {dtype}")
    return np.result_type(dtype, 1.0)


def widened_for(out: object, natural: np.dtype[Any]) -> np.dtype[Any]:
    """So that what has to be converted keeps the digits that `out` has room for."""
    if isinstance(out, np.ndarray) and out.dtype.kind == "f" and out.itemsize > natural.itemsize:
        wide: np.dtype[Any] = out.dtype.newbyteorder("=")
        return wide
    return natural


def _result_type(natural: np.dtype[Any], dtype: DTypeLike | None, out: object) -> np.dtype[Any]:
    if dtype is None:
        return widened_for(out, natural)
    chosen = np.dtype(dtype)
    if chosen.kind != "f" and not has_kernel(chosen):
        raise TypeError(f"dtype must be a real floating type, not {chosen}")
    return chosen.newbyteorder("=")


def can_hold(dtype: np.dtype[Any], own: np.dtype[Any]) -> bool:
    return own == dtype or (has_kernel(own) and own.itemsize < dtype.itemsize)


def readable(array: Array, dtype: np.dtype[Any]) -> Array:
    """The array itself if the kernels can read it and `dtype` can hold it, or else a copy."""
    if can_hold(dtype, array.dtype) and array.flags.aligned and has_kernel(dtype):
        return array
    return array.astype(dtype)


def _is_lazy(*operands: object) -> bool:
    """Whether any is a Dask array. If so, Dask has been imported."""
    lazy = getattr(sys.modules.get("dask.array"), "Array", None)
    return lazy is not None and lazy in map(type, operands)


def _check_lazy(dtype: np.dtype[Any], out: object) -> None:
    if out is not None:
        raise TypeError("out cannot take the lazy result of a Dask array")
    if not has_kernel(dtype):
        raise TypeError(f"a Dask array cannot be summed in {dtype}; convert to float64")


def _into(
    out: Array | None,
    shape: tuple[int, ...],
    dtype: np.dtype[Any],
    is_fixed: bool,
    write: Callable[[Array], None],
    like: Array | None = None,
) -> Any:
    """Has write() fill `out` if it can, and otherwise a new array, in the memory order of `like`.

    Unless the caller has fixed the type, the result is rounded straight to that of `out`.
    """
    if out is not None:
        if not isinstance(out, np.ndarray):
            raise TypeError(f"out must be an array, not {type(out).__name__}")
        if out.shape != shape:
            raise ValueError(f"out has shape {out.shape}, but the result has shape {shape}")
        if not out.flags.writeable:
            raise ValueError("out is read-only")
        if not is_fixed and has_kernel(out.dtype) and has_kernel(dtype):
            dtype = out.dtype
        if out.dtype == dtype and out.flags.aligned:
            try:
                write(out)
            except _native.OverlapError:
                pass
            else:
                return out
    result = np.empty(shape, dtype) if like is None else np.empty_like(like, dtype)
    write(result)
    if out is None:
        return result if shape else result[()]
    np.copyto(out, result)
    return out


def axes_of(axis: Axes, rank: int) -> tuple[int, ...]:
    if type(axis) is int:
        return (normalize_axis_index(axis, rank),)
    return tuple(range(rank)) if axis is None else normalize_axis_tuple(axis, rank)


def _mask(where: ArrayLike | None, shape: tuple[int, ...]) -> Array | None:
    if where is None or where is True:
        return None
    mask = np.asarray(where)
    if mask.dtype != bool:
        if isinstance(where, np.ndarray):
            raise TypeError(f"where must hold bools, not {mask.dtype}")
        mask = mask.astype(bool)
    return np.broadcast_to(mask, shape)


def _sum_in_long_double(
    a: Array,
    b: Array | None,
    mask: Array | None,
    axes: tuple[int, ...],
    out: Array,
    sign: Array | None,
) -> None:
    weights = np.where(True if mask is None else mask, 1 if b is None else b, 0).astype(a.dtype)
    a = np.where(weights == 0, -np.inf, a)
    shift = a.max(axes, keepdims=True, initial=-np.inf)
    shift = np.where(np.isfinite(shift), shift, 0)
    with np.errstate(all="ignore"):
        total = (weights * np.exp(a - shift)).sum(axes, keepdims=True)
        out[...] = (shift + np.log(total if sign is None else abs(total))).reshape(out.shape)
    if sign is not None:
        sign[...] = np.sign(total).reshape(out.shape)


def add_up(
    a: Array,
    b: Array | None,
    where: ArrayLike | None,
    axis: Axes,
    keepdims: bool,
    dtype: np.dtype[Any],
    is_fixed: bool,
    out: Array | None,
    *,
    fast: bool,
    base2: bool = False,
    initial: float = -math.inf,
    is_signed: bool = False,
) -> Any:
    """The result, or if `is_signed`, which takes weights, the result and its sign."""
    whole = a.shape if b is None else np.broadcast_shapes(a.shape, b.shape)
    mask, axes = _mask(where, whole), axes_of(axis, len(whole))
    shape = tuple([1 if i in axes else n for i, n in enumerate(whole) if keepdims or i not in axes])

    sign = np.empty(shape, dtype) if is_signed else None

    def write(result: Array) -> None:
        if has_kernel(dtype):
            return _native.sum_rows(a, b, mask, axes, result, sign, fast, base2, initial)
        _sum_in_long_double(a, b, mask, axes, result, sign)

    result = _into(out, shape, dtype, is_fixed, write)
    return result if sign is None else (result, sign[()])


def scan(
    a: Array,
    axis: int,
    reverse: bool,
    dtype: np.dtype[Any],
    is_fixed: bool,
    out: Array | None,
    base2: bool = False,
) -> Any:
    axis = normalize_axis_index(axis, a.ndim)

    def write(result: Array) -> None:
        if has_kernel(dtype):
            return _native.scan_rows(a, axis, bool(reverse), result, base2)
        with np.errstate(all="ignore"):
            source, target = (np.flip(x, axis) if reverse else x for x in (a, result))
            np.logaddexp.accumulate(source, axis, out=target)

    return _into(out, a.shape, dtype, is_fixed, write, like=a)


def logsumexp(
    a: ArrayLike,
    axis: Axes = None,
    b: ArrayLike | None = None,
    keepdims: bool = False,
    return_sign: bool = False,
    *,
    where: ArrayLike | None = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    mode: Mode = "accurate",
) -> Any:
    """log(sum(b * e**a)) over the axes, correctly rounded; in place of scipy.special.logsumexp.

    A weight of 0 or a false `where` drops its term. A negative sum gives NaN, unless `return_sign`
    asks for the logarithm of its magnitude and its sign. A wider `dtype` costs no copy.
    """
    fast, is_lazy = is_fast(mode), _is_lazy(a, b, where)
    convert = sys.modules["dask.array"].asarray if is_lazy else np.asarray
    values = convert(a)
    natural, weights = _floating(values.dtype), None
    if b is None and return_sign:
        b = 1
    if type(b) in (int, float):  # a Python number has no say in the type
        weights = np.array(b, float)
    elif b is not None:
        weights = convert(b)
        of_b = _floating(weights.dtype)
        both = of_b if type(a) in (int, float) else np.result_type(values.dtype, weights.dtype)
        natural = _floating(both)
    chosen = _result_type(natural, dtype, out)
    if is_lazy:
        from logaddexp import _dask

        _check_lazy(chosen, out)
        return _dask.logsumexp(values, axis, weights, keepdims, return_sign, where, chosen, mode)
    values = readable(values if values.ndim else values.reshape(1), chosen)
    weights = None if weights is None else readable(weights, chosen)
    is_fixed = dtype is not None
    return add_up(
        values,
        weights,
        where,
        axis,
        keepdims,
        chosen,
        is_fixed,
        out,
        fast=fast,
        is_signed=return_sign,
    )


def logcumsumexp(
    a: ArrayLike,
    axis: int | None = None,
    *,
    reverse: bool = False,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    mode: Mode = "accurate",
) -> Any:
    """The logsumexp of each prefix along the axis, or in `reverse` of each suffix.

    With no axis the array is flattened first. Both modes round correctly.
    """
    is_fast(mode)
    values: Any = a if _is_lazy(a) else np.asarray(a)
    result_type = _result_type(_floating(values.dtype), dtype, out)
    if not isinstance(values, np.ndarray):
        from logaddexp import _dask

        _check_lazy(result_type, out)
        return _dask.logcumsumexp(values, axis, reverse, result_type)
    if axis is None or not values.ndim:
        values = values.reshape(-1)
    return scan(
        readable(values, result_type),
        0 if axis is None else axis,
        reverse,
        result_type,
        dtype is not None,
        out,
    )


def logmatmulexp(
    a: ArrayLike, b: ArrayLike, *, out: Array | None = None, mode: Mode = "accurate"
) -> Any:
    """The logsumexp over k of a[..., i, k] + b[..., k, j], with the shapes of `matmul`.

    It is correctly rounded up to float32, and the same in both modes.
    """
    is_fast(mode)
    left, right = np.asarray(a), np.asarray(b)
    for operand in (left, right):
        _floating(operand.dtype)
    chosen = widened_for(out, _floating(np.result_type(left, right)))
    if not has_kernel(chosen):
        raise TypeError(f"logmatmulexp has no kernel for {chosen}; convert to float64")
    left, right = readable(left, chosen), readable(right, chosen)
    shape = _native.product_shape(left.shape, right.shape)
    return _into(out, shape, chosen, False, lambda result: _native.product(left, right, result))
