"""logcumsumexp, and its derivatives.

Its Jacobian W has the entries e^(x[i] - y[j]) for i <= j. One kernel multiplies by W and one by its
transpose. Along dx an entry changes by itself times dx[i] - (W dx)[j], so those give every order.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from jax import Array

from logaddexp.jax import _kernels
from logaddexp.jax._primitive import Primitive
from logaddexp.jax._times import Step, minus, plus, times, wide

scan = Primitive("scan", _kernels.scan)
_tangent = Primitive("scan_tangent", partial(_kernels.scan_derivative, "scan_tangent"))
_gradient = Primitive("scan_gradient", partial(_kernels.scan_derivative, "scan_gradient"))


def _apply(matrix: Primitive, vector: Step, x: Array, along: Any) -> Any:
    if vector is None:
        return None
    return matrix(vector.astype(wide(vector.dtype, x.dtype)), x, **along)[0]


@scan.jvp
def _(operands: Sequence[Array], steps: Sequence[Array], _: Any, dtype: Any, **along: Any) -> Any:
    return [_apply(_tangent, steps[0].astype(wide(dtype, steps[0].dtype)), operands[0], along)]


@_tangent.jvp
def _(operands: Sequence[Array], steps: Sequence[Step], results: Any, **along: Any) -> Any:
    (v, x), (dv, dx) = operands, steps
    means = times(results[0], _apply(_tangent, dx, x, along))
    return [minus(_apply(_tangent, plus(dv, times(v, dx)), x, along), means)]


@_gradient.jvp
def _(operands: Sequence[Array], steps: Sequence[Step], results: Any, **along: Any) -> Any:
    (grad, x), (dgrad, dx) = operands, steps
    rest = minus(dgrad, times(grad, _apply(_tangent, dx, x, along)))
    return [plus(times(results[0], dx), _apply(_gradient, rest, x, along))]


def _transposed(other: Primitive, cotangents: Any, operands: Any, **along: Any) -> Any:
    return _apply(other, cotangents[0], operands[1], along), None


_tangent.transpose(partial(_transposed, _gradient))
_gradient.transpose(partial(_transposed, _tangent))
