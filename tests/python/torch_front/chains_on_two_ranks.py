"""For two_ranks.py: the functions on chains, with the batch cut between the ranks."""

import torch
from torch.distributed.tensor import Replicate, Shard, distribute_tensor
from torch.testing import assert_close

from logaddexp.torch import chain_logsumexp, chain_marginals, chain_viterbi


def everything(emissions, transitions, lengths):
    leaves = [each.detach().requires_grad_() for each in (emissions, transitions)]
    total = chain_logsumexp(*leaves, lengths=lengths)
    return (
        total,
        *torch.autograd.grad(total, leaves, torch.ones_like(total)),
        *chain_marginals(*leaves, lengths=lengths),
        *chain_viterbi(*leaves, lengths=lengths),
    )


def check_chains(mesh):
    torch.manual_seed(0)
    whole = torch.randn(4, 6, 3), torch.randn(3, 3), torch.tensor([6, 1, 4, 5])
    for cut in (Shard(0), Shard(1)):  # the steps have to be gathered
        places = zip(whole, (cut, Replicate(), Shard(0)), strict=True)
        found = everything(*(distribute_tensor(each, mesh, [place]) for each, place in places))
        assert cut != Shard(0) or found[1].placements == (cut,)
        assert_close([each.full_tensor() for each in found], everything(*whole))
