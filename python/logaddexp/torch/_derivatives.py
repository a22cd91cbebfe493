"""The derivatives of a pairwise operation.

The first are its slopes wx and wy, whose sum is 1. The second are ln(base) wx wy [[1,-1],[-1,1]].
Each formula multiplies only through the backward operator and `times`. Both take 0 times anything
for 0 and are differentiated by such formulas again, so no order meets 0 * inf or 0 / 0.

At a pole the slopes are +inf and -inf, so there the formulas also keep from adding them.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling

from logaddexp.torch._overflow import retried, times_difference
from logaddexp.torch._pairwise import Gradients, Pairwise
from logaddexp.torch._times import times


def _gradients(
    op: Pairwise, grad: Tensor, x: Tensor, y: Tensor, want_x: bool, want_y: bool
) -> Gradients:
    """grad wx and grad wy, summed to the shapes of x and y."""
    direct: Gradients | None = (
        None if is_dynamo_compiling() else op.native.backward_directly(grad, x, y, want_x, want_y)
    )
    if direct is not None:
        return direct
    if hasattr(grad, "placements"):
        # DTensor lets a plain scalar pass, but would not once a second derivative had broadcast it.
        x, y = (t if hasattr(t, "placements") else grad.new_zeros(()) + t for t in (x, y))
    grad_x, grad_y = op.backward(grad, x, y, *op.selector, want_x, want_y)
    return grad_x, grad_y


def _times_wx(op: Pairwise, factor: Tensor, x: Tensor, y: Tensor) -> Tensor:
    x, y = torch.broadcast_tensors(x, y)
    result, _ = _gradients(op, factor.expand(x.shape), x, y, True, False)
    assert result is not None
    return result


def _times_wy(op: Pairwise, factor: Tensor, x: Tensor, y: Tensor) -> Tensor:
    x, y = torch.broadcast_tensors(x, y)
    _, result = _gradients(op, factor.expand(x.shape), x, y, False, True)
    assert result is not None
    return result


def _times_sum_of_slopes(op: Pairwise, factor: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """That sum is 1, even at a pole, except that it is NaN where the result is."""
    wx = _times_wx(op, x.new_ones(()), x.detach(), y.detach())
    return times(factor, wx.clamp(1, 1))


def _times_ln_base(op: Pairwise, factor: Tensor) -> Tensor:
    return factor if op.ln_base == 1 else factor * op.ln_base


def _tangent(op: Pairwise, x: Tensor, y: Tensor, dx: Tensor, dy: Tensor) -> Tensor:
    """The result's change along (dx, dy)."""
    if not op.has_pole:
        return _times_wx(op, dx, x, y) + _times_wy(op, dy, x, y)

    def change(dx: Tensor, dy: Tensor) -> Tensor:
        # wy <= 0, so the dx and -wy dx that make up wx dx do not cancel.
        return _times_sum_of_slopes(op, dx, x, y) + _times_wy(op, dy - dx, x, y)

    return retried(change(dx, dy), lambda: 4 * change(dx / 4, dy / 4))


def _curvature(
    op: Pairwise, grad: Tensor, x: Tensor, y: Tensor, dx: Tensor, dy: Tensor
) -> tuple[Tensor, Tensor]:
    """The gradients' change along (dx, dy)."""
    bend = times_difference(_times_wx(op, grad, x, y), lambda gap: _times_wy(op, gap, x, y), dx, dy)
    change = _times_ln_base(op, bend)
    return change.sum_to_size(x.shape), -change.sum_to_size(y.shape)


def _gradient_tangents(
    op: Pairwise, primals: list[Tensor], tangents: list[Tensor], want_x: bool, want_y: bool
) -> Gradients:
    """The gradients' change along (dgrad, dx, dy)."""
    (grad, x, y), (dgrad, dx, dy) = primals, tangents
    if op.has_pole:  # with the common slope taken out, only one term is infinite
        # In halves, since dx - dy may overflow.
        half, step = dgrad / 2, _times_ln_base(op, times(grad, dx / 2 - dy / 2))
        of_x = of_y = None
        if want_x:
            of_x, _ = _gradients(op, half + _times_wy(op, step, x, y), x, y, True, False)
        if want_y:
            _, of_y = _gradients(op, half - _times_wx(op, step, x, y), x, y, False, True)
        return None if of_x is None else 2 * of_x, None if of_y is None else 2 * of_y
    of_x, of_y = _gradients(op, dgrad, x, y, want_x, want_y)
    bend_x, bend_y = _curvature(op, grad, x, y, dx, dy)
    return None if of_x is None else of_x + bend_x, None if of_y is None else of_y + bend_y


def widen(dtype: torch.dtype, *tensors: Tensor) -> list[Tensor]:
    """In dtype, or in float32 if that is wider, lest terms overflow where their sum does not."""
    return [t.to(torch.float64 if dtype == torch.float64 else torch.float32) for t in tensors]


def backward(
    op: Pairwise, grad: Tensor, x: Tensor, y: Tensor, want_x: bool, want_y: bool
) -> Gradients:
    if not x.dtype == y.dtype == grad.dtype:  # saved_tensors_hooks may unpack to another type
        x, y = x.to(grad.dtype), y.to(grad.dtype)
    return _gradients(op, grad, x, y, want_x, want_y)


def jvp(op: Pairwise, primals: Sequence[Tensor], tangents: Sequence[Tensor]) -> Tensor:
    dtype = primals[0].dtype
    return _tangent(op, *widen(dtype, *primals, *tangents)).to(dtype)


def double_backward(
    op: Pairwise,
    tensors: Sequence[Tensor],
    wanted: Sequence[bool],
    dx: Tensor | None,
    dy: Tensor | None,
) -> tuple[Tensor | None, ...]:
    """The gradients of grad, x and y. A cotangent is None if its gradient was not computed."""
    some = dy if dx is None else dx
    assert some is not None
    dx, dy = (some.new_zeros(()) if d is None else d for d in (dx, dy))
    grad, x, y, dx, dy = widen(some.dtype, *tensors, dx, dy)  # autograd casts the results back
    return _tangent(op, x, y, dx, dy) if wanted[0] else None, *_curvature(op, grad, x, y, dx, dy)


def jvp_of_backward(
    op: Pairwise, primals: Sequence[Tensor], tangents: Sequence[Tensor], want_x: bool, want_y: bool
) -> Gradients:
    dtype = primals[0].dtype
    of_x, of_y = _gradient_tangents(
        op, widen(dtype, *primals), widen(dtype, *tangents), want_x, want_y
    )
    return None if of_x is None else of_x.to(dtype), None if of_y is None else of_y.to(dtype)
