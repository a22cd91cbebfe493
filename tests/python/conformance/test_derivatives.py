"""Derivatives, through each of PyTorch's ways to ask for them."""

import itertools
import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import func
from torch.autograd import gradcheck, gradgradcheck
from torch.testing import assert_close

inf = math.inf

# Ties are the poles of a difference.
POINTS = [
    *itertools.permutations([0.25, 1]),
    *itertools.permutations([-800, 1]),
    *itertools.product([-inf, 1, inf], repeat=2),
    (-1e10, -1e10),
]


def points(op):
    return [point for point in POINTS if op.is_defined(*point)]


def operands(op, x_shape, y_shape):
    """Random, and well inside the domain."""
    x, y = (2 * torch.rand(shape, dtype=torch.float64) for shape in (x_shape, y_shape))
    return (x if op.sign > 0 else x + 2.5).requires_grad_(), y.requires_grad_()


def assert_derivatives(actual, expected):
    assert_close(actual, torch.tensor(expected, dtype=torch.float64), rtol=1e-14, atol=0)


def forward_mode(function):
    return lambda x: func.jvp(function, (x,), (torch.ones_like(x),))[1]


def reverse_mode(function):
    return func.grad(lambda x: function(x).sum())


def by_autograd(function):
    return lambda x: torch.autograd.grad(function(x).sum(), x, create_graph=True)[0]


def nestings(transforms, orders):
    return [n for k in orders for n in itertools.product(transforms, repeat=k)]


def name(nesting):
    return "-".join(transform.__name__ for transform in nesting)


@pytest.mark.parametrize("shapes", [((3,), (3,)), ((2, 1), (3,)), ((), (2, 2)), ((0, 2), (2,))])
@pytest.mark.parametrize("wanted", [(True, True), (True, False), (False, True)])
def test_gradcheck(op, function, shapes, wanted):
    inputs = [t.requires_grad_(w) for t, w in zip(operands(op, *shapes), wanted, strict=True)]
    batched = 0 not in shapes[0]
    assert gradcheck(
        function,
        inputs,
        check_forward_ad=True,
        check_batched_grad=batched,
        check_batched_forward_grad=batched,
    )
    assert gradgradcheck(function, inputs, check_fwd_over_rev=True, check_batched_grad=batched)


@pytest.mark.parametrize(
    "nesting",
    nestings([reverse_mode, forward_mode], [1, 2, 3]) + nestings([by_autograd], [1, 2, 3, 4]),
    ids=name,
)
def test_nested_transforms(op, function, nesting):
    x, y = torch.tensor(points(op), dtype=torch.float64).t()
    for variable, derivative in enumerate([lambda t: function(t, y), lambda t: function(x, t)]):
        for transform in nesting:
            derivative = transform(derivative)
        expected = [op.derivative(*point, [variable] * len(nesting)) for point in points(op)]
        assert_derivatives(derivative((x, y)[variable].clone().requires_grad_()), expected)


@pytest.mark.parametrize("nesting", nestings([func.jacrev, func.jacfwd], [1, 2, 3]), ids=name)
def test_mixed_derivatives(op, function, nesting):
    """Jacobians push zeros through every weight, infinite ones included."""

    def derivative(pair):
        return function(*pair)

    for transform in nesting:
        derivative = transform(derivative)
    actual = func.vmap(derivative)(torch.tensor(points(op), dtype=torch.float64))
    entries = list(itertools.product([0, 1], repeat=len(nesting)))
    expected = [[op.derivative(*point, entry) for entry in entries] for point in points(op)]
    assert_derivatives(actual.flatten(1), expected)


def test_zero_cotangents_and_tangents_give_zero(op, function):
    pairs = tuple(torch.tensor([*POINTS, (math.nan, 1)]).t())
    zeros = torch.zeros_like(pairs[0])
    assert_close(func.vjp(function, *pairs)[1](zeros), (zeros, zeros), rtol=0, atol=0)
    assert_close(func.jvp(function, pairs, (zeros, zeros))[1], zeros, rtol=0, atol=0)


def test_gradients_are_nan_where_the_result_is(op, function):
    pairs = [*POINTS, (math.nan, 1), (1, math.nan), (math.nan, -inf)]
    result, pull_back = func.vjp(function, *torch.tensor(pairs).t())
    for gradient in pull_back(torch.ones_like(result)):
        assert gradient.isnan().tolist() == [not op.is_defined(*pair) for pair in pairs]


@pytest.mark.parametrize("steps", [(1, 0), (0, 1), (1, 1), (1, -1)])
def test_tangents_are_nan_where_the_result_is(op, function, steps):
    pairs = [*POINTS, (math.nan, 1), (1, math.nan), (math.nan, -inf)]
    tangents = tuple(torch.full([len(pairs)], float(step)) for step in steps)
    _, change = func.jvp(function, tuple(torch.tensor(pairs).t()), tangents)
    assert change.isnan().tolist() == [not op.is_defined(*pair) for pair in pairs]


def test_a_common_shift_passes_through(op, function):
    pairs = tuple(torch.tensor(points(op)).t())
    ones = torch.ones_like(pairs[0])
    assert_close(func.jvp(function, pairs, (ones, ones))[1], ones)


def test_a_varying_cotangent_invents_no_nan(op, function):
    def gradients(grad, x, y):
        return func.vjp(function, x, y)[1](grad)

    x, y = torch.tensor(points(op)).t()
    for steps in itertools.product([-1.0, 0.0, 2.0], repeat=3):
        tangents = tuple(torch.full_like(x, step) for step in steps)
        _, changes = func.jvp(gradients, (torch.ones_like(x), x, y), tangents)
        assert not torch.stack(changes).isnan().any()


def test_per_sample_gradients_and_hessians(op, function):
    x, y = operands(op, (4, 2, 3), (3,))
    ln_base = float(op.ln_base)

    def formula(x, y):
        return ((x * ln_base).exp() + op.sign * (y * ln_base).exp()).log() / ln_base

    def results(f):
        def loss(x, y):
            return f(x, y).square().sum()

        per_sample = func.vmap(func.grad(loss, (0, 1)), (0, None))(x, y)
        return per_sample, func.hessian(loss, (0, 1))(x[0], y)

    assert_close(results(function), results(formula))


@given(pair=st.tuples(*[st.floats(-40, 40, width=32)] * 2))
def test_small_gradients_keep_their_digits(op, function, pair):
    x, y = op.ordered(*torch.tensor(pair))
    inputs = x.requires_grad_(), y.requires_grad_()
    for variable, gradient in enumerate(torch.autograd.grad(function(x, y), inputs)):
        expected = op.derivative(x.item(), y.item(), [variable])
        if abs(expected) < 2.0**127:  # next to a pole it overflows
            assert gradient.item() == pytest.approx(expected, op.weight_error * 2**-24, 0)


@pytest.mark.parametrize("narrow", [torch.float16, torch.bfloat16])
def test_sums_are_wider_than_the_type(op, function, narrow):
    x, y = torch.ones(32_768, 2, dtype=narrow), torch.zeros(2, dtype=narrow, requires_grad=True)
    function(x, y).backward(torch.ones_like(x))
    assert torch.equal(y.grad, torch.full_like(y, 32_768 * op.derivative(1, 0, [1])))
