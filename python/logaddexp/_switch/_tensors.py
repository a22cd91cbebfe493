"""The calls that the switch serves for PyTorch. Each takes the arguments of PyTorch's function."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, is_grad_enabled
from torch.nn import Parameter
from torch.nn.functional import nll_loss

import logaddexp.torch as ours
from logaddexp._switch._log_softmax_node import record
from logaddexp._switch._route import OTHER_ARGUMENTS, Server
from logaddexp.torch._host import DTYPES, host
from logaddexp.torch._options import from_the_end
from logaddexp.torch._private import has_function_mode
from logaddexp.torch._schemas import LOG_SOFTMAX, SUM

# Up to here it is quicker to compute every log-probability than to pick one from each row.
_FEW_CLASSES = 32

_HAS_NAMES = hasattr(Tensor, "has_names")  # later versions of PyTorch have none
_INTERCEPTED = "tracing, a transform or a mode"
_directly = LOG_SOFTMAX.kernel.call_directly


def _interceptor(*operands: Any) -> str | None:
    """Comes before any attribute is read, which __torch_function__ would take for a call."""
    for x in operands:
        if type(x) is not Tensor and type(x) is not Parameter:
            return f"{type(x).__name__} input"
    return _INTERCEPTED if has_function_mode() else None


def _obstacle(*operands: Any) -> str | None:
    """Why a call on these floating operands goes to the original, if it does."""
    if reason := _interceptor(*operands):
        return reason
    for x in operands:
        if not x.is_cpu:
            return f"{x.device.type} tensor"
        if _HAS_NAMES and x.has_names():
            return "named tensor"
        if not host.is_plain(x):
            if x.dtype not in DTYPES:
                return f"{x.dtype} input"
            return _INTERCEPTED if x.layout == torch.strided else f"{x.layout} input"
    return None


def _are_dims(dim: Any) -> bool:
    if isinstance(dim, (tuple, list)):
        return bool(dim) and all(map(_is_dim, dim))
    return _is_dim(dim)


def _is_dim(dim: Any) -> bool:
    return type(dim) is int or isinstance(dim, np.integer)


def _either(dim: Any, axis: Any) -> Any:
    """PyTorch takes one or the other."""
    return dim if axis is None else axis if dim is None else None


def _pairwise(name: str, /, input: Any, other: Any, *, out: Any = None) -> Any:
    if out is not None:
        return "out="
    return _obstacle(input, other) or getattr(ours, name)(input, other)


def logsumexp(
    input: Any,
    dim: Any = None,
    keepdim: bool = False,
    *,
    out: Any = None,
    axis: Any = None,
    keepdims: bool = False,
) -> Any:
    if reason := "out=" if out is not None else _obstacle(input):
        return reason
    dim, rank = _either(dim, axis), input.ndim
    if type(keepdim) is not bool or type(keepdims) is not bool:
        return OTHER_ARGUMENTS
    if type(dim) is int and -rank <= dim < rank:
        return SUM(input, [dim % rank - rank], input.dtype, False, keepdim=keepdim or keepdims)
    return ours.logsumexp(input, dim, keepdim or keepdims) if _are_dims(dim) else OTHER_ARGUMENTS


def logcumsumexp(input: Any, dim: Any = None, *, out: Any = None, axis: Any = None) -> Any:
    if reason := "out=" if out is not None else _obstacle(input):
        return reason
    dim = _either(dim, axis)
    return ours.logcumsumexp(input, dim) if _is_dim(dim) and input.ndim else OTHER_ARGUMENTS


def log_softmax(input: Any, dim: Any = None, dtype: Any = None, *, axis: Any = None) -> Any:
    is_usual = type(input) is Tensor and type(dim) is int and dtype is axis is None
    if is_usual and not has_function_mode() and input.is_cpu:  # the kernel makes the other checks
        back = dim if dim < 0 else dim - input.ndim
        result = _directly((input, None, back, 1.0, input.dtype, False), True)
        if result is not None:
            return record((result, back), input) if input.requires_grad else result
    if reason := _obstacle(input):
        return reason
    dim = _either(dim, axis)
    if not (_is_dim(dim) and input.ndim) or not (dtype is None or dtype in DTYPES):
        return OTHER_ARGUMENTS
    x = input if dtype is None else input.to(dtype)
    back = from_the_end(dim, x.ndim)
    return record((LOG_SOFTMAX(x.detach(), None, [back], 1.0, x.dtype, False), back), x)


def cross_entropy(
    input: Any,
    target: Any,
    weight: Any = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Any:
    reals = (input,) if weight is None else (input, weight)
    if reason := _interceptor(target) or _obstacle(*reals):
        return reason
    if target.is_floating_point() or label_smoothing:
        return "probabilities or label smoothing"  # on which PyTorch is faster at every size
    if target.dtype is not torch.int64 or size_average is not None or reduce is not None:
        return OTHER_ARGUMENTS
    if weight is not None and (weight.dtype != input.dtype or weight.requires_grad):
        return OTHER_ARGUMENTS
    if not input.numel():
        return "empty input"
    # Our backward pass reads the input. PyTorch's does not, so a program may overwrite it.
    x = input.clone() if input.requires_grad and is_grad_enabled() else input
    dim = min(1 - x.ndim, -1)  # of the classes, which alone decide, so that no batch changes a bit
    if x.shape[dim] <= _FEW_CLASSES and x.dtype.itemsize >= 4 and weight is None:
        logs = LOG_SOFTMAX(x, None, [dim], 1.0, x.dtype, False)
        return nll_loss(logs, target, None, None, ignore_index, None, reduction)
    return ours.cross_entropy(x, target, weight, None, ignore_index, None, reduction)


BUILT_INS: dict[str, Server] = {
    "logaddexp": partial(_pairwise, "logaddexp"),
    "logaddexp2": partial(_pairwise, "logaddexp2"),
    "logsumexp": logsumexp,
    "logcumsumexp": logcumsumexp,
    "log_softmax": log_softmax,
}
