"""PyTorch's sums, scans and products: arguments, derivatives and transforms."""

import math

import pytest
import torch
import uses
from front_ends import FLOATS
from reference import rounded_sum
from torch import func
from torch.testing import assert_close

import logaddexp.torch
from logaddexp.torch import logcumsumexp, logmatmulexp, logsumexp

inf = math.inf
OPS = torch.ops.logaddexp

USES = [
    *uses.EAGER_ON_ROWS,
    *uses.nestings(1),
    *uses.nestings(2),
    *uses.GRAPHS[1:2],
    *uses.GRAPHS[3:],
]
USES += [
    uses.nested(*t) for t in [[uses.jvp] * 3, [uses.grad] * 3, [uses.jvp, uses.grad, uses.jvp]]
]


def gradient(function, values, cotangent=1.0, dtype=torch.float32):
    x = torch.tensor(values, dtype=dtype, requires_grad=True)
    return torch.autograd.grad(function(x), x, torch.tensor(cotangent, dtype=dtype))[0]


@pytest.mark.parametrize("use", USES, ids=lambda use: use.__name__)
@pytest.mark.parametrize("kind", uses.ROWS)
def test_transforms(kind, use):
    uses.compare_rows(use, kind, logaddexp.torch)


def test_inductor():
    def function(x, y):
        return sum(ours(logaddexp.torch, x, y) for ours, _ in uses.ROWS.values())

    x, y = torch.rand(4, 3).t(), torch.rand(4)
    assert_close(
        *(uses.with_gradients(f, x, y) for f in (torch.compile(function, fullgraph=True), function))
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda x, b: (OPS.logsumexp, x, [-2], torch.float64, False),
        lambda x, b: (OPS.logsumexp_backward, b[None], x, [-2]),
        lambda x, b: (OPS.weighted_logsumexp, x, b, [-2], torch.float64),
        lambda x, b: (OPS.weighted_logsumexp_backward, b[None], x, b, [-2], False, True),
        lambda x, b: (OPS.logmatmulexp, x[None], b[:, None], torch.float64),
        lambda x, b: (OPS.logmatmulexp_backward, x[:, :1], x, b[:, None], True, False),
        lambda x, b: (OPS.logcumsumexp, x, -1, True, torch.float64),
        lambda x, b: (OPS.fast_logcumsumexp, x, -1, True, torch.float64),
        lambda x, b: (OPS.fast_weighted_logsumexp, x, b, [-2], torch.float64),
        lambda x, b: (OPS.logcumsumexp_backward, x * 2, x, -1, True),
        lambda x, b: (OPS.logcumsumexp_tangent, x * 2, x, -2, False),
        lambda x, b: (OPS.softmax, x, None, [-2], 0.7, torch.float64, False),
        lambda x, b: (OPS.log_softmax, x, b >= 0, [-1], 1.0, torch.float64, True),
        lambda x, b: (OPS.softmax_backward, x * 2, x, b > 0.5, [-1], 0.7),
        lambda x, b: (OPS.log_softmax_backward, x * 2, x, None, [-2, -1], 1.0),
    ],
)
def test_opcheck(call):
    operator, *arguments = call(torch.rand(3, 2).double().t(), torch.rand(3).double())
    arguments = [
        a.detach().requires_grad_(a.is_floating_point()) if torch.is_tensor(a) else a
        for a in arguments
    ]
    assert set(torch.library.opcheck(operator.default, tuple(arguments)).values()) == {"SUCCESS"}


@pytest.mark.parametrize("value", [-inf, -1e9, inf])
def test_ties_share_equally(value):
    assert gradient(logsumexp, [value] * 4).tolist() == [0.25] * 4
    assert gradient(lambda x: logsumexp(x, b=2), [value] * 4).tolist() == [0.25] * 4
    assert gradient(lambda x: logcumsumexp(x, 0)[-1], [value] * 4).tolist() == [0.25] * 4


def test_a_weight_of_zero_has_a_gradient():
    found = gradient(lambda b: logsumexp(torch.tensor([1.0, 2]), b=b), [3, 0])
    assert torch.equal(found, torch.tensor([1 / 3, 0.90609396]))
    assert gradient(lambda x: logsumexp(x, b=torch.tensor([3, 0])), [1, math.nan]).tolist() == [
        1,
        0,
    ]


def test_the_gradient_of_a_masked_scan():
    found = gradient(lambda x: logcumsumexp(x, 0), [-inf, -inf, -150, 60, 59], [0, 0, 1, 1, 1])
    assert torch.equal(found, torch.tensor([0, 0, 1, 1.7310586, 0.26894143]))


