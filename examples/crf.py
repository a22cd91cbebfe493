"""A linear-chain conditional random field: the loss and the decoder of a tagger's last layer."""

import torch
from torch import Tensor, nn

from logaddexp.torch import chain_logsumexp, chain_viterbi


class CRF(nn.Module):
    """Emissions are [batch, steps, tags], tags are [batch, steps], and lengths are [batch]."""

    def __init__(self, tags: int) -> None:
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(tags, tags))
        self.start = nn.Parameter(torch.zeros(tags))
        self.end = nn.Parameter(torch.zeros(tags))

    def forward(self, emissions: Tensor, tags: Tensor, lengths: Tensor) -> Tensor:
        """The negative log-likelihood of each sequence's tags."""
        is_read = torch.arange(tags.shape[1], device=tags.device) < lengths[:, None]
        tags = tags.where(is_read, 0)
        last = tags.gather(1, lengths[:, None] - 1)[:, 0]
        emitted = emissions.gather(2, tags[..., None])[..., 0].where(is_read, 0)
        score = (
            self.start[tags[:, 0]]
            + emitted.sum(1, dtype=self.start.dtype)  # under autocast they have only 16 bits
            + self.transitions[tags[:, :-1], tags[:, 1:]].where(is_read[:, 1:], 0).sum(1)
            + self.end[last]
        )
        total = chain_logsumexp(
            emissions, self.transitions, start=self.start, end=self.end, lengths=lengths
        )
        return total - score

    def decode(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """The likeliest tags, with -1 past each length."""
        return chain_viterbi(
            emissions, self.transitions, start=self.start, end=self.end, lengths=lengths
        )[1]


def main() -> None:
    """The true tags count upwards, and the emissions are a noisy view of them."""
    torch.manual_seed(0)
    tags = (torch.randint(9, (32, 1)) + torch.arange(100)) % 9
    emissions = 1.5 * nn.functional.one_hot(tags) + torch.randn(32, 100, 9)
    lengths = torch.randint(50, 101, (32,))
    model = CRF(9)
    optimiser = torch.optim.Adam(model.parameters(), 0.2)
    for step in range(21):
        loss = model(emissions, tags, lengths).mean()
        if step % 10 == 0:
            right = (model.decode(emissions, lengths) == tags).sum() / lengths.sum()
            print(f"step {step}: loss {loss.item():.2f}, {right:.0%} of the tags are right")
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()


if __name__ == "__main__":
    main()
