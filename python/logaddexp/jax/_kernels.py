"""The extension's kernels, as functions of JAX's arrays that have no derivatives.

Operands have one rank and broadcast, and axes count from the end. So a batch is an axis in front.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from logaddexp import _native
from logaddexp._signatures import Signature

_OPERATIONS = list(_native.OPERATIONS)

for _job, _handlers in _native.xla_handlers().items():
    for _platform, _handler in _handlers.items():
        jax.ffi.register_ffi_target(f"logaddexp_{_job}", _handler, _platform)


def _call(job: str, operands: Sequence[Array], results: Sequence[Any], *options: int) -> Any:
    call = jax.ffi.ffi_call(f"logaddexp_{job}", [jax.ShapeDtypeStruct(*each) for each in results])
    return call(*operands, options=np.array(options, np.int64))


def pair(x: Array, y: Array, *, name: str, fast: bool) -> Any:
    result = jnp.broadcast_shapes(x.shape, y.shape), x.dtype
    return _call("pair", (x, y), [result], _OPERATIONS.index(name), fast)


def pair_slopes(x: Array, y: Array, *, name: str) -> Any:
    x, y = jnp.broadcast_arrays(x, y)
    operands = jnp.ones((), x.dtype), x, y
    return _call("pair_gradients", operands, [(x.shape, x.dtype)] * 2, _OPERATIONS.index(name))


def rows(
    signature: Signature,
    inputs: Mapping[str, Array],
    outputs: Mapping[str, Any],
    axes: Sequence[int] = (),
    fast: bool = False,
    reverse: bool = False,
    temperature: float = 1.0,
    ignore_index: int = 0,
) -> Any:
    """`outputs` has the type of each that is wanted. A chain and lists must fit already."""

    def shape_of(name: str) -> Any:
        return signature.shape_of(name, inputs, axes, jnp.broadcast_shapes)

    # The kernels broadcast only the terms, and those only against each other.
    whole = dict(inputs)
    if not signature.has_summary and not signature.is_chain:
        if not {"weights", "b"} & set(inputs):
            whole["x"] = jnp.broadcast_to(inputs["x"], shape_of("x"))
        whole |= {
            n: jnp.broadcast_to(inputs[n], shape_of(n)) for n in inputs if n not in signature.terms
        }
    present = sum(1 << i for i, name in enumerate(signature.roles) if name in {*inputs, *outputs})
    bits = int(np.float64(temperature).view(np.int64))
    options = signature.number, present, fast, reverse, bits, ignore_index
    operands = [whole[name] for name in signature.inputs if name in inputs]
    return _call("rows", operands, [(shape_of(n), t) for n, t in outputs.items()], *options, *axes)
