"""The rows in which the cost of a call counts, and the list of all rows."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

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
    yield from map(compiled_step, (16, 1024, 4096, 65536))


def cases(*texts: str) -> Iterator[Case]:
    """Those whose work has one of the texts in its name.

    Some groups make their operands as they go, so they are skipped if no text can match.
    """

    def is_wanted(work: str) -> bool:
        return any(text in work for text in texts)

    groups = [
        group()
        for prefix, group in (("hard", hard_cases), ("JAX", jax_cases))
        if any(text.startswith(prefix) or not text for text in texts)
    ]
    elsewhere = "sumexp", "matmul", "softmax", "cliff", "hard", "JAX", "chains"
    if not all(any(word in text for word in elsewhere) for text in texts):
        groups += [throughput_cases(), call_cases()]
    yield from (case for case in chain(*groups) if is_wanted(case.work))
    lazy = chain(row_cases(), softmax_cases(), chain_cases(), cliff_cases())
    yield from (make() for work, make in lazy if is_wanted(work))
