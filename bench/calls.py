"""The rows in which the cost of a call counts, and the list of all rows."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

import ctc_loop
import torch
from beside_jax import jax_cases
from cases import Case, Function, normal, throughput_cases, with_each_library
from chains import chain_cases
from cliffs import cliff_cases
from hard import hard_cases
from rows import row_cases
from softmax import softmax_cases
from timing import Call
from torch import Tensor

import logaddexp


def call(work: str, x: Tensor, y: Tensor | float, **keywords: Tensor) -> Case:
    def make(add: Callable[..., Tensor]) -> Call:
        other = torch.as_tensor(y) if add is torch.logaddexp else y  # it takes no number
        return partial(add, x, other, **keywords)

    return with_each_library(work, x, 1, make)


def on_a_default_device(x: Tensor, y: Tensor) -> Case:
    def make(add: Function) -> Call:
        def calls() -> None:
            with torch.device("cpu"):
                for _ in range(100):
                    add(x, y)

        return calls

    return with_each_library("call of 16, torch.device", x, 100, make)


def both_passes(size: int, depth: int = 1) -> Case:
    x, y, grad = normal(size).requires_grad_(), normal(size).requires_grad_(), normal(size)

    def make(add: Function) -> Call:
        def passes() -> tuple[Tensor, ...]:
            result = x
            for _ in range(depth):
                result = add(result, y)
            return torch.autograd.grad(result, (x, y), grad)

        return passes

    kind = "call" if depth == 1 else "chain"
    return with_each_library(f"both passes, {kind} of {size}", x, depth, make)


def ctc_frame(batch: int) -> Case:
    logits, targets = ctc_loop.problem()
    logits, targets = logits[:, :batch].detach().clone().requires_grad_(), targets[:batch]

    def make(add: Function) -> Call:
        return lambda: torch.autograd.grad(
            ctc_loop.ctc_loss(logits.log_softmax(2), targets, add), logits
        )

    return with_each_library(f"CTC frame, batch {batch}", logits, len(logits), make)


def compiled_step(size: int) -> Case:
    x, y = normal(size), normal(size)

    def make(add: Function) -> Call:
        def steps(x: Tensor, y: Tensor) -> Tensor:
            for _ in range(10):
                x = add(x * 0.5, y) + 0.25
            return x

        return partial(torch.compile(steps, fullgraph=True, dynamic=False), x, y)

    return with_each_library(f"compiled step of {size}", x, 10, make)


def call_cases() -> Iterator[Case]:
    x, y = normal(16), normal(16)
    yield call("call of 16", x, y)
    yield call("call of 16, out", x, y, out=normal(16))
    yield call("call of 16, mixed types", x, y.half())
    yield call("call of 16, a number", x, 0.0)
    yield on_a_default_device(x, y)
    for size in (1024, 4096):
        yield call(f"call of {size}", normal(size), normal(size))
    yield from map(both_passes, (16, 1024, 4096))
    yield both_passes(16, depth=50)
    yield from map(ctc_frame, (1, 32))
    yield from map(compiled_step, (16, 1024, 4096, 65536))


def cases(only: str = "") -> Iterator[Case]:
    """Those whose work has that text in its name."""
    if only.startswith("hard") or not only:
        yield from (case for case in hard_cases() if only in case.work)
    if only.startswith("JAX") or not only:
        yield from (case for case in jax_cases() if only in case.work)
    if not any(
        word in only for word in ("sumexp", "matmul", "softmax", "cliff", "hard", "JAX", "chains")
    ):
        yield from (case for case in chain(throughput_cases(), call_cases()) if only in case.work)
    newer = softmax_cases() if hasattr(logaddexp, "softmax") else ()  # --against takes old builds
    lazy = chain(row_cases(), newer, chain_cases(), cliff_cases())
    yield from (make() for work, make in lazy if only in work)
