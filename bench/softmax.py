"""The rows for log_softmax and softmax."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import scipy.special
import torch
from cases import Case, N, normal, type_name
from rows import VOCABULARY, Lazy, masked
from timing import Call
from torch import Tensor
from torch.testing import assert_close

import logaddexp
import logaddexp.torch


def beside_pytorch(
    name: str,
    work: str,
    make: Callable[[], Tensor],
    dim: int = -1,
    backward: bool = False,
    **options: Any,
) -> Case:
    x = make().requires_grad_(backward)
    grad = normal(*x.shape, dtype=x.dtype)

    def call(function: Callable[..., Tensor]) -> Call:
        forward = partial(function, x, dim)
        return (lambda: torch.autograd.grad(forward(), x, grad)) if backward else forward

    ours = call(lambda *given: getattr(logaddexp.torch, name)(*given, **options))
    theirs = call(getattr(torch, name))
    return Case(
        work,
        type_name(x) + " fast" * ("mode" in options),
        x.numel(),
        ours,
        theirs,
        check=lambda: assert_close(ours(), theirs(), rtol=2e-2, atol=2e-2 if backward else 1e-2),
    )


def beside_scipy(name: str, work: str) -> Case:
    x = normal(100_000, 8, dtype=torch.float64).numpy()
    ours, theirs = (partial(getattr(f, name), x, 1) for f in (logaddexp, scipy.special))
    return Case(
        work, "float64", x.size, ours, theirs, "SciPy", check=lambda: assert_close(ours(), theirs())
    )


def peaked(*shape: int) -> Tensor:
    """Each row has a likely token."""
    return (3 * normal(*shape)).index_fill_(1, torch.tensor(7), 30)


def cases_of(name: str) -> Iterator[Lazy]:
    def case(work: str, make: Callable[[], Tensor], **options: Any) -> Lazy:
        work = f"{name} {work}"
        return work, partial(beside_pytorch, name, work, make, **options)

    def of(*shape: int, dtype: torch.dtype = torch.float32) -> Callable[[], Tensor]:
        return partial(normal, *shape, dtype=dtype)

    for shape in ((32, VOCABULARY), (256, 1024)):
        for dtype in (torch.float32, torch.bfloat16):
            yield case("[{},{}]".format(*shape), of(*shape, dtype=dtype))
            yield case("[{},{}]".format(*shape), of(*shape, dtype=dtype), mode="fast")
    for dtype in (torch.float32, torch.bfloat16):
        yield case("[32,128256], both passes", of(32, VOCABULARY, dtype=dtype), backward=True)
    for length in (2, 4, 8, 10, 64):
        yield case(f"rows of {length}", of(N // length, length))
    yield case("[256,1024]", of(256, 1024, dtype=torch.float64))
    yield case("outer axis [1024,1024]", of(1024, 1024), dim=0)
    yield case("90% -inf [256,1024]", partial(masked, 256, 1024))
    yield case("peaked [256,1024]", partial(peaked, 256, 1024))
    yield case("normalised [256,1024]", lambda: normal(256, 1024).log_softmax(1))
    yield f"{name} [100000,8]", partial(beside_scipy, name, f"{name} [100000,8]")


def softmax_cases() -> Iterator[Lazy]:
    for name in ("log_softmax", "softmax"):
        yield from cases_of(name)