def test_a_zero_cotangent_gives_zero():
    assert gradient(logsumexp, [math.nan, 1], 0.0).tolist() == [0, 0]
    assert gradient(lambda x: logcumsumexp(x, 0), [1, math.nan, 2], [1, 0, 0]).tolist() == [1, 0, 0]


@pytest.mark.parametrize("function", [logsumexp, lambda x: logcumsumexp(x, 0).sum()])
@pytest.mark.parametrize("values", [[-inf, -inf, -inf], [-inf, 1, inf], [-800, 0, -1e30]])
def test_no_derivative_is_nan(function, values):
    assert func.jacrev(func.hessian(function))(torch.tensor(values)).isfinite().all()


def test_a_dominant_term_keeps_its_second_derivative():
    expected = math.exp(-60) * torch.tensor([[1.0, -1], [-1, 1]])
    assert_close(func.hessian(logsumexp)(torch.tensor([-60.0, 0])), expected, rtol=1e-6, atol=0)


def test_a_wider_type():
    x = torch.randn(3, 50).bfloat16().requires_grad_()
    for function in (logsumexp, logcumsumexp):
        results = function(x, 1, dtype=torch.float32), function(x.float(), 1)
        assert_close(*results, rtol=0, atol=0)
        assert_close(*(torch.autograd.grad(r.sum(), x) for r in results))
        assert (
            func.jvp(lambda x, f=function: f(x, 1, dtype=torch.float32), (x,), (x,))[1].dtype
            == torch.float32
        )


@pytest.mark.parametrize(
    "call",
    [
        lambda m, x: m.logsumexp(x, (0, -1), keepdim=True),
        lambda m, x: m.logsumexp(input=x.permute(2, 0, 1), dim=[1]),
        lambda m, x: m.logsumexp(x.long(), 1),
        lambda m, x: m.logsumexp(x[0, 0, 0], -1),
        lambda m, x: m.logsumexp(x, 1, out=torch.empty(0)),
        lambda m, x: torch.ones(m.logsumexp(x.to("meta"), 1).shape),
        lambda m, x: m.logsumexp(x, 3),
        lambda m, x: m.logsumexp(x, (1, -2)),
        lambda m, x: m.logsumexp(x, 1.0),
        lambda m, x: m.logsumexp(x, 1, out=torch.empty(2, 4, dtype=torch.int32)),
        lambda m, x: m.logsumexp(x.requires_grad_(), 1, out=torch.empty(2, 4)),
        lambda m, x: m.logsumexp(x.tolist(), 1),
        lambda m, x: m.logcumsumexp(x.transpose(0, 2), -1),
        lambda m, x: m.logcumsumexp(x[0, 0, 0], 0),
        lambda m, x: m.logcumsumexp(x, 1, out=x),
        lambda m, x: m.logcumsumexp(x, -4),
        lambda m, x: m.softmax(x.transpose(0, 2), 1, torch.float64),
        lambda m, x: m.softmax(x.long(), dim=-1, dtype=torch.float32),
        lambda m, x: m.log_softmax(x, axis=0),
        lambda m, x: m.log_softmax(x, 3),
        lambda m, x: m.log_softmax(x),
    ],
)
def test_calls_behave_like_pytorchs(call):
    x = torch.randn(2, 3, 4)
    try:
        expected = call(torch, x.clone())
    except (IndexError, RuntimeError, TypeError) as error:
        with pytest.raises(type(error)):
            call(logaddexp.torch, x)
    else:
        assert_close(call(logaddexp.torch, x), expected)


@pytest.mark.parametrize(
    "call",
    [
        lambda m, z: m.logaddexp(z, z[0].conj()),
        lambda m, z: m.logsumexp(z, (0, 1), keepdim=True),
        lambda m, z: m.logcumsumexp(z, 1),
    ],
)
def test_complex_input_gets_pytorchs_arithmetic(call):
    z = torch.randn(2, 3, dtype=torch.complex64)
    assert torch.equal(call(logaddexp.torch, z), call(torch, z))
    z.requires_grad_()
    assert_close(
        *(torch.autograd.grad(call(m, z).abs().sum(), z) for m in (logaddexp.torch, torch))
    )


def test_numpys_names_for_the_arguments():
    x = torch.randn(2, 3)
    assert_close(logsumexp(x, axis=1, keepdims=True), torch.logsumexp(x, axis=1, keepdims=True))
    assert_close(logcumsumexp(x, axis=0), torch.logcumsumexp(x, axis=0))


