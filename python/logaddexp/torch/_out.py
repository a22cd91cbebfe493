"""The `out` argument."""

import warnings

import torch
from torch import Tensor

from logaddexp._native import Operation, OverlapError
from logaddexp.torch import _layout, _operands
from logaddexp.torch._eager import is_plain
from logaddexp.torch._kernels import native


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


def write_directly(operation: Operation, x: Tensor, y: Tensor, out: Tensor, fast: bool) -> bool:
    """For plain x and y. False if the result has to go through a temporary."""
    # PyTorch's copy is left to refuse an inference tensor outside inference mode.
    if out.dtype != x.dtype or (out.is_inference() and not torch.is_inference_mode_enabled()):
        return False
    shape, _ = _layout.concrete(x.shape, x.stride(), y.shape, y.stride())
    # Resizing waits for the result, so that a refused call leaves `out` as it was.
    if out.shape != shape or not is_plain(x, out):
        return False
    try:
        native.forward(operation, x, y, out, fast)
    except OverlapError:
        return False
    torch.autograd.graph.increment_version(out)
    return True


def copy(result: Tensor, out: Tensor, in_place: bool) -> None:
    if out.shape != result.shape:
        old, new = list(out.shape), list(result.shape)
        if in_place:
            raise RuntimeError(f"out is an operand of shape {old}, not {new}")
        if out.numel():
            warnings.warn(f"out was resized from {old} to {new}", stacklevel=4)
        out.resize_(result.shape).as_strided_(result.shape, result.stride())
    out.copy_(result)
