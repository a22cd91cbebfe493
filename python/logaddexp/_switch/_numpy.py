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
    return ours(values, axis, *others, **keywords)


def _reduce(ours: Any, base2: bool, /, array: Any, axis: Any = 0, *others: Any, **keys: Any) -> Any:
    """Loops that are written by hand call this on a few numbers, where NumPy is quick."""
    if type(axis) is int and not (others or keys):
        sums = _native.few_sums(array, axis, base2)
        if sums is not None:
            return sums
    return _along_axis(ours, array, axis, *others, **keys)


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
        servers = {
            "reduce": partial(_reduce, ours.reduce, name == "logaddexp2"),
            "accumulate": partial(_along_axis, ours.accumulate),
        }
        for method, serve in servers.items():
            stand_in = StandIn(f"numpy.{name}.{method}", serve, getattr(theirs, method))
            shadow(theirs, method, stand_in, undo)
