"""logmatmulexp, and its derivatives.

The result and the reverse pass have kernels. Other derivatives are those of logsumexp on all the
terms a[i, k] + b[k, j], which they hold in memory.
"""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from logaddexp.jax import _kernels, _sums
from logaddexp.jax._primitive import Primitive
from logaddexp.jax._times import Step, plus, times, wide


def _terms(a: Step, b: Step) -> Any:
    return plus(None if a is None else a[..., None], None if b is None else b[..., None, :, :])


def _slopes(a: Array, b: Array) -> Array:
    """What each term lost in rounding, by Knuth's two-sum, is put back once the largest is out."""
    terms = _terms(a, b)
    rounded, x, y = jax.lax.stop_gradient((terms, a[..., None], b[..., None, :, :]))
    part = rounded - x
    lost = (x - (rounded - part)) + (y - part)
    gaps = (rounded - rounded.max(-2, keepdims=True, initial=-jnp.inf)) + lost
    values = jnp.where(jnp.isfinite(rounded), gaps + (terms - rounded), terms)
    return _sums.slopes(values, axes=(-2,), dtype=terms.dtype)[0]


def _tangent_in_full(da: Array, db: Array, a: Array, b: Array) -> Sequence[Array]:
    return [times(_slopes(a, b), _terms(da, db)).sum(-2)]


def _gradients_in_full(grad: Array, a: Array, b: Array) -> Sequence[Array]:
    terms = times(_slopes(a, b), grad[..., None, :])
    return [terms.sum(-1), terms.sum(-3)]


product = Primitive("product", _kernels.product)
_tangent = Primitive("product_tangent", _tangent_in_full)
_gradients = Primitive("product_gradients", _kernels.product_gradients)


def _or_zeros(steps: Sequence[Step], operands: Sequence[Array]) -> list[Array]:
    return [jnp.zeros_like(x) if dx is None else dx for x, dx in zip(operands, steps, strict=True)]


@product.jvp
def _(operands: Sequence[Array], steps: Sequence[Step], _: Any) -> Any:
    return _tangent(*(dx.astype(wide(dx.dtype)) for dx in _or_zeros(steps, operands)), *operands)


_tangent.jvp(lambda xs, steps, _: jax.jvp(_tangent_in_full, list(xs), _or_zeros(steps, xs))[1])
_gradients.jvp(lambda xs, steps, _: jax.jvp(_gradients_in_full, list(xs), _or_zeros(steps, xs))[1])
_tangent.transpose(lambda cotangents, xs: [*_gradients(*cotangents, *xs[2:]), None, None])
_gradients.transpose(lambda cotangents, xs: [*_tangent(*cotangents, *xs[1:]), None, None])
