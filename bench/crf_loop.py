"""A linear-chain CRF as a loop of matrix products, which is what chain_logsumexp replaces."""

from collections.abc import Callable

import torch
from torch import Tensor

import logaddexp.torch


def by_broadcasting(a: Tensor, b: Tensor) -> Tensor:
    """logmatmulexp, as it is written without this library."""
    return torch.logsumexp(a.unsqueeze(-1) + b, -2)


def crf_loss(
    emissions: Tensor,
    transitions: Tensor,
    tags: Tensor,
    logmatmulexp: Callable[[Tensor, Tensor], Tensor] = logaddexp.torch.logmatmulexp,
    logsumexp: Callable[[Tensor, int], Tensor] = logaddexp.torch.logsumexp,
) -> Tensor:
    """The summed loss, of emissions [steps, batch, states] and tags [steps, batch]."""
    alpha, *later = emissions.unbind()
    for emission in later:
        alpha = logmatmulexp(alpha, transitions) + emission
    score = emissions.gather(2, tags.unsqueeze(2)).sum() + transitions[tags[:-1], tags[1:]].sum()
    return logsumexp(alpha, 1).sum() - score


def problem(states: int) -> tuple[Tensor, Tensor, Tensor]:
    generator = torch.Generator().manual_seed(0)
    emissions = torch.randn(100, 32, states, generator=generator)
    transitions = torch.randn(states, states, generator=generator)
    return emissions, transitions, torch.randint(states, (100, 32), generator=generator)
