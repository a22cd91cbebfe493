"""logsumexp, and its derivatives.

With S the sum of b e^x, the slopes are p = e^x / S in b, and w = b p in x. Along (dx, db) the
result changes by dy = sum(w dx + p db), p by p (dx - dy), and w by w (dx - dy) + p db.
"""

from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
from jax import Array

from logaddexp.jax import _kernels
from logaddexp.jax._kernels import Axes
from logaddexp.jax._primitive import Primitive
from logaddexp.jax._times import Step, minus, plus, times, wide

total = Primitive("sum", _kernels.total)
slopes = Primitive("sum_slopes", _kernels.slopes)

# A mask is a weight of 0 or 1. Only the derivatives of tied infinities need to see it as one.
masked_total = Primitive(
    "masked_sum",
    lambda x, mask, **options: _kernels.total(jnp.where(mask != 0, x, -jnp.inf), **options),
)


def _change(factors: Sequence[Array], steps: Sequence[Step], axes: Axes) -> Any:
    return plus(*map(times, factors, steps)).sum(axes, keepdims=True)


def _jvp(
    terms: Sequence[Array], steps: Sequence[Step], results: Any, axes: Axes, dtype: Any, fast: bool
) -> Any:
    factors = slopes(*terms, axes=axes, dtype=wide(dtype, *(t.dtype for t in terms)))
    return [_change(factors, steps, axes), None][: len(results)]


total.jvp(_jvp)
masked_total.jvp(_jvp)


@slopes.jvp
def _(_: Any, steps: Sequence[Step], factors: Sequence[Array], axes: Axes, dtype: Any) -> Any:
    (w, *p), (dx, *db) = factors, steps
    if dx is not None:
        # The w add up to 1, so a constant in dx is free. This one keeps a dominant term from
        # cancelling.
        dx = minus(dx, jnp.where(w > 0.5, dx.astype(dtype), 0).sum(axes, keepdims=True))
    spread = minus(dx, _change(factors, [dx, *db], axes))
    return plus(times(w, spread), *map(times, p, db)), *(times(each, spread) for each in p)


# It keeps the derivatives of the magnitude's logarithm. Adding a NaN would flush subnormals.
nan_if_negative = Primitive("nan_if_negative", lambda y, sign: [jnp.where(sign < 0, jnp.nan, y)])
nan_if_negative.jvp(lambda operands, steps, results: steps[:1])
