"""Allocates results and runs the C++ kernels, below autograd and the dispatcher."""

import torch
from torch import Tensor

from logaddexp._native import Kernels, Operation
from logaddexp.torch import _layout

if not hasattr(Tensor, "__dlpack_c_exchange_api__"):
    raise ImportError(f"logaddexp.torch needs PyTorch 2.10 or later, not {torch.__version__}")

DTYPES = (torch.float32, torch.float64, torch.float16, torch.bfloat16)

Gradients = tuple[Tensor | None, Tensor | None]

native = Kernels(Tensor.__dlpack_c_exchange_api__)


def forward(operation: Operation, x: Tensor, y: Tensor, fast: bool) -> Tensor:
    out = x.new_empty_strided(*_layout.concrete(x.shape, x.stride(), y.shape, y.stride()))
    native.forward(operation, x, y, out, fast)
    return out


def _check_alike(first: Tensor, *others: Tensor) -> None:
    """One meta tensor sends a call to the fake kernels, even if the others hold values."""
    for other in others:
        if other.device != first.device or other.dtype != first.dtype:
            raise RuntimeError(
                f"operands differ: {first.dtype} on {first.device}, {other.dtype} on {other.device}"
            )


def fake_forward(x: Tensor, y: Tensor, *options: bool) -> Tensor:
    # Importing this loads SymPy, which eager calls do without.
    from torch.fx.experimental.symbolic_shapes import has_free_unbacked_symbols

    _check_alike(x, y)
    # Data-dependent sizes cannot be compared, so their layout is left to a PyTorch operator. Others
    # are not, as its fake strides can differ from the real ones where an operand is expanded.
    if has_free_unbacked_symbols((x, y)):
        return torch.maximum(x, y)
    return x.new_empty_strided(*_layout.symbolic(x.shape, x.stride(), y.shape, y.stride()))


def backward(
    operation: Operation, grad: Tensor, x: Tensor, y: Tensor, want_x: bool, want_y: bool
) -> Gradients:
    allocate = torch.empty_like if grad.numel() else torch.zeros_like  # a sum of no terms
    grad_x = allocate(x) if want_x else None
    grad_y = allocate(y) if want_y else None
    native.backward(operation, grad, x, y, grad_x, grad_y)
    return grad_x, grad_y


def fake_backward(grad: Tensor, x: Tensor, y: Tensor, *options: bool) -> Gradients:
    want_x, want_y = options[-2:]
    _check_alike(grad, x, y)
    return torch.empty_like(x) if want_x else None, torch.empty_like(y) if want_y else None
