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
from logaddexp._switch._route import OTHER_ARGUMENTS, Server
from logaddexp._switch._stand_in import StandIn, shadow

_INNER_LOOP = "NumPy calls our inner loop"


def _along_axis(
    ours: Callable[..., Any],
    directly: Callable[[Any, int, bool], Any],
    base2: bool,
    /,
    array: Any,
    axis: Any = 0,
    *others: Any,
    **keywords: Any,
) -> Any:
    """An inner loop sees one line at a time, so with it alone the bits would follow the layout."""
    if type(axis) is int and not (others or keywords):  # as in loops over a few numbers
        array = np.asarray(array) if type(array) is list else array
        if (result := directly(array, axis, base2)) is not None:
            return result
    values = plain(array)
    if isinstance(values, str):
        return values
    if not is_axis(axis):
        return OTHER_ARGUMENTS
    for other in (*others, *keywords.values()):
        if isinstance(other, np.ndarray) and type(other) is not np.ndarray:
            return f"{type(other).__name__} input"
    return ours(values, axis, *others, **keywords)


def _at(operation: _native.Operation, a: Any, indices: Any, b: Any, /) -> str | None:
    return None if _native.add_at(operation, a, indices, b) else _INNER_LOOP


def _reduceat(base2: bool, /, array: Any, indices: Any, *others: Any, **keywords: Any) -> Any:
    sums = None if others or keywords else _native.plain_reduceat(array, indices, base2)
    return _INNER_LOOP if sums is None else sums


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
        base2 = name == "logaddexp2"
        servers: dict[str, Server] = {
            "reduce": partial(_along_axis, ours.reduce, _native.plain_reduce, base2),
            "accumulate": partial(_along_axis, ours.accumulate, _native.plain_accumulate, base2),
            "reduceat": partial(_reduceat, base2),
            "at": partial(_at, _native.OPERATIONS[name]),
        }
        for method, serve in servers.items():
            stand_in = StandIn(f"numpy.{name}.{method}", serve, getattr(theirs, method))
            shadow(theirs, method, stand_in, undo)
