"""softmax and log_softmax of arrays."""

from functools import partial
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from logaddexp import _kernels, _native, _numpy_arithmetic
from logaddexp._arguments import (
    Axes,
    Mode,
    axes_along,
    both,
    floating,
    has_kernel,
    is_fast,
    mask_of,
    readable,
    result_type,
    temperature_of,
)
from logaddexp._containers import Array, check_aligned, filled, is_lazy, read


def _normalise(
    name: str, x: Any, axis: Axes, where: Any, temperature: float, dtype: Any, out: Any, mode: Mode
) -> Array:
    fast, temperature = is_fast(mode), temperature_of(temperature)
    if is_lazy(x, where):
        from logaddexp import _dask

        of_chunk = partial(_normalise, name, temperature=temperature, out=None, mode=mode)
        return cast(Array, _dask.in_whole_rows(of_chunk, x, axis, where, dtype, out))
    values, kept = read(x)
    chosen = result_type(floating("x", values.dtype, x), dtype, out)
    mask, axes = both(kept, mask_of(where, values.shape)), axes_along(axis, values.ndim)
    if where is not None and type(x) is not np.ndarray:
        check_aligned(x, "where", where)
    if values.dtype.kind in "iu":
        wide = np.dtype(float) if has_kernel(chosen) else chosen
        values = np.asarray(_numpy_arithmetic.integer_gaps(values, axes, mask, wide))
    else:
        values = readable(values, chosen)

    def write(result: Array) -> None:
        if has_kernel(chosen):
            op = _native.ROW_OPERATIONS[name]
            return _native.run(op, (values, mask, result), axes, fast, temperature=temperature)
        logs = _numpy_arithmetic.log_softmax(filled(values, mask), axes, temperature)
        with np.errstate(all="ignore"):
            result[...] = np.exp(logs) if name == "softmax" else logs

    normalised: Array = _kernels.into(out, values.shape, chosen, dtype is not None, write, values)
    return normalised


def log_softmax(
    x: ArrayLike,
    axis: Axes = None,
    *,
    where: ArrayLike | None = None,
    temperature: float = 1.0,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    mode: Mode = "accurate",
) -> Array:
    """Log-probabilities, z - logsumexp(z) with z = x / temperature, correctly rounded.

    It takes the place of scipy.special.log_softmax.

    Args:
        x: The logits. A term of -inf or a masked element has a probability of 0.
        axis: The axis or axes whose probabilities add up to 1. By default, all.
        where: Bools that broadcast to the terms. False drops a term.
        temperature: A positive, finite number that divides the logits, exactly.
        dtype: The result's type. A wider one costs no copy and no second rounding.
        out: An array of the result's shape, to write it into.
        mode: "accurate" rounds correctly. "fast" allows a small error, and never takes longer on
            data that is hard to round.

    >>> log_softmax(np.float32([30, 5, 4]))
    array([-1.8997033e-11, -2.5000000e+01, -2.6000000e+01], dtype=float32)
    """
    return _normalise("log_softmax", x, axis, where, temperature, dtype, out, mode)


def softmax(
    x: ArrayLike,
    axis: Axes = None,
    *,
    where: ArrayLike | None = None,
    temperature: float = 1.0,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    mode: Mode = "accurate",
) -> Array:
    """Probabilities, e**z / sum(e**z) with z = x / temperature, correctly rounded.

    It takes the place of scipy.special.softmax.

    Args:
        x: The logits. A term of -inf or a masked element has a probability of 0.
        axis: The axis or axes whose probabilities add up to 1. By default, all.
        where: Bools that broadcast to the terms. False drops a term.
        temperature: A positive, finite number that divides the logits, exactly.
        dtype: The result's type. A wider one costs no copy and no second rounding.
        out: An array of the result's shape, to write it into.
        mode: "accurate" rounds correctly. "fast" allows a small error, and never takes longer on
            data that is hard to round.

    >>> softmax([1, 1, 9], where=[True, True, False])
    array([0.5, 0.5, 0. ])
    """
    return _normalise("softmax", x, axis, where, temperature, dtype, out, mode)
