"""softmax and log_softmax of arrays."""

from functools import partial
from typing import Any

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
) -> Any:
    fast, temperature = is_fast(mode), temperature_of(temperature)
    if is_lazy(x, where):
        from logaddexp import _dask

        of_chunk = partial(_normalise, name, temperature=temperature, out=None, mode=mode)
        return _dask.in_whole_rows(of_chunk, x, axis, where, dtype, out)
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

    return _kernels.into(out, values.shape, chosen, dtype is not None, write, values)


def log_softmax(
    x: ArrayLike,
    axis: Axes = None,
    *,
    where: ArrayLike | None = None,
    temperature: float = 1.0,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    mode: Mode = "accurate",
) -> Any:
    """z - logsumexp(z) over the axes, where z = x / temperature; in place of SciPy's.

    It is correctly rounded. A term of -inf, a false `where` or a masked element gives -inf, and
    takes no part in the rest. A wider `dtype` costs no copy.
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
) -> Any:
    """e to the power of `log_softmax`, correctly rounded; in place of scipy.special.softmax."""
    return _normalise("softmax", x, axis, where, temperature, dtype, out, mode)
