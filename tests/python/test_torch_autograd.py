"""Derivatives, through each of PyTorch's ways to ask for them."""

import itertools
import math
import weakref

import ctc
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from reference import derivative
from torch import func
from torch.autograd import gradcheck, gradgradcheck
from torch.testing import assert_close

from logaddexp.torch import logaddexp, logaddexp2

inf = math.inf


def leaf(value, dtype=torch.float32):
    return torch.tensor(value, dtype=dtype, requires_grad=True)


def random(*shape):
    return torch.randn(shape, dtype=torch.float64, requires_grad=True)


def forward_mode(function):
    return lambda x: func.jvp(function, (x,), (torch.ones_like(x),))[1]


def by_autograd(function):
    return lambda x: torch.autograd.grad(function(x), x, create_graph=True)[0]


@pytest.mark.parametrize("function", [logaddexp, logaddexp2])
@pytest.mark.parametrize("shapes", [((3,), (3,)), ((2, 1), (3,)), ((), (2, 2)), ((0, 2), (2,))])
@pytest.mark.parametrize("wanted", [(True, True), (True, False), (False, True)])
def test_gradcheck(function, shapes, wanted):
    inputs = [random(*s).requires_grad_(w) for s, w in zip(shapes, wanted, strict=True)]
    batched = 0 not in shapes[0]
    assert gradcheck(
        function,
        inputs,
        check_forward_ad=True,
        check_batched_grad=batched,
        check_batched_forward_grad=batched,
    )
    assert gradgradcheck(function, inputs, check_fwd_over_rev=True, check_batched_grad=batched)


def test_opcheck():
    x, y, grad = random(3, 2).detach().t().requires_grad_(), random(3), random(2, 3)
    for name, arguments in (
        ("logaddexp", (x, y, False, False)),
        ("logaddexp_backward", (grad, x, y, True, True, True)),
        ("logaddexp_backward", (grad, x, y, False, False, True)),
    ):
        report = torch.library.opcheck(getattr(torch.ops.logaddexp, name).default, arguments)
        assert set(report.values()) == {"SUCCESS"}


NESTINGS = [
    *(n for k in (1, 2, 3) for n in itertools.product([func.grad, forward_mode], repeat=k)),
    *((by_autograd,) * k for k in (1, 2, 3)),
    (func.jacfwd, func.jacrev),
    (func.jacrev, func.jacfwd),
]


@pytest.mark.parametrize("nesting", NESTINGS)
@pytest.mark.parametrize("base2", [False, True])
def test_nested_transforms(nesting, base2):
    add = logaddexp2 if base2 else logaddexp
    for function in (lambda x: add(x, 1), lambda x: add(1, x)):
        for transform in nesting:
            function = transform(function)
        for x in (0.25, -800, -inf, inf):
            expected = derivative(max(min(x, 5000), -5000), 1, len(nesting), base2)
            assert function(leaf(x, torch.float64)).item() == pytest.approx(expected, 1e-14, 0)


def test_per_sample_gradients_and_hessians():
    x, y = random(4, 2, 3), random(3)

    def results(add):
        def loss(x, y):
            return add(x, y).square().sum()

        per_sample = func.vmap(func.grad(loss, (0, 1)), (0, None))(x, y)
        return per_sample, func.hessian(loss, (0, 1))(x[0], y)

    assert_close(results(logaddexp), results(torch.logaddexp))


@given(st.floats(-40, 40, width=32), st.floats(-40, 40, width=32))
def test_small_gradients_keep_their_digits(a, b):
    x, y = leaf(a), leaf(b)
    logaddexp(x, y).backward()
    expected = derivative(a, b, 1), derivative(b, a, 1)
    assert (x.grad.item(), y.grad.item()) == pytest.approx(expected, rel=3.5 * 2**-24, abs=0)


def test_gradients_that_other_libraries_get_wrong():
    a = leaf([-inf, -inf, 2])
    assert torch.autograd.grad(logaddexp(logaddexp(a[0], a[1]), a[2]), a)[0].tolist() == [0, 0, 1]
    x, y = leaf([-1e10, inf, inf]), leaf([-1e10, 1, inf])
    logaddexp(x, y).sum().backward()
    assert (x.grad.tolist(), y.grad.tolist()) == ([0.5, 1, 0.5], [0.5, 0, 0.5])
    second = by_autograd(by_autograd(lambda x: logaddexp(x, 0)))
    assert second(leaf(-60)).item() == pytest.approx(8.7565e-27, rel=1e-5, abs=0)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_sums_are_wider_than_the_type(dtype):
    y = leaf([0, 0], dtype)
    logaddexp(torch.zeros(65_536, 2, dtype=dtype), y).backward(torch.ones(65_536, 2, dtype=dtype))
    assert y.grad.tolist() == [32_768, 32_768]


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


def test_ctc_example_matches_ctc_loss():
    logits, targets = ctc.problem(torch.float64)
    losses = [f(logits.log_softmax(2), targets) for f in (ctc.ctc_loss, ctc.builtin_loss)]
    assert_close(*losses, rtol=1e-13, atol=0)
    assert_close(*(torch.autograd.grad(loss, logits) for loss in losses), rtol=0, atol=1e-10)
