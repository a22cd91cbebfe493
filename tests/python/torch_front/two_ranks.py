"""A process of test_distributed.py. Its arguments are its rank and a file to meet at."""

import itertools
import math
import sys

import torch
from chains_on_two_ranks import check_chains
from mpmath import mp
from tokens_on_two_ranks import check_tokens
from torch import distributed
from torch.distributed.tensor import (
    DTensor,
    Partial,
    Replicate,
    Shard,
    distribute_tensor,
    init_device_mesh,
)
from torch.distributed.tensor.debug import CommDebugMode
from torch.testing import assert_close

from logaddexp.torch import distributed as rules  # noqa: F401
from logaddexp.torch import (
    log_softmax,
    logaddexp,
    logaddexp2,
    logcumsumexp,
    logmatmulexp,
    logsubexp,
    logsumexp,
    softmax,
)

LOOSE = {"rtol": 0.05, "atol": 0.01}
mp.prec = 200


class Traffic(CommDebugMode):
    """Counts the elements that this rank sends."""

    elements = 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        if function.namespace == "_c10d_functional" and "all_" in function.name():
            self.elements += args[0].numel()
        return super().__torch_dispatch__(function, types, args, kwargs)


def assert_bits(actual, expected):
    assert_close(actual.full_tensor(), expected, rtol=0, atol=0)


def check(mesh, function, shapes, placements, wanted):
    whole = [torch.rand(shapes[0]) + 1, torch.rand(shapes[1])]
    parts = [distribute_tensor(t, mesh, [p]) for t, p in zip(whole, placements, strict=True)]
    for tensor, is_wanted in zip(whole + parts, wanted * 2, strict=True):
        tensor.requires_grad_(is_wanted)
    expected, actual = function(*whole), function(*parts)
    assert_bits(actual, expected)
    cotangent = torch.rand_like(expected)
    expected.backward(cotangent)
    actual.backward(distribute_tensor(cotangent, mesh, actual.placements))
    for part, tensor in itertools.compress(zip(parts, whole, strict=True), wanted):
        if tensor.shape == expected.shape:
            assert_bits(part.grad, tensor.grad)
        else:  # each rank rounds its part of the sum
            assert_close(part.grad.full_tensor(), tensor.grad, rtol=3e-7, atol=0)


def check_cut_rows(mesh, whole, dims):
    whole.requires_grad_()
    cut = distribute_tensor(whole.detach(), mesh, [Shard(1)]).requires_grad_()
    with torch.no_grad():
        assert_bits(logsumexp(cut, dims), logsumexp(whole, dims))
    with Traffic() as traffic:
        result = logsumexp(cut, dims)
        (gradient,) = torch.autograd.grad(result.sum(), cut, create_graph=True)
    assert 0 < traffic.elements <= 4 * result.numel()
    assert_bits(result, logsumexp(whole, dims))
    (expected,) = torch.autograd.grad(logsumexp(whole, dims).sum(), whole, create_graph=True)
    assert_close(gradient.full_tensor(), expected)
    actual, expected = (
        torch.autograd.grad(g.square().sum(), x)[0] for g, x in ((gradient, cut), (expected, whole))
    )
    assert_close(actual.full_tensor(), expected, **({} if whole.itemsize > 2 else LOOSE))


def check_partial_sums_are_not_rounded(mesh):
    """Normalised rows are the worst case."""
    rows = torch.randn(20, 101, dtype=torch.float64).log_softmax(1)
    rows[0], rows[0, 0], rows[0, -1] = -300, 0, -200
    results = logsumexp(distribute_tensor(rows, mesh, [Shard(1)]), 1).full_tensor().tolist()
    assert results[0] == float(mp.log1p(mp.exp(-200) + 99 * mp.exp(-300)))
    for row, result in zip(rows.tolist(), results, strict=True):
        exact = mp.log(mp.fsum(map(mp.exp, row)))
        assert abs(result - exact) <= 2**-53 * abs(exact) + 2**-79


def check_batches_of_products(mesh):
    for shape, placement in [((4, 3, 2), Shard(0)), ((3, 2), Replicate())]:
        whole = [torch.rand(4, 5, 3, requires_grad=True), torch.rand(shape, requires_grad=True)]
        parts = [
            distribute_tensor(t.detach(), mesh, [p]).requires_grad_()
            for t, p in zip(whole, [Shard(0), placement], strict=True)
        ]
        with CommDebugMode() as communication:
            result = logmatmulexp(*parts)
            gradients = torch.autograd.grad(result, parts, torch.ones_like(result))
        assert (communication.get_total_counts(), result.placements) == (0, (Shard(0),))
        assert_bits(result, logmatmulexp(*whole))
        expected = torch.autograd.grad(logmatmulexp(*whole).sum(), whole)
        assert_close([each.full_tensor() for each in gradients], expected)


def check_compiled_cut_rows(mesh):
    whole = torch.randn(3, 7, requires_grad=True)
    cut = distribute_tensor(whole.detach(), mesh, [Shard(1)]).requires_grad_()
    result = torch.compile(lambda x: logsumexp(x, 1), fullgraph=True, backend="aot_eager")(cut)
    assert_bits(result, logsumexp(whole, 1))
    assert_close(torch.autograd.grad(result.sum(), cut)[0].full_tensor(), whole.softmax(1))


