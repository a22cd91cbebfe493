"""The operators in terms of those that ONNX has. They round as its runtime does.

Each sum is shifted by its own largest term, so no power overflows and no sum underflows.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor


def _widened(dtype: torch.dtype, *tensors: Tensor) -> list[Tensor]:
    """In one type. Runtimes have few kernels for the 16-bit ones."""
    is_double = torch.float64 in (dtype, *(t.dtype for t in tensors))
    return [t.to(torch.float64 if is_double else torch.float32) for t in tensors]


def pair(x: Tensor, y: Tensor, ln_base: float = 1, is_difference: bool = False) -> Tensor:
    a, b = _widened(x.dtype, x, y)
    high, low = (a, b) if is_difference else (torch.maximum(a, b), torch.minimum(a, b))
    power = torch.exp((low - high) * ln_base)
    result = high + torch.log1p(-power if is_difference else power) / ln_base
    is_alone = low == -math.inf if is_difference else low.abs() == math.inf
    return torch.where(is_alone, high, result).to(x.dtype)


def _powers(x: Tensor, dims: Sequence[int]) -> tuple[Tensor, Tensor]:
    """e^(x - shift), and the shift."""
    largest = x.amax(list(dims), keepdim=True)
    shift = torch.where(largest.abs() == math.inf, 0, largest)
    return torch.exp(x - shift), shift


def total(x: Tensor, dims: Sequence[int], dtype: torch.dtype, fast: bool = False) -> Tensor:
    if not dims:
        return x.to(dtype)
    powers, shift = _powers(_widened(dtype, x)[0], dims)
    return (powers.sum(list(dims), keepdim=True).log() + shift).to(dtype)


def weighted_total(
    x: Tensor, b: Tensor, dims: Sequence[int], dtype: torch.dtype
) -> tuple[Tensor, Tensor]:
    x, b = _widened(dtype, x, b)
    kept = torch.where(b == 0, -math.inf, x)
    powers, shift = _powers(kept, dims) if dims else (1, kept)
    signed = (b * powers).sum(list(dims), keepdim=True) if dims else b
    return (signed.abs().log() + shift).to(dtype), signed.sign().to(dtype)


def scan(x: Tensor, dim: int, reverse: bool, dtype: torch.dtype) -> Tensor:
    """By doubling: each round adds in the sum that ends `reach` places earlier."""
    (sums,) = _widened(dtype, x.flip(dim) if reverse else x)
    length = x.shape[dim]
    places = torch.arange(length, device=x.device)
    # A length that is not known yet is taken to be under 2^32.
    for step in range((length - 1).bit_length() if isinstance(length, int) else 32):
        earlier = places - 2**step
        is_inside = (earlier >= 0).reshape(-1, *[1] * (-1 - dim))
        addend = sums.index_select(dim, earlier.clamp(min=0))
        sums = pair(sums, torch.where(is_inside, addend, -math.inf))
    return (sums.flip(dim) if reverse else sums).to(dtype)


def product(a: Tensor, b: Tensor, dtype: torch.dtype) -> Tensor:
    a, b = _widened(dtype, a, b)
    return total(a.unsqueeze(-1) + b.unsqueeze(-3), [-2], dtype).squeeze(-2)


def normalised(
    is_log: bool,
    x: Tensor,
    where: Tensor | None,
    dims: Sequence[int],
    temperature: float,
    dtype: torch.dtype,
    fast: bool,
) -> Tensor:
    (x,) = _widened(dtype, x if where is None else torch.where(where, x, -math.inf))
    largest = x.amax(list(dims), keepdim=True)
    gaps = torch.where(x == largest, 0, x - largest) / temperature
    logs = torch.where(x == -math.inf, x, gaps - total(gaps, dims, x.dtype))
    return (logs if is_log else logs.exp()).to(dtype)


def _mean(logs: Tensor, terms: Tensor, dim: int) -> Tensor:
    """Under the probabilities that have those logarithms."""
    return torch.where(logs == -math.inf, 0, logs.exp() * terms).sum(dim, keepdim=True)


def selective(
    x: Tensor,
    index: Tensor,
    dim: int,
    temperature: float,
    ignore_index: int,
    want_entropy: bool,
    dtype: torch.dtype,
    fast: bool,
) -> tuple[Tensor, Tensor | None, None]:
    """Here and below there is no summary, as there is no backward pass."""
    (x,) = _widened(dtype, x)
    logs, is_ignored = (
        normalised(True, x, None, [dim], temperature, x.dtype, fast),
        index == ignore_index,
    )
    is_inside = (index >= 0) & (index < x.shape[dim])
    picked = torch.where(is_inside, logs.gather(dim, torch.where(is_inside, index, 0)), math.nan)
    entropy = None
    if want_entropy:
        entropy = _mean(logs, -logs, dim)
        if index.shape[dim] != 0:
            entropy = torch.where((~is_ignored).sum(dim, keepdim=True) == 0, 0, entropy)
        entropy = entropy.to(dtype)
    return torch.where(is_ignored, 0, picked).to(dtype), entropy, None


def kl(
    x: Tensor, q: Tensor, dim: int, temperature: float, dtype: torch.dtype
) -> tuple[Tensor, None]:
    logs, of_q = (
        normalised(True, t, None, [dim], temperature, t.dtype, False) for t in _widened(dtype, x, q)
    )
    is_lost = ((logs != -math.inf) & (of_q == -math.inf)).sum(dim, keepdim=True) != 0
    return torch.where(is_lost, math.inf, _mean(logs, logs - of_q, dim).clamp(min=0)).to(
        dtype
    ), None
