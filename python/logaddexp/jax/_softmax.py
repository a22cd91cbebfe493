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
    """Log-probabilities, z - logsumexp(z) with z = x / temperature, correctly rounded.

    Args:
        x: The logits. A term of -inf has a probability of 0, and no gradient.
        axis: The axis or axes whose probabilities add up to 1.
        where: Bools that broadcast to the terms. False drops a term.
        temperature: A positive, finite number that divides the logits, exactly. It is static.
        dtype: The result's type. A wider one costs no copy and no second rounding.
        mode: "accurate" rounds correctly. "fast" allows a small error, and never takes longer on
            data that is hard to round.

    >>> log_softmax(jnp.float32([30, 5, 4]))
    Array([-1.8997033e-11, -2.5000000e+01, -2.6000000e+01], dtype=float32)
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
    """Probabilities, e**z / sum(e**z) with z = x / temperature, correctly rounded.

    Args:
        x: The logits. A term of -inf has a probability of 0, and no gradient.
        axis: The axis or axes whose probabilities add up to 1.
        where: Bools that broadcast to the terms. False drops a term.
        temperature: A positive, finite number that divides the logits, exactly. It is static.
        dtype: The result's type. A wider one costs no copy and no second rounding.
        mode: "accurate" rounds correctly. "fast" allows a small error, and never takes longer on
            data that is hard to round.

    >>> softmax(jnp.float32([1, 1, 9]), where=jnp.array([True, True, False]))
    Array([0.5, 0.5, 0. ], dtype=float32)
    """
    return _normalise(False, x, axis, where, temperature, dtype, mode)
