"""Reads the arguments of a sum as the terms that the kernels take."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from logaddexp import _kernels, _weights
from logaddexp._arguments import (
    Axes,
    DType,
    axes_of,
    both,
    floating,
    mask_of,
    readable,
    result_type,
    shape_of_terms,
)
from logaddexp._containers import check_aligned, read


def terms_of(
    a: Any, axis: Axes, b: Any, where: Any, dtype: DTypeLike | None, out: object = None
) -> tuple[_kernels.Terms, DType]:
    """A sum's terms, and the type of its result."""
    values, mask = read(a)
    if not values.ndim:
        values = values.reshape(1)
    shape, weights = values.shape, None
    if b is None:
        chosen = result_type(floating("a", values.dtype, a), dtype, out)
    else:
        weights, kept = _weights.read(b)
        chosen = result_type(_weights.promoted(a, values.dtype, b, weights), dtype, out)
        shape, mask = shape_of_terms(shape, weights.shape), both(mask, kept)
        weights = _weights.converted(b, weights, chosen)
    if where is not None:
        mask = both(mask, mask_of(where, shape))
    if type(a) is not np.ndarray and (b is not None or where is not None):
        check_aligned(a, "b", b)
        check_aligned(a, "where", where)
    return (readable(values, chosen), weights, mask, shape, axes_of(axis, len(shape))), chosen
