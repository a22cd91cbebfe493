"""Times calls against each other on a noisy machine."""

import math
import time
from collections.abc import Callable
from typing import Any

Call = Callable[[], Any]


def best_time(call: Call, before: Call | None, repeats: int, seconds: float) -> float:
    """The least time of a call, when it is made over and over for that long."""
    best = math.inf
    deadline = time.perf_counter() + seconds
    while True:
        if before:
            before()
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        end = time.perf_counter()
        best = min(best, (end - start) / repeats)
        if end >= deadline:
            return best


def best_times(calls: list[Call], before: Call | None, repeats: int, rounds: int) -> list[float]:
    """The least time of each call. They take turns, so that noise falls on all of them alike."""
    turn = 0.03  # long enough for the previous contender's threads to stop spinning
    times = [[best_time(call, before, repeats, turn) for call in calls] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]
