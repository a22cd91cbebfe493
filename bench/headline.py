"""The README's table and plot: whole jobs on one core, each against the best tool for it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import chains
import min_gru
import mixture
import scipy.special
import softmax
import tokens
import torch
import unedited
from cases import Case, normal
from matplotlib.figure import Figure
from plots import COLOURS, save
from process import start_pass
from threadpoolctl import threadpool_limits
from timing import Call, best_times
from torch.testing import assert_close

# Given the number of rounds, a job returns our time and the peer's.
Job = Callable[[int], tuple[float, float]]


def against_the_best(ours: Call, peers: list[Call], rounds: int) -> tuple[float, float]:
    for peer in peers:
        assert_close(ours(), peer(), rtol=2e-2, atol=1e-2)
    own, *others = best_times([ours, *peers], None, 1, rounds)
    return own, min(others)


def of_case(make: Callable[..., Case], *arguments: object) -> Job:
    def job(rounds: int) -> tuple[float, float]:
        case = make("", *arguments)
        assert case.check
        case.check()
        ours, theirs = best_times([case.ours, case.theirs], None, 1, rounds)
        return ours, theirs

    return job


def on_tokens(work: str) -> Job:
    def job(rounds: int) -> tuple[float, float]:
        logits = 3 * normal(512, 50257, dtype=torch.bfloat16)
        case = next(each for each in tokens.cases(logits, work) if each.work == work)
        return against_the_best(case.ours, list(case.peers.values()), rounds)

    return job


def tagger(rounds: int) -> tuple[float, float]:
    case = chains.crf("", 9, "matmul")
    peers = [case.theirs, torch.compile(case.theirs, dynamic=False)]
    return against_the_best(case.ours, peers, rounds)


def recurrence(rounds: int) -> tuple[float, float]:
    stock = partial(min_gru.hidden_states, logcumsumexp=torch.logcumsumexp)
    ours, *peers = (
        tokens.both_passes(function, *min_gru.problem())
        for function in (min_gru.hidden_states, stock, tokens.compiled(stock))
    )
    return against_the_best(ours, peers, rounds)


def e_step(rounds: int) -> tuple[float, float]:
    ours = partial(mixture.e_step, *mixture.problem())
    return against_the_best(ours, [partial(ours, scipy.special.logsumexp)], rounds)


def attention(work: str) -> Case:
    return softmax.beside_pytorch("softmax", work, partial(normal, 8, 512, 512), backward=True)


def switched(name: str) -> Job:
    """The job of unedited.py whose name starts so."""
    make = next(job for own, job in unedited.JOBS.items() if own.startswith(name))

    def job(rounds: int) -> tuple[float, float]:
        timing = unedited.measure(make(), rounds)
        return timing.switched, timing.stock

    return job


COMPILED, ITSELF = "Compiled PyTorch", "Itself"
# For each group: each job, its peer, and how to time the two.
JOBS: dict[str, list[tuple[str, str, Job]]] = {
    "Calling our functions": [
        ("Token log-probabilities", "Compiled F.cross_entropy", on_tokens("Both passes")),
        ("KL divergence of two policies", COMPILED, on_tokens("KL, both passes")),
        ("CRF, 9 tags", "A compiled loop of exp and matmul", tagger),
        ("CRF in JAX, 64 tags", "A jitted scan of the same", of_case(chains.crf_in_jax, 64)),
        ("CTC loss", "F.ctc_loss", of_case(chains.ctc_loss)),
        *[
            (f"HMM {name}, {n} states", peer, of_case(chains.hmm, partial(chains.dense, n), way))
            for name, n, peer, way in (
                ("posteriors", 4, "hmmlearn with scaling", "scaling"),
                ("decoding", 64, "hmmlearn's Viterbi", "hmmlearn"),
            )
        ],
        ("minGRU layer", COMPILED, recurrence),
        ("Mixture E-step", "SciPy's logsumexp", e_step),
        ("Softmax of attention scores", "torch.softmax", of_case(attention)),
    ],
    "Unedited, under python -m logaddexp": [
        ("scipy.stats.boxcox", ITSELF, switched("scipy.stats.boxcox")),
        ("POT's Sinkhorn", ITSELF, switched("POT")),
        ("ArviZ's leave-one-out", ITSELF, switched("ArviZ")),
        ("pymbar's solver", ITSELF, switched("pymbar")),
        ("torch.distributions.Categorical", ITSELF, switched("torch.distributions")),
        ("A small classifier's training step", ITSELF, switched("Training step, CrossEntropyLoss")),
    ],
}


def draw(path: Path, speed_ups: dict[str, dict[str, float]]) -> None:
    figure = Figure((8.6, 5.6), layout="constrained")
    heights = [len(group) for group in speed_ups.values()]
    panels = figure.subplots(len(heights), sharex=True, height_ratios=heights, squeeze=False)[:, 0]
    for axes, (title, group) in zip(panels, speed_ups.items(), strict=True):
        ratios = list(group.values())
        colours = [COLOURS["logaddexp" if ratio >= 1 else "NumPy"] for ratio in ratios]
        bars = axes.barh(list(group), [ratio - 1 for ratio in ratios], left=1, color=colours)
        axes.bar_label(bars, [f"{ratio:#.2g}".rstrip(".") + "x" for ratio in ratios], padding=3)
        axes.axvline(1, color="black", linewidth=1)
        axes.set_title(title, fontsize="medium", loc="left")
        axes.invert_yaxis()
    ticks = [0.125, 0.25, 0.5, 1, 2, 4, 8, 16]
    panels[-1].set(xscale="log", xlabel="Speed-up on one core (under 1x, we are slower)")
    panels[-1].set_xticks(ticks, [f"{tick:g}x" for tick in ticks])
    panels[-1].minorticks_off()
    save(figure, path)


def headline(path: Path, only: str, rounds: int) -> None:
    speed_ups: dict[str, dict[str, float]] = {}
    print("\n| Job | Compared with | Ours, ms | Theirs, ms | Speed-up |\n" + "|---" * 5 + "|")
    for title, jobs in JOBS.items():
        for name, peer, job in jobs:
            if only not in name:
                continue
            start_pass(1)
            with threadpool_limits(1):
                ours, theirs = job(rounds)
            speed_ups.setdefault(title, {})[name] = theirs / ours
            times = f"{ours * 1e3:.3g} | {theirs * 1e3:.3g} | {theirs / ours:.2f}x"
            print(f"| {name} | {peer} | {times} |", flush=True)
    draw(path, speed_ups)
