"""logsumexp of a DTensor whose rows are cut: each rank sums its part, in float64."""

import math
from typing import Any

import torch
from torch import Tensor

from logaddexp.torch import _sums


def _cuts(x: Any, dims: list[int]) -> list[bool]:
    """For each axis of the mesh, whether it cuts the rows."""
    return [each.is_shard() and each.dim - x.ndim in dims for each in x.placements]


def has_cut_rows(x: Tensor, dims: list[int]) -> bool:
    return hasattr(x, "placements") and any(_cuts(x, dims))


def _weights(local: Tensor, partial: Tensor, dims: list[int]) -> Tensor:
    """What a large partial sum, such as of a mask, has lost in rounding. Gradients need it.

    From 256 on, the gaps that matter are exact in the values' own type.
    """
    shift = partial.to(local.dtype)
    gaps = (local - shift).nan_to_num(0, math.inf, -math.inf)  # tied infinities have a gap of 0
    lost = _sums.forward(gaps, dims, torch.float64, False) + (shift - partial).nan_to_num(0)
    weights: Tensor = torch.where(partial.abs() >= 256, lost.exp(), 1)
    return weights


def logsumexp(x: Any, dims: list[int], dtype: torch.dtype, fast: bool) -> Any:
    from torch.distributed.tensor import DTensor, Replicate

    mesh = x.device_mesh
    x = x.redistribute(mesh, [Replicate() if each.is_partial() else each for each in x.placements])
    local, cuts = x.to_local(), _cuts(x, dims)
    partial = _sums.forward(local, dims, torch.float64, fast)
    records = local.requires_grad and torch.is_grad_enabled()
    parts = [partial, _weights(local.detach(), partial.detach(), dims)] if records else [partial]

    shape = [1 if axis in dims else n for axis, n in enumerate(x.shape, -x.ndim)]
    for size, placement, is_cut in zip(mesh.shape, x.placements, cuts, strict=True):
        if is_cut:
            shape[placement.dim] *= size
    whole = torch.empty((*shape, len(parts)), device="meta")
    gathered = DTensor.from_local(
        torch.stack(parts, -1), mesh, x.placements, shape=whole.shape, stride=whole.stride()
    ).redistribute(mesh, [Replicate() if c else p for c, p in zip(cuts, x.placements, strict=True)])
    if not records:
        return _sums.forward(gathered[..., 0], dims, dtype, False)
    return _sums.weighted(gathered[..., 0], gathered[..., 1].detach(), dims, dtype)[0]
