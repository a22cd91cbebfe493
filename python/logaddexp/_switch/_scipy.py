"""The switch for scipy.special."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

import scipy.special  # noqa: F401  (waits for another thread's import)

from logaddexp import _rows, _softmax
from logaddexp._switch._arrays import FLOATS, is_axis, plain
from logaddexp._switch._in_place import reroute
from logaddexp._switch._route import OTHER_ARGUMENTS
from logaddexp._weights import NUMBERS


def _logsumexp(
    a: Any, axis: Any = None, b: Any = None, keepdims: bool = False, return_sign: bool = False
) -> Any:
    operands = []
    for given in (a,) if b is None else (a, b):
        array = plain(given)
        if type(array) is str:
            return array
        operands.append(given if type(given) in NUMBERS else array)  # a number has no type to add
    if not is_axis(axis):
        return OTHER_ARGUMENTS
    return _rows.logsumexp(operands[0], axis, b if b is None else operands[1], keepdims, return_sign)


def _normalise(ours: Callable[..., Any], /, x: Any, axis: Any = None) -> Any:
    array = plain(x)
    if isinstance(array, str):
        return array
    if array.dtype not in FLOATS and array.dtype.str[1:] not in ("i4", "i8"):
        return f"{array.dtype} input"  # for which SciPy chooses a narrow type, or wraps around
    return ours(array, axis) if is_axis(axis) else OTHER_ARGUMENTS


def install(undo: ExitStack) -> None:
    reroute("scipy.special.logsumexp", _logsumexp, undo)
    reroute("scipy.special.softmax", partial(_normalise, _softmax.softmax), undo)
    reroute("scipy.special.log_softmax", partial(_normalise, _softmax.log_softmax), undo)
