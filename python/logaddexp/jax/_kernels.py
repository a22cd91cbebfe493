"""The extension's kernels, as functions of JAX's arrays that have no derivatives.

Operands have one rank and broadcast, and axes count from the end. So a batch is an axis in front.
"""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from logaddexp import _native

Axes = tuple[int, ...]
Shape = tuple[int, ...]

_OPERATIONS = list(_native.OPERATIONS)

for _job, _handlers in _native.xla_handlers().items():
    for _platform, _handler in _handlers.items():
        jax.ffi.register_ffi_target(f"logaddexp_{_job}", _handler, _platform)


def _call(
    job: str,
    operands: Sequence[Array],
    shapes: Sequence[Shape],
    dtype: Any,
    *options: int,
) -> Sequence[Array]:
    results = [jax.ShapeDtypeStruct(shape, dtype) for shape in shapes]
    call = jax.ffi.ffi_call(f"logaddexp_{job}", results)
    return call(*operands, options=np.array(options, np.int64))


def _whole(*operands: Array) -> Shape:
    return jnp.broadcast_shapes(*(operand.shape for operand in operands))


def _reduced(shape: Shape, axes: Axes) -> Shape:
    return tuple(1 if axis in axes else n for axis, n in enumerate(shape, -len(shape)))


def pair(x: Array, y: Array, *, name: str, fast: bool) -> Sequence[Array]:
    return _call("pair", (x, y), [_whole(x, y)], x.dtype, _OPERATIONS.index(name), fast)


def pair_weights(x: Array, y: Array, *, name: str) -> Sequence[Array]:
    operands = jnp.ones((), x.dtype), *jnp.broadcast_arrays(x, y)
    return _call("pair_gradients", operands, [_whole(x, y)] * 2, x.dtype, _OPERATIONS.index(name))


def total(*terms: Array, axes: Axes, dtype: Any, fast: bool) -> Sequence[Array]:
    """The terms are values, and perhaps weights. With those the sign is a second result."""
    return _call("sum", terms, [_reduced(_whole(*terms), axes)] * len(terms), dtype, fast, *axes)


def slopes(*terms: Array, axes: Axes, dtype: Any) -> Sequence[Array]:
    shape = _whole(*terms)
    operands = jnp.ones(_reduced(shape, axes), dtype), *jnp.broadcast_arrays(*terms)
    return _call("sum_gradients", operands, [shape] * len(terms), dtype, False, *axes)


def scan(x: Array, *, axis: int, reverse: bool, dtype: Any) -> Sequence[Array]:
    return _call("scan", [x], [x.shape], dtype, axis, reverse)


def scan_derivative(
    job: str, vector: Array, x: Array, *, axis: int, reverse: bool
) -> Sequence[Array]:
    operands = jnp.broadcast_arrays(vector, x)
    return _call(job, operands, [_whole(vector, x)], vector.dtype, axis, reverse)


def _batch(*matrices: Array) -> Shape:
    return jnp.broadcast_shapes(*(matrix.shape[:-2] for matrix in matrices))


def product(a: Array, b: Array) -> Sequence[Array]:
    shape = *_batch(a, b), a.shape[-2], b.shape[-1]
    return _call("product", (a, b), [shape], a.dtype)


def product_gradients(
    grad: Array, a: Array, b: Array, *, wanted: tuple[bool, bool]
) -> Sequence[Array]:
    """Those that are wanted, each summed to its operand's shape."""
    shapes = [matrix.shape for matrix in compress((a, b), wanted)]
    whole = jnp.broadcast_to(grad, _batch(a, b) + grad.shape[-2:])
    return _call("product_gradients", (whole, a, b), shapes, grad.dtype, wanted[0])
