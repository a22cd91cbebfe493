"""The rows for chains. Their times are for one step of one sequence."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import ctc
import numpy as np
import scipy.special
import torch
from cases import Case, normal
from rows import Lazy, by_broadcasting, shifted_matmul
from timing import Call
from torch import Tensor
from torch.testing import assert_close

import logaddexp
import logaddexp.torch

BATCH, STEPS = 32, 100


def with_gradients(loss: Callable[..., Tensor], *inputs: Tensor) -> Call:
    leaves = [each.detach().requires_grad_() for each in inputs]
    return lambda: torch.autograd.grad(loss(*leaves).sum(), leaves)


def crf(work: str, states: int, peer: str, varies: bool = False) -> Case:
    def loop(emissions: Tensor, transitions: Tensor) -> Tensor:
        product = by_broadcasting if peer == "logsumexp" else shifted_matmul
        alpha, *later = emissions.unbind(1)
        matrices = transitions.unbind() if varies else [transitions] * len(later)
        for emission, matrix in zip(later, matrices, strict=True):
            alpha = product(alpha, matrix) + emission
        return alpha.logsumexp(1)

    inputs = normal(BATCH, STEPS, states), normal(*[STEPS - 1] * varies, states, states)
    ours, theirs = (with_gradients(f, *inputs) for f in (logaddexp.torch.chain_logsumexp, loop))
    check = partial(assert_close, rtol=1e-3, atol=1e-3)
    return Case(
        work, "float32", BATCH * STEPS, ours, theirs, peer, check=lambda: check(ours(), theirs())
    )


def crf_in_jax(work: str, states: int) -> Case:
    import jax
    import jax.numpy as jnp

    from logaddexp.jax import chain_logsumexp

    def scan(emissions: Any, transitions: Any) -> Any:
        columns = jax.lax.stop_gradient(transitions.max(0))
        powers = jnp.exp(transitions - columns)

        def step(alpha: Any, emission: Any) -> Any:
            rows = jax.lax.stop_gradient(alpha.max(1, keepdims=True))
            return jnp.log(jnp.exp(alpha - rows) @ powers) + rows + columns + emission, None

        steps = emissions.swapaxes(0, 1)
        return jax.nn.logsumexp(jax.lax.scan(step, steps[0], steps[1:])[0], 1)

    def call(total: Callable[..., Any]) -> Call:
        both = jax.jit(jax.value_and_grad(lambda *scores: total(*scores).sum(), (0, 1)))
        return lambda: jax.block_until_ready(both(*inputs))

    def check() -> None:
        for own, other in zip(*(jax.tree.leaves(each()) for each in (ours, theirs)), strict=True):
            np.testing.assert_allclose(own, other, 1e-3, 1e-3)

    inputs = [jnp.asarray(normal(*s).numpy()) for s in ((BATCH, STEPS, states), (states, states))]
    ours, theirs = call(chain_logsumexp), call(scan)
    return Case(work, "float32", BATCH * STEPS, ours, theirs, "scan", check=check)


def ctc_loss(work: str) -> Case:
    frames, labels = 200, 50
    logits, targets = normal(BATCH, frames, 30), torch.randint(1, 30, (BATCH, labels))
    rest = targets, torch.full((BATCH,), frames), torch.full((BATCH,), labels)
    builtin = partial(torch.nn.functional.ctc_loss, reduction="none")
    ours = with_gradients(lambda x: ctc.ctc_loss(x.log_softmax(2), *rest), logits)
    theirs = with_gradients(lambda x: builtin(x.log_softmax(2).transpose(0, 1), *rest), logits)
    check = partial(assert_close, rtol=1e-3, atol=1e-3)
    return Case(
        work, "float32", BATCH * frames, ours, theirs, check=lambda: check(ours(), theirs())
    )


# An HMM is the probabilities of its start and its transitions, and its emissions' logarithms.


def dense(states: int) -> tuple[Any, Any, Any]:
    random = np.random.default_rng(0)
    emissions = random.normal(size=(min(100_000, 2**26 // states**2), states))
    return np.full(states, 1 / states), random.dirichlet(np.ones(states), states), emissions


def change_point() -> tuple[Any, Any, Any]:
    """The first state falls 900 nats behind, and then wins."""
    x = np.repeat([0, 3, 0], [100, 200, 1000])[:, None]
    emissions = -((x - np.array([0, 3])) ** 2 + np.log(2 * np.pi)) / 2
    return np.array([1.0, 0]), np.array([[0.999, 0.001], [0, 1]]), emissions


def left_to_right(states: int) -> tuple[Any, Any, Any]:
    x = np.random.default_rng(0).normal(np.arange(2000) * states // 2000)[:, None]
    moves = np.eye(states) * 0.99 + np.eye(states, k=1) * 0.01
    moves[-1, -1] = 1
    return np.eye(states)[0], moves, -((x - np.arange(states)) ** 2) / 2


def hmm(work: str, make: Callable[[], Any], peer: str) -> Case:
    """It calls hmmlearn's compiled recursions as its models do, without their checks."""
    from hmmlearn import _hmmc

    start, moves, emissions = make()

    def scaling() -> Any:
        powers = np.exp(emissions)
        total, forward, scales = _hmmc.forward_scaling(start, moves, powers)
        backward = _hmmc.backward_scaling(start, moves, powers, scales)
        marginals = forward * backward
        marginals /= marginals.sum(1, keepdims=True)
        return total, marginals, _hmmc.compute_scaling_xi_sum(forward, moves, backward, powers)

    def in_logarithms() -> Any:
        total, forward = _hmmc.forward_log(start, moves, emissions)
        backward = _hmmc.backward_log(start, moves, emissions)
        joint = forward + backward
        marginals = np.exp(joint - scipy.special.logsumexp(joint, 1, keepdims=True))
        counts = _hmmc.compute_log_xi_sum(forward, moves, backward, emissions)
        return total, marginals, np.exp(counts)

    peers: dict[str, Call] = {"scaling": scaling, "log": in_logarithms}
    theirs = peers.get(peer, partial(_hmmc.viterbi, start, moves, emissions))
    function = logaddexp.chain_marginals if peer in peers else logaddexp.chain_viterbi
    with np.errstate(divide="ignore"):
        ours = partial(function, emissions, np.log(moves), start=np.log(start))

    def check() -> None:
        for own, other in zip(ours(), theirs(), strict=True):
            np.testing.assert_allclose(own, other, 1e-7, 1e-7)

    return Case(work, "float64", len(emissions), ours, theirs, peer, check=check)


def chain_cases() -> Iterator[Lazy]:
    def case(work: str, make: Callable[..., Case], *arguments: Any) -> Lazy:
        return f"chains: {work}", partial(make, f"chains: {work}", *arguments)

    for states in (9, 64, 256):
        yield case(f"CRF, {states} states", crf, states, "logsumexp")
    for states in (9, 64):
        yield case(f"CRF, {states} states", crf, states, "matmul")
        yield case(f"CRF in JAX, {states} states", crf_in_jax, states)
        yield case(f"CRF, {states} states, varying", crf, states, "logsumexp", True)
    yield case("CTC", ctc_loss)
    for states in (2, 3, 4, 16, 64, 256):
        yield case(f"HMM marginals, {states} states", hmm, partial(dense, states), "scaling")
    yield case("HMM change point", hmm, change_point, "log")
    for states in (4, 16, 64):
        yield case(
            f"HMM left to right, {states} states", hmm, partial(left_to_right, states), "log"
        )
    for states in (4, 16, 64, 256):
        yield case(f"HMM Viterbi, {states} states", hmm, partial(dense, states), "hmmlearn")
