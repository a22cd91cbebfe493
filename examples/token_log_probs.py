"""The log-probabilities of chosen tokens, in float32, from a language model's bfloat16 logits."""

from collections.abc import Callable

import torch
from torch import Tensor

import logaddexp.torch


def after_a_copy(logits: Tensor, dim: int, dtype: torch.dtype) -> Tensor:
    """logsumexp in a wider type, as it is written without this library."""
    return torch.logsumexp(logits.to(dtype), dim)


def token_log_probs(
    logits: Tensor, tokens: Tensor, logsumexp: Callable[..., Tensor] = logaddexp.torch.logsumexp
) -> Tensor:
    """Of logits [positions, vocabulary] and tokens [positions]."""
    dtype = torch.promote_types(logits.dtype, torch.float32)
    chosen = logits[torch.arange(len(tokens)), tokens]
    return chosen - logsumexp(logits, 1, dtype=dtype)


def problem(positions: int = 512) -> tuple[Tensor, Tensor]:
    generator = torch.Generator().manual_seed(0)
    logits = (3 * torch.randn(positions, 128256, generator=generator)).bfloat16()
    return logits, torch.randint(128256, (positions,), generator=generator)


if __name__ == "__main__":
    logits, tokens = problem(16)
    together, alone = token_log_probs(logits, tokens), token_log_probs(logits[:1], tokens[:1])
    print(f"in a batch {float(together[0]).hex()}, alone {float(alone).hex()}")
