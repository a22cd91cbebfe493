"""The pairwise operations, and their derivatives.

The first are the slopes wx and wy, whose sum is 1. The second are ln(base) wx wy [[1,-1],[-1,1]].
"""

import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from logaddexp._native import OPERATIONS
from logaddexp.jax import _kernels
from logaddexp.jax._overflow import without_overflow
from logaddexp.jax._primitive import Primitive, or_zeros
from logaddexp.jax._times import Step, plus, times, wide


def _subtract(x: Array, y: Array) -> Array:
    gap = y - x
    term = jnp.where(gap > -math.log(2), jnp.log(-jnp.expm1(gap)), jnp.log1p(-jnp.exp(gap)))
    return jnp.where(y == -jnp.inf, x, x + term)


_BY_XLA: dict[str, Any] = {
    "logaddexp": jnp.logaddexp,
    "logaddexp2": jnp.logaddexp2,
    "logsubexp": _subtract,
}


def _in_float64(x: Array, y: Array, *, name: str, fast: bool) -> Sequence[Array]:
    with jax.enable_x64(True):
        return [_BY_XLA[name](x.astype(jnp.float64), y.astype(jnp.float64)).astype(x.dtype)]


def _slopes_in_float64(x: Array, y: Array, *, name: str) -> Sequence[Array]:
    with jax.enable_x64(True):
        gap = (x.astype(jnp.float64) - y.astype(jnp.float64)) * OPERATIONS[name].ln_base
        if OPERATIONS[name].has_pole:
            gap = jnp.where(x < y, jnp.nan, gap)
            gap = jnp.where((y == -jnp.inf) & (x >= y), jnp.inf, gap)
            return [(-1 / jnp.expm1(each)).astype(x.dtype) for each in (-gap, gap)]
        gap = jnp.where(x == y, 0, gap)
        return [jax.nn.sigmoid(each).astype(x.dtype) for each in (gap, -gap)]


pair = Primitive("pair", _kernels.pair, in_reducer=_in_float64)
_slopes = Primitive("pair_slopes", _kernels.pair_slopes, in_reducer=_slopes_in_float64)


def _change_of_difference(slopes: Sequence[Array], steps: Sequence[Array]) -> list[Array]:
    """At the pole the slopes are +inf and -inf. As wy <= 0, dx and -wy dx do not cancel."""
    (wx, wy), (dx, dy) = slopes, steps
    return [times(jnp.where(jnp.isnan(wx), jax.lax.stop_gradient(wx), 1), dx) + times(wy, dy - dx)]


def _change_of_wx(slopes: Sequence[Array], steps: Sequence[Array]) -> list[Array]:
    (wx, wy), (dx, dy) = slopes, steps
    return [times(wx, times(wy, dx - dy))]


@pair.jvp
def _(operands: Sequence[Array], steps: Sequence[Step], _: Any, name: str, fast: bool) -> Any:
    wx, wy = _slopes(*(x.astype(wide(x.dtype)) for x in operands), name=name)
    dx, dy = steps
    if OPERATIONS[name].has_pole and dx is not None and dy is not None:
        wide_steps = dx.astype(wx.dtype), dy.astype(wy.dtype)
        return without_overflow(_change_of_difference, (wx, wy), wide_steps)
    return [plus(times(wx, dx), times(wy, dy))]


@_slopes.jvp
def _(operands: Sequence[Array], steps: Sequence[Step], slopes: Any, name: str) -> Any:
    (change,) = without_overflow(_change_of_wx, slopes, or_zeros(steps, operands))
    change = change * OPERATIONS[name].ln_base
    return change, -change
