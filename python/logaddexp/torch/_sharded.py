"""logsumexp of a DTensor whose rows are cut. The ranks exchange partial sums that are not rounded.

A partial sum is a shift and three weights, in a last axis. It stands for their sum times e^shift.
The derivatives are written out, since older versions of `redistribute` drop the second.
"""

import math
from typing import Any, cast

import torch
from torch import Tensor

from logaddexp import _native
from logaddexp.torch._host import host
from logaddexp.torch._row_operator import OPERATORS
from logaddexp.torch._schemas import SUM, WEIGHTED_SUM

_PARTIAL = _native.RowKernel(
    host, _native.ROW_OPERATIONS["partial_sum"], ["x", "axes", "dtype"], 1, False
)
_GRADIENT, _SHARES = OPERATORS["logsumexp_backward"], OPERATORS["weighted_logsumexp_backward"]


def _shape_of_result(x: Tensor, dims: list[int]) -> list[int]:
    return list(SUM.signature.shape_of("out", {"x": x}, dims, torch.broadcast_shapes))


def _cuts(x: Any, dims: list[int]) -> list[bool]:
    """For each axis of the mesh, whether it cuts the rows."""
    return [each.is_shard() and each.dim - x.ndim in dims for each in x.placements]


def has_cut_rows(x: Tensor, dims: list[int]) -> bool:
    return hasattr(x, "placements") and any(_cuts(x, dims))


@torch.library.custom_op("logaddexp::_partial_sum", mutates_args=())
def _partial_sum(x: Tensor, dims: list[int]) -> Tensor:
    """For a GPU, which has no kernel for it: the logarithm, and what a large one lost in rounding.

    From 256 on, the gaps that matter are exact in the values' own type.
    """
    log = SUM(x, dims, torch.float64, False)
    shift = log.to(x.dtype)
    gaps = (x - shift).nan_to_num(0, math.inf, -math.inf)  # tied infinities have a gap of 0
    lost = SUM(gaps, dims, torch.float64, False) + (shift - log).nan_to_num(0)
    zeros = torch.zeros_like(log)
    return torch.stack([log, torch.where(log.abs() >= 256, lost.exp(), 1), zeros, zeros], -1)


@_partial_sum.register_kernel("cpu")
def _(x: Tensor, dims: list[int]) -> Tensor:
    sums = cast(Tensor, _PARTIAL.call(x, dims, torch.float64))[..., :4].contiguous()
    shift = sums[..., 0]
    if (is_infinite := shift.isinf()).any():  # tied infinities share the gradient by their count
        sums[..., 1][is_infinite] = (x == shift).sum(dims, keepdim=True)[is_infinite].double()
        sums[..., 2:][is_infinite] = 0
    return sums


@_partial_sum.register_fake
def _(x: Tensor, dims: list[int]) -> Tensor:
    return x.new_empty([*_shape_of_result(x, dims), 4], dtype=torch.float64)


def _like(x: Any, local: Tensor, shape: list[int]) -> Any:
    """A contiguous DTensor with the placements of x."""
    whole = torch.empty(shape, device="meta")
    return type(x).from_local(
        local.contiguous(), x.device_mesh, x.placements, shape=whole.shape, stride=whole.stride()
    )


def _gathered(x: Any, dims: list[int]) -> Any:
    """Every rank's partial sums, side by side along the axes that are cut."""
    from torch.distributed.tensor import Replicate

    shape, placements = _shape_of_result(x, dims), list(x.placements)
    for axis, is_cut in enumerate(_cuts(x, dims)):
        if is_cut:
            shape[placements[axis].dim] *= x.device_mesh.size(axis)
            placements[axis] = Replicate()
    own = _like(x, _partial_sum(x.to_local(), dims), [*shape, 4])
    return own.redistribute(x.device_mesh, placements)


def _as_terms(sums: Any, dims: list[int]) -> tuple[Any, Any, list[int]]:
    return sums[..., :1], sums[..., 1:], [*(dim - 1 for dim in dims), -1]


class _Sum(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Any, dims: list[int], dtype: torch.dtype) -> Any:
        from torch.distributed.tensor import Replicate

        placements = [Replicate() if each.is_partial() else each for each in x.placements]
        summed = x.redistribute(x.device_mesh, placements)
        sums, ctx.dims = _gathered(summed, dims), dims
        ctx.save_for_backward(x, summed, sums)
        return WEIGHTED_SUM(*_as_terms(sums, dims), dtype)[0].squeeze(-1)

    @staticmethod
    def backward(ctx: Any, grad: Any) -> Any:
        return _Gradient.apply(grad, *ctx.saved_tensors, ctx.dims), None, None


class _Gradient(torch.autograd.Function):
    """It needs no communication. Its own derivatives are the operator's, on whole rows."""

    @staticmethod
    def forward(ctx: Any, grad: Any, x: Any, summed: Any, sums: Any, dims: list[int]) -> Any:
        ctx.save_for_backward(grad, x)
        ctx.dims = dims
        shares, _ = _SHARES(grad.unsqueeze(-1), *_as_terms(sums, dims), True, False)
        own = shares.squeeze(-1).redistribute(x.device_mesh, summed.placements).to_local()
        return _like(summed, _GRADIENT(own, summed.to_local(), dims), x.shape)

    @staticmethod
    def backward(ctx: Any, step: Any) -> Any:
        changes = _GRADIENT.backward(ctx.saved_tensors, [ctx.dims], ctx.needs_input_grad, step)
        return *changes, None, None, None


def logsumexp(x: Any, dims: list[int], dtype: torch.dtype) -> Any:
    return _Sum.apply(x, dims, dtype)
