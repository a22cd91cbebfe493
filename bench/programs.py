"""Runs the programs of examples/ with the stock functions and with ours."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import crf
import ctc
import matplotlib.pyplot as plt
import min_gru
import mixture
import nested_sampling
import numpy as np
import scipy.special
import torch
from process import peak_kib_of, start_pass
from timing import Call, best_times
from torch import Tensor


@dataclass
class Program:
    """Each call returns the loss and its gradients or, from NumPy, the program's second result."""

    name: str
    ours: Call
    stock: Call
    reference: Call  # in a wider type
    compiled: Call | None = None


def with_gradient(
    loss: Callable[..., Tensor], inputs: tuple[Tensor, ...], *functions: Any, wide: bool = False
) -> Call:
    tensors = [
        t.detach().to(torch.float64 if wide else t.dtype).requires_grad_()
        if t.is_floating_point()
        else t
        for t in inputs
    ]

    def run() -> tuple[Tensor, ...]:
        value = loss(*tensors, *functions)
        return value.detach(), *torch.autograd.grad(value, [t for t in tensors if t.requires_grad])

    return run


def in_pytorch(
    name: str, loss: Callable[..., Tensor], inputs: tuple[Tensor, ...], *stock: Any
) -> Program:
    run = partial(with_gradient, loss, inputs)
    compiled = with_gradient(torch.compile(loss, dynamic=False), inputs, *stock)
    return Program(name, run(), run(*stock), run(*stock, wide=True), compiled)


def in_numpy(
    name: str, program: Callable[..., Any], inputs: tuple[Any, ...], *stock: Any
) -> Program:
    wide = [array.astype(np.longdouble) for array in inputs]
    return Program(
        name,
        partial(program, *inputs),
        partial(program, *inputs, *stock),
        partial(program, *wide, *stock),
    )


def programs() -> Iterator[Program]:
    for states in (9, 64, 256):
        inputs = crf.problem(states)
        program = in_pytorch(
            f"CRF, {states} states", crf.crf_loss, inputs, crf.by_broadcasting, torch.logsumexp
        )
        # The step alone, since compiling the whole would unroll the loop.
        step = torch.compile(crf.by_broadcasting, dynamic=False)
        program.compiled = with_gradient(crf.crf_loss, inputs, step, torch.logsumexp)
        yield program

    def from_logits(loss: Callable[..., Tensor]) -> Callable[..., Tensor]:
        return lambda logits, *rest: loss(logits.log_softmax(2), *rest)

    stock = torch.logaddexp, -1e10
    program = in_pytorch("CTC, batch 32", from_logits(ctc.ctc_loss), ctc.problem(), *stock)
    program.reference = with_gradient(from_logits(ctc.builtin_loss), ctc.problem(), wide=True)
    advance = torch.compile(ctc.advance, dynamic=False)
    program.compiled = with_gradient(from_logits(ctc.ctc_loss), ctc.problem(), *stock, advance)
    yield program

    yield in_pytorch(
        "minGRU", lambda *a: min_gru.hidden_states(*a).mean(), min_gru.problem(), torch.logcumsumexp
    )
    yield in_numpy("Mixture E-step", mixture.e_step, mixture.problem(), scipy.special.logsumexp)
    yield in_numpy(
        "Nested sampling",
        nested_sampling.evidence,
        nested_sampling.problem(),
        np.logaddexp,
        scipy.special.logsumexp,
    )


def errors(found: Any, expected: Any) -> list[float]:
    """In the loss, and in the worst gradient: the largest, over the largest element."""
    loss, *others = (
        float(abs(a - b).max() / abs(b).max()) for a, b in zip(found, expected, strict=True)
    )
    return [loss, float(np.max(others))]


def draw(path: Path, speed_ups: dict[str, list[float]]) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "programs"})
    _, axes = plt.subplots(figsize=(8, 4), layout="constrained")
    for which, label in enumerate(["With logaddexp", "Stock, under torch.compile"]):
        rows = [
            (i, ratios[which]) for i, ratios in enumerate(speed_ups.values()) if which < len(ratios)
        ]
        bars = axes.barh(
            [i + 0.4 * which - 0.2 for i, _ in rows], [ratio for _, ratio in rows], 0.4, label=label
        )
        axes.bar_label(bars, fmt="%.1fx", padding=3)
    axes.set_yticks(range(len(speed_ups)), list(speed_ups))
    axes.axvline(1, color="grey", linewidth=1)
    axes.invert_yaxis()
    axes.set_xlabel("Speed-up over the stock program")
    axes.legend()
    plt.savefig(path, metadata={"Date": None})


def run_programs(path: Path, threads: int, only: str, rounds: int) -> None:
    start_pass(threads)
    print(
        "| Program | Ours, ms | Speed-up | Compiled stock | MiB, ours; stock "
        "| Error of the loss | Of the gradient |"
    )
    print("|---" * 7 + "|")
    speed_ups = {}
    for program in programs():
        if only not in program.name:
            continue
        calls = [call for call in (program.ours, program.stock, program.compiled) if call]
        expected = program.reference()
        ours, stock, *_ = (errors(call(), expected) for call in calls)
        del expected
        own, theirs, *compiled = best_times(calls, None, 1, rounds)
        speed_ups[program.name] = [theirs / time for time in (own, *compiled)]
        cells = [
            program.name,
            f"{own * 1000:.1f}",
            f"{theirs / own:.1f}x",
            "".join(f"{theirs / time:.1f}x" for time in compiled),
            "; ".join(f"{peak_kib_of(call)[0] / 1024:.0f}" for call in calls[:2]),
            *(f"{a:.0e}; {b:.0e}" for a, b in zip(ours, stock, strict=True)),
        ]
        print("|", " | ".join(cells), "|", flush=True)
    draw(path, speed_ups)
