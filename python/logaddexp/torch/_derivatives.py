"""The derivatives of a pairwise operation.

The first are its weights wx and wy, whose sum is 1. The second are ln(base) wx wy [[1,-1],[-1,1]].
Each formula multiplies only through the backward operator and `product`. Both take 0 times anything
for 0 and are differentiated by such formulas again, so no order meets 0 * inf or 0 / 0.

At a pole the weights are +inf and -inf, so there the formulas also keep from adding them.
"""

import torch
from torch import Tensor

from logaddexp.torch import _kernels
from logaddexp.torch._eager import is_plain
from logaddexp.torch._kernels import Gradients
from logaddexp.torch._pairwise import Pairwise
from logaddexp.torch._product import product


def gradients(
    op: Pairwise, grad: Tensor, x: Tensor, y: Tensor, want_x: bool, want_y: bool
) -> Gradients:
    """grad wx and grad wy, summed to the shapes of x and y."""
    if not torch.is_grad_enabled() and is_plain(grad, x) and is_plain(grad, y):
        return _kernels.backward(op.operation, grad, x, y, want_x, want_y)
    grad_x, grad_y = op.backward(grad, x, y, *op.selector, want_x, want_y)
    return grad_x, grad_y


def _times_wx(op: Pairwise, factor: Tensor, x: Tensor, y: Tensor) -> Tensor:
    x, y = torch.broadcast_tensors(x, y)
    result, _ = gradients(op, factor.expand(x.shape), x, y, True, False)
    assert result is not None
    return result


def _times_wy(op: Pairwise, factor: Tensor, x: Tensor, y: Tensor) -> Tensor:
    x, y = torch.broadcast_tensors(x, y)
    _, result = gradients(op, factor.expand(x.shape), x, y, False, True)
    assert result is not None
    return result


def _times_sum_of_weights(op: Pairwise, factor: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """That sum is 1, even at a pole, except that it is NaN where the result is."""
    wx = _times_wx(op, x.new_ones(()), x.detach(), y.detach())
    return product(factor, wx.clamp(1, 1))


def _times_ln_base(op: Pairwise, factor: Tensor) -> Tensor:
    return factor if op.ln_base == 1 else factor * op.ln_base


def tangent(op: Pairwise, x: Tensor, y: Tensor, dx: Tensor, dy: Tensor) -> Tensor:
    """The result's change along (dx, dy)."""
    if op.has_pole:  # wy <= 0, so the dx and -wy dx that make up wx dx do not cancel
        return _times_sum_of_weights(op, dx, x, y) + _times_wy(op, dy - dx, x, y)
    return _times_wx(op, dx, x, y) + _times_wy(op, dy, x, y)


def curvature(
    op: Pairwise, grad: Tensor, x: Tensor, y: Tensor, dx: Tensor, dy: Tensor
) -> tuple[Tensor, Tensor]:
    """The gradients' change along (dx, dy)."""
    change = _times_ln_base(op, product(_times_wx(op, grad, x, y), _times_wy(op, dx - dy, x, y)))
    return change.sum_to_size(x.shape), -change.sum_to_size(y.shape)


def gradient_tangents(
    op: Pairwise, primals: list[Tensor], tangents: list[Tensor], want_x: bool, want_y: bool
) -> Gradients:
    """The gradients' change along (dgrad, dx, dy)."""
    (grad, x, y), (dgrad, dx, dy) = primals, tangents
    if op.has_pole:  # with the common weight taken out, only one term is infinite
        step = _times_ln_base(op, product(grad, dx - dy))
        of_x = of_y = None
        if want_x:
            of_x, _ = gradients(op, dgrad + _times_wy(op, step, x, y), x, y, True, False)
        if want_y:
            _, of_y = gradients(op, dgrad - _times_wx(op, step, x, y), x, y, False, True)
        return of_x, of_y
    of_x, of_y = gradients(op, dgrad, x, y, want_x, want_y)
    bend_x, bend_y = curvature(op, grad, x, y, dx, dy)
    return None if of_x is None else of_x + bend_x, None if of_y is None else of_y + bend_y
