"""Chains on a device that has no kernel for them: a composition, and the CPU for what it leaves."""

from collections.abc import Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from logaddexp import _native
from logaddexp._calculus.composed_chains import compose
from logaddexp._signatures import Signature
from logaddexp.jax._row_rules import JAX

Inputs = Mapping[str, Array]
Types = Mapping[str, Any]


def composed(_: Signature, inputs: Inputs, types: Types, can_retry: bool = False) -> list[Array]:
    found = compose(JAX, inputs, list(types), can_retry)
    return [each.astype(own) for each, own in zip(found, types.values(), strict=True)]


def composed_or_on_host(signature: Signature, inputs: Inputs, types: Types) -> Any:
    found = composed(signature, inputs, types, can_retry=True)
    has_nan = jnp.stack([jnp.isnan(each).any() for each in found]).any()
    like = dict(zip(types, found, strict=True))
    return jax.lax.cond(has_nan, lambda: _on_host(signature, inputs, like), lambda: found)


def _on_host(signature: Signature, inputs: Inputs, like: Inputs) -> list[Array]:
    """Arrays travel as bytes, since a callback would narrow those of 64 bits without x64."""
    types = {name: each.dtype for name, each in {**inputs, **like}.items()}
    shapes = {name: (*each.shape, each.dtype.itemsize) for name, each in like.items()}

    def run(given: Inputs) -> Sequence[Any]:
        results = {name: np.empty(shape, np.uint8) for name, shape in shapes.items()}
        arrays = {name: np.array(each, order="C") for name, each in given.items()} | results
        views = {name: each.view(types[name])[..., 0] for name, each in arrays.items()}
        _native.run(signature.native, tuple(map(views.get, signature.roles)))
        return list(results.values())

    cast = jax.lax.bitcast_convert_type
    results = [jax.ShapeDtypeStruct(shape, jnp.uint8) for shape in shapes.values()]
    found = jax.pure_callback(run, results, {n: cast(x, jnp.uint8) for n, x in inputs.items()})
    # Under `shard_map`, adding zeros makes them vary over the devices as the other branch's do.
    return [cast(x, y.dtype) + jnp.zeros_like(y) for x, y in zip(found, like.values(), strict=True)]
