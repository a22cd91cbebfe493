"""The `out` argument."""

import warnings

import torch
from torch import Tensor

from logaddexp.torch import _kernels, _layout, _operands, _operators
from logaddexp.torch._eager import is_plain


def _check(x: Tensor, y: Tensor, out: Tensor) -> None:
    if not isinstance(out, Tensor):
        raise TypeError(f"out must be a tensor, not {type(out).__name__}")
    _operands.check_dense("out", out)
    if out.device != x.device:
        raise RuntimeError(f"out is on {out.device}, but the operands are on {x.device}")
    if not (out.dtype.is_floating_point or out.dtype.is_complex):
        raise RuntimeError(f"the result is {x.dtype}, which cannot be cast to out's {out.dtype}")
    if torch.is_grad_enabled() and (x.requires_grad or y.requires_grad or out.requires_grad):
        raise RuntimeError("out= does not support autograd, but an argument requires grad")


def _resize(out: Tensor, x: Tensor, y: Tensor, shape: _layout.Dims, strides: _layout.Dims) -> None:
    if out is x or out is y:
        raise RuntimeError(f"out is an operand of shape {list(out.shape)}, not {list(shape)}")
    if out.numel():
        warnings.warn(f"out was resized from {list(out.shape)} to {list(shape)}", stacklevel=5)
    out.resize_(shape).as_strided_(shape, strides)


def write(x: Tensor, y: Tensor, out: Tensor, base2: bool, fast: bool) -> None:
    _check(x, y, out)
    # Only PyTorch's own operators refuse an inference tensor outside inference mode.
    writable = is_plain(x, y, out) and (torch.is_inference_mode_enabled() or not out.is_inference())
    if writable and out.dtype == x.dtype:
        shape, strides = _layout.concrete(x.shape, x.stride(), y.shape, y.stride())
        if out.shape != shape:
            _resize(out, x, y, shape, strides)
        try:
            _kernels.forward_into(x, y, out, base2, fast)
        except ValueError:
            pass  # Overlap, which a temporary cures. Any other cause is raised again below.
        else:
            torch.autograd.graph.increment_version(out)
            return
    result = _operators.forward(x, y, base2, fast)
    if out.shape != result.shape:
        _resize(out, x, y, result.shape, result.stride())
    out.copy_(result)
