"""Operands that are not two plain tensors of one type."""

import math

import numpy as np
import pytest
import torch
from front_ends import FLOATS
from torch.testing import assert_close

from logaddexp.torch import logaddexp, logsubexp


def test_numbers_and_integers():
    expected = torch.tensor(2.313261687518222834, dtype=torch.float64)
    assert_close(logaddexp(1, 2), expected.float(), rtol=0, atol=0)
    assert_close(logaddexp(torch.tensor(1), torch.tensor(2)), expected.float(), rtol=0, atol=0)
    assert_close(logaddexp(1, torch.tensor(2.0).double()), expected, rtol=0, atol=0)
    assert logaddexp(torch.ones(1).half(), -1e10).tolist() == [1]
    assert logaddexp(np.True_, 2) == expected.float()


def test_a_number_keeps_its_place():
    expected = torch.tensor(1.5413248546129181)
    assert logsubexp(2, torch.tensor(1.0)) == logsubexp(torch.tensor(2.0), 1) == expected
    assert logsubexp(other=1, input=2) == expected


def test_keywords():
    a, b = torch.randn(2, 3)
    assert torch.equal(logaddexp(other=b, input=a), logaddexp(a, b))
    with pytest.raises(TypeError, match=r"missing.*other"):
        logaddexp(a)


@pytest.mark.parametrize("kind", FLOATS)
@pytest.mark.parametrize("number", [0.1, 1 + 2**-11 + 2**-30, 1e300, 2**53 + 1, math.nan])
def test_a_number_is_rounded_as_a_tensor_of_it_is(kind, number):
    x = torch.full((2,), -math.inf, dtype=kind)
    expected = torch.tensor([float(number)] * 2, dtype=kind)
    for result in (logaddexp(x, number), logaddexp(number, x.requires_grad_())):
        assert_close(result, expected, rtol=0, atol=0, equal_nan=True)


def test_numbers_ignore_the_default_device():
    x = torch.randn(3)
    with torch.device("meta"):
        result = logaddexp(x, 0)
    assert torch.equal(result, logaddexp(x, 0))


def test_a_cpu_scalar_is_copied_to_the_device_only_for_its_gradient():
    x, y = torch.empty(3, device="meta"), torch.tensor(0.0)
    with torch.profiler.profile() as profile:
        assert logaddexp(x, y).is_meta
    assert "aten::_to_copy" not in {event.name for event in profile.events()}
    assert logaddexp(x, y.requires_grad_()).requires_grad


def test_rank_above_64():
    x = torch.zeros([2] + [1] * 98 + [3], requires_grad=True)
    result = logaddexp(x, torch.zeros(3))
    assert result.shape == x.shape
    assert result.flatten().tolist() == [np.float32(math.log(2))] * 6
    assert torch.autograd.grad(result, x, torch.ones_like(x))[0].flatten().tolist() == [0.5] * 6


def test_lazily_negated_and_zero_tensors():
    x = torch.randn(4)
    assert torch.equal(logaddexp(torch._neg_view(x), x), logaddexp(-x, x))
    assert torch.equal(logaddexp(torch._efficientzerotensor(5)[1:], x), logaddexp(0, x))
    assert torch.equal(torch.func.functionalize(logaddexp)(x, x), logaddexp(x, x))
