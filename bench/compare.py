"""Times every row on this build and on another build of the package, taking turns.

Two builds cannot share a process, as they define the same operators, so each has a worker.py.
Where a process's memory happens to lie can slow it for as long as it lives. So each pass over the
rows starts new processes, and each side keeps its least time.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import logaddexp

LIMIT = 1.05
PASSES = 2  # over every row
RETRIES = 3  # of the rows that are still over the limit
TURNS_PER_ROUND = 2

Ask = Callable[[str], str]


@contextmanager
def worker(build: Path, threads: int, only: str) -> Iterator[tuple[str, Ask]]:
    """Its first row, and a function that sends a line and returns the answer, or "" at the end."""
    path = os.pathsep.join([str(build), *sys.path])
    with subprocess.Popen(
        [sys.executable, Path(__file__).with_name("worker.py"), str(threads), only],
        env=os.environ | {"PYTHONPATH": path, "PYTHONHASHSEED": "0"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def answer() -> str:
            assert process.stdout
            line: str = process.stdout.readline()
            if not line and process.wait():
                sys.exit(f"the benchmark failed on {build}")
            return line.removesuffix("\n")

        def ask(command: str) -> str:
            print(command, file=process.stdin, flush=True)
            return answer()

        yield answer(), ask


def one_pass(
    other: Path, threads: int, only: str, wanted: Callable[[str], bool], turns: int
) -> Iterator[tuple[str, float, float]]:
    """Each wanted row, with its time here and there."""
    this = Path(logaddexp.__file__).parent.parent
    with (
        worker(this, threads, only) as (row, here),
        worker(other, threads, only) as (other_row, there),
    ):
        while row:
            assert row == other_row
            if wanted(row):
                times = [[float(ask("time")) for ask in (here, there)] for _ in range(turns)]
                least = [min(column) for column in zip(*times, strict=True)]
                yield row, least[0], least[1]
            row, other_row = here("next"), there("next")


def best_of_passes(
    other: Path, threads: int, only: str, rounds: int
) -> dict[str, tuple[float, float]]:
    best: dict[str, tuple[float, float]] = {}

    def is_slower(row: str) -> bool:
        return row in best and best[row][0] > LIMIT * best[row][1]

    def run(wanted: Callable[[str], bool], turns: int) -> None:
        for row, here, there in one_pass(other, threads, only, wanted, turns):
            earlier = best.get(row, (here, there))
            best[row] = min(earlier[0], here), min(earlier[1], there)

    for _ in range(PASSES):
        run(lambda _: True, TURNS_PER_ROUND * rounds)
    for _ in range(RETRIES):
        if any(map(is_slower, best)):
            run(is_slower, 4 * TURNS_PER_ROUND * rounds)
    return best


def compare(other: Path, thread_counts: list[int], only: str, rounds: int) -> str | None:
    """Prints a table. Returns a complaint if a row is over the limit."""
    print(f"Nanoseconds per element or call, the best of many, here and in {other}.\n")
    print(f"| Threads | {'Work':25} | {'Type':12} | {'Here':9} | {'There':9} | {'Ratio':12} |")
    print("|---" * 6 + "|", flush=True)
    slower = 0
    for threads in thread_counts:
        best = best_of_passes(other.resolve(), threads, only, rounds)
        for row, (here, there) in best.items():
            is_slower = here > LIMIT * there
            slower += is_slower
            rest = f"{there:9.2f} | {here / there:.3f} {'SLOWER' * is_slower:6}"
            print(f"| {threads:<7} | {row} | {here:9.2f} | {rest} |", flush=True)
    return f"rows over {LIMIT} times the other build's time: {slower}" if slower else None
