"""Times logaddexp beside torch.logaddexp and torch.add: same tensors, same threads, same run."""

import argparse
import ctypes
import math
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import torch

DTYPES = [torch.float16, torch.bfloat16, torch.float32, torch.float64]  # in the order of DType
SIDE = 1024

Call = Callable[[], object]


@dataclass
class Case:
    work: str
    x: torch.Tensor
    y: torch.Tensor
    fast: bool = False
    against_dense: bool = False


class Library:
    class Tensor(ctypes.Structure):
        _fields_ = (
            ("data", ctypes.c_void_p),
            ("dtype", ctypes.c_int64),
            ("rank", ctypes.c_int64),
            ("shape", ctypes.POINTER(ctypes.c_int64)),
            ("strides", ctypes.POINTER(ctypes.c_int64)),
        )

    def __init__(self, path: Path) -> None:
        self.bridge = ctypes.CDLL(str(path.resolve()))
        self.bridge.bridge_isa.restype = ctypes.c_char_p

    def call(self, *tensors: torch.Tensor, fast: bool) -> Call:
        def describe(t: torch.Tensor) -> "Library.Tensor":
            array = ctypes.c_int64 * t.dim()
            dtype = DTYPES.index(t.dtype)
            return self.Tensor(t.data_ptr(), dtype, t.dim(), array(*t.shape), array(*t.stride()))

        pointers = [ctypes.pointer(describe(t)) for t in tensors]
        return lambda: self.bridge.bridge_run(*pointers, int(fast))


def normal(*shape: int, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    return torch.randn(shape, dtype=torch.float64).to(dtype)


def cases() -> Iterator[Case]:
    n = SIDE * SIDE
    for dtype in DTYPES:
        yield Case("dense 1M", normal(n, dtype=dtype), normal(n, dtype=dtype))
    yield Case("dense 32M", normal(32 * n), normal(32 * n))
    for name, size in (("64K", n // 16), ("1M", n), ("32M", 32 * n)):
        yield Case(f"dense {name}", normal(size), normal(size), fast=True)
    yield Case("dense 1M", normal(n).double(), normal(n).double(), fast=True)

    for name, x, y in (
        ("[1]+[N]", (1,), (n,)),
        ("[1,N]+[M,N]", (1, SIDE), (SIDE, SIDE)),
        ("[M,1]+[1,N]", (SIDE, 1), (1, SIDE)),
        ("[N]+[M,N]", (SIDE,), (SIDE, SIDE)),
        ("[1,1,N]+[B,M,N]", (1, 1, SIDE), (8, SIDE // 8, SIDE)),
        ("[M,3]+[3]", (n // 3, 3), (3,)),
        ("[M,3]+[M,1]", (n // 3, 3), (n // 3, 1)),
    ):
        yield Case(name, normal(*x), normal(*y), against_dense=True)
    yield Case("x sliced [::2]", normal(2 * n)[::2], normal(n), against_dense=True)
    yield Case("x transposed", normal(SIDE, SIDE).t(), normal(SIDE, SIDE), against_dense=True)

    masked = [normal(n).masked_fill(torch.rand(n) < 0.3, -math.inf) for _ in range(2)]
    yield Case("30% -inf", masked[0], masked[1])
    p = torch.rand(n, dtype=torch.float64)
    yield Case("log p, log(1-p)", p.log().float(), (-p).log1p().float())


def best_times(calls: list[Call], rounds: int) -> list[float]:
    """The least time of each call. They take turns, so that noise falls on all of them alike."""
    best = [math.inf] * len(calls)
    for _ in range(rounds):
        for i, call in enumerate(calls):
            # Long enough for the previous contender's threads to stop spinning.
            deadline = time.perf_counter() + 0.03
            while (start := time.perf_counter()) < deadline:
                call()
                best[i] = min(best[i], time.perf_counter() - start)
    return best


def measure(library: Library, case: Case, rounds: int) -> list[str]:
    x, y = case.x, case.y
    out = torch.zeros(torch.broadcast_shapes(x.shape, y.shape), dtype=x.dtype)
    calls: list[Call] = [
        library.call(x, y, out, fast=case.fast),
        lambda: torch.logaddexp(x, y, out=out),
        lambda: torch.add(x, y, out=out),
    ]
    calls[0]()
    tolerance = 16 * torch.finfo(x.dtype).eps
    torch.testing.assert_close(out, torch.logaddexp(x, y), rtol=tolerance, atol=tolerance)
    if case.against_dense:
        dense = [t.expand_as(out).contiguous() for t in (x, y)]
        calls.append(library.call(*dense, out, fast=case.fast))
    ours, peer, add, *dense_time = (t * 1e9 / out.numel() for t in best_times(calls, rounds))
    return [
        case.work,
        str(x.dtype).removeprefix("torch.") + (" fast" if case.fast else ""),
        *(f"{t:.2f}" for t in (ours, peer, add)),
        f"{peer / ours:.1f}x",
        "".join(f"{ours / t:.2f}" for t in dense_time),
    ]


def print_row(cells: list[str]) -> None:
    widths = (7, 16, 13, 6, 7, 6, 8, 10)
    print("|", " | ".join(c.ljust(w) for c, w in zip(cells, widths, strict=True)), "|", flush=True)


def cpu_name() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    return next(names, os.uname().machine)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bridge", type=Path, help="the library built from bridge.cpp")
    parser.add_argument("--threads", type=int, nargs="+", help="default: 1, then every CPU")
    parser.add_argument("--only", default="", help="only work whose name contains this")
    parser.add_argument("--rounds", type=int, default=10)
    options = parser.parse_args()
    library = Library(options.bridge)

    print(
        f"{cpu_name()}; logaddexp on {library.bridge.bridge_isa().decode()}; "
        f"PyTorch {torch.__version__} on {torch.backends.cpu.get_cpu_capability()}.\n"
        "Nanoseconds per output element, the best of many calls; `add` is the memory limit.\n"
    )
    print_row(["Threads", "Work", "Type", "Ours", "PyTorch", "add", "Speed-up", "Over dense"])
    print_row(["---"] * 8)
    for threads in options.threads or sorted({1, len(os.sched_getaffinity(0))}):
        torch.manual_seed(0)
        torch.set_num_threads(threads)
        library.bridge.bridge_set_threads(threads)
        for case in cases():
            if options.only in case.work:
                print_row([str(threads), *measure(library, case, options.rounds)])


if __name__ == "__main__":
    main()
