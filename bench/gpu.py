"""Times the CUDA back end beside torch.logaddexp, its torch.compile, and a device copy.

With --calls it times small calls instead, on the host's clock. With --jax it times the JAX
front end against JAX's own functions.
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import torch
import torch._functorch.config
from torch import Tensor

from logaddexp import torch as front
from logaddexp.torch import logaddexp

SIDE = 8192  # every tensor is larger than the L2 cache

Function = Callable[[Tensor, Tensor], Tensor]

PEERS: dict[str, Function] = {
    "logaddexp2": torch.logaddexp2,
    "logsubexp": lambda x, y: x + torch.log(-torch.expm1(y - x)),
    "logmatmulexp": lambda a, b: torch.logsumexp(a[:, :, None] + b, 1),
}

# Vocabularies, short rows, batched scans and one long scan.
ROW_WORK = [
    *product(("logsumexp", "log_softmax"), [(256, 128256), (512, 50257), (2**19, 64), (2**22, 8)]),
    *product(("logcumsumexp",), [(2**15, 1024), (1, 2**24)]),
]

KINDS_OF_ROWS: dict[str, Callable[[Tensor], Tensor]] = {
    "Normalised": lambda x: x.log_softmax(1),
    "Half -inf": lambda x: x.masked_fill(torch.rand_like(x) < 0.5, -torch.inf),
    "Half -1e9": lambda x: x.masked_fill(torch.rand_like(x) < 0.5, -1e9),
}


def microseconds(call: Callable[[], object], batch: int = 20) -> float:
    """The median of several batches, by the device's clock."""
    times = []
    for _ in range(8):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
        for _ in range(batch):
            call()
        end.record()
        end.synchronize()
        times.append(1000 * start.elapsed_time(end) / batch)
    return float(statistics.median(times[1:]))


def time_call(function: Function, x: Tensor, y: Tensor, backward: bool) -> float:
    if not backward:
        return microseconds(lambda: function(x, y))
    x, y = x.detach().requires_grad_(), y.detach().requires_grad_()
    result = function(x, y)
    grad = torch.ones_like(result)
    return microseconds(lambda: torch.autograd.grad(result, (x, y), grad, retain_graph=True))


def print_rows(dtype: torch.dtype) -> None:
    x, y = torch.randn(2, SIDE, SIDE, device="cuda", dtype=dtype)
    spare = torch.empty_like(x)
    copied_bytes_per_microsecond = 2 * x.nbytes / microseconds(lambda: spare.copy_(x))
    for work, a, b, backward in (
        ("dense", x, y, False),
        ("[M,N]+[N]", x, y[0], False),
        ("[M,N]+[M,1]", x, y[0, :, None], False),
        ("[M,4]+[4]", x.view(-1, 4), y[0, :4], False),
        ("y transposed", x, y.t(), False),
        ("backward", x, y, True),
        ("backward [M,N]+[N]", x, y[0], True),
    ):
        ours, eager = (time_call(f, a, b, backward) for f in (logaddexp, torch.logaddexp))
        over_fused = ""
        if dtype == torch.float32:  # compiling takes most of the time
            torch.compiler.reset()
            compiled = torch.compile(lambda p, q: torch.logaddexp(p, q), dynamic=False)
            over_fused = f"{time_call(compiled, a, b, backward) / ours:.2f}x"
        moved = (2 if backward else 1) * (a.nbytes + b.nbytes) + x.nbytes
        share = moved / ours / copied_bytes_per_microsecond
        name = str(dtype).removeprefix("torch.")
        print(
            f"| {work} | {name} | {ours:.0f} | {share:.0%} | {eager / ours:.2f}x | {over_fused} |",
            flush=True,
        )


def print_other_operations() -> None:
    print("\n| Work, float32 | Ours, us | Over PyTorch |\n|---|---|---|")
    x = torch.randn(SIDE, SIDE, device="cuda")
    for name, dim, backward in product(("logsumexp", "logcumsumexp"), (1, 0), (False, True)):
        functions = (getattr(library, name) for library in (front, torch))
        ours, theirs = (microseconds(one_pass(f, x, dim, backward)) for f in functions)
        work = f"{name} over axis {dim}{', backward' * backward}"
        print(f"| {work} | {ours:.0f} | {theirs / ours:.2f}x |", flush=True)
    for name, peer in PEERS.items():
        y = x[:256, :256] if name == "logmatmulexp" else x
        ours, theirs = (time_call(f, y + 9, -y, False) for f in (getattr(front, name), peer))
        print(f"| {name} | {ours:.0f} | {theirs / ours:.2f}x |", flush=True)


