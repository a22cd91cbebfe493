"""The CTC loss as a loop of small calls, with impossible states masked by a true -inf.

Autograd turns the forward recursion into the forward-backward algorithm. With torch.logaddexp the
masks make the gradient NaN, so it needs a stand-in such as -1e10.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

import logaddexp.torch

BLANK = 0


Add = Callable[[Tensor, Tensor], Tensor]


def advance(
    alpha: Tensor, emission: Tensor, no_skip: Tensor, add: Add, impossible: float
) -> Tensor:
    before = functional.pad(alpha, (2, 0), value=impossible)
    skip = before[:, :-2].masked_fill(no_skip, impossible)
    return add(add(alpha, before[:, 1:-1]), skip) + emission


def ctc_loss(
    log_probs: Tensor,
    targets: Tensor,
    add: Add = logaddexp.torch.logaddexp,
    impossible: float = -math.inf,
    step: Callable[..., Tensor] = advance,
) -> Tensor:
    """The summed loss, of log_probs [frames, batch, classes] and targets [batch, labels]."""
    frames, batch, _ = log_probs.shape
    states = targets.new_full((batch, 2 * targets.shape[1] + 1), BLANK)
    states[:, 1::2] = targets
    # A path may skip a blank, but not one between equal labels.
    no_skip = states == functional.pad(states, (2, 0), value=BLANK)[:, :-2]
    emissions = log_probs.gather(2, states.expand(frames, -1, -1)).unbind()

    alpha = emissions[0].masked_fill(torch.arange(states.shape[1]) >= 2, impossible)
    for emission in emissions[1:]:
        alpha = step(alpha, emission, no_skip, add, impossible)
    return -add(alpha[:, -1], alpha[:, -2]).sum()


def problem(dtype: torch.dtype = torch.float32) -> tuple[Tensor, Tensor]:
    """Logits of 200 frames and 30 classes, and targets of 50 labels, for a batch of 32."""
    generator = torch.Generator().manual_seed(0)
    logits = torch.randn(200, 32, 30, dtype=dtype, generator=generator)
    return logits.requires_grad_(), torch.randint(1, 30, (32, 50), generator=generator)


def builtin_loss(log_probs: Tensor, targets: Tensor) -> Tensor:
    frames, batch, _ = log_probs.shape
    lengths = torch.full((batch,), frames), torch.full((batch,), targets.shape[1])
    return functional.ctc_loss(log_probs, targets, *lengths, reduction="sum")
