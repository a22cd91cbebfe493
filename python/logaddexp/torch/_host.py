"""The extension's view of this PyTorch."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling

from logaddexp import _native
from logaddexp.torch import _private

if not hasattr(Tensor, "__dlpack_c_exchange_api__"):
    raise ImportError(f"logaddexp.torch needs PyTorch 2.10 or later, not {torch.__version__}")

DTYPES = (torch.float16, torch.bfloat16, torch.float32, torch.float64)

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


def empty_result(x: Tensor, y: Tensor) -> Tensor:
    """For fake kernels: what the extension would allocate for an elementwise result."""
    # Importing this loads SymPy, which eager calls do without.
    from torch.fx.experimental.symbolic_shapes import has_free_unbacked_symbols

    # Data-dependent sizes cannot be compared, so their layout is left to a PyTorch operator. Others
    # are not, as its fake strides can differ from the real ones where an operand is expanded.
    if has_free_unbacked_symbols((x, y)):
        return torch.maximum(x, y)
    return x.new_empty_strided(*_native.layout(x, y))


def empty_gradients(inputs: Sequence[Tensor], wanted: Sequence[bool]) -> tuple[Tensor | None, ...]:
    """Likewise, for the gradients that are wanted."""
    return tuple(empty_result(t, t) if w else None for t, w in zip(inputs, wanted, strict=True))