def test_complex_input_with_our_own_arguments():
    z = torch.randn(2, 3, dtype=torch.complex64)
    assert_close(logsumexp(z, dtype=torch.cdouble).exp(), z.cdouble().exp().sum())
    assert_close(logcumsumexp(z, 1, reverse=True).exp(), z.flip(1).exp().cumsum(1).flip(1))
    assert_close(logaddexp.torch.logaddexp(1j, z.real).exp(), torch.tensor(1j).exp() + z.real.exp())


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: logsumexp(x, 1.0), TypeError, "dim must be an integer, not float"),
        (lambda x: logcumsumexp(x, None), TypeError, "dim must be an integer, not NoneType"),
        (lambda x: logsumexp(x, 0, axis=1), TypeError, "dim and axis are two names"),
        (lambda x: logsumexp(x, b=[1, 2]), TypeError, "b must be a tensor or a real number"),
        (lambda x: logsumexp(x, b=x.t()), RuntimeError, r"b has shape \[3, 2\].*\[2, 3\]"),
        (lambda x: logsumexp(x, b=x.to("meta")), RuntimeError, "b is on meta"),
        (lambda x: logsumexp(x, b=x * 1j), TypeError, "b is torch.complex64"),
        (lambda x: logsumexp(x * 1j, dtype=x.dtype), TypeError, "dtype must be complex"),
        (lambda x: logaddexp.torch.logaddexp2(x * 1j, x), TypeError, "input is torch.complex64"),
        (
            lambda x: logmatmulexp(x[:, None], x.view(3, 2, 1)[:, [0, 0, 1]]),
            RuntimeError,
            "batches",
        ),
    ],
)
def test_a_message_names_the_argument(call, error, message):
    with pytest.raises(error, match=message):
        call(torch.ones(2, 3))


def test_a_number_or_an_integer_that_is_a_weight_keeps_its_value():
    pair, big = torch.tensor([-1.0, -2]), 2**24 + 1
    for x, b in [
        (pair, 1e-50),
        (pair, torch.tensor(1e-50, dtype=torch.float64)),
        (torch.zeros(1000).half(), 1e-3),
        (pair.half(), torch.tensor([70_000, 3])),
        (torch.zeros(2), torch.tensor([big, 2 - big])),
        (torch.zeros(2).half(), torch.tensor([2049, -2047], dtype=torch.int16)),
    ]:
        weights = torch.as_tensor(b, dtype=torch.float64).expand(x.shape).tolist()
        expected = rounded_sum(x.tolist(), FLOATS[x.dtype], weights)
        for result in (logsumexp(x, b=b), logsumexp(x, b=b, dtype=x.dtype)):
            assert (result.item(), result.dtype) == (expected, x.dtype)
    found = gradient(lambda x: logsumexp(x, b=1e-50), [-1, -2])
    assert torch.equal(found, torch.tensor([0.7310586, 0.26894143]))


def test_what_is_converted_keeps_the_digits_of_a_wider_result():
    zeros = torch.zeros(70_000, dtype=torch.bfloat16)
    for b in (1 / 70_000, torch.tensor(1 / 70_000, dtype=torch.float64)):
        assert abs(logsumexp(zeros, b=b, dtype=torch.float32)) < 1e-7
    assert logsumexp(zeros[:1].half(), b=torch.tensor([70_000]), out=torch.empty(())).isfinite()
    for function in (logsumexp, logcumsumexp):
        assert function(torch.tensor([2**24 + 1]), 0, dtype=torch.float64) == 2**24 + 1


def test_a_negative_sum_has_the_gradient_of_its_magnitude():
    assert gradient(lambda x: logsumexp(x, b=-2), [1, 1]).tolist() == [0.5, 0.5]


def test_the_operators_refuse_dims_that_a_batch_would_move():
    with pytest.raises(ValueError, match="from the end"):
        OPS.logsumexp(torch.ones(2), [0], torch.float32, False)


@pytest.mark.parametrize(("n", "k", "m"), [(1, 8, 8), (11, 11, 11), (1, 70, 1), (3, 4, 4)])
def test_a_batch_changes_no_bit_of_a_float64_product_gradient(n, k, m):
    generator = torch.Generator().manual_seed(0)
    a, b = (torch.randn(s, dtype=torch.float64, generator=generator) for s in ((64, n, k), (k, m)))
    gradient = func.grad(lambda rows: logmatmulexp(rows, b).sum())
    assert torch.equal(gradient(a), torch.stack([gradient(rows) for rows in a]))
