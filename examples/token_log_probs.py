"""The log-probabilities of chosen tokens, in float32, from a language model's bfloat16 logits."""

from collections.abc import Callable

import torch
from torch import Tensor

import logaddexp.torch


def token_log_probs(
    logits: Tensor, tokens: Tensor, logsumexp: Callable[..., Tensor] = logaddexp.torch.logsumexp
) -> Tensor:
    """Of logits [positions, vocabulary] and tokens [positions].

    This is -logsumexp(logits - chosen), since chosen - logsumexp(logits) would lose the digits of a
    likely token. The token's own gap is a constant, so its gradient is the sum of the others'.
    """
    places = torch.arange(len(tokens)), tokens
    chosen = logits[places].to(torch.promote_types(logits.dtype, torch.float32))
    is_masked = chosen == -torch.inf
    gaps = logits.to(chosen.dtype, copy=True).add_(-chosen.masked_fill(is_masked, 0)[:, None])
    gaps[places] = 0
    return -logsumexp(gaps, 1).masked_fill(is_masked, torch.inf)


def problem(positions: int = 512) -> tuple[Tensor, Tensor]:
    generator = torch.Generator().manual_seed(0)
    logits = (3 * torch.randn(positions, 128256, generator=generator)).bfloat16()
    return logits, torch.randint(128256, (positions,), generator=generator)


if __name__ == "__main__":
    logits, tokens = problem(16)
    together, alone = token_log_probs(logits, tokens), token_log_probs(logits[:1], tokens[:1])
    print(f"in a batch {float(together[0]).hex()}, alone {float(alone).hex()}")
