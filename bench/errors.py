"""Plots our error and the stock functions' on the float32 inputs where they differ most."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.special
import torch
from matplotlib.figure import Figure
from mpmath import mp
from plots import COLOURS, save

import logaddexp

POINTS = 60


@dataclass
class Panel:
    title: str
    label: str  # of the horizontal axis
    scale: str
    xs: Any
    operand: Callable[[Any], Any]  # for each x, before it is rounded to float32
    exact: Callable[[Any], Any]  # of the rounded operand
    functions: dict[str, Callable[[Any], Any]]


def exact_sum(a: Any) -> Any:
    """Equal values share one power."""
    values, counts = np.unique(a, return_counts=True)
    return mp.log(mp.fdot(map(mp.exp, values.tolist()), counts.tolist()))


def panels() -> list[Panel]:
    tensor, random = torch.from_numpy, np.random.default_rng(0)
    others, signs = random.standard_normal(9), np.array([1, -1], np.float32)
    return [
        Panel(
            "log_softmax of the likeliest of 10 classes",
            "Its logit (the others are standard normal)",
            "linear",
            np.linspace(2, 25, POINTS),
            lambda logit: np.append(logit, others),
            lambda a: float(a[0]) - exact_sum(a),
            {
                "SciPy": lambda a: scipy.special.log_softmax(a)[0],
                "PyTorch": lambda a: tensor(a).log_softmax(0)[0],
                "logaddexp": lambda a: logaddexp.log_softmax(a)[0],
            },
        ),
        Panel(
            "logaddexp of two probabilities that nearly add up to 1",
            "Their sum, less 1",
            "log",
            np.geomspace(1e-8, 0.3, POINTS),
            lambda excess: np.log((1 + excess) * random.dirichlet([9, 9])),
            exact_sum,
            {
                "NumPy": lambda a: np.logaddexp(*a),
                "PyTorch": lambda a: torch.logaddexp(*tensor(a)),
                "logaddexp": lambda a: logaddexp.logaddexp(*a),
            },
        ),
        Panel(
            "logsumexp with weights 1 and -1",
            "Gap between the two values",
            "log",
            np.geomspace(2e-7, 1, POINTS),
            lambda gap: np.array([0.3, 0.3 - gap]) - gap,
            lambda a: mp.log(mp.exp(float(a[0])) - mp.exp(float(a[1]))),
            {
                "SciPy": lambda a: scipy.special.logsumexp(a, b=signs),
                "logaddexp": lambda a: logaddexp.logsumexp(a, b=signs),
            },
        ),
        Panel(
            "logaddexp.reduce of log-likelihoods near -1000",
            "Number of terms",
            "log",
            np.geomspace(10, 3e6, POINTS // 2).astype(int),
            lambda count: random.integers(-16, 17, count) / 16 - 1000,
            exact_sum,
            {"NumPy": np.logaddexp.reduce, "logaddexp": logaddexp.logaddexp.reduce},
        ),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plot", type=Path, help="the picture to write, such as docs/errors.svg")
    options = parser.parse_args()
    mp.prec = 200
    figure = Figure((9.6, 6), layout="constrained")
    for panel, axes in zip(panels(), figure.subplots(2, 2, sharey=True).flat, strict=True):
        operands = [panel.operand(x).astype(np.float32) for x in panel.xs]
        truths = [panel.exact(a) for a in operands]
        for name, function in panel.functions.items():
            results = (float(function(a)) for a in operands)
            errors = [float(abs(r / t - 1)) for r, t in zip(results, truths, strict=True)]
            marker = "x" if name == "PyTorch" else "."
            axes.plot(panel.xs, np.maximum(errors, 1e-9), marker, color=COLOURS[name], label=name)
            print(f"{panel.title}: {name} is off by up to {max(errors):.1e}")
        axes.axhline(2**-24, color="grey", linewidth=1, linestyle="--")
        axes.set(xlabel=panel.label, xscale=panel.scale, yscale="log", ylim=(5e-10, 20))
        axes.set_title(panel.title, fontsize="medium")
        axes.legend()
    figure.supylabel("Relative error in float32 (dashes: the most that rounding adds)")
    save(figure, options.plot)


if __name__ == "__main__":
    main()
