"""Times whole jobs of other people's packages, on one thread, with the switch off and on.

Each job sets up its data and returns the call to time, whose result is an array or a number.
The packages are in tools/requirements/unedited.txt.
"""

import argparse
import logging
import multiprocessing
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import scipy.stats
import torch
from process import keep_freed_memory, start_pass, warm_up_peer
from threadpoolctl import threadpool_limits
from timing import Call, best_time
from torch import nn

import logaddexp


def boxcox(size: int) -> Call:
    data = np.random.default_rng(0).lognormal(size=size)
    return lambda: scipy.stats.boxcox(data)[1]


def mixture_logpdf() -> Call:
    mixture = scipy.stats.Mixture([scipy.stats.Normal(mu=mu, sigma=1.0) for mu in range(8)])
    return partial(mixture.logpdf, np.random.default_rng(0).normal(4, 3, 100_000))


def sinkhorn(regulariser: float) -> Call:
    import ot

    sources, targets = np.random.default_rng(0).normal(size=(2, 500, 2))
    costs, masses = ot.dist(sources, targets + 1), ot.unif(500)
    options = {"method": "sinkhorn_log", "numItermax": 50, "stopThr": 0, "warn": False}
    return partial(ot.sinkhorn2, masses, masses, costs / costs.max(), regulariser, **options)


def leave_one_out() -> Call:
    import arviz_base
    import arviz_stats

    random = np.random.default_rng(0)
    observed, means = random.normal(size=300), random.normal(0, 0.06, (4, 1000))
    likelihoods = scipy.stats.norm.logpdf(observed, means[..., None])
    data = arviz_base.from_dict(
        {"posterior": {"mean": means}, "log_likelihood": {"y": likelihoods}}
    )
    return lambda: arviz_stats.loo(data).elpd


def mbar() -> Call:
    """pymbar uses JAX if it finds it, and then calls nothing that the switch covers."""
    logging.getLogger("pymbar").setLevel(logging.ERROR)
    jax = sys.modules.get("jax")
    sys.modules["jax"] = None  # type: ignore[assignment]
    try:
        import pymbar
    finally:
        del sys.modules["jax"]
        if jax is not None:
            sys.modules["jax"] = jax

    centres, springs = np.linspace(0, 12, 25)[:, None], np.linspace(2, 8, 25)[:, None]
    positions = np.random.default_rng(0).normal(centres, springs**-0.5, (25, 400)).ravel()
    energies = springs / 2 * (positions - centres) ** 2
    return lambda: pymbar.MBAR(energies, np.full(25, 400)).f_k


def nested_sampling() -> Call:
    import dynesty

    def run() -> Any:
        sampler = dynesty.NestedSampler(
            lambda x: -0.5 * x @ x, lambda u: 20 * u - 10, 3, 100, rstate=np.random.default_rng(0)
        )
        sampler.run_nested(maxiter=500, print_progress=False)
        return sampler.results.logz[-1]

    return run


def gmm_hmm() -> Call:
    from hmmlearn.hmm import GMMHMM

    data = np.random.default_rng(0).normal(size=(5000, 2)) + np.arange(5000)[:, None] // 500 % 4
    model = GMMHMM(4, 3, n_iter=2, random_state=0).fit(data)
    return partial(model.predict_proba, data)


def small_forward_pass() -> Call:
    """A hidden Markov model as it is often written by hand."""
    random = np.random.default_rng(0)
    moves, emissions = np.log(random.dirichlet(np.ones(4), 4)), random.normal(size=(1000, 4))

    def run() -> Any:
        scores = emissions[0]
        for emission in emissions[1:]:
            scores = np.logaddexp.reduce(scores[:, None] + moves, axis=0) + emission
        return np.logaddexp.reduce(scores)

    return run


def running_total() -> Call:
    terms = np.random.default_rng(0).normal(size=5000).tolist()

    def run() -> Any:
        total = -np.inf
        for term in terms:
            total = np.logaddexp(total, term)
        return total

    return run


def short_prefixes() -> Call:
    rows = list(np.random.default_rng(0).normal(size=(1000, 10)))
    return lambda: [np.logaddexp.accumulate(row) for row in rows]


def scattered_sums() -> Call:
    random = np.random.default_rng(0)
    indices, terms = random.integers(1000, size=20_000), random.normal(size=20_000)

    def run() -> Any:
        sums = np.full(1000, -np.inf)
        np.logaddexp.at(sums, indices, terms)
        return sums

    return run


def segment_sums(length: int) -> Call:
    terms = np.random.default_rng(0).normal(size=24_000)
    starts = np.arange(0, terms.size, length)
    return lambda: np.logaddexp.reduceat(terms, starts)


def categorical(validates: bool) -> Call:
    logits, actions = 3 * torch.randn(512, 5000), torch.randint(5000, (512,))
    make = partial(torch.distributions.Categorical, logits=logits, validate_args=validates)
    return lambda: make().log_prob(actions)


def _with_gradient(loss: Call, parameters: list[Any]) -> Call:
    return lambda: torch.autograd.grad(loss(), parameters)[0]


def policy_gradient() -> Call:
    logits, actions = (3 * torch.randn(512, 5000)).requires_grad_(), torch.randint(5000, (512,))
    make = partial(torch.distributions.Categorical, logits=logits)
    return _with_gradient(lambda: make().log_prob(actions).mean(), [logits])


def log_softmax_alone() -> Call:
    logits, grad = torch.randn(256, 20_000, requires_grad=True), torch.randn(256, 20_000)
    return lambda: torch.autograd.grad(logits.log_softmax(1), logits, grad)[0]


