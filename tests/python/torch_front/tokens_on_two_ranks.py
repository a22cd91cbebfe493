"""For two_ranks.py: the functions on tokens, beside their results on whole tensors."""

import math
import sys

import pytest
import torch
from mpmath import mp
from torch import distributed
from torch.distributed.tensor import Replicate, Shard, distribute_tensor, init_device_mesh
from torch.testing import assert_close

from logaddexp.torch import cross_entropy, selective_log_softmax, softmax_entropy, softmax_kl
from logaddexp.torch import distributed as rules  # noqa: F401

inf = math.inf


def rows(length):
    """Ordinary; likely; on a midpoint; with a masked part; masked; tied across ranks; NaN."""
    x = 3 * torch.randn(10, length)
    x[2, -1], x[3], x[4, : length - length // 2], x[5] = 60, -300, -inf, -inf
    x[3, 0], x[3, -1], x[6, 0], x[6, -1], x[7, -1] = 1, -256, inf, inf, math.nan
    index = torch.tensor([0, length - 1, length - 1]).repeat(10, 1)
    index[1, 1], index[8], x[8], x[9] = -100, -100, math.nan, x[9] + 1e6
    return x, index


def both_passes(function, *tensors):
    leaves = [t.detach().requires_grad_() for t in tensors if t.is_floating_point()]
    results = function(*leaves, *tensors[len(leaves) :])
    results = results if isinstance(results, tuple) else (results,)
    gradients = torch.autograd.grad(results, leaves, [torch.ones_like(r) for r in results])
    return results, gradients


def compare(mesh, traffic, function, tensors, placements):
    parts = [distribute_tensor(t, mesh, [p]) for t, p in zip(tensors, placements, strict=True)]
    with traffic() as sent:
        results, gradients = both_passes(function, *parts)
    assert sent.elements <= 2 * (4 + 3) * 10  # in two rounds, a summary and three logits a row
    assert all(gradient.placements == (placements[0],) for gradient in gradients)
    expected, slopes = both_passes(function, *tensors)
    unit = torch.finfo(tensors[0].dtype).eps
    is_wide = unit < 1e-10
    found = [result.full_tensor() for result in results]
    assert_close(found, expected, rtol=1e-13 * is_wide, atol=1e-15 * is_wide, equal_nan=True)
    found = [gradient.full_tensor() for gradient in gradients]
    assert_close(found, slopes, rtol=max(unit, 1e-12), atol=1e-14 * is_wide, equal_nan=True)


def with_entropy(x, index):
    return selective_log_softmax(x, index, temperature=0.7, return_entropy=True)


def check_tokens(mesh, traffic):
    cases = (1001, torch.float32), (1001, torch.bfloat16), (7, torch.float64), (1, torch.float32)
    for length, dtype in cases:
        x, index = rows(length)
        x, q = x.to(dtype), (x + torch.randn_like(x)).to(dtype)
        q[1, 0], q[2, 0] = -inf, 70
        for cut, other in (Shard(1), Replicate()), (Shard(0), Shard(0)):
            compare(mesh, traffic, selective_log_softmax, (x, index), (cut, other))
            compare(mesh, traffic, with_entropy, (x, index), (cut, other))
            compare(mesh, traffic, softmax_entropy, (x,), (cut,))
            compare(mesh, traffic, softmax_kl, (x, q), (cut, cut))

    x, index = torch.randn(4, 101), torch.tensor([0, 100, -100, 50])
    compare(mesh, traffic, cross_entropy, (x, index), (Shard(1), Replicate()))
    compare(mesh, traffic, lambda x: softmax_entropy(x, 0), (x.t().contiguous(),), (Shard(0),))
    sharded = distribute_tensor(x, mesh, [Shard(1)])
    assert softmax_kl(sharded, sharded).full_tensor().tolist() == [0] * 4
    with pytest.raises(IndexError, match="index 101 is out of range for a row of 101"):
        selective_log_softmax(sharded, torch.tensor([0, 101, 0, 0]))

    near = torch.tensor([[0.0, -7.0, -12.0, -22.000519]] * 2)  # the first round would misround it
    cut = distribute_tensor(near, mesh, [Shard(1)])
    found = selective_log_softmax(cut, torch.tensor([0, -100])).full_tensor()
    exact = near[0, 0].item() - mp.log(mp.fsum(map(mp.exp, near[0].tolist())))
    assert torch.equal(found, torch.tensor([float(exact), 0]))


def check_transforms(mesh):
    """These take too long for every run."""
    x, index = torch.randn(4, 101), torch.tensor([0, 100, -100, 50])
    sharded = distribute_tensor(x, mesh, [Shard(1)])

    def every(x, index):
        others = softmax_entropy(x), softmax_kl(x, x * x), cross_entropy(x, index)
        return *with_entropy(x, index), *others

    def second(x, index):
        x = x.detach().requires_grad_()
        loss = sum(with_entropy(x, index)).sum() + softmax_kl(x, x * x).sum()
        (first,) = torch.autograd.grad(loss, x, create_graph=True)
        return torch.autograd.grad(first.square().sum(), x)[0]

    replicated = distribute_tensor(index, mesh, [Replicate()])
    assert_close(second(sharded, replicated).full_tensor(), second(x, index))
    compiled = torch.compile(every, fullgraph=True, backend="aot_eager")
    found, expected = (
        both_passes(compiled, sharded, replicated),
        both_passes(every, x, index),
    )
    assert_close([[t.full_tensor() for t in each] for each in found], expected)


if __name__ == "__main__":  # for tests/long/tokens.sh, with the arguments of two_ranks.py
    distributed.init_process_group(
        "gloo", f"file://{sys.argv[2]}", rank=int(sys.argv[1]), world_size=2
    )
    torch.manual_seed(0)
    check_transforms(init_device_mesh("cpu", (2,)))
    distributed.destroy_process_group()
