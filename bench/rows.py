"""The rows for logsumexp, logcumsumexp and logmatmulexp."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import crf_loop
import scipy.special
import torch
from cases import Case, N, normal, type_name
from timing import Call
from torch import Tensor
from torch.testing import assert_close

import logaddexp
import logaddexp.torch

VOCABULARY = 128256

# Operands this large are made only for the rows that are run.
Lazy = tuple[str, Callable[[], Case]]


def beside_pytorch(name: str, work: str, x: Tensor, dim: int, backward: bool = False) -> Case:
    def make(library: Any) -> Call:
        forward = partial(getattr(library, name), x.requires_grad_(backward), dim)
        if not backward:
            return forward
        grad = torch.ones_like(forward())
        return lambda: torch.autograd.grad(forward(), x, grad)

    ours, theirs = make(logaddexp.torch), make(torch)
    return Case(
        work,
        type_name(x),
        x.numel(),
        ours,
        theirs,
        check=lambda: assert_close(ours(), theirs(), rtol=2e-2, atol=1e-3),
    )


def widened(work: str) -> Case:
    x = normal(256, VOCABULARY, dtype=torch.bfloat16)
    ours = partial(logaddexp.torch.logsumexp, x, 1, dtype=torch.float32)
    return Case(work, "bfloat16", x.numel(), ours, lambda: torch.logsumexp(x.float(), 1))


def fast(work: str, dtype: torch.dtype) -> Case:
    x = normal(256, VOCABULARY, dtype=dtype)
    ours = partial(logaddexp.torch.logsumexp, x, 1, mode="fast")
    return Case(work, f"{type_name(x)} fast", x.numel(), ours, partial(torch.amax, x, 1), "amax")


def beside_scipy(
    work: str, shape: tuple[int, ...], axis: int | None = None, **weights: Any
) -> Case:
    x = (
        normal(*shape, dtype=torch.float64).sort(descending=True).values.numpy()
        if weights
        else normal(*shape, dtype=torch.float64).numpy()
    )
    ours, theirs = (
        partial(f, x, axis, **weights) for f in (logaddexp.logsumexp, scipy.special.logsumexp)
    )
    return Case(
        work,
        "float64",
        x.size if x.size > 100 else 1,
        ours,
        theirs,
        "SciPy",
        check=lambda: assert_close(ours(), theirs()),
    )


def shifted_matmul(a: Tensor, b: Tensor) -> Tensor:
    rows, columns = a.amax(-1, keepdim=True), b.amax(-2, keepdim=True)
    return ((a - rows).exp() @ (b - columns).exp()).log() + rows + columns


def product(
    work: str, n: int, k: int, peer: str = "broadcast", backward: bool = False, banded: bool = False
) -> Case:
    a, b = normal(n, k), normal(k, k)
    if banded:
        is_outside = (torch.arange(k)[:, None] - torch.arange(k)).abs() > 8
        a, b = 6000 * torch.rand(n, k), b.masked_fill(is_outside, -math.inf)
    inputs, grad = (a.requires_grad_(backward), b.requires_grad_(backward)), normal(n, k)

    def make(function: Callable[[Tensor, Tensor], Tensor]) -> Call:
        return lambda: (
            torch.autograd.grad(function(*inputs), inputs, grad) if backward else function(*inputs)
        )

    ours = make(logaddexp.torch.logmatmulexp)
    theirs = make(crf_loop.by_broadcasting if peer == "broadcast" else shifted_matmul)
    return Case(
        work,
        "float32",
        n * k,
        ours,
        theirs,
        peer,
        check=lambda: assert_close(ours(), theirs(), rtol=1e-4, atol=1e-4),
    )


def float64_product(work: str, near_zero: bool) -> Case:
    a, b = normal(256, 256, dtype=torch.float64), normal(256, 256, dtype=torch.float64)
    if near_zero:  # every entry is the logarithm of a total probability of 1
        a, b = a.log_softmax(1), torch.zeros_like(b)
    ours, theirs = (
        partial(f, a, b) for f in (logaddexp.torch.logmatmulexp, crf_loop.by_broadcasting)
    )
    return Case(
        work,
        "float64",
        a.numel(),
        ours,
        theirs,
        "broadcast",
        check=lambda: assert_close(ours(), theirs()),
    )


def masked(*shape: int) -> Tensor:
    return normal(*shape).masked_fill_(torch.rand(shape) < 0.9, -math.inf)


def all_doubtful(length: int) -> Tensor:
    """Every prefix from the third on sums to 1 within 1e-8."""
    return torch.cat([torch.tensor([-0.5, -1.5, -1.7699636]), normal(length - 3) - 60])


def row_cases() -> Iterator[Lazy]:
    def case(
        name: str, work: str, make: Callable[[], Tensor], dim: int = -1, backward: bool = False
    ) -> Lazy:
        work = f"{name} {work}{', both passes' * backward}"
        return work, lambda: beside_pytorch(name, work, make(), dim, backward)

    def lazily(work: str, make: Callable[..., Case], *arguments: Any, **keywords: Any) -> Lazy:
        return f"logsumexp {work}", partial(make, f"logsumexp {work}", *arguments, **keywords)

    def of(*shape: int, dtype: torch.dtype = torch.float32) -> Callable[[], Tensor]:
        return partial(normal, *shape, dtype=dtype)

    total, scan = partial(case, "logsumexp"), partial(case, "logcumsumexp")
    yield total("[256,1024]", of(256, 1024))
    yield total("[256,128256]", of(256, VOCABULARY))
    yield total("[256,128256]", of(256, VOCABULARY, dtype=torch.float64))
    yield lazily("[256,128256] to float32", widened)
    yield lazily("[256,128256]", fast, torch.float32)
    for length in (2, 4, 10, 64):
        yield total(f"rows of {length}", of(N // length, length))
    yield total("outer axis [4096,4096]", of(4096, 4096), 0)
    yield total("one row of 16M", of(16 * N))
    yield total("normalised [256,1024]", lambda: normal(256, 1024).log_softmax(1))
    yield total("normalised [256,128256]", lambda: normal(256, VOCABULARY).log_softmax(1))
    yield total("normalised [256,1024]", lambda: normal(256, 1024).double().log_softmax(1))
    yield total("90% -inf [256,1024]", partial(masked, 256, 1024))
    yield total("90% -inf [256,128256]", partial(masked, 256, VOCABULARY))
    yield total("[256,128256]", of(256, VOCABULARY), backward=True)
    yield lazily("1M", beside_scipy, (N,))
    yield lazily("call of 10", beside_scipy, (10,))
    yield lazily("[M,2], b=[1,-1]", beside_scipy, (N // 2, 2), 1, b=[1.0, -1.0])
    for dtype in (torch.float32, torch.float64):
        yield scan("inner axis", of(1024, 1024, dtype=dtype))
        yield scan("outer axis", of(1024, 1024, dtype=dtype), 0)
        yield scan("one row of 1M", of(N, dtype=dtype))
    yield scan("inner axis", of(1024, 1024), backward=True)
    yield scan("outer axis", of(1024, 1024), 0, backward=True)
    yield scan("one row of 10M", of(10 * N))
    yield scan("all doubtful, 1M", partial(all_doubtful, N))
    yield scan("all doubtful, 10M", partial(all_doubtful, 10 * N))
    products: dict[str, tuple[Any, ...]] = {
        "[256,256]": (256, 256),
        "[256,256], both passes": (256, 256, "broadcast", True),
        "[256,256], shifted": (256, 256, "matmul"),
        "[32,9]": (32, 9),
        "[32,64]": (32, 64),
        "[256,256], banded": (256, 256, "broadcast", False, True),
    }
    for work, arguments in products.items():
        yield f"logmatmulexp {work}", partial(product, f"logmatmulexp {work}", *arguments)
    for work in ("logmatmulexp [256,256]", "logmatmulexp [256,256], entries near 0"):
        yield work, partial(float64_product, work, near_zero="near 0" in work)
