"""The pairwise operations, and their derivatives.

The first are the weights wx and wy, whose sum is 1. The second are ln(base) wx wy [[1,-1],[-1,1]].
"""

from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
from jax import Array

from logaddexp._native import OPERATIONS
from logaddexp.jax import _kernels
from logaddexp.jax._primitive import Primitive
from logaddexp.jax._times import Step, minus, plus, times, wide

pair = Primitive("pair", _kernels.pair)
_weights = Primitive("pair_weights", _kernels.pair_weights)


@pair.jvp
def _(operands: Sequence[Array], steps: Sequence[Step], _: Any, name: str, fast: bool) -> Any:
    wx, wy = _weights(*(x.astype(wide(x.dtype)) for x in operands), name=name)
    dx, dy = steps
    if OPERATIONS[name].has_pole and dx is not None and dy is not None:
        # There the weights are +inf and -inf. Elsewhere wy <= 0, so dx and -wy dx do not cancel.
        return [plus(times(jnp.where(jnp.isnan(wx), jnp.nan, 1), dx), times(wy, minus(dy, dx)))]
    return [plus(times(wx, dx), times(wy, dy))]


@_weights.jvp
def _(_: Any, steps: Sequence[Step], weights: Sequence[Array], name: str) -> Any:
    wx, wy = weights
    change = times(wx, times(wy, minus(*steps))) * OPERATIONS[name].ln_base
    return change, -change
