"""A sum's `reduce` and `accumulate`, which take the place of the ufunc's own.

NumPy hands a ufunc's loop one run at a time, and rounds in between. These see the whole array.
"""

import math
from types import MethodType
from typing import Any

import numpy as np

from logaddexp import _rows

_OPTIONS: dict[np.ufunc, tuple[bool, bool]] = {}  # base 2, and fast


def install(ufunc: np.ufunc, *, base2: bool, fast: bool) -> None:
    _OPTIONS[ufunc] = base2, fast
    getattr(ufunc, "__dict__", {}).update(
        reduce=MethodType(reduce, ufunc), accumulate=MethodType(accumulate, ufunc)
    )


def _is_overridden(*operands: Any) -> bool:
    ordinary = np.ndarray.__array_ufunc__
    return any(getattr(type(x), "__array_ufunc__", ordinary) is not ordinary for x in operands)


def _prepare(ufunc: np.ufunc, array: Any, dtype: Any, out: Any, where: Any = True) -> Any:
    """The values, the result's type and `out`; or None for a call that is left to NumPy."""
    if type(out) is tuple and len(out) == 1:
        (out,) = out
    out = None if out is ... else out
    if _is_overridden(array, out, where):
        return None
    if out is not None and not isinstance(out, np.ndarray):
        return None
    if out is not None and not _rows.has_kernel(out.dtype.newbyteorder("=")):
        return None
    values = np.asarray(array)
    chosen = values.dtype if dtype is None else np.dtype(dtype)
    if dtype is None and chosen.kind in "biu":
        chosen = ufunc.resolve_dtypes((chosen, chosen, None))[2]
    chosen = (chosen if dtype is not None else _rows.widened_for(out, chosen)).newbyteorder("=")
    is_real = values.dtype.kind in "biuf" or _rows.has_kernel(values.dtype)
    if not (values.ndim and is_real and _rows.has_kernel(chosen)):
        return None
    return _rows.readable(values, chosen), chosen, out


def _wrap(array: Any, result: Any, out: Any) -> Any:
    if out is not None or type(array) is np.ndarray or not hasattr(array, "__array_wrap__"):
        return result
    return array.__array_wrap__(np.asarray(result), None, not result.ndim)


def reduce(self: np.ufunc, /, array: Any, *arguments: Any, **keywords: Any) -> Any:
    """As numpy.ufunc.reduce, with one rounding."""
    result = _reduce(self, array, *arguments, **keywords)
    if result is None:
        return np.ufunc.reduce(self, array, *arguments, **keywords)
    return np.asanyarray(result) if keywords.get("out") is ... else result


def _reduce(
    ufunc: np.ufunc,
    array: Any,
    axis: Any = 0,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = -math.inf,
    where: Any = True,
) -> Any:
    prepared = None if where is None else _prepare(ufunc, array, dtype, out, where)
    if prepared is None:
        return None
    values, chosen, out = prepared
    if initial is None or initial is np._NoValue:
        if initial is None and (where is not True or not values.size):
            return None  # there may be no first element to start from
        initial = -math.inf
    base2, fast = _OPTIONS[ufunc]
    start = float(np.array(initial, chosen))
    result = _rows.add_up(
        values,
        None,
        where,
        axis,
        keepdims,
        chosen,
        dtype is not None,
        out,
        fast=fast,
        base2=base2,
        initial=start,
    )
    return _wrap(array, result, out)


def accumulate(
    self: np.ufunc, /, array: Any, axis: Any = 0, dtype: Any = None, out: Any = None
) -> Any:
    """As numpy.ufunc.accumulate, with one rounding for each result."""
    only = axis[0] if type(axis) is tuple and len(axis) == 1 else axis
    prepared = _prepare(self, array, dtype, out) if isinstance(only, (int, np.integer)) else None
    if prepared is None:
        return np.ufunc.accumulate(self, array, axis, dtype, out)
    values, chosen, out = prepared
    result = _rows.scan(values, int(only), False, chosen, dtype is not None, out, _OPTIONS[self][0])
    return _wrap(array, result, out)
