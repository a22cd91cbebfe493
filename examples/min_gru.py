"""The recurrence of a minGRU, h = (1 - z) h + z candidate, for all steps at once in log space."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

import logaddexp.torch


def hidden_states(
    gates: Tensor,
    log_candidates: Tensor,
    logcumsumexp: Callable[[Tensor, int], Tensor] = logaddexp.torch.logcumsumexp,
) -> Tensor:
    """Both are [batch, steps, width], and z = sigmoid(gates)."""
    log_z = functional.logsigmoid(gates)
    log_kept = (log_z - gates).cumsum(1)
    return (log_kept + logcumsumexp(log_z + log_candidates - log_kept, 1)).exp()


def problem() -> tuple[Tensor, Tensor]:
    gates, log_candidates = torch.randn(2, 4, 512, 256, generator=torch.Generator().manual_seed(0))
    return gates, log_candidates


if __name__ == "__main__":
    print(f"mean state {hidden_states(*problem()).mean().item():.4f}")
