"""Runs the kernels on plain arrays that they can read, and delivers their results."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from logaddexp import _native, _numpy_arithmetic, _weights
from logaddexp._arguments import DType, Shape, check_out, has_kernel, native
from logaddexp._containers import Array

# The values, the weights and the mask; the shape to which they broadcast; and the axes to sum.
Terms = tuple[Array, Array | None, Array | None, Shape, tuple[int, ...]]

_SUM, _SCAN, _PRODUCT = (
    _native.ROW_OPERATIONS[name] for name in ("logsumexp", "logcumsumexp", "logmatmulexp")
)


def into(
    out: Array | None,
    shape: Shape,
    dtype: DType,
    is_fixed: bool,
    write: Callable[[Array], None],
    like: Array | None = None,
) -> Any:
    """Has write() fill `out` if it can, and otherwise a new array, in the memory order of `like`.

    Unless the caller has fixed the type, the result is rounded straight to that of `out`.
    """
    if out is not None:
        check_out(out, shape, dtype)
        if not is_fixed and has_kernel(native(out.dtype)) and has_kernel(dtype):
            dtype = native(out.dtype)
        if out.dtype == dtype and out.flags.aligned and not hasattr(out, "mask"):
            try:
                write(np.asarray(out))
            except _native.OverlapError:
                pass
            else:
                return out
    result = (
        np.empty(shape, dtype) if like is None or 0 in like.strides else np.empty_like(like, dtype)
    )
    write(result)
    if out is None:
        return result if shape else result[()]
    out[...] = result  # which also unmasks it
    return out


def with_digits(terms: Terms) -> Terms:
    """With a term for each digit of the integers that are weights, along a new first axis."""
    values, weights, mask, shape, axes = terms
    assert weights is not None
    digits = _weights.in_digits(weights, len(shape))
    return values, digits, mask, (len(digits), *shape), (0, *[axis + 1 for axis in axes])


def has_integers(terms: Terms) -> bool:
    return terms[1] is not None and terms[1].dtype.kind in "iuO"


def in_rows(terms: Terms) -> tuple[Array, Array | None]:
    """Each row's values and weights along a new first axis. A dropped term has a weight of 0."""
    values, weights, mask, shape, axes = terms
    if mask is not None:
        weights = mask if weights is None else np.where(mask, weights, np.zeros_like(weights))
    values = _numpy_arithmetic.in_rows(values, shape, axes)
    return values, None if weights is None else _numpy_arithmetic.in_rows(weights, shape, axes)


def add_up(
    terms: Terms,
    keepdims: bool,
    dtype: DType,
    is_fixed: bool,
    out: Array | None,
    fast: bool = False,
    is_signed: bool = False,
    base2: bool = False,
    initial: float = -math.inf,
) -> Any:
    """The result, or if `is_signed`, which takes weights, the result and its sign."""
    _, weights, _, whole, axes = terms
    shape = tuple([1 if i in axes else n for i, n in enumerate(whole) if keepdims or i not in axes])
    sign = np.empty(shape, dtype) if is_signed else None
    has_digits = weights is not None and has_integers(terms)
    if has_digits:
        terms = with_digits(terms)

    def write(result: Array) -> None:
        values, weights, mask, _, axes = terms
        signs = sign
        if not has_kernel(dtype):
            logarithms, units = _numpy_arithmetic.total(*in_rows(terms), is_signed)
            result[...] = logarithms.reshape(shape)
            if signs is not None:
                signs[...] = units.reshape(shape)
            return
        if has_digits and keepdims:
            result, signs = result[None], None if signs is None else signs[None]
        _native.run(_SUM, (values, weights, mask, result, signs), axes, fast, base2, initial)

    if sign is None:
        return into(out, shape, dtype, is_fixed, write)
    return into(out, shape, sign.real.dtype, is_fixed, write), sign[()]


def scan(
    a: Array,
    axis: int,
    reverse: bool,
    dtype: DType,
    is_fixed: bool,
    out: Array | None,
    fast: bool = False,
    base2: bool = False,
) -> Array:
    def write(result: Array) -> None:
        if has_kernel(dtype):
            return _native.run(_SCAN, (a, result), (axis,), fast, base2, reverse=bool(reverse))
        step = -1 if reverse else 1
        _numpy_arithmetic.prefixes(*(np.moveaxis(x, axis, 0)[::step] for x in (a, result)))

    scanned: Array = into(out, a.shape, dtype, is_fixed, write, like=a)
    return scanned


def product(a: Array, b: Array, dtype: DType, out: Array | None) -> Array:
    def write(result: Array) -> None:
        if has_kernel(dtype):
            return _native.run(_PRODUCT, (a, b, result))
        _numpy_arithmetic.product(a, b, result)

    entries: Array = into(out, _native.product_shape(a.shape, b.shape), dtype, False, write)
    return entries
