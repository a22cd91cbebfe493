"""The primitives of an operation with a saved summary.

They are those of `_row_rules`, with the results side by side along the axis. The summary is a
further result, which the derivatives take as a last input. It travels as 32-bit words, since JAX
cannot hold float64 without x64.
"""

from itertools import compress
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from logaddexp._calculus.tokens import Summarised, part
from logaddexp._signatures import SIGNATURES
from logaddexp.jax import _kernels
from logaddexp.jax._primitive import Linear
from logaddexp.jax._row_rules import JAX, Arrays, RowOperation, Steps, _or_zeros, _spread


def _aligned(arrays: Arrays, axis: int) -> list[Array]:
    """Broadcast to one shape, but for the axis."""

    def shape_of(shape: Any, length: Any) -> Any:
        return tuple(length if own == axis else n for own, n in enumerate(shape, -len(shape)))

    rows = jnp.broadcast_shapes(*(shape_of(each.shape, 1) for each in arrays))
    return [jnp.broadcast_to(each, shape_of(rows, each.shape[axis])) for each in arrays]


def _as_words(summary: Array, axis: int) -> Array:
    words = jax.lax.bitcast_convert_type(summary, jnp.uint32)
    return jnp.concatenate([words[..., 0], words[..., 1]], axis)


def _from_words(words: Array, axis: int) -> Array:
    size = words.shape[axis] // 2
    halves = part(words, axis, None, size), part(words, axis, size, None)
    return jax.lax.bitcast_convert_type(jnp.stack(halves, -1), jnp.float64)


class SummaryOperation(RowOperation):
    def __init__(self, record: type[Summarised]) -> None:
        super().__init__(record)
        self._summarised, self._forward = record, SIGNATURES[record.forward]
        self._names = [*self._forward.inputs, "summary"]

    def _at(self, inputs: Arrays, options: Any, *vectors: Array) -> tuple[Any, list[Array]]:
        x, other, *aligned = _aligned([*inputs[:2], *vectors], *options["axes"])
        return self._record.at(JAX, self._named([x, other]), options, *aligned)

    def _call(self, signature: Any, inputs: dict[str, Array], outputs: Any, options: Any) -> Any:
        """Under x64."""
        if "index" in inputs:
            inputs["index"] = inputs["index"].astype(jnp.int64)
        own = {
            name: each for name, each in options.items() if name not in ("dtype", "want_entropy")
        }
        return _kernels.rows(signature, inputs, outputs, **own)

    def _run_forward(self, *inputs: Array, dtype: Any, **options: Any) -> Any:
        (axis,), names = options["axes"], self._forward.outputs[:-1]
        outputs = {name: dtype for name in names if options.get(f"want_{name}", True)}
        with jax.enable_x64(True):
            named, outputs["summary"] = self._named(_aligned(inputs, axis)), jnp.float64
            *results, summary = self._call(self._forward, named, outputs, options)
            return jnp.concatenate(results, axis), _as_words(summary, axis)

    def _run_backward(self, grad: Array, *inputs: Array, wanted: Any, **options: Any) -> Any:
        (axis,), record = options["axes"], self._summarised
        grad, *aligned = _aligned([grad, *inputs], axis)
        named = self._named(aligned)
        grads = zip(record.cotangents, record.apart(grad, axis, options), strict=True)
        named |= {name: each for name, each in grads if each is not None}
        types = (x.dtype for x in inputs)
        outputs = dict(compress(zip(self._backward.outputs, types, strict=False), wanted))
        with jax.enable_x64(True):
            if "summary" in named:
                named["summary"] = _from_words(named["summary"], axis)
            return self._call(self._backward, named, outputs, options)

    def _with_own_inputs(self, grad: Array, *inputs: Array, wanted: Any, **options: Any) -> Arrays:
        return _aligned([grad, *inputs], *options["axes"])

    def result_jvp(self, inputs: Arrays, d: Steps, results: Arrays, **options: Any) -> Any:
        steps = _or_zeros(d[: self._count], inputs)
        return *self._tangent(*steps, *inputs, results[1], **options), None

    def _tangent_transpose(self, cotangents: Arrays, operands: Any, **options: Any) -> Any:
        steps, inputs = self._split(operands)
        wanted = tuple(isinstance(step, Linear) for step in steps)
        aligned = _aligned([*cotangents, *inputs], *options["axes"])
        return _spread(self._gradients(*aligned, wanted=wanted, **options), wanted)
