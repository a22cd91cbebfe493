"""Plots float32 throughput against size, and prints the times behind the plot."""

from functools import partial
from pathlib import Path

import torch
from cases import complements, normal
from matplotlib import rc_context
from matplotlib.figure import Figure
from timing import Call, best_times
from torch import Tensor

import logaddexp
import logaddexp.torch

LARGEST = 1 << 28
# Beside each power of two, an odd size that leaves a tail.
SIZES = sorted({1 << k for k in range(29)} | {(3 << k) // 2 - 1 for k in range(2, 28)})

LINES = {
    "torch.add": ("0.65", ":"),
    "ours, fast": ("tab:green", "-"),
    "ours": ("tab:blue", "-"),
    "torch.logaddexp": ("0.2", "--"),
    "ours, every pair cancels": ("tab:red", "-"),
}


def times_at(size: int, operands: list[Tensor], rounds: int) -> list[float]:
    """Nanoseconds per element, in the order of LINES."""
    x, y, log_p, log_q, out = (tensor[:size] for tensor in operands)
    ours = partial(logaddexp.torch.logaddexp, out=out)
    calls: list[Call] = [
        partial(torch.add, x, y, out=out),
        partial(ours, x, y, mode="fast"),
        partial(ours, x, y),
        partial(torch.logaddexp, x, y, out=out),
        partial(ours, log_p, log_q),
    ]
    repeats = max(1, min(100, (1 << 18) // size))
    return [t * 1e9 / size for t in best_times(calls, None, repeats, rounds)]


def sweep(plot: Path, thread_counts: list[int], rounds: int) -> None:
    distinct = 1 << 20
    inputs = normal(distinct), normal(distinct), *complements(distinct)
    operands = [tensor.repeat(LARGEST // distinct) for tensor in inputs] + [torch.zeros(LARGEST)]
    figure = Figure((1 + 4 * len(thread_counts), 3.8), layout="constrained")
    panels = figure.subplots(1, len(thread_counts), sharey=True, squeeze=False)[0]
    print("Threads, size, " + "; ".join(LINES))
    for threads, panel in zip(thread_counts, panels, strict=True):
        torch.set_num_threads(threads)
        logaddexp.set_num_threads(threads)
        rows = []
        for size in SIZES:
            rows.append(times_at(size, operands, rounds))
            print(threads, f"{size:9}", *(f"{t:8.2f}" for t in rows[-1]), flush=True)
        for i, (name, (colour, style)) in enumerate(LINES.items()):
            panel.loglog(SIZES, [1 / row[i] for row in rows], style, color=colour, label=name)
        panel.set_xscale("log", base=2)
        panel.set(xlabel="float32 elements", title=f"{threads} thread{'s' * (threads > 1)}")
        panel.grid(alpha=0.3)
    panels[0].set_ylabel(f"elements per nanosecond, on {logaddexp.info().isa}")
    panels[0].legend(loc="lower right")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "0"}):
        figure.savefig(plot, metadata={"Date": None})
