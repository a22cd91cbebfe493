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


def _check_alike(first: Tensor, *others: Tensor) -> None:
    """One meta tensor sends a call to the fake kernels, even if the others hold values."""
    for other in others:
        if other.device != first.device or other.dtype != first.dtype:
            raise RuntimeError(
                f"operands differ: {first.dtype} on {first.device}, {other.dtype} on {other.device}"
            )


def fake_forward(x: Tensor, y: Tensor, base2: bool, fast: bool) -> Tensor:
    # Importing this loads SymPy, which eager calls do without.
    from torch.fx.experimental.symbolic_shapes import has_free_unbacked_symbols

    _check_alike(x, y)
    # Data-dependent sizes cannot be compared, so their layout is left to a PyTorch operator. Others
    # are not, as its fake strides can differ from the real ones where an operand is expanded.
    if has_free_unbacked_symbols((x, y)):
        return torch.maximum(x, y)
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
    _check_alike(grad, x, y)
    return torch.empty_like(x) if want_x else None, torch.empty_like(y) if want_y else None
