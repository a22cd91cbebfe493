"""Checks the arguments of the functions on rows, and settles their types and shapes."""

import math
import operator
from collections.abc import Sequence
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from logaddexp._containers import Array, read

Axes = int | tuple[int, ...] | None
DType = np.dtype[Any]
Mode = Literal["accurate", "fast"]
Shape = tuple[int, ...]

_FLOATS = frozenset(map(np.dtype, (np.float16, np.float32, np.float64)))


def is_fast(mode: str) -> bool:
    if mode != "accurate" and mode != "fast":
        raise ValueError(f"unknown mode {mode!r}; the choices are 'accurate' and 'fast'")
    return mode == "fast"


def temperature_of(given: object) -> float:
    """An array is refused, since its derivative would be lost."""
    if type(given) is not float and not isinstance(given, Real):
        raise TypeError(
            f"temperature must be a number, not {type(given).__name__}; "
            "to vary or learn it, divide the input by it"
        )
    if not 0 < float(given) < math.inf:
        raise ValueError(f"temperature must be positive and finite, not {given}")
    return float(given)


def has_kernel(dtype: DType) -> bool:
    return dtype in _FLOATS or (dtype.kind == "V" and dtype.isnative and dtype.name == "bfloat16")


def fits_float32(number: float) -> bool:
    """Whether it is exact there, and not subnormal."""
    return number == 0 or (2**-126 <= abs(number) < 2**127 and float(np.float32(number)) == number)


def native(dtype: DType) -> DType:
    """In the machine's byte order."""
    return dtype if dtype.isnative else dtype.newbyteorder("=")


def is_floating(dtype: DType) -> bool:
    """Real or complex."""
    return dtype.kind in "fc" or has_kernel(native(dtype))


def floating(name: str, dtype: DType, operand: object = None) -> DType:
    """The type of a result, given that of an operand."""
    if has_kernel(dtype):
        return dtype
    if is_floating(dtype):
        return native(dtype)
    if dtype.kind not in "biu":
        holder = "" if operand is None else f" in this {type(operand).__name__}"
        raise TypeError(f"{name} must hold numbers, but NumPy finds the type {dtype}{holder}")
    return np.dtype(np.float64)


def widened_for(out: object, natural: DType) -> DType:
    """So that what has to be converted keeps the digits that `out` has room for."""
    if not isinstance(out, np.ndarray) or out.dtype.kind != "f" or natural.kind == "c":
        return natural
    return native(out.dtype) if out.itemsize > natural.itemsize else natural


def result_type(natural: DType, dtype: DTypeLike | None, out: object) -> DType:
    if dtype is None:
        return natural if out is None else widened_for(out, natural)
    chosen = np.dtype(dtype)
    if not is_floating(chosen):
        raise TypeError(f"dtype must be a floating type, not {chosen}")
    if natural.kind == "c" and chosen.kind != "c":
        raise TypeError(f"dtype must be complex, as the operands are, not {chosen}")
    return native(chosen)


def readable(array: Array, dtype: DType) -> Array:
    """The array itself if the kernels can read it and `dtype` can hold it, or else a copy."""
    own = array.dtype
    can_hold = own == dtype or (has_kernel(own) and own.itemsize < dtype.itemsize)
    return array if can_hold and array.flags.aligned and has_kernel(dtype) else array.astype(dtype)


def axis_of(axis: Any, rank: int, expected: str = "an integer or None") -> int:
    try:
        index = operator.index(axis)
    except TypeError:
        raise TypeError(f"axis must be {expected}, not {type(axis).__name__}") from None
    if not -rank <= index < rank:
        raise np.exceptions.AxisError(index, rank)
    return index % rank


def axes_of(axis: Any, rank: int) -> tuple[int, ...]:
    if axis is None:
        return tuple(range(rank))
    if type(axis) is int and -rank <= axis < rank:
        return (axis % rank,)
    given = axis if np.iterable(axis) else (axis,)
    axes = tuple([axis_of(each, rank, "an integer, a tuple of them or None") for each in given])
    if len(set(axes)) < len(axes):
        raise ValueError(f"axis {axis} names an axis twice")
    return axes


def axes_along(axis: Any, rank: int) -> tuple[int, ...]:
    """For a result that keeps the shape. A scalar may be given an axis, but has none."""
    return axes_of(axis, rank or 1)[:rank]


def shape_of_terms(a: Shape, b: Shape) -> Shape:
    """NumPy's own broadcast_shapes stops at 32 axes."""
    if not b or a == b:
        return a
    pairs = list(zip((1,) * (len(b) - len(a)) + a, (1,) * (len(a) - len(b)) + b, strict=True))
    if any(m != n and m != 1 and n != 1 for m, n in pairs):
        raise ValueError(f"b has shape {b}, which does not broadcast with the shape {a} of a")
    return tuple([n if m == 1 else m for m, n in pairs])


def broadcasts_to(own: Sequence[int], shape: Sequence[int]) -> bool:
    pairs = zip(own[::-1], shape[::-1], strict=False)
    return len(own) <= len(shape) and not any(m != n and m != 1 for m, n in pairs)


def check_where(dtype: DType, own: Shape, shape: Shape) -> None:
    if dtype.kind != "b":
        raise TypeError(f"where must hold bools, not {dtype}")
    if not broadcasts_to(own, shape):
        raise ValueError(f"where has shape {own}, which does not broadcast to the terms' {shape}")


def both(first: Array | None, second: Array | None) -> Array | None:
    """The terms that two masks keep."""
    return first if second is None else second if first is None else np.asarray(first & second)


def read_where(where: Any) -> tuple[Array, Array | None]:
    """As NumPy does, this takes the numbers in a list for bools, but not those in an array."""
    mask, kept = read(where)
    is_cast = not isinstance(where, np.ndarray) and mask.dtype.kind in "iuf"
    return mask.astype(bool) if is_cast else mask, kept


def mask_of(where: Any, shape: Shape) -> Array | None:
    """An element of `where` that is itself masked counts as false."""
    if where is None or where is True:
        return None
    mask, kept = read_where(where)
    check_where(mask.dtype, mask.shape, shape)
    return both(mask, kept)


def check_out(out: object, shape: Shape, dtype: DType) -> None:
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
    if out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but the result has shape {shape}")
    if not out.flags.writeable:
        raise ValueError("out is read-only")
    if out.dtype.kind != "c" and (dtype.kind == "c" or not is_floating(out.dtype)):
        raise TypeError(f"out has the type {out.dtype}, which cannot hold a result of {dtype}")
