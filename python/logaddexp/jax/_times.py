"""A multiplication in which 0 times anything is 0. So are its derivatives, of every order."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from logaddexp.jax._primitive import Linear, Primitive

Step = Array | None  # None for zeros

_times = Primitive("times", lambda a, b: [jnp.where((a == 0) | (b == 0), 0, a * b)])


def wide(*dtypes: Any) -> Any:
    """The type that derivatives are computed in."""
    is_double = jnp.dtype(jnp.float64) in dtypes
    return jax.dtypes.canonicalize_dtype(jnp.float64 if is_double else jnp.float32)


def times(a: Array, b: Step) -> Any:
    if b is None:
        return None
    dtype = wide(a.dtype, b.dtype)
    return _times(a.astype(dtype), b.astype(dtype))[0]


def plus(*steps: Step) -> Any:
    present = [step.astype(wide(step.dtype)) for step in steps if step is not None]
    return reduce(jnp.add, present) if present else None


@_times.jvp
def _(factors: Sequence[Array], steps: Sequence[Step], _: Any) -> Any:
    return [plus(times(factors[1], steps[0]), times(factors[0], steps[1]))]


@_times.transpose
def _(cotangents: Sequence[Array], factors: Sequence[Any]) -> Any:
    a, b = factors
    return [times(b if isinstance(a, Linear) else a, cotangents[0])] * 2
