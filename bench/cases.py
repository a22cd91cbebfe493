"""The rows of the benchmark: each is one piece of work, as we do it and as a peer does."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
import torch
from numpy.typing import NDArray
from timing import Call
from torch import Tensor
from torch.testing import assert_close

import logaddexp
import logaddexp.torch

SIDE = 1024
N = SIDE * SIDE

Function = Callable[[Tensor, Tensor], Tensor]


@dataclass
class Case:
    work: str
    dtype: str
    units: int  # what the time is divided by
    ours: Call
    theirs: Call
    peer: str = "PyTorch"
    add: Call | None = None  # torch.add on the same tensors
    dense: Call | None = None  # ours, on dense copies of them
    before: Call | None = None  # runs before each call, untimed
    check: Call | None = None  # raises unless both do the same work

    @property
    def repeats(self) -> int:
        """A single short call is lost in the clock's own cost."""
        return 100 if self.units == 1 else 1


def logsubexp_formula(x: Tensor, y: Tensor, out: Tensor | None = None) -> Tensor:
    """PyTorch has no logsubexp. This is x + torch.log(-torch.expm1(y - x)), with an `out`."""
    return torch.add(x, torch.log(-torch.expm1(y - x)), out=out)


PEERS: dict[str, Callable[..., Tensor]] = {
    "logaddexp": torch.logaddexp,
    "logaddexp2": torch.logaddexp2,
    "logsubexp": logsubexp_formula,
}


