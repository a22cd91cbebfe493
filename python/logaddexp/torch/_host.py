"""The extension's view of this PyTorch."""

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling

from logaddexp import _native
from logaddexp.torch import _private

if not hasattr(Tensor, "__dlpack_c_exchange_api__"):
    raise ImportError(f"logaddexp.torch needs PyTorch 2.10 or later, not {torch.__version__}")

DTYPES = (torch.float32, torch.float64, torch.float16, torch.bfloat16)

host = _native.Host(
    _native.has_c_interface(),
    _private.spare,
    _private.increment_versions,
    _private.INTERCEPTION,
    _private.PROFILING,
)


def is_plain(tensor: Tensor) -> bool:
    """Whether nothing intercepts operators, and the kernels can read the tensor as it is."""
    return not is_dynamo_compiling() and host.is_plain(tensor)
