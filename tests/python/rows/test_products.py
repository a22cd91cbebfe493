"""logmatmulexp in both front ends, and the example programs."""

import math

import min_gru
import mixture
import nested_sampling
import numpy as np
import pytest
import scipy.special
import torch
from front_ends import as_array, as_tensor
from reference import rounded_sum
from torch.testing import assert_close

import logaddexp
import logaddexp.torch
from logaddexp.torch import logmatmulexp

inf = math.inf


def through_torch(a, b, out=None):
    out = None if out is None else as_tensor(out)
    return as_array(logmatmulexp(as_tensor(a), as_tensor(b), out=out))


@pytest.fixture(scope="module", params=[logaddexp.logmatmulexp, through_torch])
def multiply(request):
    return request.param


@pytest.mark.parametrize(
    "shapes",
    [
        ((3,), (3,)),
        ((3,), (2, 3, 4)),
        ((2, 4, 3), (3,)),
        ((2, 1, 4, 3), (5, 3, 2)),
        ((2, 0), (0, 3)),
        ((0, 2, 3), (3, 1)),
    ],
)
def test_shapes_are_those_of_matmul(multiply, shapes):
    a, b = (np.random.default_rng(0).standard_normal(shape) for shape in shapes)
    with np.errstate(divide="ignore"):
        expected = np.log(np.exp(a) @ np.exp(b))
    np.testing.assert_allclose(multiply(a, b), expected, 1e-13, strict=True)


@pytest.mark.parametrize(
    "shapes", [((), (1,)), ((2, 3), (2, 3)), ((2, 3), (1,)), ((2, 1, 1), (3, 1, 1))]
)
def test_so_are_the_errors(shapes):
    with pytest.raises(ValueError, match=r"axis|multiplied|broadcast"):
        logaddexp.logmatmulexp(*map(np.ones, shapes))
    with pytest.raises(RuntimeError, match=r"multiplied|broadcast"):
        logmatmulexp(*map(torch.ones, shapes))


def test_pytorch_refuses_complex_operands():
    with pytest.raises(TypeError, match="complex"):
        through_torch(np.ones(2), np.ones(2, complex))


def test_far_apart_terms_do_not_underflow(multiply):
    assert multiply(np.float32([[0, -120]]), np.float32([[-121], [0]])) == np.float32(-119.68674)
    assert multiply(np.float64([0, -9000]), np.float64([-9001, 0])) == rounded_sum(
        [-9001, -9000], float
    )


def test_a_term_that_cannot_be_seen_breaks_a_tie(multiply):
    a = np.float32([[1, -inf], [1, -1e9]])
    assert multiply(a, np.float32([2**-24, 0])).tolist() == [1, 1 + 2**-23]


def test_threads_and_batches_change_no_bit(multiply, dtype):
    random = np.random.default_rng(1)
    a, b = (random.normal(0, 30, shape).astype(dtype) for shape in [(4, 150, 70), (70, 90)])
    results = []
    for threads in (1, 3):
        logaddexp.set_num_threads(threads)
        results += [
            multiply(a, b).tolist(),
            multiply(a.reshape(600, 70), b).reshape(4, 150, 90).tolist(),
        ]
    assert results == [results[0]] * 4


def test_out_may_be_an_operand(multiply):
    a = np.arange(9, dtype="f").reshape(3, 3)
    expected = multiply(a, a)
    multiply(a, a, out=a)
    assert a.tolist() == expected.tolist()


def test_unreachable_states_have_finite_gradients():
    transitions = torch.randn(6, 6).masked_fill(torch.ones(6, 6).triu().tril(1) == 0, -inf)
    start = torch.tensor([0] + [-inf] * 5)
    inputs = start.requires_grad_(), transitions.requires_grad_()
    alpha = logmatmulexp(logmatmulexp(start, transitions), transitions)
    assert all(
        g.isfinite().all() for g in torch.autograd.grad(alpha.sum(), inputs, retain_graph=True)
    )
    (found,) = torch.autograd.grad(alpha[2], transitions)
    assert found.nonzero().tolist() == [[0, 1], [1, 2]]


def test_the_examples_agree_with_the_stock_functions():
    inputs = [t[:1, :, :9].double() for t in min_gru.problem()]
    assert_close(min_gru.hidden_states(*inputs), min_gru.hidden_states(*inputs, torch.logcumsumexp))
    inputs = mixture.problem()
    assert_close(mixture.e_step(*inputs), mixture.e_step(*inputs, scipy.special.logsumexp))
    inputs = nested_sampling.problem()
    assert_close(
        nested_sampling.evidence(*inputs),
        nested_sampling.evidence(*inputs, np.logaddexp, scipy.special.logsumexp),
    )


@pytest.mark.parametrize(
    ("shapes", "dims"),
    [
        (((5, 3), (3, 4)), (0, None)),
        (((2, 3), (5, 3)), (None, 0)),
        (((5, 2, 3), (3, 4)), (0, None)),
        (((2, 5, 3), (3, 4)), (1, None)),
        (((2, 3), (3, 5, 4)), (None, 1)),
    ],
)
def test_a_batch_that_shares_an_operand(shapes, dims):
    """It is multiplied as one larger matrix, if its strides allow."""
    operands = [torch.randn(shape, dtype=torch.float64) for shape in shapes]

    def results(f):
        def loss(*both):
            return f(*both).square().sum()

        whole = torch.func.grad(lambda *both: torch.vmap(loss, dims)(*both).sum(), (0, 1))
        each = (torch.vmap(torch.func.grad(loss, i), dims) for i in (0, 1, (0, 1)))
        return [g(*operands) for g in (torch.vmap(f, dims), whole, *each)]

    assert_close(results(logmatmulexp), results(lambda a, b: (a.exp() @ b.exp()).log()))


def test_a_stochastic_matrix_times_zeros(multiply):
    a = torch.randn(9, 70).log_softmax(1).numpy()
    for columns in (1, 3):
        found = multiply(a, np.zeros((70, columns), "f"))
        assert found[:, -1].tolist() == [rounded_sum(row, np.float32) for row in a]


def test_a_narrower_out_is_rounded_once():
    out = torch.empty((), dtype=torch.bfloat16)
    assert logmatmulexp(torch.tensor([1 + 2**-8]), torch.tensor([1e-30]), out=out) == 1 + 2**-7
    assert logmatmulexp(torch.tensor([1 + 3 * 2**-8]), torch.tensor([-1e-30]), out=out) == 1 + 2**-7
