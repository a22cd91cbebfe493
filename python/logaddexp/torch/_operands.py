"""Checks the caller's operands, and makes them two tensors of one type on one device."""

from numbers import Real
from typing import Any

import numpy as np
import torch
from torch import SymFloat, SymInt, Tensor
from torch.compiler import is_dynamo_compiling

from logaddexp._arguments import fits_float32
from logaddexp._native import DEVICES
from logaddexp.torch._host import DTYPES, is_plain

_CPU = torch.device("cpu")

_CAST_TO = {
    torch.float16: Tensor.half,
    torch.bfloat16: Tensor.bfloat16,
    torch.float32: Tensor.float,
    torch.float64: Tensor.double,
}
_TYPES = (*DTYPES, torch.bool, torch.int32, torch.int64)

# For two tensors with axes, by their types if those differ.
CASTS = {
    (a, b): _CAST_TO[torch.promote_types(a, b)]
    for a in _TYPES
    for b in _TYPES
    if a != b and (a in DTYPES or b in DTYPES)
}


def check_dense(name: str, tensor: Tensor) -> None:
    if tensor.layout != torch.strided or tensor.is_nested:
        kind = "nested" if tensor.is_nested else tensor.layout
        raise TypeError(f"{name} is {kind}, but only dense tensors are supported")


def is_complex(operand: object) -> bool:
    return operand.dtype.is_complex if isinstance(operand, Tensor) else isinstance(operand, complex)


def complex_pair(x: Any, y: Any) -> list[Tensor]:
    """As tensors of one type, for PyTorch's own function."""
    for name, operand in (("input", x), ("other", y)):
        if not is_complex(operand):
            claims(name, operand)
    dtype = torch.result_type(x, y)
    return [t.to(dtype) if isinstance(t, Tensor) else torch.tensor(t, dtype=dtype) for t in (x, y)]


def claims(name: str, operand: object) -> tuple[int, torch.dtype | None, torch.device | None]:
    """How much its type counts, as in torch.result_type; that type; and the device it needs."""
    if not isinstance(operand, Tensor):
        if not isinstance(operand, (Real, np.bool_, SymInt, SymFloat)):
            kind = type(operand).__name__
            raise TypeError(f"{name} must be a tensor or a real number, not {kind}")
        return 0, None, None
    check_dense(name, operand)
    dtype, has_axes = operand.dtype, operand.ndim > 0
    device = (_CPU if has_axes else None) if operand.is_cpu else operand.device
    if dtype in DTYPES:
        return 2 if has_axes else 1, dtype, device
    if operand.is_quantized:
        raise TypeError(f"{name} is quantized; dequantize it first")
    if dtype.is_complex or dtype.is_floating_point:
        raise TypeError(
            f"{name} is {dtype}, but only integers, float16, bfloat16, float32 and float64 "
            "are supported"
        )
    return 0, None, device


def check_device(device: torch.device) -> None:
    if device is not _CPU and device.type not in (*DEVICES, "meta"):
        raise NotImplementedError(f"logaddexp runs on {' and '.join(DEVICES)}, not on {device}")


def _common(x: Any, y: Any, name: str = "other") -> tuple[torch.dtype, torch.device]:
    x_weight, x_dtype, x_device = claims("input", x)
    y_weight, y_dtype, y_device = claims(name, y)
    dtype = (x_dtype if x_weight > y_weight else y_dtype) or torch.get_default_dtype()
    if x_weight == y_weight and x_dtype and y_dtype and x_dtype != y_dtype:
        dtype = torch.promote_types(x_dtype, y_dtype)
    device = x_device or y_device or _CPU
    if y_device is not None and y_device != device:
        raise RuntimeError(f"input is on {x_device}, but {name} is on {y_device}")
    check_device(device)
    return dtype, device


def promote(x: Any, y: Any) -> tuple[Tensor, Tensor]:
    dtype, device = _common(x, y)
    return _convert(x, dtype, device), _convert(y, dtype, device)


def _convert(operand: Tensor | float, dtype: torch.dtype, device: torch.device) -> Tensor:
    if isinstance(operand, Tensor):
        tensor = operand if operand.dtype is dtype else operand.to(dtype=dtype)
        if device is _CPU or tensor.device == device:
            return tensor
        if tensor.requires_grad or not is_plain(tensor):
            return tensor.to(device)
    elif isinstance(operand, (SymInt, SymFloat)):  # float() would fix its value in the graph
        return torch.full((), operand, dtype=torch.float64, device=device).to(dtype)
    elif isinstance(operand, float) and is_dynamo_compiling():  # where it may stand for a SymFloat
        return (torch.ones((), dtype=torch.float64, device=device) * operand).to(dtype)
    else:
        tensor = torch.tensor(float(operand), dtype=dtype, device=_CPU)
        if device is _CPU:
            return tensor
    # One number on the CPU. Copying it to a GPU would synchronise, which no graph can capture.
    return tensor.new_full((), tensor.item(), device=device)


def _floating(operand: Any, otherwise: torch.dtype, device: torch.device) -> Tensor:
    """A tensor with axes keeps a floating type of its own."""
    is_kept = isinstance(operand, Tensor) and operand.ndim > 0 and operand.dtype in DTYPES
    return _convert(operand, operand.dtype if is_kept else otherwise, device)


def _wider(natural: torch.dtype, wide: torch.dtype | None) -> torch.dtype:
    return natural if wide is None or wide.itemsize <= natural.itemsize else wide


def values(x: Any, wide: torch.dtype | None) -> tuple[Tensor, torch.dtype]:
    """The operand of a sum or a scan, and its natural type.

    Here and below, what is converted keeps the digits that `wide` has room for.
    """
    if not isinstance(x, Tensor):
        raise TypeError(f"input must be a tensor, not {type(x).__name__}")
    if x.is_cpu and x.dtype in DTYPES and x.layout == torch.strided and not x.is_nested:
        return x, x.dtype
    natural, device = _common(x, 0)
    return _floating(x, _wider(natural, wide), device), natural


def matrices(a: Tensor, b: Tensor, wide: torch.dtype | None) -> tuple[Tensor, Tensor, torch.dtype]:
    natural, device = _common(a, b)
    dtype = _wider(natural, wide)
    return _floating(a, dtype, device), _floating(b, dtype, device), natural


def _holding(b: Any) -> torch.dtype:
    """A type in which the weights are exact. float64 makes the kernel slower."""
    if not isinstance(b, Tensor):
        is_known = type(b) in (int, float) and not is_dynamo_compiling()
        return torch.float32 if is_known and fits_float32(b) else torch.float64
    if b.dtype in DTYPES:
        return b.dtype
    return torch.float32 if b.dtype.itemsize <= 2 else torch.float64


def weighted(x: Any, b: Any, wide: torch.dtype | None) -> tuple[Tensor, Tensor, torch.dtype]:
    """A weight keeps its value, whatever the natural type."""
    natural, device = _common(x, b, "b")
    return _floating(x, _wider(natural, wide), device), _convert(b, _holding(b), device), natural


def shape_of_terms(x: Tensor, b: Tensor) -> tuple[int, ...]:
    try:
        return tuple(torch.broadcast_shapes(x.shape, b.shape))
    except RuntimeError:
        raise RuntimeError(
            f"b has shape {list(b.shape)}, which does not broadcast with input's {list(x.shape)}"
        ) from None
