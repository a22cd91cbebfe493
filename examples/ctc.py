"""Connectionist temporal classification as a chain: its loss, and forced alignment.

The states are a target's labels, with a blank before, between and after them. A path stays in its
state, takes the next, or skips a blank. All other moves are -inf, so only that band costs time.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional

from logaddexp.torch import chain_logsumexp, chain_viterbi

BLANK = 0


def as_chain(log_probs: Tensor, targets: Tensor, sizes: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
    """Each state's class, and the chain's scores.

    `log_probs` is [batch, frames, classes]. `targets` is [batch, labels], padded with any class,
    and `sizes` says how many labels each has.
    """
    batch, frames, _ = log_probs.shape
    count = 2 * targets.shape[1] + 1
    classes = targets.new_full((batch, count), BLANK)
    classes[:, 1::2] = targets

    def only(is_allowed: Tensor) -> Tensor:
        return log_probs.new_zeros(()).where(is_allowed, -math.inf)

    moves = log_probs.new_full((batch, count, count), -math.inf)
    for advance in (0, 1):
        moves.diagonal(advance, 1, 2).zero_()
    # A blank between equal labels cannot be skipped, and neither can a label.
    moves.diagonal(2, 1, 2).copy_(only(classes[:, 2:] != classes[:, :-2]))
    state, last = torch.arange(count, device=targets.device), 2 * sizes[:, None]
    return classes, {
        "emissions": log_probs.gather(2, classes[:, None].expand(-1, frames, -1)),
        "transitions": moves[:, None],  # the same at every frame
        "start": only(state < 2),
        "end": only((state == last) | (state == last - 1)),
    }


def ctc_loss(log_probs: Tensor, targets: Tensor, lengths: Tensor, sizes: Tensor) -> Tensor:
    """Of each sequence, which has `lengths` frames."""
    return -chain_logsumexp(**as_chain(log_probs, targets, sizes)[1], lengths=lengths, dtype=None)


def align(log_probs: Tensor, targets: Tensor, lengths: Tensor, sizes: Tensor) -> Tensor:
    """Each frame's class on the likeliest path, or -1 where there is none."""
    classes, scores = as_chain(log_probs, targets, sizes)
    _, path = chain_viterbi(**scores, lengths=lengths, dtype=None)
    return classes.gather(1, path.clamp(min=0)).where(path >= 0, -1)


def main() -> None:
    torch.manual_seed(0)
    log_probs, targets = torch.randn(2, 12, 5).log_softmax(2), torch.tensor([[1, 1, 4], [3, 2, 0]])
    lengths, sizes = torch.tensor([12, 8]), torch.tensor([3, 2])
    builtin = functional.ctc_loss(log_probs.transpose(0, 1), targets, lengths, sizes, BLANK, "none")
    print("loss     ", ctc_loss(log_probs, targets, lengths, sizes))
    print("PyTorch's", builtin)
    print(align(log_probs, targets, lengths, sizes))


if __name__ == "__main__":
    main()
