"""Autograd's nodes: what they save, how they round, and chains of them."""

import math
import weakref

import pytest
import torch
from torch import func
from torch.testing import assert_close

from logaddexp.torch import logaddexp, logmatmulexp, logsubexp, logsumexp

inf = math.inf


def leaf(value, dtype=torch.float32):
    return torch.tensor(value, dtype=dtype, requires_grad=True)


def by_autograd(function):
    return lambda x: torch.autograd.grad(function(x), x, create_graph=True)[0]


def test_gradients_that_other_libraries_get_wrong():
    a = leaf([-inf, -inf, 2])
    assert torch.autograd.grad(logaddexp(logaddexp(a[0], a[1]), a[2]), a)[0].tolist() == [0, 0, 1]
    x, y = leaf([-1e10, inf, inf]), leaf([-1e10, 1, inf])
    logaddexp(x, y).sum().backward()
    assert (x.grad.tolist(), y.grad.tolist()) == ([0.5, 1, 0.5], [0.5, 0, 0.5])
    second = by_autograd(by_autograd(lambda x: logaddexp(x, 0)))
    assert second(leaf(-60)).item() == pytest.approx(8.7565e-27, rel=1e-5, abs=0)


@pytest.mark.parametrize("outer", [func.jacrev, func.jacfwd])
@pytest.mark.parametrize("inner", [func.jacrev, func.jacfwd])
def test_a_zero_weight_masks_a_pole(outer, inner):
    first = inner(lambda a: logaddexp(logsubexp(a[0], a[1]), a[2]))
    a = torch.tensor([1.0, 1, 2])
    assert first(a).tolist() == [0, 0, 1]
    assert not outer(first)(a).any()


@pytest.mark.parametrize(
    ("dtype", "y", "grad", "dx", "expected"),
    [
        (torch.float16, [0, 0], [1024, -512], 128, 16384),
        (torch.float16, [0, 0], [1024, -1000], 1024, 6144),
        (torch.float32, [0, 0], [2.0**64, -(2.0**63)], 2.0**65, 2.0**126),
        (torch.float32, [-inf], [inf], 1, 0),
        (torch.float32, [inf], [1], inf, 0),
    ],
)
def test_second_derivatives_invent_no_nan(dtype, y, grad, dx, expected):
    x, y, grad, dx = (leaf(value, dtype) for value in (0, y, grad, dx))

    def first(x):
        return func.vjp(lambda x: logaddexp(x, y), x)[1](grad)[0]

    for second in (torch.autograd.grad(first(x), x, dx)[0], func.jvp(first, (x,), (dx,))[1]):
        assert (second.item(), second.dtype) == (expected, dtype)


def test_a_second_derivative_along_steps_whose_difference_overflows():
    x, y, size = leaf(0.0), leaf(0.0), 1.5 * 2.0**127
    firsts = torch.autograd.grad(logaddexp(x, y), (x, y), create_graph=True)
    assert torch.autograd.grad(firsts, x, (leaf(size), leaf(-size)))[0] == size / 2


def test_a_slope_is_rounded_once():
    zero, tiny = torch.tensor([0, 2**-24], dtype=torch.float16)
    assert_close(func.jvp(logaddexp, (zero, zero), (tiny, tiny))[1], tiny, rtol=0, atol=0)


def test_hooks_may_unpack_to_another_type():
    x = leaf(1.0)
    with torch.autograd.graph.saved_tensors_hooks(torch.Tensor.bfloat16, lambda t: t):
        (first,) = torch.autograd.grad(logaddexp(x, 1), x, create_graph=True)
    assert (first.item(), torch.autograd.grad(first, x)[0].item()) == (0.5, 0.25)


def test_an_input_overwritten_by_out_is_noticed():
    x, y = leaf([1.0]), torch.zeros(1)
    result = logaddexp(x, y)
    logaddexp(y, y, out=y)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        result.backward()


def test_backward_frees_the_operands():
    x = leaf([1.0]) * 2
    result, alive = logaddexp(x, x), weakref.ref(x)
    del x
    assert alive() is not None
    result.backward()
    assert alive() is None


def test_inference_mode_records_nothing_even_if_gradients_are_enabled():
    x = leaf([[1.0]])
    with torch.inference_mode(), torch.enable_grad():
        results = logaddexp(x, torch.ones(1)), logsumexp(x), logmatmulexp(x, torch.ones(1, 1))
    assert not any(result.requires_grad for result in results)


def test_no_cotangent_gives_no_gradient(function):
    class Stop(torch.autograd.Function):
        forward = staticmethod(lambda ctx, x: x.clone())
        backward = staticmethod(lambda ctx, grad: None)

    x = torch.ones(2, requires_grad=True)
    for y in (torch.zeros(2), 0):
        Stop.apply(function(x, y)).sum().backward()
    assert x.grad is None
