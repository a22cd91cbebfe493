"""Makes a function into a JAX primitive, which every transform can take, in any nesting.

`custom_jvp` would not do: reverse mode has to transpose kernels, and products that absorb zeros.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.extend import core
from jax.interpreters import ad, batching, mlir

from logaddexp.jax import _reducers

Function = Callable[..., Sequence[Array]]


class Linear(NamedTuple):
    """An operand whose cotangent is wanted."""

    shape: tuple[int, ...]


def or_zeros(steps: Sequence[Array | None], operands: Sequence[Array]) -> list[Array]:
    def zeros(x: Array) -> Any:
        is_discrete = x.dtype.kind in "biu"
        return np.zeros(x.shape, jax.dtypes.float0) if is_discrete else jnp.zeros_like(x)

    return [zeros(x) if dx is None else dx for x, dx in zip(operands, steps, strict=True)]


class Primitive:
    """Of a function as in `_kernels`: (*operands, **options) to a sequence of results.

    `in_reducer` takes the function's place where XLA cannot call a kernel.
    """

    def __init__(self, name: str, function: Function, in_reducer: Function | None = None) -> None:
        self._function = self._off_cpu = self._exported = function
        self._primitive = primitive = core.Primitive(f"logaddexp_{name}")
        primitive.multiple_results = True

        def results(*types: Any, **options: Any) -> Any:
            plain = jax.make_jaxpr(partial(function, **options))(*types).out_avals
            return [each.update(manual_axis_type=types[0].manual_axis_type) for each in plain]

        def eagerly(*operands: Array, **options: Any) -> Sequence[Array]:
            # As for JAX's own primitives, debug_nans sees the results and nothing in between.
            with jax.debug_nans(False), jax.debug_infs(False):
                devices = operands[0].devices() if isinstance(operands[0], Array) else ()
                results = self._for(each.platform for each in devices)(*operands, **options)
            return [jax.lax.select(True, each, each) for each in results]

        def lowered(context: Any, *operands: Any, **options: Any) -> Any:
            chosen = self._for(context.platforms or context.module_context.platforms)
            if chosen is not function and not _can_call_python(context.module_context):
                chosen = self._exported
            # A formula may have switched x64 on, and that has ended by now.
            has_double = any(each.dtype == jnp.float64 for each in context.avals_in)
            has_double = has_double or chosen is not function
            chosen = in_reducer if in_reducer and _reducers.is_being_lowered() else chosen
            with jax.enable_x64(True) if has_double else nullcontext():
                return mlir.lower_fun(chosen)(context, *operands, **options)

        primitive.def_impl(eagerly)
        primitive.def_abstract_eval(results)
        mlir.register_lowering(primitive, lowered, cacheable=in_reducer is None)
        batching.primitive_batchers[primitive] = self._batched
        self._before_batch: Function = lambda *operands, **_: operands

    def __call__(self, *operands: Array, **options: Any) -> Sequence[Array]:
        rank = max(operand.ndim for operand in operands)
        aligned = [jax.lax.broadcast_to_rank(operand, rank) for operand in _vary_alike(operands)]
        results: Sequence[Array] = self._primitive.bind(*aligned, **options)
        return results

    def _batched(self, operands: Sequence[Array], axes: Sequence[Any], /, **options: Any) -> Any:
        pairs = zip(operands, axes, strict=True)
        leading = [x[None] if at is None else jnp.moveaxis(x, at, 0) for x, at in pairs]
        results = self(*self._before_batch(*leading, **options), **options)
        return results, [0] * len(results)

    def _for(self, platforms: Iterable[str]) -> Function:
        return self._function if all(each == "cpu" for each in platforms) else self._off_cpu

    def off_cpu(self, function: Function, exported: Function | None = None) -> None:
        """These take the function's place on other platforms, where they may use float64.

        The second serves programs that are made for another machine, and so cannot call Python.
        """
        self._off_cpu, self._exported = function, exported or function

    def before_batch(self, rule: Function) -> None:
        """rule(*operands, **options) may replace the operands, whose first axis is the batch."""
        self._before_batch = rule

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

    def jvp_like(self, formula: Function | None = None) -> None:
        """Takes the derivatives of a formula with the same results: by default, the function."""

        def rule(operands: Sequence[Array], steps: Sequence[Any], _: Any, **options: Any) -> Any:
            chosen = partial(formula or self._function, **options)
            return jax.jvp(chosen, list(operands), or_zeros(steps, operands))[1]

        self.jvp(rule)

    def transpose(self, rule: Callable[..., Any]) -> None:
        """rule(cotangents, operands, **options), where each linear operand is a `Linear`.

        It may leave out the operands after the last that can be linear.
        """

        def transposed(cotangents: Sequence[Any], *operands: Any, **options: Any) -> Any:
            known = [Linear(x.aval.shape) if ad.is_undefined_primal(x) else x for x in operands]
            gradients = rule([ad.instantiate_zeros(c) for c in cotangents], known, **options)
            return [
                _fit(gradient, x.aval)
                if gradient is not None and ad.is_undefined_primal(x)
                else None
                for x, gradient in zip_longest(operands, gradients)
            ]

        ad.primitive_transposes[self._primitive] = transposed


def _can_call_python(module: Any) -> bool:
    is_exported = module.lowering_parameters.for_export
    return not is_exported and module.get_backend(optional=True) is not None


def summed_to(array: Array, to: Any) -> Array:
    """Over the axes along which `to`, of the same rank, was broadcast."""
    surplus = [i for i, n in enumerate(to.shape) if n == 1 and array.shape[i] != 1]
    return array.sum(surplus, keepdims=True) if surplus else array


def _fit(array: Array, to: Any) -> Array:
    """Summed or broadcast to that shape, and rounded to that type."""
    return jnp.broadcast_to(summed_to(array, to).astype(to.dtype), to.shape)


def _vary_alike(operands: Sequence[Array]) -> Sequence[Array]:
    """Under `shard_map`, this sums the gradient of a replicated operand over the devices."""
    own = [jax.typeof(operand).manual_axis_type.varying for operand in operands]
    every = frozenset().union(*own)
    return [
        operand if axes == every else jax.lax.pcast(operand, tuple(every - axes), to="varying")
        for operand, axes in zip(operands, own, strict=True)
    ]
