"""Second tries for tangents whose formulas overflow on the way to a finite result."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from logaddexp.jax._primitive import Function, Primitive


def _unless_finite(*operands: Array, count: int, formula: Function) -> Sequence[Array]:
    """The formula runs only if it is needed."""
    results = list(operands[:count])

    def repair() -> list[Array]:
        pairs = zip(results, formula(*operands[count:]), strict=True)
        return [
            jnp.where(jnp.isfinite(r) | jnp.isnan(again), r, again.astype(r.dtype))
            for r, again in pairs
        ]

    are_finite = jnp.array([jnp.isfinite(result).all() for result in results]).all()
    chosen: list[Array] = jax.lax.cond(are_finite, lambda: results, repair)
    return chosen


# Its operands are `count` results, and then those of the formula. Both give the same function, so
# derivatives, and with them all of reverse mode, come from the results alone.
_retry = Primitive("retry", _unless_finite)
_retry.jvp(lambda operands, steps, results, count, formula: steps[:count])
_retry.transpose(
    lambda cotangents, operands, count, formula: [*cotangents, *[None] * (len(operands) - count)]
)


def retried(results: Sequence[Array], formula: Function, *operands: Array) -> Sequence[Array]:
    """The results, with those of formula(*operands) where they are not finite."""
    return _retry(*results, *operands, count=len(results), formula=formula)


def without_overflow(
    linear: Callable[[Any, Any], Sequence[Array]], factors: Sequence[Array], steps: Sequence[Array]
) -> Sequence[Array]:
    """linear(factors, steps), for a formula that takes differences of the steps."""
    count = len(factors)

    def in_quarters(*operands: Array) -> list[Array]:
        return [4 * each for each in linear(operands[:count], [s / 4 for s in operands[count:]])]

    return retried(linear(factors, steps), in_quarters, *factors, *steps)
