"""Tells when a call may skip PyTorch's dispatcher, which costs more than a small call's work."""

from typing import Any

import torch
from torch._C import (
    _are_functorch_transforms_active,
    _is_torch_function_mode_enabled,
    _is_tracing,
    _len_torch_dispatch_stack,
)
from torch.autograd import forward_ad
from torch.compiler import is_dynamo_compiling

from logaddexp.torch._kernels import native

_PLAIN_TYPES = (torch.Tensor, torch.nn.Parameter)


def is_plain(x: Any, y: Any) -> bool:
    """Whether nothing intercepts operators, and the kernels can read both tensors as they are."""
    return not (
        is_dynamo_compiling()
        or type(x) not in _PLAIN_TYPES
        or type(y) not in _PLAIN_TYPES
        or forward_ad._current_level >= 0
        or _are_functorch_transforms_active()
        or _is_torch_function_mode_enabled()
        or _len_torch_dispatch_stack()
        or _is_tracing()
        # The memory of these does not hold their values.
        or x.is_neg()
        or y.is_neg()
        or x._is_zerotensor()
        or y._is_zerotensor()
    ) and native.accept(x, y)
