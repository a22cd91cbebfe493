"""logcumsumexp, and its derivatives.

One kernel multiplies by its Jacobian, and one by the transpose. `_calculus.Scan` makes the second
derivatives from those, and so every order.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from logaddexp import _calculus
from logaddexp.jax import _kernels
from logaddexp.jax._primitive import Linear, Primitive
from logaddexp.jax._reducers import refuse
from logaddexp.jax._times import JAX, Step, plus, wide

scan = Primitive("scan", _kernels.scan, in_reducer=refuse)
_tangent = Primitive("scan_tangent", partial(_kernels.scan_derivative, "scan_tangent"))
_gradient = Primitive("scan_gradient", partial(_kernels.scan_derivative, "scan_gradient"))


def _apply(matrix: Primitive, vector: Step, x: Array, along: Any) -> Any:
    if vector is None:
        return None
    return matrix(vector.astype(wide(vector.dtype, x.dtype)), x, **along)[0]


def _second_order(formula: Any, vector: Array, dx: Array, x: Array, **along: Any) -> list[Array]:
    operands = jnp.broadcast_arrays(vector, dx, x)
    vector, dx, x = (each.astype(wide(jnp.float64)) for each in operands)
    (y,) = scan(jax.lax.stop_gradient(x), dtype=x.dtype, **along)
    mean, transposed = (partial(_apply, m, x=x, along=along) for m in (_tangent, _gradient))
    rules = _calculus.Scan(JAX, x, y, mean=mean, transposed=transposed, **along)
    return [formula(rules, vector, dx).astype(operands[0].dtype)]


def _in_float64(name: str, formula: Any) -> Primitive:
    """JAX cannot differentiate float64 code without x64, so higher orders follow that setting."""

    def compute(*operands: Array, **along: Any) -> list[Array]:
        with jax.enable_x64(True):
            return _second_order(formula, *operands, **along)

    primitive = Primitive(name, compute)
    primitive.jvp_like(partial(_second_order, formula))
    return primitive


# They are linear in dx, but compare its values. So JAX has to be told their transposes.
_covariance = _in_float64("scan_covariance", _calculus.Scan.covariance)
_curvature = _in_float64("scan_curvature", _calculus.Scan.curvature)


@scan.jvp
def _(operands: Sequence[Array], steps: Sequence[Array], _: Any, dtype: Any, **along: Any) -> Any:
    return [_apply(_tangent, steps[0].astype(wide(dtype, steps[0].dtype)), operands[0], along)]


def _jvp(
    matrix: Primitive, its_change: Primitive, operands: Any, steps: Any, _: Any, **along: Any
) -> Any:
    (vector, x), (dvector, dx) = operands, steps
    bend = None if dx is None else its_change(vector, dx, x, **along)[0]
    return [plus(_apply(matrix, dvector, x, along), bend)]


def _transposed(other: Primitive, cotangents: Any, operands: Any, **along: Any) -> Any:
    return _apply(other, cotangents[0], operands[1], along), None


@_covariance.transpose
def _(cotangents: Sequence[Array], operands: Any, **along: Any) -> Any:
    v, dx, x = operands
    (gradient,) = _curvature(cotangents[0], dx if isinstance(v, Linear) else v, x, **along)
    return gradient, gradient, None


@_curvature.transpose
def _(cotangents: Sequence[Array], operands: Any, **along: Any) -> Any:
    grad, dx, x = operands
    if isinstance(grad, Linear):
        return *_covariance(cotangents[0], dx, x, **along), None, None
    return None, *_curvature(grad, cotangents[0], x, **along), None


_tangent.jvp(partial(_jvp, _tangent, _covariance))
_gradient.jvp(partial(_jvp, _gradient, _curvature))
_tangent.transpose(partial(_transposed, _gradient))
_gradient.transpose(partial(_transposed, _tangent))
