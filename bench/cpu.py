"""Times logaddexp beside PyTorch and NumPy: same operands, same threads, same run."""

import argparse
import os
import sys
from pathlib import Path

import numpy as np
import torch
from calls import cases
from cases import SIDE, Case
from compare import compare
from hunt import hunt
from manual import manual_cases
from process import keep_freed_memory, peak_kib_of, start_pass, warm_up_peer
from timing import Call, best_times

import logaddexp
import logaddexp.torch

COLUMNS = {
    "Threads": 7,
    "Work": 36,
    "Type": 12,
    "Ours": 7,
    "Peer": 7,
    "Theirs": 7,
    "add": 5,
    "Speed-up": 8,
    "Over dense": 10,
}


def measure(case: Case, rounds: int) -> list[str]:
    if case.check:
        case.check()
    calls = [call for call in (case.ours, case.theirs, case.add, case.dense) if call]
    times = [t * 1e9 / case.units for t in best_times(calls, case.before, case.repeats, rounds)]
    ours, theirs, *add = (f"{t:.2f}" if t < 100 else f"{t:.0f}" for t in times[:3])
    speed_up = f"{times[1] / times[0]:.2f}x"
    over_dense = f"{times[0] / times[3]:.2f}" if case.dense else ""
    return [case.work, case.dtype, ours, case.peer, theirs, "".join(add), speed_up, over_dense]


def print_row(cells: list[str]) -> None:
    padded = (cell.ljust(width) for cell, width in zip(cells, COLUMNS.values(), strict=True))
    print("|", " | ".join(padded), "|", flush=True)


def print_memory() -> None:
    x, y = torch.randn(8 * SIDE, 4 * SIDE).t(), torch.ones(8 * SIDE)
    ours, ones = logaddexp.torch, torch.ones_like(x)
    leaves = x.detach().requires_grad_(), y.detach().requires_grad_()
    weighted, scanned = ours.logsumexp(leaves[0], 1, b=leaves[1]), ours.logcumsumexp(leaves[0], 1)
    calls: dict[str, Call] = {
        "logaddexp": lambda: ours.logaddexp(x, y),
        "logaddexp through NumPy": lambda: logaddexp.logaddexp(x.numpy(), y.numpy()),
        "logsumexp": lambda: ours.logsumexp(x, 1, b=y),
        "logsumexp backward": lambda: torch.autograd.grad(weighted, leaves, ones[:, 0])[0],
        "logmatmulexp": lambda: ours.logmatmulexp(x[:SIDE, :SIDE], x[:SIDE, :SIDE]),
        "logcumsumexp": lambda: ours.logcumsumexp(x, 1),
        "logcumsumexp backward": lambda: torch.autograd.grad(scanned, leaves[0], ones)[0],
    }
    torch.autograd.grad(ours.logsumexp(leaves[1]), leaves[1], ones[0, 0])  # this imports much
    print("\nPeak memory beyond the result, from a transposed 128 MiB and a broadcast operand:")
    for name, call in calls.items():
        peak, result = peak_kib_of(call)
        print(f"{peak - result.nbytes // 1024} KiB in {name}")
        del result


def cpu_name() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    return next(names, os.uname().machine)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, nargs="+", help="default: 1, then every CPU")
    parser.add_argument("--only", default="", help="only work whose name contains this")
    parser.add_argument("--rounds", type=int, default=10)
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--manual", action="store_true", help="just docs/performance.md's rows")
    instead.add_argument(
        "--headline", type=Path, metavar="FILE.svg", help="instead, time and plot whole jobs"
    )
    instead.add_argument(
        "--hunt", type=int, nargs="+", metavar="SIZE", help="instead, look for slow inputs"
    )
    instead.add_argument(
        "--against",
        type=Path,
        metavar="FOLDER",
        help="instead, time this build beside the package in FOLDER, and fail if a row is slower",
    )
    options = parser.parse_args()
    if options.against and not (options.against / "logaddexp").is_dir():
        parser.error(f"{options.against} holds no logaddexp package")
    thread_counts = options.threads or sorted({1, len(os.sched_getaffinity(0))})
    if options.headline or thread_counts == [1]:  # XLA has no setting for its threads
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    print(
        f"{cpu_name()}; logaddexp on {logaddexp.info().isa}; "
        f"PyTorch {torch.__version__} on {torch.backends.cpu.get_cpu_capability()}; "
        f"NumPy {np.__version__}, which has one thread."
    )
    if options.against:
        sys.exit(compare(options.against, thread_counts, options.only, options.rounds))
    keep_freed_memory()
    warm_up_peer()
    if options.hunt:
        start_pass(thread_counts[0])
        return hunt(options.hunt, options.only)
    if options.headline:
        from headline import headline  # which needs more packages

        return headline(options.headline, options.only, options.rounds)
    print("Nanoseconds per element or call, the best of many; `add` is the memory limit.\n")
    print_row(list(COLUMNS))
    print_row(["---"] * len(COLUMNS))
    for threads in thread_counts:
        start_pass(threads)
        for case in (manual_cases if options.manual else cases)(options.only):
            print_row([str(threads), *measure(case, options.rounds)])
    if not options.only:
        print_memory()


if __name__ == "__main__":
    main()
