"""logsumexp, and its derivatives. `_calculus` has the formulas."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import jax.numpy as jnp
from jax import Array

from logaddexp import _calculus
from logaddexp.jax import _kernels
from logaddexp.jax._kernels import Axes
from logaddexp.jax._overflow import retried, without_overflow
from logaddexp.jax._primitive import Primitive, or_zeros
from logaddexp.jax._reducers import refuse
from logaddexp.jax._times import JAX, Step, plus, times, wide

total = Primitive("sum", _kernels.total, in_reducer=refuse)
slopes = Primitive("sum_slopes", _kernels.slopes, in_reducer=refuse)

# A mask is a weight of 0 or 1. Only the derivatives of tied infinities need to see it as one.
masked_total = Primitive(
    "masked_sum",
    lambda x, mask, **options: _kernels.total(jnp.where(mask != 0, x, -jnp.inf), **options),
    in_reducer=refuse,
)


def _change_where_weights_cancel(x: Array, b: Array, p: Array, *steps: Array, axes: Axes) -> Any:
    slopes_at = partial(_kernels.slopes, x, axes=axes, dtype=p.dtype)
    return [_calculus.change_of_cancelling_sum(JAX, slopes_at, b.astype(p.dtype), p, steps, axes)]


def _slopes_at(terms: Sequence[Array], axes: Axes, dtype: Any) -> Sequence[Array]:
    return slopes(*terms, axes=axes, dtype=wide(dtype, *(term.dtype for term in terms)))


def _change(factors: Sequence[Array], steps: Sequence[Step], axes: Axes) -> Any:
    return plus(*map(times, factors, steps)).sum(axes, keepdims=True)


def _widened(steps: Sequence[Step], factors: Sequence[Array]) -> list[Array]:
    return [step.astype(factors[0].dtype) for step in or_zeros(steps, factors)]


@total.jvp
def _(
    terms: Sequence[Array], steps: Sequence[Step], _: Any, axes: Axes, dtype: Any, fast: bool
) -> Any:
    factors = _slopes_at(terms, axes, dtype)
    changes: Sequence[Array] = [_change(factors, steps, axes)]
    if len(terms) == 1:
        return changes
    if 0 not in factors[0].shape:
        second_try = partial(_change_where_weights_cancel, axes=axes)
        zero = jnp.zeros((), factors[0].dtype)
        changes = retried(changes, second_try, *terms, factors[1], *_widened(steps, [zero, zero]))
    return *changes, None  # the sign does not change


@masked_total.jvp
def _(
    terms: Sequence[Array], steps: Sequence[Step], _: Any, axes: Axes, dtype: Any, fast: bool
) -> Any:
    return [_change(_slopes_at(terms, axes, dtype), steps, axes)]


@slopes.jvp
def _(_: Any, steps: Sequence[Step], factors: Sequence[Array], axes: Axes, dtype: Any) -> Any:
    formula = partial(_calculus.change_of_slopes, JAX, axes=axes)
    return without_overflow(formula, factors, _widened(steps, factors))


# It keeps the derivatives of the magnitude's logarithm. Adding a NaN would flush subnormals.
nan_if_negative = Primitive("nan_if_negative", lambda y, sign: [jnp.where(sign < 0, jnp.nan, y)])
nan_if_negative.jvp(lambda operands, steps, results: steps[:1])
