"""The `out` argument."""

import warnings
from contextlib import nullcontext

import torch
from torch import Tensor

from logaddexp.torch import _operands
from logaddexp.torch._host import host
from logaddexp.torch._pairwise import Pairwise


def check(x: Tensor, y: Tensor, out: Tensor) -> None:
    if not isinstance(out, Tensor):
        raise TypeError(f"out must be a tensor, not {type(out).__name__}")
    _operands.check_dense("out", out)
    if out.device != x.device:
        raise RuntimeError(f"out is on {out.device}, but the operands are on {x.device}")
    if not (out.dtype.is_floating_point or out.dtype.is_complex):
        raise RuntimeError(f"the result is {x.dtype}, which cannot be cast to out's {out.dtype}")
    if torch.is_grad_enabled() and (x.requires_grad or y.requires_grad or out.requires_grad):
        raise RuntimeError("out= does not support autograd, but an argument requires grad")


def write_directly(op: Pairwise, x: Tensor, y: Tensor, out: Tensor, mode: str) -> bool:
    """False if the result has to go through a temporary, which a profiler is no reason for."""
    if out.is_inference() and not torch.is_inference_mode_enabled():  # a copy would write first
        raise RuntimeError("out is an inference tensor, which only inference mode may write to")
    with (
        torch.profiler.record_function(op.forward.name()) if host.is_profiling() else nullcontext()
    ):
        return op.native.call_unseen(x, y, out, mode) is not None


def copy(result: Tensor, out: Tensor, in_place: bool) -> Tensor:
    """Resizing has waited for the result, so that a refused call leaves `out` as it was."""
    if out.shape != result.shape:
        old, new = list(out.shape), list(result.shape)
        if in_place:
            raise RuntimeError(f"out is an operand of shape {old}, not {new}")
        if out.numel():
            warnings.warn(f"out was resized from {old} to {new}", stacklevel=4)
        out.resize_(result.shape).as_strided_(result.shape, result.stride())
    out.copy_(result)
    return out
