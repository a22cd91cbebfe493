"""Times the functions on tokens beside PyTorch and optax, on one core.

With --gpt2, it compares speed and accuracy on a real model's logits instead.
"""

import argparse
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import token_log_probs
import torch
from mpmath import mp
from process import keep_freed_memory, peak_kib_of, start_pass
from timing import Call, best_times
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.testing import assert_close
from torch.utils.dlpack import from_dlpack

import logaddexp
import logaddexp.torch

TEMPERATURE = 0.7
SHAPES = (256, 128256), (512, 50257)

log_probs = partial(
    logaddexp.torch.selective_log_softmax, temperature=TEMPERATURE, dtype=torch.float32
)
kl = partial(logaddexp.torch.softmax_kl, temperature=TEMPERATURE, dtype=torch.float32)


def by_cross_entropy(logits: Tensor, tokens: Tensor) -> Tensor:
    return -cross_entropy(logits.float() / TEMPERATURE, tokens, reduction="none")


def stock_logs(logits: Tensor) -> Tensor:
    return (logits.float() / TEMPERATURE).log_softmax(1)


def stock_log_probs(logits: Tensor, tokens: Tensor) -> Tensor:
    return stock_logs(logits).gather(1, tokens[:, None])[:, 0]


def stock_with_entropy(logits: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
    logs = stock_logs(logits)
    return logs.gather(1, tokens[:, None])[:, 0], -(logs.exp() * logs).sum(1)


def stock_kl(p_logits: Tensor, q_logits: Tensor) -> Tensor:
    p, q = stock_logs(p_logits), stock_logs(q_logits)
    return (p.exp() * (p - q)).sum(1)


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    return torch.compile(function, dynamic=False, fullgraph=True)


def both_passes(function: Callable[..., Tensor], *operands: Tensor) -> Call:
    """The call returns the results and then the gradients of their sum."""
    inputs = [t.detach().requires_grad_(t.is_floating_point()) for t in operands]
    leaves = [t for t in inputs if t.requires_grad]

    def call() -> tuple[Tensor, ...]:
        results = function(*inputs)
        return results.detach(), *torch.autograd.grad(results, leaves, torch.ones_like(results))

    return call


@dataclass
class Case:
    work: str
    ours: Call
    peers: dict[str, Call]
    is_same_work: bool = True


def in_jax(logits: Tensor, tokens: Tensor) -> Case:
    import jax
    import jax.numpy as jnp
    import optax  # type: ignore[import-untyped]

    from logaddexp.jax import selective_log_softmax

    def ours(x: jax.Array, index: jax.Array) -> jax.Array:
        return -selective_log_softmax(x, index, temperature=TEMPERATURE, dtype=jnp.float32).sum()

    def theirs(x: jax.Array, index: jax.Array) -> Any:
        scaled = x.astype(jnp.float32) / TEMPERATURE
        return optax.softmax_cross_entropy_with_integer_labels(scaled, index).sum()

    def call(loss: Callable[..., Any]) -> Call:
        step = jax.jit(jax.value_and_grad(loss))
        return lambda: [from_dlpack(each) for each in jax.block_until_ready(step(x, index))]

    x, index = jnp.from_dlpack(logits), jnp.from_dlpack(tokens.int())
    return Case("Both passes in JAX", call(ours), {"optax": call(theirs)})


def cases(logits: Tensor, only: str) -> Iterator[Case]:
    tokens = torch.randint(logits.shape[1], logits.shape[:1])
    both = partial(both_passes, log_probs, logits)
    peers = {"compiled": compiled(by_cross_entropy), "eager": by_cross_entropy}
    yield Case(
        "Both passes", both(tokens), {n: both_passes(f, logits, tokens) for n, f in peers.items()}
    )
    halved = tokens.masked_fill(torch.randperm(len(tokens)) % 2 == 0, -100)
    yield Case("Both passes, half ignored", both(halved), {"none ignored": both(tokens)}, False)

    forward = partial(log_probs, logits)
    yield Case(
        "Forward",
        partial(forward, tokens),
        {"compiled": partial(compiled(stock_log_probs), logits, tokens)},
    )
    yield Case(
        "Forward, half ignored",
        partial(forward, halved),
        {"none ignored": partial(forward, tokens)},
        False,
    )
    yield Case(
        "Forward with entropy",
        partial(forward, tokens, return_entropy=True),
        {"compiled": partial(compiled(stock_with_entropy), logits, tokens)},
    )
    others = logits + torch.randn_like(logits) / 4
    yield Case(
        "KL, both passes",
        both_passes(kl, logits, others),
        {"compiled": both_passes(compiled(stock_kl), logits, others)},
    )
    if only in "Both passes in JAX":
        yield in_jax(logits, tokens)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(*names: str) -> None:
    print_row(*names)
    print_row(*["---"] * len(names))


def time_cases(only: str, types: list[str], rounds: int) -> None:
    print_head("Work", "Logits", "Ours, ns a logit", "Peer", "Theirs", "Speed-up")
    for shape, name in product(SHAPES, types):
        logits = (3 * torch.randn(shape)).to(getattr(torch, name))
        for case in cases(logits, only):
            if only not in case.work:
                continue
            for peer in case.peers.values() if case.is_same_work else ():
                assert_close(case.ours(), peer(), rtol=2e-2, atol=1e-3)
            times = best_times([case.ours, *case.peers.values()], None, 1, rounds)
            ours, *others = (time * 1e9 / logits.numel() for time in times)
            for label, theirs in zip(case.peers, others, strict=True):
                figures = f"{ours:.3f}", label, f"{theirs:.3f}", f"{theirs / ours:.2f}x"
                print_row(case.work, f"{name} {list(shape)}", *figures)


def time_other_shapes(rounds: int) -> None:
    print_head("Input of cross_entropy", "Class indices", "With weights", "With smoothing")
    shapes = (100000, 10), (10000, 100), (1000, 1000), (8, 5000, 64), (4, 21, 128, 128), (4, 10)
    functions: list[Callable[..., Tensor]] = [logaddexp.torch.cross_entropy, cross_entropy]
    for logits in (*map(torch.randn, shapes), torch.randn(32, 50257).double()):
        target = torch.randint(logits.shape[1], logits[:, 0].shape)
        weight = torch.rand(logits.shape[1], dtype=logits.dtype)
        forms: list[dict[str, Any]] = [{}, {"weight": weight}, {"label_smoothing": 0.1}]
        speed_ups = []
        for options in forms:
            calls = [both_passes(partial(f, **options), logits, target) for f in functions]
            ours, theirs = best_times(calls, None, 1 if logits.numel() > 1000 else 100, rounds)
            speed_ups.append(f"{theirs / ours:.2f}x")
        print_row(f"{logits.dtype} {list(logits.shape)}", *speed_ups)


def exact(row: Tensor, token: int) -> tuple[float, float]:
    """A token's log-probability and its own gradient. Equal logits share one power."""
    values, counts = np.unique(np.delete(row.double().numpy(), token), return_counts=True)
    with mp.workprec(100):
        gaps = ((mp.mpf(value) - float(row[token])) / TEMPERATURE for value in values)
        rest = mp.fdot(map(mp.exp, gaps), counts.tolist())
        return float(-mp.log1p(rest)), float(rest / (1 + rest) / TEMPERATURE)


def on_gpt2(rounds: int) -> None:
    logits, tokens = (each.flatten(0, 1) for each in token_log_probs.sample())
    confident = torch.nonzero(by_cross_entropy(logits, tokens).exp() > 0.99)[:, 0]
    pairs = [exact(logits[row], int(tokens[row])) for row in confident]
    expected = torch.tensor(pairs, dtype=torch.float64).T
    print(f"{list(logits.shape)} logits; {len(confident)} tokens have a probability over 0.99.\n")
    ways: dict[str, Callable[..., Tensor]] = {
        "selective_log_softmax": log_probs,
        "Compiled F.cross_entropy": compiled(by_cross_entropy),
        "F.cross_entropy": by_cross_entropy,
    }
    calls = [both_passes(way, logits, tokens) for way in ways.values()]
    columns = "Worst relative error of those", "Of their gradients"
    print_head("Both passes by", "ms", "Peak MiB", *columns)
    for name, call, time in zip(ways, calls, best_times(calls, None, 1, rounds), strict=True):
        peak, (results, gradient) = peak_kib_of(call)
        found = torch.stack([results[confident], gradient[confident, tokens[confident]]])
        errors = (f"{error:.1e}" for error in (found / expected - 1).abs().amax(1))
        print_row(name, f"{time * 1000:.1f}", peak // 1024, *errors)
        del results, gradient


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpt2", action="store_true", help="downloads openai-community/gpt2")
    parser.add_argument("--other-shapes", action="store_true", help="short and strided rows")
    parser.add_argument("--only", default="", help="only work whose name contains this")
    parser.add_argument("--types", nargs="+", default=["bfloat16", "float32"])
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument(
        "--page-faults", action="store_true", help="let glibc map each large tensor anew"
    )
    options = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # XLA has no setting for its threads
    start_pass(1)
    if not options.page_faults:
        keep_freed_memory()
    capability = torch.backends.cpu.get_cpu_capability()
    print(f"logaddexp on {logaddexp.info().isa}; PyTorch {torch.__version__} on {capability}.\n")
    if options.gpt2:
        return on_gpt2(options.rounds)
    if options.other_shapes:
        return time_other_shapes(options.rounds)
    time_cases(options.only, options.types, options.rounds)


if __name__ == "__main__":
    main()
