"""The kinds of argument that the switch serves for SciPy and NumPy."""

from typing import Any

import numpy as np

from logaddexp._containers import Array

FLOATS = frozenset(map(np.dtype, (np.float16, np.float32, np.float64)))
_NUMBERS = FLOATS | {np.dtype(code) for code in "?" + np.typecodes["AllInteger"]}
_PLAIN = (np.ndarray, list, tuple, float, int)


def plain(operand: Any) -> Array | str:
    """As an array, or else why not. The original knows what type to return for a container."""
    if type(operand) not in _PLAIN and not isinstance(operand, np.generic):
        return f"{type(operand).__name__} input"
    array = np.asarray(operand)
    if array.dtype not in _NUMBERS:
        return f"{array.dtype} input"
    return array if array.size else "empty input"


def is_axis(axis: Any) -> bool:
    """We also take lists and bools, where the originals raise."""
    if type(axis) is tuple:
        return all(each is not None and type(each) is not tuple and is_axis(each) for each in axis)
    return axis is None or type(axis) is int or isinstance(axis, np.integer)
