"""On explicit mesh axes an array's sharding is part of its type. The kernels take whole arrays."""

from collections.abc import Sequence
from typing import Any

import jax
from jax import Array

from logaddexp.jax._primitive import Primitive


def call_whole(
    primitive: Primitive, model: Array, *operands: Array, **options: Any
) -> Sequence[Array]:
    """The results are sharded like `model`, which is never computed."""
    results = primitive(*map(_gathered, operands), **options)
    sharding = jax.typeof(model).sharding
    return [jax.sharding.reshard(r, sharding) for r in results] if any(sharding.spec) else results


def _gathered(array: Array) -> Any:
    sharding = jax.typeof(array).sharding
    return (
        jax.sharding.reshard(array, sharding.update(spec=jax.P())) if any(sharding.spec) else array
    )
