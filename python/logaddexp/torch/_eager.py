"""Tells when a call may skip PyTorch's dispatcher, which costs more than a small call's work."""

import torch
from torch import Tensor
from torch._C import (  # type: ignore[attr-defined]
    _dispatch_keys,
    _dispatch_tls_local_include_set,
    _has_torch_function,
)
from torch.autograd import forward_ad
from torch.compiler import is_dynamo_compiling

from logaddexp.torch._kernels import DEVICES


def _plain_keys() -> int:
    names = ["BackendSelect", "ADInplaceOrView"]
    names += [kind + device.upper() for device in DEVICES for kind in ("", "Autograd", "Autocast")]
    bits = 0
    for name in names:
        bits |= torch._C.DispatchKeySet(getattr(torch._C.DispatchKey, name)).raw_repr()
    return bits


_OTHER_KEYS = ~_plain_keys()


def is_plain(*tensors: Tensor) -> bool:
    """No subclass, wrapper or lazy negation, and no mode, transform, tracer or forward autograd."""
    if is_dynamo_compiling() or forward_ad._current_level >= 0 or _has_torch_function(tensors):
        return False
    keys = _dispatch_tls_local_include_set().raw_repr()
    for tensor in tensors:
        keys |= _dispatch_keys(tensor).raw_repr()
    return not keys & _OTHER_KEYS
