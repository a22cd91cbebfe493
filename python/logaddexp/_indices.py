"""Checks the arguments that every front end's functions on tokens share."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from logaddexp._containers import Array

IGNORE_INDEX = -100  # the default


def ignore_index_of(given: Any) -> int:
    try:
        index = given if type(given) is int else operator.index(given)
    except TypeError:
        raise TypeError(f"ignore_index must be an integer, not {type(given).__name__}") from None
    if not -(2**63) <= index < 2**63:
        raise ValueError(f"ignore_index must fit in int64, and {index} does not")
    return index


def lacks_axis(
    own: Sequence[int], shape: Sequence[int], axis: int, error: type[Exception] = ValueError
) -> bool:
    """Whether an index of shape `own` picks one token from each row, without an axis for it."""
    own, shape, axis = tuple(own), tuple(shape), axis % len(shape)
    rows = shape[:axis] + shape[axis + 1 :]
    lacks = len(own) != len(shape)
    if (own if lacks else own[:axis] + own[axis + 1 :]) != rows:
        raise error(
            f"index has shape {own}, but needs {rows}, or the logits' {shape} with any length "
            f"along axis {axis}"
        )
    return lacks


def check_same_shape(
    p: Sequence[int], q: Sequence[int], error: type[Exception] = ValueError
) -> None:
    if tuple(p) != tuple(q):
        raise error(f"q_logits has shape {tuple(q)}, but p_logits has shape {tuple(p)}")


def check_integers(is_integer: bool, dtype: object) -> None:
    if not is_integer:
        raise TypeError(f"index must hold integers, not {dtype}")


def check_range(index: Array, length: int, ignore_index: int) -> None:
    """For indices that the kernel cannot refuse itself."""
    is_bad = ((index < 0) | (index >= length)) & (index != ignore_index)
    if np.any(is_bad):
        raise IndexError(
            f"index {index[is_bad].flat[0]} is out of range for a row of {length} logits, and is "
            f"not ignore_index, {ignore_index}"
        )
