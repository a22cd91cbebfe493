"""Sums, scans and products of arrays: from what users hold to what the kernels take."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from logaddexp import _kernels, _native
from logaddexp._arguments import (
    Axes,
    DType,
    Mode,
    axis_of,
    floating,
    is_fast,
    readable,
    result_type,
    widened_for,
)
from logaddexp._containers import Array, filled, is_lazy, read
from logaddexp._terms import terms_of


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

    A weight of 0, a false `where` or a masked element drops its term. A negative sum gives NaN,
    unless `return_sign` asks for the logarithm of its magnitude and its sign. A wider `dtype`
    costs no copy.
    """
    fast = is_fast(mode)
    if axis is b is where is dtype is out is None and not (keepdims or return_sign or fast):
        total = _native.short_sum(a, False)
        if total is not None:
            return total
    if b is None and return_sign:
        b = 1
    if is_lazy(a, b, where):
        from logaddexp import _dask

        return _dask.logsumexp(a, axis, b, keepdims, return_sign, where, dtype, out, fast)
    terms, chosen = terms_of(a, axis, b, where, dtype, out)
    return _kernels.add_up(terms, keepdims, chosen, dtype is not None, out, fast, return_sign)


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

    With no axis the array is flattened first. A masked element adds nothing.
    """
    fast = is_fast(mode)
    if is_lazy(a):
        from logaddexp import _dask

        return _dask.logcumsumexp(a, axis, reverse, dtype, out)
    values, kept = read(a)
    chosen = result_type(floating("a", values.dtype, a), dtype, out)
    values = filled(readable(values, chosen), kept)
    if axis is None or not values.ndim:
        values = values.reshape(-1)
    along = 0 if axis is None else axis_of(axis, values.ndim)
    return _kernels.scan(values, along, reverse, chosen, dtype is not None, out, fast)


def _masked_product(
    a: Array, kept_a: Array, b: Array, kept_b: Array, dtype: DType, out: Array | None
) -> Any:
    """A mask drops a term even if the other factor is NaN or +inf, which -inf would not."""
    with np.errstate(invalid="ignore"):
        tame_a, tame_b = a.real < np.inf, b.real < np.inf
    ordinary = filled(a, kept_a & tame_a), filled(b, kept_b & tame_b)
    if (tame_a | ~kept_a).all() and (tame_b | ~kept_b).all():
        return _kernels.product(*ordinary, dtype, out)

    def meet(in_a: Any, in_b: Any) -> Any:
        """The entries with a term whose two factors are kept, and among those given."""
        return (kept_a & in_a).astype(np.float32) @ (kept_b & in_b).astype(np.float32) > 0

    a, b = a.copy(), b.copy()  # `out` may overlap them
    result = np.asanyarray(_kernels.product(*ordinary, dtype, out))
    is_infinite = meet(~tame_a, True) | meet(True, ~tame_b)
    is_nan = meet(np.isnan(a), True) | meet(True, np.isnan(b))
    is_nan |= meet(~tame_a, b.real == -np.inf) | meet(a.real == -np.inf, ~tame_b)
    result[is_infinite] = np.inf
    result[is_nan] = np.nan
    return result[()] if out is None else out


def logmatmulexp(
    a: ArrayLike, b: ArrayLike, *, out: Array | None = None, mode: Mode = "accurate"
) -> Any:
    """The logsumexp over k of a[..., i, k] + b[..., k, j], with the shapes of `matmul`.

    It is correctly rounded up to float32, and the same in both modes. A masked element drops
    its terms.
    """
    is_fast(mode)
    (left, kept_a), (right, kept_b) = read(a), read(b)
    floating("a", left.dtype, a)
    floating("b", right.dtype, b)
    chosen = widened_for(out, floating("a", np.result_type(left, right)))
    left, right = readable(left, chosen), readable(right, chosen)
    if kept_a is None and kept_b is None:
        return _kernels.product(left, right, chosen, out)
    kept_a = np.ones(left.shape, bool) if kept_a is None else kept_a
    kept_b = np.ones(right.shape, bool) if kept_b is None else kept_b
    return _masked_product(left, kept_a, right, kept_b, chosen, out)
