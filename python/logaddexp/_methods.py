"""The methods that take the place of a ufunc's own.

NumPy hands a ufunc's loop one run at a time, rounds in between, and ignores masks. These see the
whole array. What they have no kernel for, or cannot make sense of, they leave to NumPy.
"""

import math
from types import MethodType
from typing import Any, NamedTuple

import numpy as np

from logaddexp import _kernels, _native, _remainders, _slots
from logaddexp._arguments import (
    DType,
    axes_of,
    axis_of,
    floating,
    has_kernel,
    is_floating,
    mask_of,
    native,
    readable,
    widened_for,
)
from logaddexp._containers import Array, filled, is_lazy, is_overridden, read, without_mask


class Options(NamedTuple):
    is_sum: bool  # or else a difference
    base2: bool
    fast: bool


_OPTIONS: dict[np.ufunc, Options] = {}
_NO_VALUE: Any = np._NoValue


def install(ufunc: np.ufunc, options: Options) -> None:
    _OPTIONS[ufunc] = options
    for method in (reduce, accumulate, reduceat, at, outer):
        setattr(ufunc, method.__name__, MethodType(method, ufunc))


def _prepare(ufunc: np.ufunc, array: Any, dtype: Any, out: Any) -> Any:
    """The values, the result's type and `out`; or None for a call that is left to NumPy."""
    if type(out) is tuple and len(out) == 1:
        (out,) = out
    out = None if out is ... else out
    if is_overridden(array, out):
        return None
    if out is not None and not (isinstance(out, np.ndarray) and has_kernel(native(out.dtype))):
        return None
    values = np.asarray(array)
    chosen = values.dtype if dtype is None else np.dtype(dtype)
    if dtype is None and chosen.kind in "biu":
        chosen = ufunc.resolve_dtypes((chosen, chosen, None))[2]
    chosen = native(chosen if dtype is not None else widened_for(out, chosen))
    is_real = values.dtype.kind in "biuf" or has_kernel(native(values.dtype))
    if not (values.ndim and is_real and has_kernel(chosen)):
        return None
    return readable(values, chosen), chosen, out


def _wrap(array: Any, result: Any, out: Any) -> Any:
    if out is not None or type(array) is np.ndarray or not hasattr(array, "__array_wrap__"):
        return result
    return array.__array_wrap__(np.asarray(result), None, not result.ndim)


def reduce(self: np.ufunc, /, array: Any, *arguments: Any, **keywords: Any) -> Any:
    """As numpy.ufunc.reduce, with one rounding. A masked element is dropped."""
    is_sum, base2, fast = _OPTIONS[self]
    if is_sum and not (arguments or keywords or fast):
        total = _native.short_sum(array, base2)
        if total is not None:
            return total
    array = without_mask(array)
    result = _reduce(self, array, *arguments, **keywords)
    if result is None:
        if isinstance(keywords.get("where"), np.ma.MaskedArray):
            keywords["where"] = keywords["where"].filled(False)
        return np.ufunc.reduce(self, array, *arguments, **keywords)
    return np.asanyarray(result) if keywords.get("out") is ... else result


def _difference(
    values: Array, mask: Array | None, axis: int, initial: Array | None
) -> _kernels.Terms:
    """The first term, or `initial`, with a weight of 1, and the others with -1."""
    if initial is not None:
        first = np.broadcast_to(initial, (*values.shape[:axis], 1, *values.shape[axis + 1 :]))
        values = np.concatenate([first, filled(values, mask)], axis, dtype=initial.dtype)
    signs = np.full([values.shape[axis]] + [1] * (values.ndim - axis - 1), -1, np.float32)
    signs[0] = 1
    return values, signs, None, values.shape, (axis,)


def _reduce(
    ufunc: np.ufunc,
    array: Any,
    axis: Any = 0,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = _NO_VALUE,
    where: Any = True,
) -> Any:
    prepared = None if where is None or is_lazy(where) else _prepare(ufunc, array, dtype, out)
    if prepared is None:
        return None
    (values, chosen, out), (is_sum, base2, fast) = prepared, _OPTIONS[ufunc]
    mask, axes = mask_of(where, values.shape), axes_of(axis, values.ndim)
    has_initial = initial is not None and initial is not _NO_VALUE
    has_start = has_initial or (is_sum and initial is _NO_VALUE)
    if not (has_start or (mask is None and values.size)) or not (is_sum or len(axes) == 1):
        return None
    first = np.array(without_mask(initial), chosen) if has_initial else None
    if is_sum:
        terms: _kernels.Terms = values, None, mask, values.shape, axes
    else:
        terms = _difference(values, mask, axes[0], first)
    start = float(first) if is_sum and first is not None else -math.inf
    is_fixed = dtype is not None
    result = _kernels.add_up(terms, keepdims, chosen, is_fixed, out, fast, False, base2, start)
    return _wrap(array, result, out)


