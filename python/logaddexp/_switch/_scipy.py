"""The switch for scipy.special."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial
from typing import Any

import numpy as np
import scipy.special  # noqa: F401  (which waits if another thread is importing it)

from logaddexp import _native, _rows, _softmax, logsubexp
from logaddexp._containers import Array
from logaddexp._switch._arrays import FLOATS, is_axis, plain
from logaddexp._switch._in_place import originals, reroute
from logaddexp._switch._route import OTHER_ARGUMENTS

_SUM = _native.ROW_OPERATIONS["logsumexp"]


@cache
def _result_type(*kinds: Any) -> Any:
    """SciPy's rules differ between its versions, so it is asked, with an example of each kind."""
    a, *b = (kind(1) if type(kind) is type else np.ones(*kind) for kind in kinds)
    return originals["scipy.special.logsumexp"](a, None, *b).dtype


def _whole_sum(a: Array, b: float | None) -> Any:
    """Packages call this for each observation, and its arguments need no further checks."""
    total = _native.short_sum(a, False) if b is None else None
    if total is not None:
        return total
    result = np.empty(())
    operands = a, None if b is None else np.array(b), None, result, None
    _native.run(_SUM, operands, tuple(range(a.ndim)))
    return result[()]


def _signed_difference(a: Any, b: Any) -> tuple[Array, Array] | None:
    """With weights of 1 and -1 on a first axis of two, which is how scipy.stats subtracts.

    The kernel for pairs gives the same bits as that for sums, and is quicker.
    """
    if not (type(a) is type(b) is np.ndarray and a.dtype == b.dtype and a.dtype in FLOATS):
        return None
    if a.shape != b.shape or a.ndim < 2 or len(a) != 2 or not a.size:
        return None
    if not ((b[0] == 1).all() and (b[1] == -1).all()):
        return None
    x, y = a
    result, sign = np.maximum(x, y, order="C"), np.minimum(x, y, order="C")
    result += 0  # as in a sum, where a term of -0 alone gives +0
    logsubexp(result, sign, out=result)
    if np.isnan(result.max()):
        return None
    sign[...] = (x > y).view(np.int8) - (x < y).view(np.int8)
    return result, sign


def _logsumexp(
    a: Any, axis: Any = None, b: Any = None, keepdims: bool = False, return_sign: bool = False
) -> Any:
    is_whole = axis is None and not (keepdims or return_sign) and (b is None or type(b) is float)
    if is_whole and type(a) is np.ndarray and a.dtype == float and a.size and a.flags.aligned:
        return _whole_sum(a, b)
    is_first_axis = type(axis) is int and axis == 0 and not keepdims
    if is_first_axis and return_sign and (both := _signed_difference(a, b)):
        return both
    operands: list[Any] = []
    kinds: list[Any] = []
    for given in (a,) if b is None else (a, b):
        array = plain(given)
        if isinstance(array, str):
            return array
        is_number = type(given) in (int, float)
        operands.append(given if is_number else array)
        kinds.append(type(given) if is_number else ((1,) if array.ndim else (), array.dtype))
    if not is_axis(axis):
        return OTHER_ARGUMENTS
    a, b = operands[0], None if b is None else operands[1]
    return _rows.logsumexp(a, axis, b, keepdims, return_sign, dtype=_result_type(*kinds))


def _normalise(ours: Callable[..., Any], /, x: Any, axis: Any = None) -> Any:
    array = plain(x)
    if isinstance(array, str):
        return array
    if array.dtype not in FLOATS and array.dtype not in (np.int32, np.int64):
        return f"{array.dtype} input"  # for which SciPy chooses a narrow type, or wraps around
    return ours(array, axis) if is_axis(axis) else OTHER_ARGUMENTS


def install(undo: ExitStack) -> None:
    reroute("scipy.special.logsumexp", _logsumexp, undo)
    reroute("scipy.special.softmax", partial(_normalise, _softmax.softmax), undo)
    reroute("scipy.special.log_softmax", partial(_normalise, _softmax.log_softmax), undo)
