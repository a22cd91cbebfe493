"""Checks the options that the functions on rows share."""

import operator
from collections.abc import Sequence
from typing import Any, cast

import torch
from torch import Tensor

from logaddexp._arguments import broadcasts_to
from logaddexp.torch._host import DTYPES
from logaddexp.torch._operands import check_dense

Dims = int | Sequence[int] | None


def alone(axis: Any, dim: Dims) -> Any:
    if dim is not None:
        raise TypeError("dim and axis are two names for one argument; pass only one")
    return axis


def from_the_end(dim: Any, rank: int) -> int:
    try:
        index, limit = operator.index(dim), max(rank, 1)
    except TypeError:
        raise TypeError(f"a dim must be an integer, not {type(dim).__name__}") from None
    if not -limit <= index < limit:
        raise IndexError(f"Dimension out of range: {index} is not in [{-limit}, {limit - 1}]")
    return index - limit if index >= 0 else index


def dims_of(dim: Dims, rank: int) -> list[int]:
    given = dim if isinstance(dim, (tuple, list)) else () if dim is None else (dim,)
    dims = [from_the_end(each, rank) for each in given]
    if len(dims) > 1 and len(set(dims)) < len(dims):
        raise RuntimeError(f"a dim appears multiple times in the list of dims {list(given)}")
    return dims if dims and rank else list(range(-rank, 0))


def asked_for(dtype: torch.dtype | None, out: object) -> torch.dtype | None:
    if dtype is None:
        return out.dtype if isinstance(out, Tensor) and out.dtype in DTYPES else None
    if cast(object, dtype) is float:  # as PyTorch takes it
        return torch.float64
    if dtype not in DTYPES:
        raise TypeError(f"dtype must be float16, bfloat16, float32 or float64, not {dtype}")
    return dtype


def narrowed(x: Tensor, dtype: torch.dtype | None) -> Tensor:
    """As in torch.sum, the input is cast first. That changes nothing if the type is wider."""
    is_cast = isinstance(dtype, torch.dtype) and dtype.itemsize <= x.dtype.itemsize
    return x.to(dtype) if is_cast else x


def autocast(x: Tensor, natural: torch.dtype) -> torch.dtype:
    """As for the built-in functions."""
    is_widened = x.is_cuda and torch.is_autocast_enabled("cuda")
    return torch.promote_types(natural, torch.float32) if is_widened else natural


def mask_of(where: object, shape: Sequence[int], device: torch.device) -> Tensor:
    if not isinstance(where, Tensor) or where.dtype != torch.bool:
        kind = where.dtype if isinstance(where, Tensor) else type(where).__name__
        raise TypeError(f"where must be a tensor of bools, not {kind}")
    check_dense("where", where)
    if where.device != device:
        raise RuntimeError(f"input is on {device}, but where is on {where.device}")
    if not broadcasts_to(where.shape, shape):
        raise RuntimeError(
            f"where has shape {list(where.shape)}, which does not broadcast to {list(shape)}"
        )
    return where
