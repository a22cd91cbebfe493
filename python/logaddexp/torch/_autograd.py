"""Autograd's nodes for a pairwise operation's result and for its gradients."""

from typing import Any

import torch
from torch import Tensor

from logaddexp.torch import _derivatives, _library
from logaddexp.torch._kernels import Gradients
from logaddexp.torch._pairwise import Pairwise


def _widen(dtype: torch.dtype, *tensors: Tensor) -> list[Tensor]:
    """In dtype, or in float32 if that is wider, lest terms overflow where their sum does not."""
    return [t.to(torch.float64 if dtype == torch.float64 else torch.float32) for t in tensors]


class PairwiseResult(_library.Recorder):
    @staticmethod
    def forward(ctx: Any, call: tuple[Tensor, Pairwise], x: Tensor, y: Tensor) -> Tensor:
        result, ctx.op = call
        ctx.save_for_backward(x, y)
        ctx.save_for_forward(x, y)
        return result

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, y = ctx.saved_tensors
        if not x.dtype == y.dtype == grad.dtype:  # saved_tensors_hooks may unpack to another type
            x, y = x.to(grad.dtype), y.to(grad.dtype)
        _, want_x, want_y = ctx.needs_input_grad
        return None, *_derivatives.gradients(ctx.op, grad, x, y, want_x, want_y)

    @staticmethod
    def jvp(ctx: Any, _: None, dx: Tensor, dy: Tensor) -> Tensor:
        with _library.primals(ctx) as (x, y):
            return _derivatives.tangent(ctx.op, *_widen(x.dtype, x, y, dx, dy)).to(x.dtype)


class PairwiseGradients(_library.Recorder):
    @staticmethod
    def forward(
        ctx: Any, call: tuple[Gradients, Pairwise, bool, bool], grad: Tensor, x: Tensor, y: Tensor
    ) -> Gradients:
        result, ctx.op, ctx.want_x, ctx.want_y = call
        ctx.save_for_backward(grad, x, y)
        ctx.save_for_forward(grad, x, y)
        return result

    @staticmethod
    def backward(ctx: Any, dx: Tensor, dy: Tensor) -> tuple[Tensor | None, ...]:
        dtype = (dx if ctx.want_x else dy).dtype  # autograd casts the results back to it
        grad, x, y = ctx.saved_tensors
        dx = dx if ctx.want_x else x.new_zeros(())
        dy = dy if ctx.want_y else y.new_zeros(())
        grad, x, y, dx, dy = _widen(dtype, grad, x, y, dx, dy)
        of_grad = _derivatives.tangent(ctx.op, x, y, dx, dy) if ctx.needs_input_grad[1] else None
        return None, of_grad, *_derivatives.curvature(ctx.op, grad, x, y, dx, dy)

    @staticmethod
    def jvp(ctx: Any, _: None, *tangents: Tensor) -> Gradients:
        with _library.primals(ctx) as primals:
            dtype = primals[0].dtype
            of_x, of_y = _derivatives.gradient_tangents(
                ctx.op, _widen(dtype, *primals), _widen(dtype, *tangents), ctx.want_x, ctx.want_y
            )
            return (
                None if of_x is None else of_x.to(dtype),
                None if of_y is None else of_y.to(dtype),
            )


record_result = PairwiseResult.apply
record_gradients = PairwiseGradients.apply
