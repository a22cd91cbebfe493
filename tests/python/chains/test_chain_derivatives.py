"""Derivatives of chain_logsumexp up to the third, and the frameworks' transforms."""

import functools
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from all_paths import SCORES, Paths, sample, unavoidable
from composition import composing
from numpy.testing import assert_allclose, assert_array_equal

import logaddexp.torch

WEIGHTS = np.array([[1, -2, 0.5], [0, 3, 1]])


@pytest.fixture(params=["torch", "jax"])
def f(request):
    """A framework's transforms, on functions of a tuple of scores."""
    if request.param == "torch":
        func = torch.func
        yield SimpleNamespace(
            name="torch",
            ours=logaddexp.torch,
            array=torch.from_numpy,
            grad=func.grad,
            jvp=func.jvp,
            vmap=func.vmap,
            jit=lambda function: function,
        )
        return
    jax, ours = map(pytest.importorskip, ["jax", "logaddexp.jax"])
    with jax.enable_x64(True):
        yield SimpleNamespace(
            name="jax",
            ours=ours,
            array=jax.numpy.asarray,
            grad=jax.grad,
            jvp=jax.jvp,
            vmap=jax.vmap,
            jit=jax.jit,
        )


@functools.cache
def case(kind, masks):
    scores, lengths = sample(kind, masks=masks)
    if -1e30 in masks:
        scores["emissions"][0, 0, 2] = -1e30  # every path of that sequence meets it
    random = np.random.default_rng(1)
    steps = [random.normal(size=each.shape) for each in scores.values()]
    paths = Paths(scores, lengths)
    return scores, lengths, steps, [paths.gradients(WEIGHTS, steps, order) for order in range(3)]


def call(function, scores, lengths):
    return function(*scores[:2], start=scores[2], end=scores[3], lengths=lengths)


class Problem:
    def __init__(self, f, kind, masks=(-np.inf, -1e30)):
        scores, lengths, steps, self.expected = case(kind, masks)
        self.f, self.lengths = f, f.array(lengths)
        self.scores, self.steps = (tuple(map(f.array, each)) for each in (scores.values(), steps))

    def loss(self, scores):
        return (
            call(self.f.ours.chain_logsumexp, scores, self.lengths) * self.f.array(WEIGHTS)
        ).sum()

    def forward(self, function):
        return lambda scores: self.f.jvp(function, (scores,), (self.steps,))[1]

    def reverse(self, function):
        """The same derivative along the steps, in reverse mode."""
        gradients = self.f.grad(function)
        return lambda x: sum((g * v).sum() for g, v in zip(gradients(x), self.steps, strict=True))

    def check(self, function, order):
        found = self.f.jit(function)(self.scores)
        for name, own, exact in zip(SCORES, found, self.expected[order], strict=True):
            assert_allclose(own, exact, 1e-12, 1e-12, False, name, strict=True)


@pytest.mark.parametrize("kind", ["shared", "own", "partly shared", "rank one"])
def test_gradients(f, kind):
    p = Problem(f, kind)
    p.check(f.grad(p.loss), 0)


def test_composed_gradients(f):
    p = Problem(f, "own", (-np.inf,))
    with composing(f.name):
        p.check(f.grad(p.loss), 0)


def test_composed_gradients_beside_an_unavoidable_mask(f):
    scores, lengths = unavoidable(-1e30)
    expected = Paths(unavoidable(0)[0], lengths).gradients()
    with composing(f.name):
        gradients = f.grad(lambda x: call(f.ours.chain_logsumexp, x, f.array(lengths)).sum())
        found = f.jit(gradients)(tuple(map(f.array, scores.values())))
    for own, exact in zip(found, expected, strict=True):
        assert_allclose(own, exact, 1e-13)


def test_forward_mode_and_second_derivatives(f):
    p = Problem(f, "partly shared")
    along = [Paths.flat(p.expected[order]) @ Paths.flat(p.steps) for order in (0, 1)]
    assert_allclose(f.jit(p.forward(p.loss))(p.scores), along[0], 1e-12)
    assert_allclose(f.jit(p.forward(p.forward(p.loss)))(p.scores), along[1], 1e-12)
    p.check(p.forward(f.grad(p.loss)), 1)
    p.check(f.grad(p.forward(p.loss)), 1)


def test_third_derivatives(f):
    p = Problem(f, "shared")
    p.check(f.grad(p.reverse(p.reverse(p.loss))), 2)


