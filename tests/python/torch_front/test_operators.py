"""The registered operators, as the dispatcher and PyTorch's own checks see them."""

import pytest
import torch
from torch.testing import assert_close

import logaddexp.torch  # noqa: F401  defines the operators

OPS = torch.ops.logaddexp
# Each operation's forward and backward operator, and the arguments that select it.
OPERATORS = {
    "logaddexp": (OPS.logaddexp.default, OPS.logaddexp_backward.default, [False]),
    "logaddexp2": (OPS.logaddexp.default, OPS.logaddexp_backward.default, [True]),
    "logsubexp": (OPS.logsubexp.default, OPS.logsubexp_backward.default, []),
}


def random(*shape):
    return torch.rand(shape, dtype=torch.float64, requires_grad=True)


def assert_opcheck(operator, *arguments):
    assert set(torch.library.opcheck(operator, arguments).values()) == {"SUCCESS"}


def test_opcheck(op):
    forward, backward, selector = OPERATORS[op.name]
    x, y, grad = (random(3, 2) + 2).detach().t().requires_grad_(), random(3), random(2, 3)
    assert_opcheck(forward, x, y, *selector, False)
    assert_opcheck(backward, grad, x, y, *selector, True, True)
    assert_opcheck(backward, grad, x, y, *selector, False, True)


def test_opcheck_of_the_private_product():
    assert_opcheck(OPS._product.default, random(3, 2).detach().t().requires_grad_(), random(3))


@pytest.mark.parametrize("y", [torch.ones(3), torch.ones(3, device="meta").half()])
def test_fake_kernels_refuse_unlike_operands(op, y):
    forward, backward, selector = OPERATORS[op.name]
    x = torch.ones(3, device="meta")
    with pytest.raises(RuntimeError, match="operands differ"):
        forward(x, y, *selector, False)
    with pytest.raises(RuntimeError, match="operands differ"):
        backward(x, x, y, *selector, True, True)


def test_cuda_tensors_reach_the_operator(op, function):
    for operator in OPERATORS[op.name][:2]:
        assert torch._C._dispatch_has_kernel_for_dispatch_key(operator.name(), "CUDA")
    with torch._subclasses.FakeTensorMode():
        result = function(torch.empty(4, 1, device="cuda"), torch.empty(3, device="cuda"))
    assert (result.device.type, result.shape) == ("cuda", (4, 3))


@pytest.mark.parametrize("dims", [(0, 0), (1, None), (None, 1), (2, 0)])
def test_vmap(function, dims):
    operands = list(zip([torch.rand(3, 3, 3) + 1, torch.rand(3, 3)], dims, strict=True))
    each = [function(*(t if d is None else t.select(d, i) for t, d in operands)) for i in range(3)]
    batched = torch.vmap(function, dims)(*(t for t, _ in operands))
    assert_close(batched, torch.stack(each), rtol=0, atol=0)