def normal(*shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
    return torch.randn(shape, dtype=torch.float64).to(dtype)


def complements(size: int, dtype: torch.dtype = torch.float32) -> tuple[Tensor, Tensor]:
    """Log-probabilities that sum to one."""
    p = torch.rand(size, dtype=torch.float64)
    return p.log().to(dtype), (-p).log1p().to(dtype)


def descending(x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    return torch.maximum(x, y), torch.minimum(x, y)


def masked(size: int) -> Tensor:
    return normal(size).masked_fill(torch.rand(size) < 0.3, -math.inf)


def type_name(tensor: Tensor) -> str:
    return str(tensor.dtype).removeprefix("torch.")


def forward(
    work: str,
    x: Tensor,
    y: Tensor,
    mode: Literal["accurate", "fast"] = "accurate",
    against_dense: bool = False,
    name: str = "logaddexp",
) -> Case:
    out = torch.zeros(torch.broadcast_shapes(x.shape, y.shape), dtype=x.dtype)
    ours = partial(getattr(logaddexp.torch, name), out=out, mode=mode)
    theirs = PEERS[name]

    def check() -> None:
        tolerance = 16 * torch.finfo(x.dtype).eps
        # A formula gives NaN for two operands of -inf.
        expected = theirs(x, y).masked_fill_(x.isneginf() & y.isneginf(), -math.inf)
        assert_close(ours(x, y), expected, rtol=tolerance, atol=tolerance, equal_nan=True)

    case = Case(
        work,
        type_name(x) + (" fast" if mode == "fast" else ""),
        out.numel(),
        partial(ours, x, y),
        partial(theirs, x, y, out=out),
        add=partial(torch.add, x, y, out=out),
        check=check,
    )
    if against_dense:
        case.dense = partial(ours, x.expand_as(out).contiguous(), y.expand_as(out).contiguous())
    return case


def forward_cases() -> Iterator[Case]:
    for dtype in (torch.float16, torch.bfloat16, torch.float32, torch.float64):
        yield forward("dense 1M", normal(N, dtype=dtype), normal(N, dtype=dtype))
    yield forward("dense 32M", normal(32 * N), normal(32 * N))
    for name, size in (("64K", N // 16), ("1M", N), ("32M", 32 * N)):
        yield forward(f"dense {name}", normal(size), normal(size), "fast")
    yield forward("dense 1M", normal(N).double(), normal(N).double(), "fast")

    for name, x_shape, y_shape in (
        ("[1]+[N]", (1,), (N,)),
        ("[1,N]+[M,N]", (1, SIDE), (SIDE, SIDE)),
        ("[M,1]+[1,N]", (SIDE, 1), (1, SIDE)),
        ("[N]+[M,N]", (SIDE,), (SIDE, SIDE)),
        ("[1,1,N]+[B,M,N]", (1, 1, SIDE), (8, SIDE // 8, SIDE)),
        ("[M,3]+[3]", (N // 3, 3), (3,)),
        ("[M,3]+[M,1]", (N // 3, 3), (N // 3, 1)),
    ):
        yield forward(name, normal(*x_shape), normal(*y_shape), against_dense=True)
    yield forward("x sliced [::2]", normal(2 * N)[::2], normal(N), against_dense=True)
    yield forward("x transposed", normal(SIDE, SIDE).t(), normal(SIDE, SIDE), against_dense=True)

    case = forward("1M after add", normal(N), normal(N))
    case.before = case.add
    yield case


def with_each_library(
    work: str, like: Tensor, units: int, make: Callable[[Function], Call], name: str = "logaddexp"
) -> Case:
    ours, theirs = make(getattr(logaddexp.torch, name)), make(PEERS[name])
    return Case(work, type_name(like), units, ours, theirs)


def backward(work: str, x: Tensor, y: Tensor, name: str = "logaddexp") -> Case:
    inputs = x.requires_grad_(), y.requires_grad_()
    grad = (x + y).detach()

    def make(function: Function) -> Call:
        return partial(torch.autograd.grad, function(*inputs), inputs, grad, retain_graph=True)

    return with_each_library(f"backward {work}", x, grad.numel(), make, name)


def double_backward(size: int) -> Case:
    inputs, grad = (normal(size).requires_grad_(), normal(size).requires_grad_()), normal(size)

    def make(add: Function) -> Call:
        first = torch.autograd.grad(add(*inputs), inputs, grad, create_graph=True)
        return partial(torch.autograd.grad, first, inputs, (grad, -grad), retain_graph=True)

    return with_each_library("double backward 1M", grad, size, make)


def autograd_cases() -> Iterator[Case]:
    for dtype in (torch.bfloat16, torch.float32, torch.float64):
        yield backward("1M", normal(N, dtype=dtype), normal(N, dtype=dtype))
    yield backward("[N]+[M,N]", normal(SIDE), normal(SIDE, SIDE))
    yield backward("[M,1]+[1,N]", normal(SIDE, 1), normal(1, SIDE))
    yield backward("[M,3]+[3]", normal(N // 3, 3), normal(3))
    yield backward("rank 20", normal(*[2, 1] * 10), normal(*[1, 2] * 10))
    yield double_backward(N)


def numpy_case(work: str, units: int, call: Callable[..., Any], *arrays: NDArray[Any]) -> Case:
    ours, theirs = (partial(call, f, *arrays) for f in (logaddexp.logaddexp, np.logaddexp))
    return Case(work, arrays[0].dtype.name, units, ours, theirs, "NumPy")


def numpy_cases() -> Iterator[Case]:
    for dtype in (torch.float32, torch.float64):
        x, y = normal(2, N, dtype=dtype).numpy()
        yield numpy_case("ufunc 1M", N, lambda f, a, b: f(a, b), x, y)
        yield numpy_case("ufunc, call of 16", 1, lambda f, a, b: f(a, b), x[:16], y[:16])
    yield numpy_case("ufunc reduce 1M", N, lambda f, a: f.reduce(a), x)
    yield numpy_case("ufunc reduce [M,4]", N, lambda f, a: f.reduce(a, 1), x.reshape(-1, 4))
    yield numpy_case("ufunc accumulate 1M", N, lambda f, a: f.accumulate(a), x)
    yield numpy_case("ufunc a[1:] to a[:-1]", N, lambda f, a, b: f(a[1:], b, a[:-1]), x, y[1:])


def logsubexp_cases() -> Iterator[Case]:
    def pairs(size: int = N, dtype: torch.dtype = torch.float32) -> tuple[Tensor, Tensor]:
        return descending(normal(size, dtype=dtype), normal(size, dtype=dtype))

    row = partial(forward, name="logsubexp")
    for dtype in (torch.float16, torch.bfloat16, torch.float32, torch.float64):
        yield row("dense 1M", *pairs(N, dtype))
    for dtype in (torch.float32, torch.float64):
        yield row("dense 1M", *pairs(N, dtype), "fast")
    yield row("30% -inf", *descending(masked(N), masked(N)))
    log_p, _ = complements(N)
    yield row("log(1-p)", torch.zeros(()), log_p)
    x = normal(N)
    yield row("1 ULP apart", x, x.nextafter(x - 1))
    for dtype in (torch.bfloat16, torch.float32, torch.float64):
        yield backward("1M", *pairs(N, dtype), "logsubexp")
    x, y = pairs(16)
    yield with_each_library("call of 16", x, 1, lambda f: partial(f, x, y), "logsubexp")


def throughput_cases() -> Iterator[Case]:
    yield from forward_cases()
    yield from autograd_cases()
    yield from numpy_cases()
    for case in logsubexp_cases():
        yield replace(case, work=f"logsubexp {case.work}", peer="formula")
