"""A sum's weights. A Python number or an integer keeps its value, whatever the result's type."""

from numbers import Integral
from typing import Any

import numpy as np

from logaddexp import _containers
from logaddexp._arguments import DType, fits_float32, floating, has_kernel, readable
from logaddexp._containers import Array

NUMBERS = (int, float, complex)
_DOUBLE_BITS = 53


def _holds_integers(objects: Array) -> bool:
    return objects.dtype == object and all(isinstance(each, Integral) for each in objects.flat)


def read(b: Any) -> tuple[Array, Array | None]:
    weights, kept = _containers.read(b)
    # NumPy reads a list as floats if it needs both int64 and uint64.
    if isinstance(b, (list, tuple)) and weights.dtype == float and (weights >= 2.0**63).any():
        exact = np.array(b, object)
        weights = exact if _holds_integers(exact) else weights
    return weights, kept


def promoted(a: Any, values: DType, b: Any, weights: Any) -> DType:
    """The result's type, by SciPy's rules. A Python number has a say only in its kind."""
    of_a = floating("a", values, a)
    if type(b) in NUMBERS:
        return np.result_type(of_a, np.complex64) if type(b) is complex else of_a
    is_long = isinstance(weights, np.ndarray) and _holds_integers(weights)
    own = np.dtype(np.int64) if is_long else weights.dtype
    of_b = floating("b", own, b)
    if type(a) in NUMBERS:
        return np.result_type(of_b, np.complex64) if type(a) is complex else of_b
    return floating("a", np.result_type(values, own))


def converted(b: Any, weights: Array, dtype: DType) -> Array:
    """As floats, but for integers that no float64 can hold: `in_digits` takes those."""
    if type(b) is float or (type(b) is int and abs(b) <= 2**_DOUBLE_BITS):
        return weights.astype(np.float32 if fits_float32(b) else np.float64)  # float32 is faster
    if weights.dtype.kind in "biuO":
        largest = max(int(weights.max(initial=0)), -int(weights.min(initial=0)))
        if largest.bit_length() > 1023:
            raise OverflowError("b holds an integer of 2**1023 or more; add its logarithm to a")
        if largest > 2**_DOUBLE_BITS:
            return weights
        return weights.astype(np.float32 if largest <= 2**24 else np.float64)
    is_scalar = not weights.ndim and has_kernel(weights.dtype)  # which no `dtype` narrows
    return (
        weights if type(b) is complex else readable(weights, weights.dtype if is_scalar else dtype)
    )


def in_digits(integers: Array, rank: int) -> Array:
    """float64s of each integer's sign that add up to it, along an axis before `rank` others."""
    flat = integers.reshape(-1)
    sizes: Array = abs(flat) if flat.dtype == object else abs(flat).astype(np.uint64)
    places = range(0, int(sizes.max()).bit_length(), _DOUBLE_BITS)
    digits = np.array([(sizes >> i) % 2**_DOUBLE_BITS for i in places], np.float64)
    signed = np.ldexp(digits.T, places).T * np.where(flat < 0, -1, 1)
    return np.reshape(signed, (-1, *[1] * (rank - integers.ndim), *integers.shape))