def check_second_derivatives(mesh, function, placement):
    whole = torch.rand(4, 4, dtype=torch.float64)
    seconds = []
    for x in (distribute_tensor(whole, mesh, [placement]), whole):
        (first,) = torch.autograd.grad(function(x.requires_grad_()).sum(), x, create_graph=True)
        seconds += torch.autograd.grad(first.square().sum(), x)
    assert_close(seconds[0].full_tensor(), seconds[1])


def check_all(mesh):
    rows = 3 * torch.randn(6, 101)
    rows[0], rows[1], rows[2, :60], rows[3, 48:53] = -math.inf, -1e30, -math.inf, math.inf
    for whole in (rows, rows.bfloat16(), rows[4:, :1]):  # in the last, one rank has nothing
        for dims in ([1], [0, 1]):
            check_cut_rows(mesh, whole.detach().clone(), dims)
    check_cut_rows(
        mesh, torch.tensor([[-1e13], [-1e16], [1e18]], dtype=torch.float64).repeat(1, 5), [1]
    )
    check_partial_sums_are_not_rounded(mesh)
    check_batches_of_products(mesh)
    check_compiled_cut_rows(mesh)

    functions = itertools.cycle([logaddexp, logsubexp, logaddexp, logaddexp2])
    for (shapes, placements), wanted in itertools.product(
        [
            (((5, 4), (5, 4)), (Shard(0), Shard(0))),
            (((5, 4), (5, 4)), (Shard(1), Shard(0))),
            (((5, 4), (4,)), (Shard(0), Replicate())),
            (((5, 4), (4,)), (Shard(1), Shard(0))),
            (((5, 1), (1, 4)), (Shard(0), Shard(1))),
            (((1, 4), (1, 4)), (Shard(0), Shard(0))),  # one rank has nothing
            (((3,), ()), (Replicate(), Replicate())),
        ],
        [(True, False), (False, True), (True, True)],
    ):
        check(mesh, next(functions), shapes, placements, wanted)

    for function, placement in itertools.product(
        [
            lambda x, y: logsumexp(x + y, 1, True) + y,
            lambda x, y: logsumexp(x + y, 0, True) + y,
            lambda x, y: logsumexp(x, 1, True, b=y) + y,
            lambda x, y: logsumexp(x, 0, b=y) + y,
            lambda x, y: logcumsumexp(x + y, 1),
            lambda x, y: logmatmulexp(x, y.t()),
            lambda x, y: softmax(x, 1, where=y > 0.3, temperature=0.7) * y,
            lambda x, y: log_softmax(x + y, 0),
            lambda x, y: logsumexp(x, 1, True, where=y > 0.1) + y,
        ],
        [Shard(0), Shard(1)],
    ):
        whole = [torch.rand(5, 4, requires_grad=True) for _ in range(2)]
        parts = [distribute_tensor(t.detach(), mesh, [placement]).requires_grad_() for t in whole]
        results = function(*parts), function(*whole)
        assert_bits(*results)
        gradients = (
            torch.autograd.grad(r.sum(), t) for r, t in zip(results, (parts, whole), strict=True)
        )
        for actual, expected in zip(*gradients, strict=True):
            assert_close(actual.full_tensor(), expected)

    for function, placement in itertools.product(
        [
            lambda x: logsumexp(x, 1).square(),
            lambda x: logsumexp(x, 1, b=x).square(),
            lambda x: logcumsumexp(x, 1).square(),
            lambda x: logsubexp(x + 2, x.square()).square(),
            lambda x: logmatmulexp(x, x).square(),
            lambda x: softmax(x, 1).square() * log_softmax(x, 0),
        ],
        [Shard(0), Shard(1)],
    ):
        check_second_derivatives(mesh, function, placement)

    x = torch.rand(6, 3, requires_grad=True)
    sharded = distribute_tensor(x.detach(), mesh, [Shard(0)]).requires_grad_()
    with CommDebugMode() as communication:
        result = logaddexp(sharded, 0)
        torch.autograd.grad(result, sharded, torch.ones_like(result))
    assert (communication.get_total_counts(), result.placements) == (0, (Shard(0),))

    def second(x):
        (first,) = torch.autograd.grad(logaddexp(x, 0).sum(), x, create_graph=True)
        return torch.autograd.grad(first.sum(), x)[0]

    assert_bits(second(sharded), second(x))

    def one_of_two(x):
        first, _ = torch.autograd.grad(logaddexp(x, y := -x).sum(), (x, y), create_graph=True)
        return torch.autograd.grad(first.sum(), x)[0]

    assert_bits(one_of_two(sharded), one_of_two(x))
    halves = DTensor.from_local(x.detach() / 2, mesh, [Partial()])
    assert_bits(logaddexp(halves, 1), logaddexp(x, 1))


if __name__ == "__main__":
    distributed.init_process_group(
        "gloo", f"file://{sys.argv[2]}", rank=int(sys.argv[1]), world_size=2
    )
    torch.manual_seed(0)
    mesh = init_device_mesh("cpu", (2,))
    check_all(mesh)
    check_tokens(mesh, Traffic)
    check_chains(mesh)
    distributed.destroy_process_group()
