"""Correctly rounded arithmetic on logarithms for JAX, with gradients that never invent NaN."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike, DTypeLike

from logaddexp._arguments import Axes, Mode, axes_of, axis_of, is_fast, shape_of_terms
from logaddexp.jax import _pairs, _primitives
from logaddexp.jax._chains import chain_logsumexp, chain_marginals, chain_viterbi
from logaddexp.jax._operands import (
    array,
    floating,
    is_complex,
    mask_of,
    readable,
    result_type,
    weights,
)
from logaddexp.jax._sharding import call_whole
from logaddexp.jax._softmax import log_softmax, softmax
from logaddexp.jax._tokens import selective_log_softmax, softmax_entropy, softmax_kl

__all__ = [
    "chain_logsumexp",
    "chain_marginals",
    "chain_viterbi",
    "log_softmax",
    "logaddexp",
    "logaddexp2",
    "logcumsumexp",
    "logmatmulexp",
    "logsubexp",
    "logsumexp",
    "selective_log_softmax",
    "softmax",
    "softmax_entropy",
    "softmax_kl",
]
# Where pickle looks for them.
for _function in (
    log_softmax,
    softmax,
    selective_log_softmax,
    softmax_entropy,
    softmax_kl,
    chain_logsumexp,
    chain_marginals,
    chain_viterbi,
):
    _function.__module__ = __name__

# Inlined, so that each call is lowered by itself: one may be in a reducer, and another not.
_jit = partial(jax.jit, inline=True)


def _both(x: Array, y: Array) -> Array:
    """A model of their broadcast. Unlike `&`, jax_numpy_rank_promotion lets it pass."""
    return jnp.where(x.astype(bool), y.astype(bool), False)


@partial(_jit, static_argnums=(0, 1))
def _pair(name: str, fast: bool, x1: ArrayLike, x2: ArrayLike) -> Any:
    given = array("x1", x1), array("x2", x2)
    if is_complex(*given) and hasattr(jnp, name):
        return getattr(jnp, name)(*given)
    x, y = (each.astype(floating(*given)) for each in given)
    return call_whole(_pairs.pair, x == y, x, y, name=name, fast=fast)[0]


def logaddexp(x1: ArrayLike, x2: ArrayLike, /, *, mode: Mode = "accurate") -> Array:
    """log(e**x1 + e**x2), elementwise. `accurate` rounds correctly, and `fast` allows 4 ULP."""
    result: Array = _pair("logaddexp", is_fast(mode), x1, x2)
    return result


def logaddexp2(x1: ArrayLike, x2: ArrayLike, /, *, mode: Mode = "accurate") -> Array:
    """log2(2**x1 + 2**x2), elementwise; otherwise like `logaddexp`."""
    result: Array = _pair("logaddexp2", is_fast(mode), x1, x2)
    return result


def logsubexp(x1: ArrayLike, x2: ArrayLike, /, *, mode: Mode = "accurate") -> Array:
    """log(e**x1 - e**x2), elementwise: NaN if x1 < x2. Otherwise like `logaddexp`."""
    result: Array = _pair("logsubexp", is_fast(mode), x1, x2)
    return result


@partial(_jit, static_argnums=range(4, 9))
def _sum(
    a: Array,
    b: Any,
    exact_b: Any,
    where: Array | None,
    axes: tuple[int, ...],
    keepdims: bool,
    return_sign: bool,
    dtype: Any,
    fast: bool,
) -> Any:
    b = None if b is None else jnp.asarray(b)  # a number stays one under disable_jit
    dtype = result_type(dtype, a, *([] if b is None else [b]))
    x = readable(jnp.atleast_1d(a), dtype)
    if dtype.kind == "c":
        b = None if b is None else b.astype(dtype)
        return jax.nn.logsumexp(x.astype(dtype), axes, b, keepdims, return_sign, where)
    total, terms = _primitives.SUM, [x]
    if b is not None or return_sign:
        factors = jnp.ones((), dtype) if b is None else readable(b, dtype)
        total = _primitives.WEIGHTED_SUM
        with jax.enable_x64(True):
            factors = factors if exact_b is None else jnp.asarray(exact_b)
            terms.append(factors if where is None else jnp.where(where, factors, 0))
    elif where is not None:
        total, terms = _primitives.masked_sum, [x, where.astype(x.dtype)]
    model = _both(x, terms[-1]).any(axes, keepdims=True)
    results = call_whole(total, model, *terms, axes=axes, dtype=dtype, fast=fast)
    result, *sign = results if keepdims else (each.squeeze(axes) for each in results)
    if return_sign:
        return result, *sign
    return call_whole(_primitives.nan_if_negative, result, result, *sign)[0] if sign else result


def logsumexp(
    a: ArrayLike,
    axis: Axes = None,
    b: ArrayLike | None = None,
    keepdims: bool = False,
    return_sign: bool = False,
    where: ArrayLike | None = None,
    *,
    dtype: DTypeLike | None = None,
    mode: Mode = "accurate",
) -> Any:
    """log(sum(b * e**a)) over the axes, correctly rounded; in place of jax.nn.logsumexp.

    A weight of 0 or a false `where` drops its term. A negative sum gives NaN, unless `return_sign`
    asks for the logarithm of its magnitude and its sign. A wider `dtype` costs no copy.
    """
    a, (b, exact_b) = array("a", a), (None, None) if b is None else weights(b)
    shape = shape_of_terms(a.shape or (1,), getattr(b, "shape", ()))
    axes = tuple([each - len(shape) for each in axes_of(axis, len(shape))])
    return _sum(
        a, b, exact_b, mask_of(where, shape), axes, keepdims, return_sign, dtype, is_fast(mode)
    )


@partial(_jit, static_argnums=range(1, 5))
def _scan(a: Array, axis: int | None, reverse: bool, dtype: Any, fast: bool) -> Array:
    dtype = result_type(dtype, a)
    x = readable(a.ravel() if axis is None or not a.ndim else a, dtype)
    if dtype.kind == "c":
        return jax.lax.cumlogsumexp(x.astype(dtype), axis or 0, reverse)
    along = (axis or 0) - x.ndim
    return call_whole(
        _primitives.SCAN, x, x, axes=(along,), reverse=reverse, dtype=dtype, fast=fast
    )[0]


def logcumsumexp(
    a: ArrayLike,
    axis: int | None = None,
    *,
    reverse: bool = False,
    dtype: DTypeLike | None = None,
    mode: Mode = "accurate",
) -> Array:
    """The logsumexp of each prefix along the axis, or in `reverse` of each suffix.

    With no axis the array is flattened first.
    """
    a = array("a", a)
    result: Array = _scan(
        a, None if axis is None else axis_of(axis, a.ndim or 1), bool(reverse), dtype, is_fast(mode)
    )
    return result


def _check_matrices(a: tuple[int, ...], b: tuple[int, ...]) -> None:
    """Their sizes may be symbolic."""
    batches = zip(a[-3::-1], b[-3::-1], strict=False)
    if (
        not a
        or not b
        or a[-1] != b[max(len(b) - 2, 0)]
        or any(m != n and 1 not in (m, n) for m, n in batches)
    ):
        raise ValueError(f"a of shape {a} and b of shape {b} cannot be multiplied")


@_jit
def _product(a: Array, b: Array) -> Array:
    _check_matrices(a.shape, b.shape)
    dtype = floating(a, b)
    rows, columns = jnp.atleast_2d(a).astype(dtype), (b if b.ndim > 1 else b[:, None]).astype(dtype)
    model = _both(rows.any(-1, keepdims=True), columns.any(-2, keepdims=True))
    (result,) = call_whole(_primitives.PRODUCT, model, rows, columns, dtype=dtype)
    return result.squeeze([axis for axis, given in ((-2, a), (-1, b)) if given.ndim == 1])


def logmatmulexp(a: ArrayLike, b: ArrayLike, *, mode: Mode = "accurate") -> Array:
    """The logsumexp over k of a[..., i, k] + b[..., k, j], with the shapes of `matmul`.

    It is correctly rounded up to float32, and the same in both modes.
    """
    is_fast(mode)
    result: Array = _product(array("a", a), array("b", b))
    return result
