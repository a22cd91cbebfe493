"""logmatmulexp, and its derivatives.

The result and the reverse pass have kernels. Other derivatives are those of logsumexp on all the
terms a[i, k] + b[k, j], which they hold in memory.
"""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import jax.numpy as jnp
from jax import Array

from logaddexp._calculus import terms_of_product
from logaddexp.jax import _kernels, _sums
from logaddexp.jax._kernels import Shape
from logaddexp.jax._primitive import Linear, Primitive, or_zeros
from logaddexp.jax._reducers import refuse
from logaddexp.jax._times import JAX, Step, times, wide

Wanted = tuple[bool, bool]  # the gradients of a and of b


def check_shapes(a: Shape, b: Shape) -> None:
    """Their sizes may be symbolic."""
    batches = zip(a[-3::-1], b[-3::-1], strict=False)
    if (
        not a
        or not b
        or a[-1] != b[max(len(b) - 2, 0)]
        or any(m != n and 1 not in (m, n) for m, n in batches)
    ):
        raise ValueError(f"a of shape {a} and b of shape {b} cannot be multiplied")


def _slopes(a: Array, b: Array) -> Array:
    terms = terms_of_product(JAX, a.astype(wide(a.dtype)), b.astype(wide(b.dtype)))
    return _sums.slopes(terms, axes=(-2,), dtype=terms.dtype)[0]


def _tangent_in_full(da: Array, db: Array, a: Array, b: Array) -> Sequence[Array]:
    slopes = _slopes(a, b)  # da + db could overflow
    return [times(slopes, da[..., None]).sum(-2) + times(slopes, db[..., None, :, :]).sum(-2)]


def _gradients_in_full(grad: Array, a: Array, b: Array, *, wanted: Wanted) -> Sequence[Array]:
    """For each matrix of the whole batch."""
    terms = times(_slopes(a, b), grad[..., None, :])
    return [terms.sum(axis) for axis in compress((-1, -3), wanted)]


product = Primitive("product", _kernels.product, in_reducer=refuse)
_tangent = Primitive("product_tangent", _tangent_in_full)
_gradients = Primitive("product_gradients", _kernels.product_gradients)


@product.jvp
def _(operands: Sequence[Array], steps: Sequence[Step], _: Any) -> Any:
    return _tangent(*(dx.astype(wide(dx.dtype)) for dx in or_zeros(steps, operands)), *operands)


@_tangent.transpose
def _(cotangents: Sequence[Array], operands: Any) -> Any:
    steps, matrices = operands[:2], operands[2:]
    wanted = tuple(isinstance(step, Linear) for step in steps)
    # A batch of steps, such as a Jacobian's, has a gradient for each.
    a, b = (
        jnp.broadcast_to(matrix, jnp.broadcast_shapes(matrix.shape, step.shape))
        for matrix, step in zip(matrices, steps, strict=True)
    )
    gradients = iter(_gradients(*cotangents, a, b, wanted=wanted))
    return *(next(gradients) if is_wanted else None for is_wanted in wanted), None, None


@_gradients.transpose
def _(cotangents: Sequence[Array], operands: Any, wanted: Wanted) -> Any:
    given, matrices = iter(cotangents), operands[1:]
    steps = or_zeros([next(given) if is_wanted else None for is_wanted in wanted], matrices)
    return *_tangent(*steps, *matrices), None, None


@_gradients.before_batch
def _(grad: Array, *matrices: Array, wanted: Wanted) -> Sequence[Array]:
    """Each member of the batch has gradients of its own, even for an operand that they share."""
    batch = jnp.broadcast_shapes(*(each.shape[:1] for each in (grad, *matrices)))
    return grad, *(
        jnp.broadcast_to(matrix, batch + matrix.shape[1:]) if is_wanted else matrix
        for matrix, is_wanted in zip(matrices, wanted, strict=True)
    )


_tangent.jvp_like()
_gradients.jvp_like(_gradients_in_full)