def tiny_operations(is_trained: bool) -> Call:
    """One in ten is a log_softmax."""
    start, bias = torch.randn(4, 8, requires_grad=is_trained), torch.randn(8)

    def run() -> Any:
        x = start
        for _ in range(20):
            y = torch.tanh(x * bias + bias)
            x = ((torch.relu(y) - y.abs() * bias).neg() + x).log_softmax(-1)
        return x[0, 0]

    return _with_gradient(run, [start]) if is_trained else run


def classifier(batch: int, width: int, classes: int, has_log_softmax: bool = False) -> Call:
    """The loss and the gradients of a network with one hidden layer."""
    layers = [nn.Linear(width, width), nn.ReLU(), nn.Linear(width, classes)]
    model = nn.Sequential(*layers, *[nn.LogSoftmax(1)] * has_log_softmax)
    loss = nn.NLLLoss() if has_log_softmax else nn.CrossEntropyLoss()
    x, labels = torch.randn(batch, width), torch.randint(classes, (batch,))
    return _with_gradient(lambda: loss(model(x), labels), list(model.parameters()))


JOBS: dict[str, Callable[[], Call]] = {
    "scipy.stats.boxcox, 1,000 values": partial(boxcox, 1000),
    "scipy.stats.boxcox, 100,000 values": partial(boxcox, 100_000),
    "scipy.stats.Mixture.logpdf, 8 normals, 100,000 values": mixture_logpdf,
    "POT's Sinkhorn, 500 by 500, regulariser 0.1": partial(sinkhorn, 0.1),
    "POT's Sinkhorn, 500 by 500, regulariser 0.001": partial(sinkhorn, 0.001),
    "ArviZ's leave-one-out, 4,000 draws, 300 observations": leave_one_out,
    "pymbar's solve, 25 states, 10,000 samples": mbar,
    "dynesty, 500 iterations": nested_sampling,
    "hmmlearn's GMMHMM posteriors, 5,000 steps": gmm_hmm,
    "A NumPy loop of logaddexp.reduce on 4 by 4": small_forward_pass,
    "A NumPy loop of logaddexp on two numbers": running_total,
    "A NumPy loop of logaddexp.accumulate on 10 numbers": short_prefixes,
    "np.logaddexp.at, 20,000 terms": scattered_sums,
    "np.logaddexp.reduceat, segments of 3": partial(segment_sums, 3),
    "np.logaddexp.reduceat, segments of 8": partial(segment_sums, 8),
    "torch.distributions.Categorical on [512, 5000]": partial(categorical, True),
    "Categorical with validate_args=False": partial(categorical, False),
    "Categorical, with the backward pass": policy_gradient,
    "log_softmax alone on [256, 20000], with the backward pass": log_softmax_alone,
    "Tiny PyTorch operations, one log_softmax in ten": partial(tiny_operations, False),
    "Tiny PyTorch operations, with the backward pass": partial(tiny_operations, True),
    "Training step, CrossEntropyLoss on [64, 10]": partial(classifier, 64, 128, 10),
    "Training step, CrossEntropyLoss on [64, 1000]": partial(classifier, 64, 128, 1000),
    "Training step, CrossEntropyLoss on [1024, 1000]": partial(classifier, 1024, 128, 1000),
    "Training step, CrossEntropyLoss on [64, 2000]": partial(classifier, 64, 128, 2000),
    "Training step, CrossEntropyLoss on [256, 20000]": partial(classifier, 256, 64, 20_000),
    "Training step, LogSoftmax on [64, 10]": partial(classifier, 64, 128, 10, True),
    "Training step, LogSoftmax on [256, 20000]": partial(classifier, 256, 64, 20_000, True),
}


class Timing(NamedTuple):
    stock: float  # seconds
    switched: float
    difference: float  # the largest between the two results, over the largest element


def measure(call: Call, rounds: int) -> Timing:
    """The least times. The two take turns, so that noise falls on both alike."""

    def turn() -> float:
        return best_time(call, None, 1, 0.05)

    expected = np.asarray(call(), float)
    with logaddexp.patch():
        found = np.asarray(call(), float)
    stock, switched = [], []
    for _ in range(rounds):
        stock.append(turn())
        with logaddexp.patch():
            switched.append(turn())
    return Timing(min(stock), min(switched), abs(found - expected).max() / abs(expected).max())


def _in_this_process(name: str, rounds: int, keeps_memory: bool) -> Timing:
    warnings.filterwarnings("ignore", module="dynesty")  # that it was stopped early
    if keeps_memory:
        keep_freed_memory()
    start_pass(1)
    warm_up_peer()
    call = JOBS[name]()
    with threadpool_limits(1):
        return measure(call, rounds)


def time_job(name: str, rounds: int = 5, keeps_memory: bool = False) -> Timing:
    """In a process of its own, since what malloc does depends on the jobs before it."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(_in_this_process, name, rounds, keeps_memory).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="run the jobs whose names hold one of these")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print("| Job | Stock, ms | Switched, ms | Speed-up | With malloc tuned | Difference |")
    print("|---" * 6 + "|")
    for name in JOBS:
        if options.only and not any(part in name for part in options.only):
            continue
        usual, tuned = (time_job(name, options.rounds, keeps) for keeps in (False, True))
        cells = [
            name,
            *(f"{time * 1000:.3g}" for time in (usual.stock, usual.switched)),
            *(f"{timing.stock / timing.switched:.2f}x" for timing in (usual, tuned)),
            f"{usual.difference:.0e}",
        ]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
