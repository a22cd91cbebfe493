"""The operators of logcumsumexp, and their derivatives.

One operator multiplies by its Jacobian, and one by the transpose. `_calculus.Scan` makes the second
derivatives from those, in float64, and so every order. The axis counts from the end.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from logaddexp._calculus import Scan
from logaddexp.torch import _batching, _library, _onnx
from logaddexp.torch._derivatives import widen
from logaddexp.torch._host import DTYPES, rows
from logaddexp.torch._product import TORCH
from logaddexp.torch._rules import Rules


def _at(x: Tensor, axis: Any) -> Scan:
    dim, reverse = axis
    return Scan(
        TORCH,
        x,
        forward(x.detach(), dim, reverse, x.dtype),
        dim,
        reverse,
        mean=lambda vector: tangent(vector, x, dim, reverse),
        transposed=lambda vector: backward(vector, x, dim, reverse),
    )


def _backward(tensors: Sequence[Tensor], options: Any, _: Any, grad: Tensor) -> Any:
    return (backward(grad, tensors[0], *options[:2]),)


def _jvp(tensors: Sequence[Tensor], options: Any, steps: Sequence[Tensor]) -> Any:
    *axis, dtype = options
    (x,) = tensors
    return tangent(steps[0], x.to(torch.promote_types(x.dtype, dtype)), *axis).to(dtype)


def _backward_of_backward(tensors: Sequence[Tensor], axis: Any, wanted: Any, dx: Tensor) -> Any:
    grad, x, dx = widen(torch.float64, *tensors, dx)
    return tangent(dx, x, *axis) if wanted[0] else None, _at(x, axis).curvature(grad, dx)


def _jvp_of_backward(tensors: Sequence[Tensor], axis: Any, steps: Sequence[Tensor]) -> Any:
    grad, x, dgrad, dx = widen(torch.float64, *tensors, *steps)
    return (backward(dgrad, x, *axis) + _at(x, axis).curvature(grad, dx)).to(tensors[1].dtype)


def _backward_of_tangent(tensors: Sequence[Tensor], axis: Any, wanted: Any, grad: Tensor) -> Any:
    v, x, grad = widen(torch.float64, *tensors, grad)
    return backward(grad, x, *axis) if wanted[0] else None, _at(x, axis).curvature(grad, v)


def _jvp_of_tangent(tensors: Sequence[Tensor], axis: Any, steps: Sequence[Tensor]) -> Any:
    v, x, dv, dx = widen(torch.float64, *tensors, *steps)
    return (tangent(dv, x, *axis) + _at(x, axis).covariance(v, dx)).to(tensors[1].dtype)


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
        onnx=_onnx.scan,
    ),
)
backward = _derivative("logcumsumexp_backward", True, _backward_of_backward, _jvp_of_backward)
tangent = _derivative("logcumsumexp_tangent", False, _backward_of_tangent, _jvp_of_tangent)
