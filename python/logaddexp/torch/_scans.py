"""The operators of logcumsumexp, and their derivatives.

Its Jacobian W has the entries e^(x[i] - y[j]) for i <= j. One operator multiplies by W and one by
its transpose. Along dx an entry changes by itself times dx[i] - (W dx)[j], so those two and
`product` give every order. The axis counts from the end.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from logaddexp.torch import _batching, _library
from logaddexp.torch._derivatives import widen, widest
from logaddexp.torch._host import DTYPES, rows
from logaddexp.torch._product import product
from logaddexp.torch._rules import Rules


def _curvature(cotangent: Tensor, x: Tensor, dx: Tensor, dy: Tensor, axis: Any) -> Any:
    """The change of the gradient along dx, which changes the result by dy."""
    return product(dx, backward(cotangent, x, *axis)) - backward(product(cotangent, dy), x, *axis)


def _backward(tensors: Sequence[Tensor], options: Any, _: Any, grad: Tensor) -> Any:
    return (backward(grad, tensors[0], *options[:2]),)


def _jvp(tensors: Sequence[Tensor], options: Any, steps: Sequence[Tensor]) -> Any:
    *axis, dtype = options
    (x,) = tensors
    return tangent(steps[0], x.to(torch.promote_types(x.dtype, dtype)), *axis).to(dtype)


def _backward_of_backward(tensors: Sequence[Tensor], axis: Any, _: Any, dx: Tensor) -> Any:
    grad, x, dx = widen(widest(*tensors), *tensors, dx)
    dy = tangent(dx, x, *axis)
    return dy, _curvature(grad, x, dx, dy, axis)


def _jvp_of_backward(tensors: Sequence[Tensor], axis: Any, steps: Sequence[Tensor]) -> Any:
    grad, x, dgrad, dx = widen(widest(*tensors), *tensors, *steps)
    bend = _curvature(grad, x, dx, tangent(dx, x, *axis), axis)
    return (backward(dgrad, x, *axis) + bend).to(tensors[1].dtype)


def _backward_of_tangent(tensors: Sequence[Tensor], axis: Any, _: Any, grad: Tensor) -> Any:
    v, x, grad = widen(widest(*tensors), *tensors, grad)
    return backward(grad, x, *axis), _curvature(grad, x, v, tangent(v, x, *axis), axis)


def _jvp_of_tangent(tensors: Sequence[Tensor], axis: Any, steps: Sequence[Tensor]) -> Any:
    v, x, dv, dx = widen(widest(*tensors), *tensors, *steps)
    means = product(tangent(v, x, *axis), tangent(dx, x, *axis))
    return (tangent(dv + product(v, dx), x, *axis) - means).to(tensors[1].dtype)


def _derivative(name: str, is_backward: bool, *derivatives: Any) -> Any:
    return _library.register(
        f"{name}(Tensor vector, Tensor x, int dim, bool reverse) -> Tensor",
        Rules(
            "LogcumsumexpDerivative",
            2,
            lambda *arguments: rows.scan_derivative(*arguments, is_backward, False),
            lambda vector, x, dim, reverse: x.new_empty(x.shape),
            _batching.along_rows,
            *derivatives,
        ),
    )


forward = _library.register(
    "logcumsumexp(Tensor x, int dim, bool reverse, ScalarType dtype) -> Tensor",
    Rules(
        "Logcumsumexp",
        1,
        lambda x, dim, reverse, dtype: rows.scan(x, dim, reverse, DTYPES.index(dtype), False),
        lambda x, dim, reverse, dtype: x.new_empty(x.shape, dtype=dtype),
        _batching.along_rows,
        _backward,
        _jvp,
    ),
)
backward = _derivative("logcumsumexp_backward", True, _backward_of_backward, _jvp_of_backward)
tangent = _derivative("logcumsumexp_tangent", False, _backward_of_tangent, _jvp_of_tangent)
