"""Checks the caller's operands, and makes them two tensors of one type on one device."""

from numbers import Real

import numpy as np
import torch
from torch import SymFloat, SymInt, Tensor

from logaddexp._native import DEVICES
from logaddexp.torch._eager import is_plain
from logaddexp.torch._kernels import DTYPES

Names = tuple[str, str]  # the keywords of the two operands, for messages


def check_dense(name: str, tensor: Tensor) -> None:
    if tensor.layout != torch.strided or tensor.is_nested:
        kind = "nested" if tensor.is_nested else tensor.layout
        raise TypeError(f"{name} is {kind}, but only dense tensors are supported")


def _check(name: str, operand: object) -> None:
    if isinstance(operand, Tensor):
        check_dense(name, operand)
        dtype = operand.dtype
        if operand.is_quantized:
            raise TypeError(f"{name} is quantized; dequantize it first")
        if dtype.is_complex or (dtype.is_floating_point and dtype not in DTYPES):
            raise TypeError(
                f"{name} is {dtype}, but only integers, float16, bfloat16, float32 and float64 "
                "are supported"
            )
    elif not isinstance(operand, (Real, np.bool_, SymInt, SymFloat)):
        raise TypeError(f"{name} must be a tensor or a real number, not {type(operand).__name__}")


def _common_dtype(tensors: list[Tensor]) -> torch.dtype:
    """torch.result_type where that is floating: a tensor of rank 0 yields to one with axes."""
    floating = [t for t in tensors if t.dtype in DTYPES]
    deciding = [t for t in floating if t.ndim > 0] or floating
    if not deciding:
        return torch.get_default_dtype()
    first, last = deciding[0].dtype, deciding[-1].dtype
    return first if first == last else torch.promote_types(first, last)


def _common_device(tensors: list[Tensor], names: Names) -> torch.device:
    devices = [t.device for t in tensors if t.ndim > 0 or not t.is_cpu] or [torch.device("cpu")]
    if devices[0] != devices[-1]:
        raise RuntimeError(f"{names[0]} is on {devices[0]}, but {names[1]} is on {devices[-1]}")
    if devices[0].type not in DEVICES and devices[0].type != "meta":
        raise NotImplementedError(f"logaddexp runs on {' and '.join(DEVICES)}, not on {devices[0]}")
    return devices[0]


def promote(x: Tensor | float, y: Tensor | float, names: Names) -> tuple[Tensor, Tensor]:
    if isinstance(x, Tensor) and isinstance(y, (int, float)) and is_plain(x, x):
        return x, _convert(y, x.dtype, x.device)  # softplus, at a fraction of the cost below
    _check(names[0], x)
    _check(names[1], y)
    tensors = [t for t in (x, y) if isinstance(t, Tensor)]
    dtype, device = _common_dtype(tensors), _common_device(tensors, names)
    return _convert(x, dtype, device), _convert(y, dtype, device)


def _convert(operand: Tensor | float, dtype: torch.dtype, device: torch.device) -> Tensor:
    if isinstance(operand, Tensor):
        tensor = operand if operand.dtype == dtype else operand.to(dtype)
        if tensor.device == device:
            return tensor
        if tensor.requires_grad or not is_plain(tensor, tensor):
            return tensor.to(device)
    elif isinstance(operand, (SymInt, SymFloat)):  # float() would fix its value in the graph
        return torch.full((), operand, dtype=torch.float64, device=device).to(dtype)
    else:
        tensor = torch.tensor(float(operand), dtype=dtype, device="cpu")
        if device.type == "cpu":
            return tensor
    # One number on the CPU. Copying it to a GPU would synchronise, which no graph can capture.
    return tensor.new_full((), tensor.item(), device=device)
