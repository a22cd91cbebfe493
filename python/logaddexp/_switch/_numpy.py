"""The switch for NumPy's ufuncs. Each stays the same object, and gets our inner loops."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np

import logaddexp
from logaddexp import _native
from logaddexp._switch import _report
from logaddexp._switch._arrays import FLOATS, is_axis, plain
from logaddexp._switch._route import OTHER_ARGUMENTS
from logaddexp._switch._stand_in import StandIn, shadow


def _along_axis(
    ours: Callable[..., Any], /, array: Any, axis: Any = 0, *others: Any, **keywords: Any
) -> Any:
    """An inner loop sees one line at a time, so with it alone the bits would follow the layout."""
    values = plain(array)
    if isinstance(values, str):
        return values
    if not is_axis(axis):
        return OTHER_ARGUMENTS
    for other in (*others, *keywords.values()):
        if isinstance(other, np.ndarray) and type(other) is not np.ndarray:
            return f"{type(other).__name__} input"
    if type(axis) is int and not others and not keywords and not axis and values.ndim == 1:
        return ours(values)
    return ours(values, axis, *others, **keywords)


def install(undo: ExitStack) -> None:
    for name in ("logaddexp", "logaddexp2"):
        theirs, ours = getattr(np, name), getattr(logaddexp, name)
        if not isinstance(theirs, np.ufunc) or theirs.__module__ != "numpy":
            continue  # another package has put its own in that place
        for dtype in (*FLOATS, np.dtype(np.longdouble)):
            is_served = dtype in FLOATS
            slot = _native.replace_loop(theirs, ours if is_served else theirs, dtype.num)
            undo.callback(_native.restore_loop, slot)
            _report.name_loop(slot, f"numpy.{name}", None if is_served else f"{dtype} input")
        for method in ("reduce", "accumulate"):
            serve = partial(_along_axis, getattr(ours, method))
            stand_in = StandIn(f"numpy.{name}.{method}", serve, getattr(theirs, method))
            shadow(theirs, method, stand_in, undo)
