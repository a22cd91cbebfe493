"""The functions on tokens: from the caller's arguments to a primitive."""

from functools import partial
from typing import Any, Literal, overload

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike, DTypeLike

from logaddexp import _indices
from logaddexp._arguments import Mode, axis_of, is_fast, temperature_of
from logaddexp._calculus.tokens import Selective
from logaddexp._numpy_arithmetic import integer_gaps
from logaddexp.jax._operands import array, floating, is_at_hand, readable, result_type
from logaddexp.jax._primitives import KL, SELECTIVE
from logaddexp.jax._sharding import call_whole
from logaddexp.jax._times import wide


def _readable(axis: int, dtype: Any, *logits: Array) -> tuple[list[Array], Any]:
    """And the result's type."""
    floating(*logits)  # which refuses complex numbers
    dtype = result_type(dtype, *logits)
    return [
        integer_gaps(x, (axis,), None, wide(dtype)) if x.dtype.kind in "iu" else readable(x, dtype)
        for x in logits
    ], dtype


def _axis(axis: Any, x: Array) -> int:
    return axis_of(axis, x.ndim, "an integer") - x.ndim


def _signed(index: Array, ignore_index: int) -> Array:
    """With the default index for those to ignore, which this type may not hold."""
    limits = np.iinfo(index.dtype)
    is_ignored = limits.min <= ignore_index <= limits.max and index == np.array(
        ignore_index, index.dtype
    )
    signed = index.astype(jnp.int64 if index.itemsize == 8 else jnp.int32)
    return jnp.where(is_ignored, _indices.IGNORE_INDEX, jnp.maximum(signed, -1))


@partial(jax.jit, inline=True, static_argnums=range(2, 8))
def _selective(
    logits: Array,
    index: Array | None,
    axis: int,
    temperature: float,
    ignore_index: int,
    want_entropy: bool,
    dtype: Any,
    fast: bool,
) -> Any:
    (x,), dtype = _readable(axis, dtype, logits)
    if index is None:
        index = jnp.zeros(
            [0 if i == axis else n for i, n in enumerate(x.shape, -x.ndim)], jnp.int32
        )
    is_single = _indices.lacks_axis(index.shape, x.shape, axis)
    index, ignore_index = _signed(index, ignore_index), _indices.IGNORE_INDEX
    options = {"axes": (axis,), "temperature": temperature, "ignore_index": ignore_index}
    options |= {"want_entropy": want_entropy, "dtype": dtype, "fast": fast}
    index = jnp.expand_dims(index, axis) if is_single else index
    results = call_whole(SELECTIVE, x.sum(axis, keepdims=True), x, index, **options)[0]
    out, entropy = Selective.apart(results, axis, options)
    out = out.squeeze(axis) if is_single else out
    return (out, entropy.squeeze(axis)) if want_entropy else out


@partial(jax.jit, inline=True, static_argnums=range(2, 5))
def _kl(p_logits: Array, q_logits: Array, axis: int, temperature: float, dtype: Any) -> Array:
    (p, q), dtype = _readable(axis, dtype, p_logits, q_logits)
    options = {"axes": (axis,), "temperature": temperature, "dtype": dtype, "fast": False}
    return call_whole(KL, p.sum(axis, keepdims=True), p, q, **options)[0].squeeze(axis)


