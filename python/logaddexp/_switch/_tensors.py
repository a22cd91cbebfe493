"""The calls that the switch serves for PyTorch. Each takes the arguments of PyTorch's function."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, is_grad_enabled
from torch.nn import Parameter

import logaddexp.torch as ours
from logaddexp._switch._route import OTHER_ARGUMENTS, Server
from logaddexp.torch._host import DTYPES, host
from logaddexp.torch._schemas import LOG_SOFTMAX, SUM


def _obstacle(x: Any) -> str | None:
    """Why a call on this operand goes to the original, if it does."""
    if host.is_plain(x) and x.is_cpu:
        return None
    if type(x) is not Tensor and type(x) is not Parameter:
        return f"{type(x).__name__} input"
    if not x.is_cpu:
        return f"{x.device.type} tensor"
    if x.dtype not in DTYPES:
        return f"{x.dtype} input"
    if x.layout != torch.strided or x.is_nested:
        return "sparse or nested tensor"
    return "tracing, a transform or a mode"


def _private_copy(x: Tensor) -> Tensor:
    """Our backward pass reads the input. PyTorch's does not, so a program may overwrite it."""
    return x.clone() if x.requires_grad and is_grad_enabled() else x


def _pairwise(name: str, /, input: Any, other: Any, *, out: Any = None) -> Any:
    if reason := _obstacle(input) or _obstacle(other):
        return reason
    return getattr(ours, name)(input, other) if out is None else "out="


def logsumexp(
    input: Any,
    dim: Any = None,
    keepdim: bool = False,
    *,
    out: Any = None,
    axis: Any = None,
    keepdims: bool = False,
) -> Any:
    if reason := _obstacle(input):
        return reason
    if out is not None:
        return "out="
    if (dim is None) == (axis is None) or type(keepdim) is not bool or type(keepdims) is not bool:
        return OTHER_ARGUMENTS
    dim, rank = dim if axis is None else axis, input.ndim
    if type(dim) is int and -rank <= dim < rank:
        return SUM(input, [dim % rank - rank], input.dtype, False, keepdim=keepdim or keepdims)
    if isinstance(dim, (tuple, list)) and not dim:
        return OTHER_ARGUMENTS
    return ours.logsumexp(input, dim, keepdim or keepdims)


def logcumsumexp(input: Any, dim: Any = None, *, out: Any = None, axis: Any = None) -> Any:
    if reason := _obstacle(input):
        return reason
    return ours.logcumsumexp(input, dim, axis=axis) if out is None else "out="


def log_softmax(input: Any, dim: Any = None, dtype: Any = None, *, axis: Any = None) -> Any:
    if reason := _obstacle(input):
        return reason
    rank = input.ndim
    if type(dim) is int and -rank <= dim < rank and dtype is axis is None:
        dims = [dim % rank - rank]
        return LOG_SOFTMAX(_private_copy(input), None, dims, 1.0, input.dtype, False)
    if isinstance(dim if axis is None else axis, (tuple, list)):
        return OTHER_ARGUMENTS
    return ours.log_softmax(_private_copy(input), dim, dtype, axis=axis)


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
    if reason := _obstacle(input) or (weight is not None and _obstacle(weight)):
        return reason
    is_index = type(target) is Tensor and target.dtype is torch.int64 and target.is_cpu
    if reason := not is_index and _obstacle(target):
        return reason
    if size_average is not None or reduce is not None:
        return OTHER_ARGUMENTS
    if weight is not None and (weight.dtype != input.dtype or weight.requires_grad):
        return OTHER_ARGUMENTS
    if not input.numel():
        return "empty input"
    options = None, ignore_index, None, reduction, label_smoothing
    return ours.cross_entropy(_private_copy(input), target, weight, *options)


BUILT_INS: dict[str, Server] = {
    "logaddexp": partial(_pairwise, "logaddexp"),
    "logaddexp2": partial(_pairwise, "logaddexp2"),
    "logsumexp": logsumexp,
    "logcumsumexp": logcumsumexp,
    "log_softmax": log_softmax,
}
