"""Sums, scans and products of arrays: from what users hold to what the kernels take."""

from typing import Any, Literal, cast, overload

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


@overload
def logsumexp(
    a: ArrayLike,
    axis: Axes = None,
    b: ArrayLike | None = None,
    keepdims: bool = False,
    return_sign: Literal[False] = False,
    *,
    where: ArrayLike | None = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    mode: Mode = "accurate",
) -> Array: ...
@overload
def logsumexp(
    a: ArrayLike,
    axis: Axes = None,
    b: ArrayLike | None = None,
    keepdims: bool = False,
    *,
    return_sign: Literal[True],
    where: ArrayLike | None = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    mode: Mode = "accurate",
) -> tuple[Array, Array]: ...
@overload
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
) -> Array | tuple[Array, Array]: ...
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
    """log(sum(b * e**a)), correctly rounded. It takes the place of scipy.special.logsumexp.

    Args:
        a: The logarithms of the terms. A masked element is dropped.
        axis: The axis or axes to add up. By default, all.
        b: Weights of either sign, which broadcast with the values. A weight of 0 drops its term.
        keepdims: Whether the summed axes stay in the result, with a length of 1.
        return_sign: Whether to return the logarithm of the sum's magnitude, and the sum's sign.
            Otherwise a negative sum gives NaN.
        where: Bools that broadcast to the terms. False drops a term.
        dtype: The result's type. A wider one costs no copy and no second rounding.
        out: An array of the result's shape, to write it into.
        mode: "accurate" rounds correctly. "fast" allows a small error, and never takes longer on
            data that is hard to round.

    Returns:
        The logarithms, or those and the signs. As in NumPy, a result with no axes is a scalar.

    >>> logsumexp([[1000, 1000], [0, -np.inf]], axis=1)
    array([1000.69314718,    0.        ])
    >>> logsumexp([0, 1e-20], b=[1, -1], return_sign=True)
    (np.float64(-46.051701859880914), np.float64(-1.0))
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
) -> Array:
    """log(cumsum(e**a)): the logsumexp of each prefix, correctly rounded.

    Args:
        a: The logarithms of the terms. A masked element adds nothing.
        axis: The axis to go along. By default the array is flattened first.
        reverse: Whether to add up each suffix instead.
        dtype: The result's type. A wider one costs no copy and no second rounding.
        out: An array of the result's shape, to write it into.
        mode: "accurate" rounds correctly. "fast" allows a small error, and never takes longer on
            data that is hard to round.

    >>> np.exp(logcumsumexp(np.log([0.5, 0.25, 0.125])))
    array([0.5  , 0.75 , 0.875])
    """
    fast = is_fast(mode)
    if is_lazy(a):
        from logaddexp import _dask

        return cast(Array, _dask.logcumsumexp(a, axis, reverse, dtype, out))
    values, kept = read(a)
    chosen = result_type(floating("a", values.dtype, a), dtype, out)
    values = filled(readable(values, chosen), kept)
    if axis is None or not values.ndim:
        values = values.reshape(-1)
    along = 0 if axis is None else axis_of(axis, values.ndim)
    return _kernels.scan(values, along, reverse, chosen, dtype is not None, out, fast)


def _masked_product(
    a: Array, kept_a: Array, b: Array, kept_b: Array, dtype: DType, out: Array | None
) -> Array:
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
) -> Array:
    """log(e**a @ e**b), with no underflow and without holding all the terms in memory.

    It is correctly rounded up to float32. In float64 its relative error is under 2**-40.

    Args:
        a, b: Matrices or vectors of logarithms, with the shapes that `matmul` takes. A masked
            element drops its terms.
        out: An array of the result's shape, to write it into.
        mode: Checked, but both modes give the same result.

    >>> logmatmulexp([[-1000, -1000]], [[0, 0], [0, -np.inf]])
    array([[ -999.30685282, -1000.        ]])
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