@overload
def selective_log_softmax(
    logits: ArrayLike,
    index: ArrayLike,
    axis: int = ...,
    *,
    temperature: float = ...,
    ignore_index: int = ...,
    return_entropy: Literal[False] = ...,
    dtype: DTypeLike | None = ...,
    mode: Mode = ...,
) -> Array: ...
@overload
def selective_log_softmax(
    logits: ArrayLike,
    index: ArrayLike,
    axis: int = ...,
    *,
    temperature: float = ...,
    ignore_index: int = ...,
    return_entropy: Literal[True],
    dtype: DTypeLike | None = ...,
    mode: Mode = ...,
) -> tuple[Array, Array]: ...
@overload
def selective_log_softmax(
    logits: ArrayLike,
    index: ArrayLike,
    axis: int = ...,
    *,
    temperature: float = ...,
    ignore_index: int = ...,
    return_entropy: bool,
    dtype: DTypeLike | None = ...,
    mode: Mode = ...,
) -> Array | tuple[Array, Array]: ...
def selective_log_softmax(
    logits: ArrayLike,
    index: ArrayLike,
    axis: int = -1,
    *,
    temperature: float = 1.0,
    ignore_index: int = _indices.IGNORE_INDEX,
    return_entropy: bool = False,
    dtype: DTypeLike | None = None,
    mode: Mode = "accurate",
) -> Array | tuple[Array, Array]:
    """`log_softmax` at the given indices, correctly rounded, without computing the rest.

    Args:
        logits: A term of -inf has a probability of 0 and no gradient.
        index: Integers, in the logits' shape without the axis or with any length along it.
        axis: The axis of the vocabulary.
        temperature: Divides the logits, exactly.
        ignore_index: This index gives 0, with no gradient. A row with no other is not read, and its
            entropy is 0. Any other index outside the row is an IndexError, or gives NaN if it is
            traced or on a GPU.
        return_entropy: Whether to return each row's `softmax_entropy` too, from the same pass.
        dtype: The results' type. A wider one costs no copy.
        mode: "fast" never computes a row again in order to round it correctly.

    Returns:
        The log-probabilities, in the index's shape; or those and the entropies.

    >>> selective_log_softmax(jnp.array([[-100.0, -113], [0, 0]]), jnp.array([0, -100]))
    Array([-2.260327e-06,  0.000000e+00], dtype=float32)
    """
    x, ignore_index = array("logits", logits), _indices.ignore_index_of(ignore_index)
    axis, indices = _axis(axis, x), array("index", index)
    _indices.check_integers(indices.dtype.kind in "iu", indices.dtype)
    _indices.lacks_axis(indices.shape, x.shape, axis)
    if is_at_hand(index) and isinstance(x.shape[axis], int):  # before JAX narrows it to int32
        _indices.check_range(np.asarray(index), x.shape[axis], ignore_index)
    options = temperature_of(temperature), ignore_index, bool(return_entropy), dtype, is_fast(mode)
    result: Array | tuple[Array, Array] = _selective(x, indices, axis, *options)
    return result


def softmax_entropy(
    logits: ArrayLike, axis: int = -1, *, temperature: float = 1.0, dtype: DTypeLike | None = None
) -> Array:
    """-sum(p log p), where p = softmax(logits / temperature). Even a tiny entropy keeps its digits.

    Args:
        logits: A term of -inf adds nothing, and has no gradient.
        axis: The axis of the vocabulary, which the result lacks.
        temperature: Divides the logits, exactly.
        dtype: The result's type. A wider one costs no copy.

    >>> softmax_entropy(jnp.array([1.5, -jnp.inf, 0.25]))
    Array(0.53030425, dtype=float32)
    """
    x = array("logits", logits)
    options = temperature_of(temperature), _indices.IGNORE_INDEX, True, dtype, False
    result: Array = _selective(x, None, _axis(axis, x), *options)[1]
    return result


def softmax_kl(
    p_logits: ArrayLike,
    q_logits: ArrayLike,
    axis: int = -1,
    *,
    temperature: float = 1.0,
    dtype: DTypeLike | None = None,
) -> Array:
    """KL(p, q) = sum(p log(p / q)) of two softmaxes. It is never negative, and 0 for equal rows.

    Args:
        p_logits: A term of -inf adds nothing, and has no gradient.
        q_logits: Of the same shape. If it masks a term that p has, the result is +inf, and the
            row's gradients are 0.
        axis: The axis of the vocabulary, which the result lacks.
        temperature: Divides both, exactly.
        dtype: The result's type. A wider one costs no copy.

    >>> softmax_kl(jnp.array([0, -jnp.inf]), jnp.zeros(2))
    Array(0.6931472, dtype=float32)
    """
    p, q = array("p_logits", p_logits), array("q_logits", q_logits)
    _indices.check_same_shape(p.shape, q.shape)
    result: Array = _kl(p, q, _axis(axis, p), temperature_of(temperature), dtype)
    return result
