"""Allocates results and runs the C++ kernels, below autograd and the dispatcher."""

import torch
from torch import Tensor

from logaddexp import _native
from logaddexp.torch import _layout

if not hasattr(Tensor, "__dlpack_c_exchange_api__"):
    raise ImportError(f"logaddexp.torch needs PyTorch 2.10 or later, not {torch.__version__}")

DTYPES = (torch.float32, torch.float64, torch.float16, torch.bfloat16)

Gradients = tuple[Tensor | None, Tensor | None]

native = _native.Kernels(Tensor.__dlpack_c_exchange_api__)


def forward(x: Tensor, y: Tensor, base2: bool, fast: bool) -> Tensor:
    out = x.new_empty_strided(*_layout.concrete(x.shape, x.stride(), y.shape, y.stride()))
    native.forward(x, y, out, base2, fast)
    return out


def fake_forward(x: Tensor, y: Tensor, base2: bool, fast: bool) -> Tensor:
    return x.new_empty_strided(*_layout.symbolic(x.shape, x.stride(), y.shape, y.stride()))


def backward(
    grad: Tensor, x: Tensor, y: Tensor, base2: bool, want_x: bool, want_y: bool
) -> Gradients:
    allocate = torch.empty_like if grad.numel() else torch.zeros_like  # a sum of no terms
    grad_x = allocate(x) if want_x else None
    grad_y = allocate(y) if want_y else None
    native.backward(grad, x, y, grad_x, grad_y, base2)
    return grad_x, grad_y


def fake_backward(
    grad: Tensor, x: Tensor, y: Tensor, base2: bool, want_x: bool, want_y: bool
) -> Gradients:
    return torch.empty_like(x) if want_x else None, torch.empty_like(y) if want_y else None
