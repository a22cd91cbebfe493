"""The primitives on chains. They are those of `_row_rules`.

A primitive's operands have one rank. So each operand and result gets axes of extent 1 at its end,
until it has three after those of the batch.
"""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import compress
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from logaddexp._calculus.chains import Chain
from logaddexp._chain_operands import INPUTS, MODELS, OWN_RANK, SCORES
from logaddexp._signatures import SIGNATURES
from logaddexp.jax import _kernels
from logaddexp.jax._chains_off_cpu import composed, composed_or_on_host
from logaddexp.jax._primitive import Linear, Primitive, summed_to
from logaddexp.jax._reducers import refuse
from logaddexp.jax._row_rules import _KERNELS, Arrays, RowOperation, _spread, with_whole_batch

Route = Callable[..., Any]  # (signature, inputs, the outputs' types)

_RANK = OWN_RANK | {name: OWN_RANK[of] for name, of in MODELS.items()} | {"out": 0, "path": 1}


def padded(name: str, array: Array) -> Array:
    return array.reshape(*array.shape, *[1] * (3 - _RANK[name]))


def plain(name: str, array: Array) -> Array:
    return array.squeeze(tuple(range(_RANK[name] - 3, 0)))


def _run(name: str, named: dict[str, Array], outputs: Mapping[str, Any], route: Route) -> Any:
    """`outputs` has the type of each that is wanted."""
    with jax.enable_x64(True):
        batch = jnp.broadcast_shapes(*(each.shape[:-3] for each in named.values()))
        inputs = {n: plain(n, each) for n, each in named.items()}
        inputs["lengths"] = inputs["lengths"].astype(jnp.int64)
        for n in {"emissions", "grad"} & set(inputs):
            inputs[n] = jnp.broadcast_to(inputs[n], batch + inputs[n].shape[len(batch) :])
        types = {n: jnp.int64 if n == "path" else own for n, own in outputs.items()}
        found = route(SIGNATURES[name], inputs, types)
        results = [padded(n, x).astype(outputs[n]) for n, x in zip(outputs, found, strict=True)]
        return [
            summed_to(each, named[MODELS[n]]) if n in MODELS else each
            for n, each in zip(outputs, results, strict=True)
        ]


def _compose_off_cpu(primitive: Primitive, run: Callable[..., Any]) -> None:
    primitive.off_cpu(partial(run, route=composed_or_on_host), partial(run, route=composed))


class _PaddedChain(Chain):
    def tangent(self, *steps: Array) -> Any:
        return padded("out", self._plain().tangent(*map(plain, SCORES, steps)))

    def curvature(self, grad: Array, *steps: Array) -> list[Any]:
        changes = self._plain().curvature(plain("grad", grad), *map(plain, SCORES, steps))
        return list(map(padded, SCORES, changes))

    def _plain(self) -> Chain:
        return Chain(self.f, {n: plain(n, each) for n, each in self.inputs.items()}, self.options)


class ChainOperation(RowOperation):
    def __init__(self) -> None:
        super().__init__(_PaddedChain)
        _compose_off_cpu(self.result, self._run_forward)
        _compose_off_cpu(self._gradients, self._run_backward)
        _KERNELS[Chain.backward] = self._plain_gradients

    def _plain_gradients(self, dtype: Any, **named: Any) -> Arrays:
        operands = (padded(name, named[name]) for name in ("grad", *INPUTS))
        found = self._gradients(*operands, wanted=(True,) * self._count, dtype=dtype)
        return list(map(plain, SCORES, found))

    def _run_forward(
        self, *inputs: Array, dtype: Any, route: Route = _kernels.rows, **_: Any
    ) -> Any:
        return _run(Chain.forward, self._named(inputs), {"out": dtype}, route)

    def _run_backward(
        self, grad: Array, *inputs: Array, wanted: Any, route: Route = _kernels.rows, **_: Any
    ) -> Any:
        types = zip(self._backward.outputs, (x.dtype for x in inputs), strict=False)
        named = {**self._named(inputs), "grad": grad}
        return _run(Chain.backward, named, dict(compress(types, wanted)), route)

    def _tangent_transpose(self, cotangents: Arrays, operands: Any, **options: Any) -> Any:
        """A score that sequences share stays shared, so that the kernel adds up its gradient."""
        steps, (*scores, lengths) = self._split(operands)
        wanted = tuple(isinstance(step, Linear) for step in steps)
        scores = [
            jnp.broadcast_to(x, jnp.broadcast_shapes(x.shape, step.shape))
            for x, step in zip(scores, steps, strict=True)
        ]
        found = self._gradients(*cotangents, *scores, lengths, wanted=wanted, **options)
        return _spread(found, wanted)


def without_derivatives(name: str) -> Primitive:
    """Its option `types` has one for each output."""
    signature = SIGNATURES[name]
    has_output = [own in map(MODELS.get, signature.outputs) for own in INPUTS]

    def run(*inputs: Array, types: Any, route: Route = _kernels.rows) -> Any:
        outputs = dict(zip(signature.outputs, types, strict=True))
        return _run(name, dict(zip(INPUTS, inputs, strict=True)), outputs, route)

    primitive = Primitive(name, run, in_reducer=refuse)
    _compose_off_cpu(primitive, run)
    primitive.before_batch(lambda *inputs, types: with_whole_batch(inputs, has_output))
    primitive.jvp(lambda operands, steps, results, types: [None] * len(results))
    return primitive