def _differences(
    ufunc: np.ufunc, values: Array, axis: int, dtype: DType, is_fixed: bool, out: Array | None
) -> Any:
    """The first element less the scan of the others. In `fast` that scan is rounded to float64."""
    wide = np.moveaxis(values, axis, -1).astype(float)

    def write(result: Array) -> None:
        if _OPTIONS[ufunc].fast:
            first, others = wide[..., :1], wide[..., 1:]
            taken = _kernels.scan(others, wide.ndim - 1, False, wide.dtype, True, None)
            left = np.concatenate([first, ufunc(first, taken)], -1)
        else:
            left = _remainders.correctly_rounded(wide, result.dtype)
        np.moveaxis(result, axis, -1)[...] = left

    return _kernels.into(out, values.shape, dtype, is_fixed, write, values)


def accumulate(
    self: np.ufunc, /, array: Any, axis: Any = 0, dtype: Any = None, out: Any = None
) -> Any:
    """As numpy.ufunc.accumulate, with one rounding. A masked element is dropped."""
    array = without_mask(array)
    only = axis[0] if type(axis) is tuple and len(axis) == 1 else axis
    if only is None and np.ndim(array) == 1:
        only = 0
    prepared = None if only is None or type(only) is tuple else _prepare(self, array, dtype, out)
    if prepared is None:
        return np.ufunc.accumulate(self, array, axis, dtype, out)
    (values, chosen, out), (is_sum, base2, fast) = prepared, _OPTIONS[self]
    along, is_fixed = axis_of(only, values.ndim, "an integer"), dtype is not None
    if is_sum:
        sums = _kernels.scan(values, along, False, chosen, is_fixed, out, fast, base2)
        return _wrap(array, sums, out)
    return _wrap(array, _differences(self, values, along, chosen, is_fixed, out), out)


def reduceat(
    self: np.ufunc, /, array: Any, indices: Any, axis: Any = 0, dtype: Any = None, out: Any = None
) -> Any:
    """As numpy.ufunc.reduceat. A masked element is dropped."""
    array = without_mask(array)
    if axis is not None and np.ndim(array):
        axes_of(axis, np.ndim(array))
    starts = _slots.plain_index(indices) if isinstance(indices, np.ma.MaskedArray) else indices
    return np.ufunc.reduceat(self, array, starts, axis, dtype, out)


def at(self: np.ufunc, a: Any, indices: Any, b: Any, /) -> None:
    """As numpy.ufunc.at, with one rounding for each element of `a`. A masked term is dropped."""
    if not isinstance(a, np.ndarray) or is_overridden(a):
        return np.ufunc.at(self, a, indices, without_mask(b))
    terms, kept = read(b)
    if not is_floating(a.dtype) or a.dtype.kind == "c":
        raise TypeError(f"a has the type {a.dtype}, but the results are real floating numbers")
    if floating("b", terms.dtype, b).kind == "c":
        raise TypeError(f"b must hold real numbers, not {terms.dtype}")
    if not a.flags.writeable:
        raise ValueError("a is read-only")
    if kept is not None:
        terms = filled(terms.astype(floating("b", terms.dtype)), kept)
    if type(indices) is int and terms.dtype == a.dtype:  # no slot repeats
        return np.ufunc.at(self, a, indices, terms)
    _slots.reduce_into(self, np.asarray(a), indices, terms)


def outer(self: np.ufunc, a: Any, b: Any, /, **keywords: Any) -> Any:
    """As numpy.ufunc.outer, for which Dask would look up NumPy's function of the same name."""
    if not is_lazy(a, b):
        return np.ufunc.outer(self, a, b, **keywords)
    a, b = (x if is_lazy(x) else np.asanyarray(x) for x in (a, b))
    return self(a[(..., *[None] * b.ndim)], b, **keywords)
