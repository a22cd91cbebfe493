"""Makes a function into a JAX primitive, which every transform can take, in any nesting.

`custom_jvp` would not do: reverse mode has to transpose kernels, and products that absorb zeros.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array
from jax.extend import core
from jax.interpreters import ad, batching, mlir

Function = Callable[..., Sequence[Array]]


class Primitive:
    """Of a function as in `_kernels`: (*operands, **options) to a sequence of results."""

    def __init__(self, name: str, function: Function) -> None:
        self._primitive = primitive = core.Primitive(f"logaddexp_{name}")
        primitive.multiple_results = True

        def results(*types: Any, **options: Any) -> Any:
            plain = jax.make_jaxpr(partial(function, **options))(*types).out_avals
            return [each.update(manual_axis_type=types[0].manual_axis_type) for each in plain]

        primitive.def_impl(function)
        primitive.def_abstract_eval(results)
        mlir.register_lowering(primitive, mlir.lower_fun(function))
        batching.primitive_batchers[primitive] = self._batched

    def __call__(self, *operands: Array, **options: Any) -> Sequence[Array]:
        rank = max(operand.ndim for operand in operands)
        aligned = [jax.lax.broadcast_to_rank(operand, rank) for operand in _vary_alike(operands)]
        results: Sequence[Array] = self._primitive.bind(*aligned, **options)
        return results

    def _batched(self, operands: Sequence[Array], axes: Sequence[Any], /, **options: Any) -> Any:
        pairs = zip(operands, axes, strict=True)
        results = self(*(x if at is None else jnp.moveaxis(x, at, 0) for x, at in pairs), **options)
        return results, [0] * len(results)

    def jvp(self, rule: Callable[..., Any]) -> None:
        """rule(operands, tangents, results, **options). None is a tangent of zeros."""

        def both(operands: Sequence[Array], tangents: Sequence[Any], **options: Any) -> Any:
            results = self(*operands, **options)
            steps = [None if type(t) is ad.Zero else t for t in tangents]
            return results, [
                ad.Zero(jax.typeof(result).to_tangent_aval())
                if change is None
                else _fit(change, jax.typeof(result))
                for result, change in zip(
                    results, rule(operands, steps, results, **options), strict=True
                )
            ]

        ad.primitive_jvps[self._primitive] = both

    def transpose(self, rule: Callable[..., Any]) -> None:
        """rule(cotangents, operands, **options), where None stands for each linear operand."""

        def transposed(cotangents: Sequence[Any], *operands: Any, **options: Any) -> Any:
            known = [None if ad.is_undefined_primal(x) else x for x in operands]
            gradients = rule([ad.instantiate_zeros(c) for c in cotangents], known, **options)
            return [
                _fit(gradient, x.aval) if ad.is_undefined_primal(x) else None
                for x, gradient in zip(operands, gradients, strict=True)
            ]

        ad.primitive_transposes[self._primitive] = transposed


def _fit(array: Array, to: Any) -> Array:
    """Summed or broadcast to that shape, of the same rank, and rounded to that type."""
    if surplus := [i for i, n in enumerate(to.shape) if n == 1 and array.shape[i] != 1]:
        array = array.sum(surplus, keepdims=True)
    return jnp.broadcast_to(array.astype(to.dtype), to.shape)


def _vary_alike(operands: Sequence[Array]) -> Sequence[Array]:
    """Under `shard_map`, this sums the gradient of a replicated operand over the devices."""
    own = [jax.typeof(operand).manual_axis_type.varying for operand in operands]
    every = frozenset().union(*own)
    return [
        operand if axes == every else jax.lax.pcast(operand, tuple(every - axes), to="varying")
        for operand, axes in zip(operands, own, strict=True)
    ]