def test_vmap_gives_each_member_its_own_gradients_and_counts(f):
    p = Problem(f, "shared")
    emissions, moves, start, end = p.scores

    def member(emissions, moves, lengths):
        scores = emissions, moves, start, end[0]
        gradients = f.grad(lambda x: call(f.ours.chain_logsumexp, x, lengths).sum())(scores)
        others = (
            call(own, scores, lengths) for own in (f.ours.chain_marginals, f.ours.chain_viterbi)
        )
        return *gradients, *(each for results in others for each in results)

    several = f.array(np.stack([np.asarray(moves), np.asarray(moves).T]))
    for axes, operands in (
        ((0, None, 0), (emissions, moves, p.lengths)),
        ((None, 0, None), (emissions[0], several, p.lengths[0])),
    ):
        found = f.jit(f.vmap(member, axes))(*operands)
        for i in range(2):
            alone = f.jit(member)(
                *(x if a is None else x[i] for x, a in zip(operands, axes, strict=True))
            )
            for own, expected in zip(found, alone, strict=True):
                assert_array_equal(own[i], expected, strict=True)


def test_marginals_and_paths_are_constants(f):
    def total(x):
        return f.ours.chain_marginals(x, x)[0] + f.ours.chain_viterbi(x, x)[0] + x.sum()

    assert_array_equal(f.grad(total)(f.array(np.eye(2))), np.ones((2, 2)))


def test_pytorch_compiles_and_exports_the_operators():
    scores = [torch.randn(shape, requires_grad=True) for shape in ((2, 4, 3), (3, 3), 3, (2, 3))]
    lengths, ops = torch.tensor([4, 2]), torch.ops.logaddexp
    torch.library.opcheck(ops.chain_logsumexp.default, (*scores, lengths, torch.float64))
    constants = *(each.detach() for each in scores), None, torch.float32
    for operator in (ops.chain_marginals, ops.chain_viterbi):
        torch.library.opcheck(operator.default, constants, test_utils="test_faketensor")

    class Model(torch.nn.Module):
        def forward(self, scores, lengths):
            ours = logaddexp.torch
            functions = ours.chain_logsumexp, ours.chain_marginals, ours.chain_viterbi
            return [call(function, scores, lengths) for function in functions]

    compiled = torch.compile(Model(), fullgraph=True, dynamic=True, backend="aot_eager")
    for model in (compiled, torch.export.export(Model(), (scores, lengths)).module()):
        torch.testing.assert_close(model(scores, lengths), Model()(scores, lengths), rtol=0, atol=0)


def test_jax_without_x64():
    jax, ours = map(pytest.importorskip, ["jax", "logaddexp.jax"])
    emissions, moves = np.zeros((3, 2), np.float32), np.zeros((2, 2), np.float32)

    def check():
        assert ours.chain_viterbi(emissions, moves)[1].dtype == np.int32
        hessian = jax.jit(jax.hessian(ours.chain_logsumexp))(emissions, moves).reshape(6, 6)
        assert_allclose(hessian, np.kron(np.eye(3), [[0.25, -0.25], [-0.25, 0.25]]), 0, 1e-7)

    def too_long():
        return float(jax.jit(lambda n: ours.chain_logsumexp(emissions, moves, lengths=n))(4))

    with jax.enable_x64(False):
        check()
        with pytest.raises(Exception, match="lengths must be from 1 to 3"):
            too_long()
        with composing("jax"):
            check()
            best, path = ours.chain_viterbi(emissions, moves + np.float32([[0, 0], [0, np.inf]]))
            assert (best, path.tolist()) == (np.inf, [1, 1, 1])
            with pytest.raises(Exception, match="lengths must be from 1 to 3"):
                too_long()
        with composing("jax", can_retry=False):
            assert np.isnan(too_long())


def test_jax_exports_a_chain_for_a_gpu():
    jax, ours = map(pytest.importorskip, ["jax", "logaddexp.jax"])
    allowed = [jax.export.DisabledSafetyCheck.custom_call("logaddexp_rows")]
    total, scores = jax.jit(ours.chain_logsumexp), (np.zeros((3, 2)), np.zeros((2, 2)))
    exported = jax.export.export(total, platforms=["cuda"], disabled_checks=allowed)(*scores)
    lowered = total.trace(*scores).lower(lowering_platforms=("cuda",))
    assert "callback" not in exported.mlir_module() + lowered.as_text()