def print_operations_on_rows() -> None:
    def time_pass(library: object, name: str, x: Tensor, backward: bool = False) -> float:
        return microseconds(one_pass(getattr(library, name), x, 1, backward), batch=3)

    passes = "Ours, us | Over PyTorch | Backward, us | Over PyTorch"
    kinds = " | ".join(f"{kind}, over normal data" for kind in KINDS_OF_ROWS)
    print(f"\n| Work | Type | {passes} | {kinds} |\n{'|---' * (6 + len(KINDS_OF_ROWS))}|")
    for (name, shape), dtype in product(ROW_WORK, (torch.bfloat16, torch.float32, torch.float64)):
        exact = torch.randn(shape, device="cuda", dtype=torch.float64)
        x = exact.to(dtype)
        cells = [f"{name} of {list(shape)}", str(dtype).removeprefix("torch.")]
        forward, backward = time_pass(front, name, x), time_pass(front, name, x, True)
        cells += [f"{forward:.0f}", f"{time_pass(torch, name, x) / forward:.2f}x"]
        cells += [f"{backward:.0f}", f"{time_pass(torch, name, x, True) / backward:.2f}x"]
        for change in KINDS_OF_ROWS.values():
            cells.append(f"{time_pass(front, name, change(exact).to(dtype)) / forward:.2f}x")
        print(f"| {' | '.join(cells)} |", flush=True)


def print_tokens() -> None:
    def both_passes(loss: Function, x: Tensor, index: Tensor) -> float:
        return microseconds(lambda: torch.autograd.grad(loss(x, index), x), batch=3)

    print("\n| Cross entropy, both passes | Ours, us | Over PyTorch |\n|---|---|---|")
    for dtype in (torch.bfloat16, torch.float32):
        x = torch.randn(2048, 128256, device="cuda", dtype=dtype, requires_grad=True)
        index = torch.randint(x.shape[1], x.shape[:1], device="cuda")
        losses = front.cross_entropy, torch.nn.functional.cross_entropy
        ours, theirs = (both_passes(loss, x, index) for loss in losses)
        print(f"| {list(x.shape)}, {dtype} | {ours:.0f} | {theirs / ours:.2f}x |", flush=True)


def print_jax() -> None:
    import jax

    from logaddexp import jax as jax_front

    def time_jitted(function: Callable[[jax.Array], Any], x: jax.Array) -> float:
        jitted = jax.jit(function)
        times = []
        for _ in range(8):
            start = time.perf_counter()
            jax.block_until_ready([jitted(x) for _ in range(5)])
            times.append((time.perf_counter() - start) / 5 * 1e6)
        return float(statistics.median(times[1:]))

    def bound(function: Any, name: str) -> Callable[[jax.Array], Any]:
        return lambda x: function(x, x[0] if name == "logaddexp" else 1)

    peers: dict[str, Any] = {
        "logaddexp": jax.numpy.logaddexp,
        "logsumexp": jax.nn.logsumexp,
        "log_softmax": jax.nn.log_softmax,
        "logcumsumexp": jax.lax.cumlogsumexp,
    }
    print(f"{jax.devices()[0].device_kind}; JAX {jax.__version__}; by the host's clock.\n")
    print("| Work, float32 | Ours, us | Over JAX |\n|---|---|---|")
    for name, shape in [("logaddexp", (SIDE, SIDE)), *ROW_WORK]:
        x = jax.random.normal(jax.random.key(0), shape)
        functions = getattr(jax_front, name), peers[name]
        ours, theirs = (time_jitted(bound(f, name), x) for f in functions)
        print(f"| {name} of {list(shape)} | {ours:.0f} | {theirs / ours:.2f}x |", flush=True)


def print_small_calls() -> None:
    def on_the_host(call: Callable[[], object], count: int = 2000) -> float:
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(count):
            call()
        torch.cuda.synchronize()
        return (time.perf_counter() - start) / count * 1e6

    print("| Call of 16 | Ours, us | Over PyTorch |\n|---|---|---|")
    x = torch.randn(16, device="cuda")
    for name, other in (("logaddexp", x), ("logsumexp", 0), ("logcumsumexp", 0)):
        calls = [partial(getattr(library, name), x, other) for library in (front, torch)]
        ours, theirs = (min(on_the_host(call) for _ in range(5)) for call in calls)
        print(f"| {name} | {ours:.1f} | {theirs / ours:.2f}x |", flush=True)


def one_pass(
    function: Callable[[Tensor, int], Tensor], x: Tensor, dim: int, backward: bool
) -> Callable[[], object]:
    if not backward:
        return lambda: function(x, dim)
    result = function(x := x.detach().requires_grad_(), dim)
    return partial(torch.autograd.grad, result, x, torch.ones_like(result), retain_graph=True)


def main() -> None:
    if sys.argv[1:] == ["--jax"]:
        return print_jax()
    print(f"{torch.cuda.get_device_name()}; PyTorch {torch.__version__}; {SIDE} x {SIDE}.\n")
    if sys.argv[1:] == ["--calls"]:
        return print_small_calls()
    print("| Work | Type | Ours, us | Of copy bandwidth | Over PyTorch | Over torch.compile |")
    print("|---|---|---|---|---|---|")
    # torch.compile would otherwise free what the repeated backward passes need.
    with torch._functorch.config.patch(donated_buffer=False):
        for dtype in (torch.float32, torch.float16, torch.bfloat16, torch.float64):
            print_rows(dtype)
    print_other_operations()
    print_operations_on_rows()
    print_tokens()


if __name__ == "__main__":
    main()
