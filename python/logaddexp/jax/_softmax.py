"""softmax and log_softmax: from the caller's arguments to a primitive."""

from functools import partial
from typing import Any

import jax
from jax import Array
from jax.typing import ArrayLike, DTypeLike

from logaddexp._arguments import Axes, Mode, axes_along, is_fast, temperature_of
from logaddexp._numpy_arithmetic import integer_gaps
from logaddexp.jax._operands import array, mask_of, readable, result_type
from logaddexp.jax._primitives import LOG_SOFTMAX, SOFTMAX
from logaddexp.jax._sharding import call_whole
from logaddexp.jax._times import wide


@partial(jax.jit, inline=True, static_argnums=range(2, 7))
def _run(
    x: Array,
    where: Array | None,
    is_log: bool,
    axes: Any,
    temperature: float,
    dtype: Any,
    fast: bool,
) -> Array:
    dtype = result_type(dtype, x)
    if dtype.kind == "c":
        stock = jax.nn.log_softmax if is_log else jax.nn.softmax
        return stock(x.astype(dtype) / temperature, axes, where)
    is_integer = x.dtype.kind in "iu"
    values = integer_gaps(x, axes, where, wide(dtype)) if is_integer else readable(x, dtype)
    operands = [values, *([] if where is None else [where])]
    options = {"axes": axes, "temperature": temperature, "dtype": dtype, "fast": fast}
    return call_whole(LOG_SOFTMAX if is_log else SOFTMAX, x, *operands, **options)[0]


def _normalise(
    is_log: bool, given: Any, axis: Axes, where: Any, temperature: float, dtype: Any, mode: Mode
) -> Array:
    x = array("x", given)
    axes = tuple([each - x.ndim for each in axes_along(axis, x.ndim)])
    result: Array = _run(
        x, mask_of(where, x.shape), is_log, axes, temperature_of(temperature), dtype, is_fast(mode)
    )
    return result


def log_softmax(
    x: ArrayLike,
    axis: Axes = -1,
    where: ArrayLike | None = None,
    *,
    temperature: float = 1.0,
    dtype: DTypeLike | None = None,
    mode: Mode = "accurate",
) -> Array:
    """z - logsumexp(z) over the axes, where z = x / temperature; in place of jax.nn.log_softmax.

    It is correctly rounded. A term of -inf or a false `where` gives -inf and has no gradient. A
    wider `dtype` costs no copy.
    """
    return _normalise(True, x, axis, where, temperature, dtype, mode)


def softmax(
    x: ArrayLike,
    axis: Axes = -1,
    where: ArrayLike | None = None,
    *,
    temperature: float = 1.0,
    dtype: DTypeLike | None = None,
    mode: Mode = "accurate",
) -> Array:
    """e to the power of `log_softmax`, correctly rounded; in place of jax.nn.softmax."""
    return _normalise(False, x, axis, where, temperature, dtype, mode)
